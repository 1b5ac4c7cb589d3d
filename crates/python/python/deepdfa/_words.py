"""Traces in lists and arrays, without what is observed on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepdfa import _native
from deepdfa._answers import Answers
from deepdfa._messages import warn
from deepdfa._options import ArrayOptions, StringOptions, as_json, refuse
from deepdfa._values import Coded, Numbers, as_list, cut, name_of, numbers, plain


@dataclass(frozen=True)
class Known:
    """What a model at hand lends to reading new traces."""

    native: _native.Model
    answers: Answers
    alphabet: Sequence[Any]
    padding: Any


@dataclass
class Source:
    """Traces that have been read, with the user's values for their names."""

    native: _native.Traces
    symbols: dict[str, Any] = field(default_factory=dict)
    answers: Answers | None = None
    # In place of the library's own.
    ids: list[Any] | None = None
    padded_lengths: Numbers | None = None
    is_file: bool = False

    def trace_ids(self) -> list[Any]:
        return self.native.ids() if self.ids is None else self.ids

    def words(self) -> list[list[Any]]:
        alphabet = [self.symbols.get(name, name) for name in self.native.alphabet]
        symbols = [alphabet[code] for code in numbers(self.native.symbols()).tolist()]
        return cut(symbols, numbers(self.native.lengths()))


def read_words(traces: Any, options: Mapping[str, Any], known: Known | None) -> Source:
    if hasattr(traces, "__array__") and len(getattr(traces, "shape", ())) > 1:
        return _read_array(np.asanyarray(traces), options, known)
    rows = as_list(traces, "traces")
    types = set(map(type, rows))
    if any(not hasattr(kind, "__len__") for kind in types):
        rows = _with_missing_as_empty(rows)
        types = set(map(type, rows))
    if any(issubclass(kind, Mapping | set | frozenset) for kind in types):
        raise TypeError("each of `traces` must be a sequence of symbols, in their order")
    if any(issubclass(kind, str) for kind in types):
        filled = [row for row in rows if len(row)]
        if all(isinstance(row, str) for row in filled):
            refuse(options, ArrayOptions.__annotations__, "strings")
            strings = [row if len(row) else "" for row in rows]
            return Source(_native.read_strings(strings, as_json(options), _model(known)))
        if any(isinstance(row, str) for row in filled):
            raise TypeError("`traces` mixes strings with sequences of symbols: give all one way")

    lengths = np.fromiter(map(len, rows), dtype=np.uint32, count=len(rows))
    if not types <= {list, tuple}:
        rows = [as_list(row, "traces") if len(row) else [] for row in rows]
    steps = list(chain.from_iterable(rows))
    if steps and isinstance(steps[0], Mapping):
        alphabet = list(dict.fromkeys(chain.from_iterable(steps)))
        weights = [[step.get(symbol, 0) for symbol in alphabet] for step in steps]
        return _read_beliefs(weights, lengths, {**options, "alphabet": alphabet}, known)
    if steps and _are_sets(steps):
        sets = Coded.of(
            [frozenset(own) if isinstance(own, set | list) else own for own in steps], "traces"
        )
        return _read_symbols(Coded(sets.names, sets.codes), lengths, options, known)
    if steps and isinstance(steps[0], list | np.ndarray):
        return _read_beliefs(steps, lengths, options, known)
    return _read_symbols(Coded.of(steps, "traces"), lengths, options, known)


def _are_sets(steps: list[Any]) -> bool:
    """A list of names is a set of propositions, and one of numbers is a belief."""
    if not isinstance(steps[0], list):
        return isinstance(steps[0], set | frozenset)
    return all(
        isinstance(step, list | set | frozenset) and all(isinstance(own, str) for own in step)
        for step in steps
    )


def _model(known: Known | None) -> _native.Model | None:
    return known.native if known else None


