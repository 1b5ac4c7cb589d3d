import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import SAMPLES, random_words
from sklearn.base import clone, is_classifier, is_outlier_detector
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import deepdfa
from deepdfa.sklearn import AnomalyDetector, AutomatonClassifier

WORDS = random_words(300, shortest=10)
LABELS = [["low", "middle", "high"][word.count("a") % 3] for word in WORDS]
NORMAL = deepdfa.read(SAMPLES / "normal-sessions.csv", kind="pdfa").traces


@pytest.mark.parametrize("estimator", [AutomatonClassifier(seed=4), AnomalyDetector(seed=4)])
def test_the_conventions_hold(estimator):
    for check in [
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
    ]:
        check(type(estimator).__name__, estimator)
    assert clone(estimator).seed == 4
    assert is_classifier(estimator) != is_outlier_detector(estimator)
    with pytest.raises(NotFittedError):
        estimator.predict(WORDS)


@pytest.mark.parametrize(
    "form", [list, np.array, pd.Series, lambda words: pd.DataFrame({"trace": words})]
)
def test_cross_validation_takes_each_form(form):
    scores = cross_val_score(AutomatonClassifier(), form(WORDS), LABELS, cv=2, error_score="raise")
    assert scores.tolist() == [1, 1]


def test_probabilities_follow_the_sorted_classes():
    labels = [[10, 9, 100][word.count("a") % 3] for word in WORDS]
    for y in [str(label) for label in labels], [label != 9 for label in labels]:
        rows = cross_val_predict(AutomatonClassifier(), WORDS, y, cv=2, method="predict_proba")
        assert np.unique(y)[rows.argmax(1)].tolist() == y
        fitted = AutomatonClassifier().fit(WORDS, y)
        assert fitted.classes_[fitted.predict_proba(WORDS).argmax(1)].tolist() == y


def test_a_grid_search_over_a_pipeline_in_two_processes():
    lower = FunctionTransformer(np.char.lower)
    grid = {"automatonclassifier__states": [2, 3]}
    search = GridSearchCV(make_pipeline(lower, AutomatonClassifier()), grid, cv=2, n_jobs=2)
    search.fit(["".join(word).upper() for word in WORDS], LABELS)
    assert (search.best_params_, search.best_score_) == ({"automatonclassifier__states": 3}, 1)
    assert pickle.loads(pickle.dumps(search)).predict(["AAB"]).tolist() == ["high"]


def test_a_trace_with_no_known_class_gets_the_prior():
    classifier = AutomatonClassifier().fit(WORDS, LABELS)
    with pytest.warns(UserWarning, match="alphabet"):
        assert classifier.predict(["z"]).tolist() == [max(LABELS, key=LABELS.count)]
    with pytest.warns(UserWarning, match="alphabet"):
        assert (classifier.predict_proba(["z"]) == classifier.class_prior_).all()


def test_the_detector_follows_the_signs_of_scikit_learn():
    search = GridSearchCV(AnomalyDetector(), {"states": [1, None]}, cv=2).fit(NORMAL)
    assert search.best_params_ == {"states": None}
    traces = [NORMAL[0], NORMAL[0][::-1]]
    assert search.predict(traces).tolist() == [1, -1]
    assert np.sign(search.decision_function(traces)).tolist() == [1, -1]


def test_options_cannot_override_a_parameter():
    classifier = AutomatonClassifier(options={"states": 2}).set_params(states=3)
    with pytest.raises(ValueError, match="`states` is a parameter"):
        classifier.fit(WORDS, LABELS)


@pytest.mark.parametrize("estimator", [AutomatonClassifier, AnomalyDetector])
def test_random_state_sets_the_seed(estimator):
    def seed(**parameters):
        return estimator().set_params(**parameters).fit(WORDS, LABELS).model_.report["seed"]

    assert (seed(), seed(seed=4), seed(random_state=np.int64(7))) == (0, 4, 7)
    drawn = [seed(random_state=np.random.RandomState(number)) for number in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


@pytest.mark.filterwarnings("ignore:.*alphabet")
@pytest.mark.parametrize("classes", [2, 3])
def test_the_likeliest_class_is_the_predicted_one(classes):
    # One mislabelled trace is repeated until it outnumbers the others that end in its state.
    odd = next(word for word in WORDS if word.count("a") % classes == 0)
    words = WORDS + [odd] * 400
    labels = [word.count("a") % classes for word in WORDS] + [1] * 400
    classifier = AutomatonClassifier().fit(words, labels)
    asked = [*WORDS, ["z"], []]
    rows, predicted = classifier.predict_proba(iter(asked)), classifier.predict(asked)
    assert (classifier.model_.predict_proba(WORDS).argmax(1) != predicted[:-2]).any()
    assert (rows.argmax(1) == predicted).all()
    assert np.allclose(rows.sum(1), 1)
