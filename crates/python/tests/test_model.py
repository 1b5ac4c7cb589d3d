import copy
import pickle
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import SAMPLES, command, counters, random_words

import deepdfa

KINDS = ["dfa", "classifier", "moore", "mealy", "pdfa"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_is_whole_after_saving_pickling_and_copying(kind, models, tmp_path):
    model = models[kind]
    traces = random_words(20, model.alphabet)
    model.save(tmp_path / "model.json")
    unpickled = pickle.loads(pickle.dumps(model))
    for other in deepdfa.load(tmp_path / "model.json"), unpickled, copy.deepcopy(model):
        assert other.kind == kind
        assert other.export(to="json") == model.export(to="json")
        assert repr(other.predict(traces)) == repr(model.predict(traces))
    assert (unpickled.report, str(unpickled.report)) == (model.report, str(model.report))
    assert unpickled.suspects() == model.suspects()


def test_the_command_reads_a_saved_model_and_its_labels(words, tmp_path):
    labels = ["late" if word.count("a") % 2 else "early" for word in words]
    deepdfa.learn(words, labels).save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("trace,label\nab,late\naab,early\n")
    result = command("eval", tmp_path / "model.json", tmp_path / "new.csv", "--json")
    assert '"accuracy": 1.0' in result.stdout
    assert deepdfa.load(tmp_path / "model.json").predict(["ab"]).tolist() == ["late"]


def test_values_that_a_file_cannot_keep_are_warned_of_and_pickled(words, tmp_path):
    model = deepdfa.learn(words, [(word.count("a") % 2,) for word in words])
    with pytest.warns(UserWarning, match="load as text"):
        model.save(tmp_path / "model.json")
    assert deepdfa.load(tmp_path / "model.json").classes == ["(0,)", "(1,)"]
    assert pickle.loads(pickle.dumps(model)).classes == [(0,), (1,)]


def test_suspects_are_the_flipped_labels_and_probabilities_show_the_noise(words, parity):
    flipped = [position for position, word in enumerate(words) if len(word) == 10][:6]
    labels = [int(label != (position in flipped)) for position, label in enumerate(parity)]
    model = deepdfa.learn(words, labels)
    expected = [(p, p, None, labels[p], 1 - labels[p]) for p in flipped]
    assert model.suspects() == model.suspects(words, labels) == expected
    accepted = [label for label, right in zip(labels, parity, strict=True) if right]
    chance = (sum(accepted) + 0.5) / (len(accepted) + 1)
    assert model.predict_proba(["aa"])[0] == pytest.approx([1 - chance, chance])
    assert model.report["states"] == 2 and "2 states over 2 symbols" in str(model.report)


def test_a_wrong_output_is_found_at_its_step(models):
    assert models["mealy"].suspects({"x": "aab"}, outputs=[[1, 0, 2]]) == [(0, "x", 2, 0, 2)]


def test_an_unknown_symbol_is_warned_of(models):
    with pytest.warns(UserWarning, match="outside the model's alphabet: z"):
        assert models["dfa"].predict(["aaz"]).tolist() == [False]


@pytest.mark.filterwarnings("ignore:.*outside the model's alphabet")
def test_an_unknown_symbol_leaves_the_answer_unknown(models):
    assert models["classifier"].predict(["z", "a"]).tolist() == [None, 1]
    assert np.isnan(models["classifier"].predict_proba(["z"])).all()
    assert models["mealy"].predict(["aza"]) == [[1, None, None]]
    assert "z" in models["dfa"].explain(["z"])[0].reason


def test_no_traces_give_no_answers(models):
    assert models["dfa"].predict([]).tolist() == models["mealy"].predict([]) == []
    assert models["dfa"].predict_proba(np.zeros((0, 3), dtype=int)).shape == (0, 2)


def test_compare_gives_a_shortest_difference(words, models):
    other = deepdfa.learn(words, [word.count("a") % 4 == 0 for word in words])
    assert models["dfa"].compare(other) == ["a", "a"]
    assert models["moore"].compare(models["mealy"]) is None
    assert models["dfa"] != other


def test_a_probabilistic_model_scores_traces(models):
    model, traces = models["pdfa"], ["connect login quit", "connect read quit"]
    assert model.predict(traces).tolist() == ["normal", "anomalous"]
    usual, odd = model.surprise(traces)
    assert usual < model.threshold < odd
    assert (model.log_probability(traces) <= [-usual, -odd]).all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_notebook_gets_a_picture(kind, models):
    assert ElementTree.fromstring(models[kind]._repr_svg_()).tag.endswith("svg")


def test_without_graphviz_a_notebook_is_told_why(models, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.warns(UserWarning, match="Graphviz"):
        assert models["dfa"]._repr_svg_() is None


@pytest.mark.parametrize("kind", KINDS[:4])
def test_aalpy_answers_alike(kind, models):
    machine, words = models[kind].to_aalpy(), random_words(30, seed=1, shortest=1)
    found = [machine.execute_sequence(machine.initial_state, word) for word in words]
    if kind in ("moore", "mealy"):
        assert found == [counters(word) for word in words]
    else:
        assert [outputs[-1] for outputs in found] == models[kind].predict(words).tolist()


def test_aalpy_gets_the_same_probabilities(models):
    state, chance = models["pdfa"].to_aalpy().initial_state, 1
    for symbol in ["connect", "login", "quit", "end"]:
        ((state, step),) = [pair for pair in state.transitions if pair[0].output == symbol]
        chance *= step
    assert np.log(chance) == pytest.approx(
        models["pdfa"].log_probability(["connect login quit"])[0]
    )


def test_a_drawn_model_loads_and_agrees_with_the_learned_one():
    assert deepdfa.load(SAMPLES / "protocol.dot") == deepdfa.learn(SAMPLES / "sessions.csv")


def test_folds_are_reported(words, parity):
    found = deepdfa.learn(words, parity, folds=3).report["cross_validation"]
    assert (found["accuracy"]["each"], found["identical"]) == ([1, 1, 1], 3)


@pytest.mark.parametrize("kind", KINDS[:2])
def test_an_earlier_model_stands_where_few_traces_agree_with_it(kind, models):
    earlier, few = models[kind], [a * "a" + b * "b" for a in (1, 2, 3) for b in range(3)]
    model = deepdfa.learn(few, earlier.predict(few), start_from=earlier)
    assert (model, model.classes) == (earlier, earlier.classes)
    assert model.report["changes"]["difference"] is None


def test_a_regular_expression_works_in_python(models, words, parity):
    pattern = re.compile(models["dfa"].export(to="regex"))
    assert [bool(pattern.fullmatch("".join(word))) for word in words] == parity
    with pytest.raises(ValueError, match="only a DFA"):
        models["mealy"].export(to="regex")


def test_a_thinned_picture_says_what_it_hides(models):
    assert "Hidden" in models["pdfa"].export(to="mermaid", min_count=100)


def test_continuing_keeps_the_meaning_and_order_of_labels(words, parity, models):
    labels = ["good" if label else "bad" for label in parity]
    earlier = deepdfa.learn(words, labels, positive="good")
    turned = deepdfa.learn(words, labels, positive="bad", start_from=earlier)
    assert turned.predict(words).tolist() == labels
    more = [(word.count("a") + 1) % 4 for word in words]
    assert deepdfa.learn(words, more, start_from=models["classifier"]).classes == [0, 1, 2, 3]


def test_a_continued_model_keeps_the_padding():
    rows, labels = np.array([[0, 1, -1], [1, -1, -1], [0, -1, -1], [1, 0, -1]]), [1, 1, 0, 0]
    second = deepdfa.learn(rows, labels, start_from=deepdfa.learn(rows, labels, padding=-1))
    assert second.predict(rows).tolist() == labels


def test_a_rate_that_the_traces_cannot_show_is_warned_of():
    log = [["open", "close"]] * 49
    with pytest.warns(UserWarning, match="49 training traces cannot show"):
        model = deepdfa.learn(log, kind="pdfa", false_alarms=0.001)
    with pytest.warns(UserWarning, match="49 training traces cannot show"):
        assert model.with_false_alarms(0.005).false_alarms == 1 / 50
    assert model.with_false_alarms(0.1).false_alarms == 0.1