def _with_missing_as_empty(rows: list[Any]) -> list[Any]:
    """pandas reads the empty trace as a missing value."""
    others = [position for position, row in enumerate(rows) if not hasattr(row, "__len__")]
    for position in others:
        if name_of(plain(rows[position])) is not None:
            raise TypeError(
                f"each of `traces` must be a string or a sequence of symbols, but that at position "
                f"{position} is {rows[position]!r}: one trace goes in a list of its own, and "
                f"pandas keeps digits as text with dtype=str"
            )
    warn([f"missing traces, as at position {others[0]}, are taken to have no events"])
    return [row if hasattr(row, "__len__") else () for row in rows]


def _read_array(array: NDArray[Any], options: Mapping[str, Any], known: Known | None) -> Source:
    if array.ndim > 3:
        raise ValueError(f"`traces` has {array.ndim} dimensions: symbols have 2, and beliefs 3")
    lengths = np.full(len(array), array.shape[1], dtype=np.uint32)
    if array.ndim == 3:
        return _read_beliefs(
            array.reshape(int(lengths.sum()), array.shape[2]), lengths, options, known
        )
    return _read_symbols(Coded.of_array(array, "traces"), lengths, options, known)


def _read_symbols(
    symbols: Coded, lengths: Numbers, options: Mapping[str, Any], known: Known | None
) -> Source:
    refuse(options, ["alphabet", *StringOptions.__annotations__], "sequences of symbols")
    for value in symbols.values:
        if isinstance(value, float) and not (value.is_integer() or np.isnan(value)):
            raise ValueError(
                f"`traces` has the fraction {value} for a symbol: round measurements into a few "
                f"values, or give beliefs in the shape (traces, steps, symbols)"
            )
    padding = name_of(plain(options.get("padding", known.padding if known else None)))
    names = [None if name == padding else name for name in symbols.names]
    codes = symbols.codes
    native = _native.read_words(names, codes.tobytes(), lengths.tobytes(), "{}", _model(known))
    if padding is None and known is None and "-1" in names and lengths.min() == lengths.max():
        is_filler = codes.reshape(len(lengths), -1) == names.index("-1")
        if is_filler.any() and (is_filler[:, 1:] >= is_filler[:, :-1]).all():
            warn(["-1 only ever ends a trace, and is read as a symbol: `padding=-1` drops it"])
    return Source(native, symbols.by_name, padded_lengths=lengths)


def _read_beliefs(
    steps: Any, lengths: Numbers, options: Mapping[str, Any], known: Known | None
) -> Source:
    refuse(options, ["padding", *StringOptions.__annotations__], "beliefs")
    try:
        weights = np.asarray(steps, dtype=np.float32)
        _, width = weights.shape
    except (TypeError, ValueError):
        raise ValueError("each belief in `traces` needs one number for each symbol") from None
    alphabet = as_list(
        options.get("alphabet", known.alphabet if known else range(width)), "alphabet"
    )
    symbols = Coded.of(alphabet, "alphabet").by_name
    if not 0 < width == len(alphabet) == len(symbols):
        raise ValueError(
            f"the beliefs have {width} columns, so `alphabet` needs as many different symbols, "
            f"and not {len(symbols)}"
        )
    # Steps of zeros pad the end of a trace.
    ends = lengths.cumsum(dtype=np.int64)
    filled_until = np.maximum.accumulate(
        np.r_[0, weights.any(axis=1)] * np.arange(len(weights) + 1)
    )
    kept = (filled_until[ends] - (ends - lengths)).clip(min=0)
    is_kept = np.arange(len(weights)) < np.repeat(ends - lengths + kept, lengths)

    names, columns = _native.sorted_names(list(symbols)), {n: c for c, n in enumerate(symbols)}
    weights = weights[is_kept][:, [columns[name] for name in names]]
    native = _native.read_beliefs(names, weights.tobytes(), kept.astype(np.uint32).tobytes())
    return Source(native, symbols, padded_lengths=lengths)
