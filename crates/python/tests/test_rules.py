import pickle

import pytest
from conftest import SAMPLES, random_words

import deepdfa
from deepdfa.sklearn import AnomalyDetector, AutomatonClassifier

WORDS = random_words(600, "abcdef", shortest=3, longest=8)
LABELS = ["good" if w.count("a") <= 1 and "bc" not in "".join(w) else "bad" for w in WORDS]
GOOD = [word for word, label in zip(WORDS, LABELS, strict=True) if label == "good"]


@pytest.fixture(scope="module")
def model():
    return deepdfa.learn(WORDS, LABELS, kind="rules")


def test_rules_are_sentences_with_counts(model):
    counts = {rule.text: rule.broken for rule in model.rules}
    assert counts == {
        "there is at most one `a`": sum(word.count("a") > 1 for word in WORDS),
        "`b` is never directly followed by `c`": sum("bc" in "".join(word) for word in WORDS),
    }
    assert model.predict(["abd", "aad"]).tolist() == ["good", "bad"]
    assert model.broken_rules(["abd", "aabc"]) == [[], [1, 2]]
    assert "event 2 (a) breaks rule" in model.explain(["aad"])[0].reason
    assert model.predict_proba(["abd", "aad"]).argmax(1).tolist() == [1, 0]


def test_rules_are_kept_compared_and_flattened(model, tmp_path):
    model.save(tmp_path / "rules.json")
    assert deepdfa.load(tmp_path / "rules.json") == model == pickle.loads(pickle.dumps(model))
    assert model.compare(deepdfa.learn(WORDS, LABELS)) is None
    assert model.export(to="rules").count("\n") == 3
    assert len(model.to_aalpy().states) == 5
    assert deepdfa.torch.DeepDFA.from_model(model).to_model().compare(model) is None
    assert deepdfa.learn(WORDS, LABELS, start_from=model) == model
    with pytest.raises(ValueError, match="no `labels`"):
        model.evaluate(WORDS)


def test_a_log_needs_no_labels():
    path = SAMPLES / "orders.csv"
    for traces in [path, deepdfa.read(path, kind="rules").traces]:
        model = deepdfa.learn(traces, kind="rules")
        assert model.predict(SAMPLES / "new-orders.csv").tolist() == [True, False, False]
        assert len(model.suspects()) == 6
        assert model.evaluate(traces)["accuracy"] == 0.98


def test_the_estimators_take_rules():
    for classifier in [
        AutomatonClassifier(kind="rules"),
        AutomatonClassifier(options={"kind": "rules"}),
    ]:
        assert classifier.fit(WORDS, LABELS).model_.kind == "rules"
        assert classifier.score(WORDS, LABELS) == 1
        assert classifier.predict_proba(["abd"])[0, 1] > 0.99
    detector = AnomalyDetector(kind="rules").fit(GOOD)
    assert detector.predict(["abd", "aad", "aabc"]).tolist() == [1, -1, -1]
    assert detector.decision_function(["abd", "aad", "aabc"]).tolist() == [0.5, -0.5, -1.5]


def test_rules_are_continued_with_labels_or_with_none(model):
    flat = deepdfa.learn(WORDS, LABELS)
    for earlier in [model, flat]:
        continued = deepdfa.learn(GOOD, kind="rules", start_from=earlier)
        assert continued.kind == "rules"
        assert continued.predict(["abd", "aad"]).tolist() == ["good", "bad"]


def test_traces_that_are_marked_as_bad_are_not_taken_for_good():
    for mark in [False, "bad"]:
        with pytest.raises(ValueError, match="negative|positive"):
            deepdfa.learn(WORDS, [mark if x == "bad" else None for x in LABELS], kind="rules")
