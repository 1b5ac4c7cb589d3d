"""Estimators for scikit-learn. `X` has an item or a row for each trace, in any form of `learn`."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from deepdfa._learning import learn
from deepdfa._model import Model
from deepdfa._options import ReadOptions

__all__ = ["AnomalyDetector", "AutomatonClassifier"]

RandomState: TypeAlias = int | np.random.RandomState | None
# What breaks a tie between classes in favour of the predicted one.
LEAD = 1e-6


class _Learner(BaseEstimator):
    """Its parameters are the arguments of `learn`."""

    options: Mapping[str, Any] | None
    model_: Model

    def _fit(self, X: Any, labels: Any) -> None:
        arguments = self.get_params(deep=False)
        options = dict(arguments.pop("options") or {})
        if arguments["kind"] is None:
            arguments["kind"] = options.pop("kind", None)
        for name in options.keys() & self.get_params(deep=False):
            raise ValueError(f"`{name}` is a parameter of its own, and cannot be in `options`")
        if (state := arguments.pop("random_state")) is not None:
            generator = check_random_state(state)
            drawn = state if isinstance(state, Integral) else generator.randint(2**31 - 1)
            arguments["seed"] += int(drawn)
        self.model_ = learn(X, labels, **arguments, **options, progress=False)

    def _ask(self, method: str, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        options = (self.options or {}).items()
        reading = {name: value for name, value in options if name in ReadOptions.__annotations__}
        answers: NDArray[Any] = getattr(self.model_, method)(X, **reading)
        if hasattr(X, "columns") and len(answers) != len(X):
            raise ValueError("`X` needs a row for each trace: `deepdfa.read` groups events by case")
        return answers

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = True
        tags.input_tags.one_d_array = tags.input_tags.three_d_array = True
        return tags


class AutomatonClassifier(ClassifierMixin, _Learner):
    """Classifies traces with a DFA or, for more than two classes, a classifying automaton.

    The parameters are those of `deepdfa.learn`, and `options` is a dict of any others.
    `random_state`, or a number drawn from it, is added to `seed`.

    Attributes:
        model_: The `deepdfa.Model`.
        classes_: The labels, sorted.
        class_prior_: Their shares, which stand in where the model knows no class.
    """

    def __init__(
        self,
        *,
        kind: Literal["dfa", "classifier", "rules"] | None = None,
        method: str = "auto",
        states: int | None = None,
        trust_labels: bool = False,
        seed: int = 0,
        random_state: RandomState = None,
        time_limit: float | None = None,
        threads: int | None = None,
        padding: Any = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.kind = kind
        self.method = method
        self.states = states
        self.trust_labels = trust_labels
        self.seed = seed
        self.random_state = random_state
        self.time_limit = time_limit
        self.threads = threads
        self.padding = padding
        self.options = options

    def fit(self, X: Any, y: Any) -> Self:
        """Learns the automaton."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        classes, counts = np.unique(labels, return_counts=True)
        if len(classes) > 2 and (self.options or {}).get("positive") is not None:
            raise ValueError("with `positive`, `y` can have only two classes")
        self._fit(X, labels)
        self.classes_, self.class_prior_ = classes, counts / counts.sum()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each trace."""
        answers = self._ask("predict", X).tolist()
        positions, commonest = self._positions(), self.class_prior_.argmax()
        found = np.array([positions.get(answer, commonest) for answer in answers], dtype=int)
        return self.classes_.take(found)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A row for each trace, with a probability for each of `classes_`.

        The greatest is that of the class from `predict`. Where the traces that ended in a state
        mostly had other labels, as after many copies of one trace, it shares theirs evenly.
        """
        own, positions = self._ask("_shares_and_answer", X), self._positions()
        columns = [positions[label] for label in self.model_.classes]
        rows = np.zeros((len(own), len(self.classes_)))
        rows[:, columns] = own[:, :-1]
        rows[np.isnan(own[:, 0])] = self.class_prior_
        # The position past the last stands for no class.
        answers = np.array([*columns, self.class_prior_.argmax()])[own[:, -1].astype(int)]
        predicted = np.arange(len(rows)), answers
        is_rival = rows >= rows[predicted][:, None]
        rivals = is_rival.sum(1, keepdims=True)
        rows = np.where(is_rival, (rows * is_rival).sum(1, keepdims=True) / rivals, rows)
        is_tied = rivals[:, 0] > 1
        rows[is_tied] *= 1 - LEAD
        rows[predicted] += LEAD * is_tied
        return rows

    def _positions(self) -> dict[Any, int]:
        return {label: position for position, label in enumerate(self.classes_.tolist())}


class AnomalyDetector(OutlierMixin, _Learner):
    """Finds traces that are odd among those it was fitted to, by a p-value.

    With `kind="rules"` it finds those that break a rule, and a score is minus the rules broken.

    The parameters are those of `deepdfa.learn`, and `options` is a dict of any others.
    `random_state`, or a number drawn from it, is added to `seed`.

    Attributes:
        model_: The `deepdfa.Model`.
        offset_: The score below which a trace is anomalous.
    """

    def __init__(
        self,
        *,
        kind: Literal["pdfa", "rules"] = "pdfa",
        false_alarms: float | None = None,
        states: int | None = None,
        seed: int = 0,
        random_state: RandomState = None,
        time_limit: float | None = None,
        threads: int | None = None,
        padding: Any = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.kind = kind
        self.false_alarms = false_alarms
        self.states = states
        self.seed = seed
        self.random_state = random_state
        self.time_limit = time_limit
        self.threads = threads
        self.padding = padding
        self.options = options

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learns what is normal. `y` is ignored, as in scikit-learn's own detectors."""
        if self.kind not in ("pdfa", "rules"):
            raise ValueError(f"`kind` must be 'pdfa' or 'rules', not {self.kind!r}")
        self._fit(X, None)
        rate = self.model_.false_alarms
        # A p-value of just the rate is an alarm.
        self.offset_ = -0.5 if rate is None else float(np.nextafter(rate, 2))
        return self

    def predict(self, X: Any) -> NDArray[np.int_]:
        """1 for a normal trace, and -1 for an anomalous one."""
        return np.where(self._ask("predict", X) == self.model_.classes[1], 1, -1)

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """Each trace's p-value. Lower is more anomalous."""
        if self.kind == "rules":
            # A symbol that the model lacks counts as one.
            broken = [len(numbers) for numbers in self._ask("broken_rules", X)]
            return -np.maximum(broken, self.predict(X) < 0).astype(np.float64)
        return self._ask("p_value", X)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The score less `offset_`, which is negative for an anomalous trace."""
        return self.score_samples(X) - self.offset_

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log probability of the traces, to choose among settings. Rules have none."""
        return float(self._ask("log_probability", X).mean())
