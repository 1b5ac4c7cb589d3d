"""A learned automaton, answering in the user's own values."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from deepdfa import _native
from deepdfa._answers import ACCEPTORS, BINARY_NAMES, STEPWISE, Answers
from deepdfa._messages import warn
from deepdfa._options import Kind, Path, ReadOptions, as_json, given
from deepdfa._reading import read_source
from deepdfa._results import Explanation, Report, Rule, Suspect
from deepdfa._values import as_array, cut, name_of, numbers
from deepdfa._words import Known, Source

AS_JSON = as_json({"to": "json"})
Format: TypeAlias = Literal[
    "svg",
    "png",
    "pdf",
    "picture",
    "dot",
    "csv",
    "json",
    "mermaid",
    "regex",
    "rules",
    "ltlf",
    "decl",
]


class Model:
    """An automaton from `deepdfa.learn` or `deepdfa.load`.

    Its methods take traces in any form that `learn` does, with the same options for reading them.

    Attributes:
        kind: `dfa`, `classifier`, `moore`, `mealy`, `pdfa` or `rules`.
        states: The number of states, or of those of its rules if it has no table.
        alphabet: The symbols.
        classes: The labels or outputs. Of a DFA's two, the second is the one that it accepts.
        false_alarms: The p-value up to which a probabilistic automaton raises an alarm.
        threshold: The surprise of a step, in nats, above which that alone is one.
        report: How it was learned and how far to trust it, or `None` if it was loaded.
    """

    def __init__(self, text: str | bytes, values: Mapping[str, Any] | None = None) -> None:
        """Takes a model file's text. `values` has the user's `symbols`, `answers` and `padding`."""
        self._table: dict[str, Any] = json.loads(text)
        learned = self._table.get("learned")
        learned = learned if isinstance(learned, dict) else {}
        self._values = dict(learned.get("values", {}) if values is None else values)
        stored = {key: value for key, value in self._values.items() if _fits_json(value)}
        if stored:
            self._table["learned"] = learned | {"values": stored}
        self._native = _native.Model(json.dumps(self._table))

        self.kind: Kind = self._table["kind"]
        tables = self._table["rules"] if self.kind == "rules" else [self._table]
        self.states = sum(len(table["transitions"]) for table in tables)
        self.threshold: float | None = self._table.get("threshold")
        self.false_alarms = self._native.false_alarms()
        self.report: Report | None = None
        self._training_suspects: list[Suspect] | None = None
        symbols = {name_of(value): value for value in self._values.get("symbols", ())}
        self.alphabet = [symbols.get(name, name) for name in self._table["alphabet"]]
        names = self._table.get("outputs", [])
        # Rules that were learned from labels need them as a DFA does.
        read_as = "dfa" if "rule_endings" in self._table else self.kind
        self._answers = Answers.of_names(read_as, names, learned.get("reading", learned))
        if len(own := self._values.get("answers", ())) == len(self._answers.values):
            by_name = dict(zip(self._answers.values, own, strict=True))
            self._answers = replace(self._answers, values=by_name)
        self.classes = list(self._answers.values.values())

    @property
    def rules(self) -> list[Rule]:
        """The rules that it is or, for a DFA, that it is the product of. Often there are none."""
        return [Rule(**rule) for rule in json.loads(self._native.rules())]

    def broken_rules(self, traces: Any, **options: Unpack[ReadOptions]) -> list[list[int]]:
        """For each trace, the numbers of the `rules` that it breaks."""
        return self._native.broken_rules(self._words(traces, options).native)

    def predict(self, traces: Any, **options: Unpack[ReadOptions]) -> Any:
        """An array with a label for each trace or, with outputs, a list of them for each.

        `None` is not known. A symbol that the model lacks is warned of, and rejects in a DFA.
        """
        source = self._words(traces, options)
        codes = numbers(self._native.answers(source.native))
        is_known = not (codes == len(self.classes)).any()
        answers = as_array(self.classes if is_known else [*self.classes, None])[codes]
        if self.kind in STEPWISE:
            return cut(answers.tolist(), numbers(source.native.lengths()))
        return answers

    def predict_proba(self, traces: Any, **options: Unpack[ReadOptions]) -> NDArray[np.float64]:
        """For a DFA or a classifier: a row for each trace, with a chance for each of `classes`.

        It is the share among the training traces that ended in the same state, with half a trace
        added to each class. A row is NaN where the class is not known. With rules, it is the share
        among those that got the same answer.
        """
        self._require("predict_proba", "dfa", "classifier", "rules")
        return self._shares(self._words(traces, options)).copy()

    def log_probability(self, traces: Any, **options: Unpack[ReadOptions]) -> NDArray[np.float64]:
        """For a probabilistic automaton: the natural logarithm of each trace's probability."""
        return self._likelihoods("log_probability", traces, options)[:, 0].copy()

    def surprise(self, traces: Any, **options: Unpack[ReadOptions]) -> NDArray[np.float64]:
        """For a probabilistic automaton: minus the log probability of each least likely step."""
        return self._likelihoods("surprise", traces, options)[:, 1].copy()

    def p_value(self, traces: Any, **options: Unpack[ReadOptions]) -> NDArray[np.float64]:
        """For a probabilistic automaton: the share of normal traces that are as odd as each.

        It is NaN if the model has only a threshold.
        """
        self._require("p_value", "pdfa")
        return np.frombuffer(self._native.p_values(self._words(traces, options).native)).copy()

    def oddest(
        self, traces: Any, count: int = 10, **options: Unpack[ReadOptions]
    ) -> list[tuple[Any, str]]:
        """For a probabilistic automaton: the ids or positions of the oddest traces, and why."""
        self._require("oddest", "pdfa")
        source = self._words(traces, options)
        ids = source.trace_ids()
        return [(ids[index], why) for index, why in self._native.oddest(source.native, count)]

    def with_false_alarms(self, rate: float) -> "Model":
        """The same probabilistic automaton, raising alarms for this share of normal traces."""
        native, note = self._native.with_false_alarms(rate)
        warn([note])
        return Model(native.export(None, AS_JSON)[0], self._values)

    def explain(self, traces: Any, **options: Unpack[ReadOptions]) -> list[Explanation]:
        """How it comes to its answer for each trace."""
        found = self._native.explanations(self._words(traces, options).native)
        return [Explanation(*explanation) for explanation in found]

    def evaluate(
        self,
        traces: Any,
        labels: Any = None,
        *,
        outputs: Any = None,
        **options: Unpack[ReadOptions],
    ) -> Report:
        """Its score on traces with labels or outputs: `accuracy`, `balanced_accuracy` and more."""
        source = self._observed(traces, labels, outputs, options)
        figures, summary = self._native.evaluate(source.native)
        return Report(json.loads(figures), summary)

    def suspects(
        self,
        traces: Any = None,
        labels: Any = None,
        *,
        outputs: Any = None,
        **options: Unpack[ReadOptions],
    ) -> list[Suspect]:
        """The labels or outputs that it disputes, by default among those that `learn` was given."""
        if traces is not None:
            return self._suspects_in(self._observed(traces, labels, outputs, options))
        if self._training_suspects is None:
            raise ValueError("a model file does not keep its training traces: give `traces`")
        return list(self._training_suspects)

    def compare(self, other: "Model") -> list[Any] | None:
        """A shortest trace on which the two differ, which may be empty, or `None` if none does."""
        if not isinstance(other, Model):
            raise TypeError(f"`other` must be a Model, not {type(other).__name__}")
        word = self._native.compare(other._native)
        symbols = {name_of(symbol): symbol for symbol in other.alphabet + self.alphabet}
        return None if word is None else [symbols.get(name, name) for name in word]

    def save(self, path: Path) -> None:
        """Writes a model file, which the command reads too. A name that ends in .dot gives DOT."""
        ending = os.path.splitext(path)[1].lower()
        loses_kind = ending in (".dot", ".gv") and self.kind in ("pdfa", "rules")
        if ending in (".svg", ".png", ".pdf", ".csv", ".ltlf", ".decl", ".regex") or loses_kind:
            raise ValueError(f"a {ending} file would not load as this model: use `export`")
        if not all(map(_fits_json, self._values.values())):
            warn(["a model file keeps only text and numbers, so other values will load as text"])
        self.export(path, to="dot" if ending in (".dot", ".gv") else "json")

    def export(
        self,
        path: Path | None = None,
        to: Format | None = None,
        *,
        min_count: int | None = None,
        partial: bool = False,
    ) -> str | bytes | None:
        """Writes a picture, rules, a regular expression, DOT or a table, by `to` or the extension.

        With no path it returns the text, or the bytes of PNG and PDF. Pictures need Graphviz,
        but for Mermaid, and leave out the arrows that were taken fewer than `min_count` times.
        LTLf and Declare leave out the rules that no template says only if `partial`.
        """
        options = as_json({"to": to, "min_count": min_count, "partial": partial})
        contents, warning = self._native.export(path, options)
        warn([warning])
        if path is not None:
            return None
        if to == "regex":
            return contents.decode().removesuffix("\n")
        return contents if to in ("png", "pdf") else contents.decode()

    def to_aalpy(self) -> Any:
        """AALpy's `Dfa`, `MealyMachine` or `MooreMachine`, which a classifier is too.

        A probabilistic automaton becomes a `MarkovChain` that outputs "start", symbols and "end".
        """
        from deepdfa._aalpy import convert

        table = self._flat_table() if self.kind == "rules" else self._table
        return convert(table, self.alphabet, self.classes)

    def __eq__(self, other: object) -> bool:
        """Whether they are of one kind, and answer every trace alike."""
        return (
            isinstance(other, Model)
            and (self.kind, self.threshold) == (other.kind, other.threshold)
            and self._table.get("alarms") == other._table.get("alarms")
            and (self.kind not in BINARY_NAMES or self.classes == other.classes)
            and self.compare(other) is None
        )

    def __hash__(self) -> int:
        return hash(self.kind)

    def __repr__(self) -> str:
        accepted = f", accepting {self.classes[1]!r}" if self.kind in ACCEPTORS else ""
        size = f"{self.states} states over {len(self.alphabet)} symbols"
        return f"<deepdfa.Model: {self.kind} of {size}{accepted}>"

    def _repr_svg_(self) -> str | bytes | None:
        try:
            return self.export(to="svg")
        except (RuntimeError, ValueError) as error:
            warn([str(error)])
            return None

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {"report": self.report, "_training_suspects": self._training_suspects}
        return Model, (json.dumps(self._table), self._values), kept

    def _flat_table(self) -> Any:
        return json.loads(self._native.minimized().export(None, AS_JSON)[0])

    def _require(self, method: str, *kinds: Kind) -> None:
        if self.kind not in kinds:
            raise ValueError(f"`{method}` is for a {' or a '.join(kinds)}, and not a {self.kind}")

    @property
    def _known(self) -> Known:
        return Known(self._native, self._answers, self.alphabet, self._values.get("padding"))

    def _read(self, traces: Any, labels: Any, outputs: Any, options: Mapping[str, Any]) -> Source:
        source = read_source(traces, labels, outputs, options, self._known)
        warn([self._native.mismatch(source.native)])
        return source

    def _words(self, traces: Any, options: Mapping[str, Any]) -> Source:
        asked = given(options, ReadOptions.__annotations__)
        return self._read(traces, None, None, asked | {"ignore_labels": True})

    def _observed(self, traces: Any, labels: Any, outputs: Any, asked: Mapping[str, Any]) -> Source:
        source = self._read(traces, labels, outputs, given(asked, ReadOptions.__annotations__))
        if (numbers(source.native.observed()) == len(source.native.outputs)).all():
            raise ValueError(f"there are no `{'outputs' if self.kind in STEPWISE else 'labels'}`")
        return source

    def _shares(self, source: Source) -> NDArray[np.float64]:
        rows = self._native.probabilities(source.native)
        return np.frombuffer(rows).reshape(-1, len(self.classes))

    def _shares_and_answer(self, traces: Any, **options: Any) -> NDArray[np.float64]:
        """From one reading: `predict_proba`, then the predicted class's position in a last column."""
        source = self._words(traces, options)
        return np.column_stack([self._shares(source), numbers(self._native.answers(source.native))])

    def _likelihoods(self, method: str, traces: Any, options: Mapping[str, Any]) -> NDArray[Any]:
        self._require(method, "pdfa")
        rows = self._native.likelihoods(self._words(traces, options).native)
        return np.frombuffer(rows).reshape(-1, 2)

    def _suspects_in(self, source: Source) -> list[Suspect]:
        assert source.answers is not None
        found = self._native.suspects(source.native)
        ids, values = source.trace_ids(), source.answers.values | self._answers.values
        return [
            Suspect(position, ids[position], step, values[observed], values[predicted])
            for position, step, observed, predicted in found
        ]


def load(path: Path) -> Model:
    """Loads a model file, DOT, or a formula in a `.ltlf`, `.decl` or `.regex` file."""
    return Model(_native.Model.load(path).export(None, AS_JSON)[0])


def with_values(
    native: _native.Model, symbols: Mapping[str, Any], answers: Mapping[str, Any], padding: Any
) -> Model:
    """The model, keeping those of the user's values that its names do not give."""
    text = native.export(None, AS_JSON)[0]
    named, values = Model(text), {}
    own_symbols = [symbols.get(name, name) for name in named.alphabet]
    # A level of noisy numbers need not be one of them.
    as_level = str if all(isinstance(value, str) for value in answers.values()) else float
    names = named._answers.values
    own_answers = [answers[name] if name in answers else as_level(name) for name in names]
    if not all(type(symbol) is str for symbol in own_symbols):
        values["symbols"] = own_symbols
    if repr(own_answers) != repr(named.classes):
        values["answers"] = own_answers
    if padding is not None:
        values["padding"] = padding
    return Model(text, values) if values else named


def _fits_json(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_fits_json, value))
    if type(value) is int:
        return -(2**63) <= value < 2**64
    return type(value) in (str, bool) or (type(value) is float and math.isfinite(value))
