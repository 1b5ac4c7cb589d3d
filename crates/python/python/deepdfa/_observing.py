"""Giving traces the labels or outputs that came beside them."""

import json
from collections.abc import Mapping
from typing import Any

from deepdfa import _native
from deepdfa._answers import STEPWISE, Answers
from deepdfa._options import StringOptions, as_json
from deepdfa._values import Coded, Numbers, as_list, name_of, numbers, plain
from deepdfa._words import Known, Source


def observe(
    source: Source, labels: Any, outputs: Any, options: Mapping[str, Any], known: Known | None
) -> None:
    if labels is None and outputs is None and options.get("may_be_unobserved"):
        return
    if outputs is not None:
        seen = thinned(Coded.of(_at_each_step(outputs, source, options), "outputs"), options)
    else:
        seen = Coded.of(_for_each_trace(labels, source), "labels")
    kind = known.answers.kind if known else options.get("kind")
    if labels is None and outputs is None and kind in STEPWISE:
        raise ValueError(f'`kind="{kind}"` needs `outputs`')
    answers = answers_for(seen, outputs is not None, options, known)
    show(source, answers, answers.numbers(seen))


def thinned(outputs: Coded, options: Mapping[str, Any]) -> Coded:
    """Measurements may have more values than the library has names, as in a file."""
    if options.get("exact_numbers"):
        return outputs
    positions = _native.stand_ins([name or "" for name in outputs.names])
    return Coded([outputs.values[position] for position in positions], outputs.codes)


def answers_for(
    seen: Coded, are_outputs: bool, options: Mapping[str, Any], known: Known | None
) -> Answers:
    if known is None:
        return Answers.choose(seen, are_outputs, options)
    if are_outputs != (known.answers.kind in STEPWISE):
        raise ValueError(f"this model needs `{'labels' if are_outputs else 'outputs'}`")
    if "positive" in options:
        return Answers.choose(seen, are_outputs, {**options, "kind": known.answers.kind})
    return known.answers.including(seen)


def show(source: Source, answers: Answers, observed: Numbers) -> None:
    source.answers = answers
    source.native.observe(answers.kind, list(answers.values), observed.tobytes())
    remember(source, positive=answers.positive, negative=answers.negative)


def remember(source: Source, **reading: Any) -> None:
    """Adds to what a model will know of how its traces were read."""
    source.native.reading = json.dumps(json.loads(source.native.reading) | reading)


def _for_each_trace(labels: Any, source: Source) -> list[Any]:
    count = len(source.native)
    if labels is None:
        return [None] * count
    if isinstance(labels, Mapping):
        return by_id(labels, source)
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = labels.to_numpy() if hasattr(labels, "columns") else labels
        labels = labels[:, 0]
    listed = as_list(labels, "labels")
    if len(listed) != count:
        raise ValueError(f"there are {count} `traces` and {len(listed)} `labels`")
    return listed


def by_id(labels: Any, source: Source) -> list[Any]:
    named = {name_of(plain(key)): label for key, label in labels.items()}
    if len(named) < len(labels):
        raise ValueError("`labels` goes by the traces' ids, and has one of them twice")
    ids = [name_of(key) for key in source.trace_ids()]
    if named.keys().isdisjoint(ids):
        raise ValueError(f"`labels` goes by the traces' ids, such as {ids[0]!r}, and has none")
    return [named.get(key) for key in ids]


def _at_each_step(outputs: Any, source: Source, options: Mapping[str, Any]) -> list[Any]:
    rows, lengths = as_list(outputs, "outputs"), numbers(source.native.lengths()).tolist()
    if len(rows) != len(lengths):
        raise ValueError(f"there are {len(lengths)} `traces` and {len(rows)} rows of `outputs`")
    rows = [None if not hasattr(r, "__len__") and name_of(plain(r)) is None else r for r in rows]
    if all(row is None or isinstance(row, str) for row in rows):
        rows = _split([row or "" for row in rows], options)
    padded = lengths if source.padded_lengths is None else source.padded_lengths.tolist()
    steps: list[Any] = []
    for position, (row, length) in enumerate(zip(rows, lengths, strict=True)):
        row = [None] * length if row is None else as_list(row, f"outputs[{position}]")
        if len(row) not in (length, padded[position]):
            raise ValueError(
                f"the trace at position {position} has {length} events and {len(row)} `outputs`: "
                f"each event needs one, with None where none was seen"
            )
        steps += row[:length]
    return steps


def _split(strings: list[str], options: Mapping[str, Any]) -> list[Any]:
    """As in a table, `?` is an output that was not seen."""
    splitting = {name: options.get(name) for name in StringOptions.__annotations__}
    words = Source(_native.read_strings(strings, as_json(splitting), None)).words()
    return [[None if output == "?" else output for output in word] or None for word in words]
