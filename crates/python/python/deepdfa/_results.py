"""What a model reports."""

from typing import Any, NamedTuple


class Report(dict[str, Any]):
    """Figures under the keys of the command's `--json`. Printed, it is the command's summary."""

    def __init__(self, figures: dict[str, Any], summary: str) -> None:
        super().__init__(figures)
        self._summary = summary.rstrip()

    def __str__(self) -> str:
        return self._summary

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(self._summary)


class Suspect(NamedTuple):
    """A label or an output that a model disputes. `position` counts from 0, and `step` from 1."""

    position: int
    id: Any
    step: int | None
    observed: Any
    predicted: Any


class Rule(NamedTuple):
    """One of a model's rules, numbered from 1, with the training traces that met and broke it."""

    number: int
    text: str
    is_sentence: bool
    exercised: int | None = None
    broken: int | None = None


class Explanation(NamedTuple):
    """The states that a trace passes, and why it is rejected, anomalous or not known.

    `guessed_from` is the step, from 1, at which it takes a transition that no training trace took.
    """

    path: list[int]
    reason: str
    guessed_from: int | None
