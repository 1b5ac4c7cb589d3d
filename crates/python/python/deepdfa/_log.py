"""Traces as plain lists, to look at or to split into folds."""

from dataclasses import dataclass
from typing import Any, Unpack

from deepdfa._answers import STEPWISE
from deepdfa._options import Kind, ReadOptions, given
from deepdfa._reading import read_source
from deepdfa._values import cut, numbers


@dataclass(frozen=True, repr=False)
class Log:
    """What `read` gives. Each list has an item for each trace, and `None` was not observed."""

    traces: list[list[Any]]
    labels: list[Any] | None
    outputs: list[list[Any]] | None
    ids: list[Any]

    def __repr__(self) -> str:
        return f"<deepdfa.Log of {len(self.traces)} traces>"


def read(
    traces: Any,
    labels: Any = None,
    *,
    outputs: Any = None,
    kind: Kind | None = None,
    **options: Unpack[ReadOptions],
) -> Log:
    """Reads a file or a frame as `learn` would, into lists. Beliefs are rounded.

    The cases of an event log come in the order of their first rows, as a model's predictions do.
    """
    asked = given({**options, "kind": kind}, ["kind", *ReadOptions.__annotations__])
    source = read_source(traces, labels, outputs, asked | {"exact_numbers": True}, None)
    assert source.answers is not None
    native, values = source.native, [*source.answers.values.values(), None]
    observed = [values[code] for code in numbers(native.observed()).tolist()]
    if native.kind in STEPWISE:
        by_trace = cut(observed, numbers(native.lengths()))
        return Log(source.words(), None, by_trace, source.trace_ids())
    has_labels = any(label is not None for label in observed)
    return Log(source.words(), observed if has_labels else None, None, source.trace_ids())
