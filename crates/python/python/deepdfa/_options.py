"""The keyword arguments that several functions share."""

import json
import math
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from deepdfa._values import plain

Kind: TypeAlias = Literal["dfa", "classifier", "moore", "mealy", "pdfa", "rules"]
Path: TypeAlias = str | os.PathLike[str]


class StringOptions(TypedDict, total=False):
    """How a string splits into symbols."""

    splitting: Literal["words", "chars", "list"] | None
    symbol_separator: str | None


class ArrayOptions(TypedDict, total=False):
    """The value that fills rows out, and the symbols that the columns of beliefs stand for."""

    padding: Any
    alphabet: Sequence[Any] | None


class ColumnOptions(TypedDict, total=False):
    """Which column holds what, and how events become traces."""

    trace_column: str | None
    label_column: str | None
    case_column: str | None
    case_pattern: str | re.Pattern[str] | None
    window: int | str | None
    symbol_column: str | Sequence[str] | None
    output_column: str | None
    time_column: str | Sequence[str] | None
    time_format: str | None
    file_order: bool
    lifecycle_column: str | None
    lifecycle: Literal["complete", "join", "ignore"] | None
    case_label: Literal["any", "all", "last"] | None


class FileOptions(TypedDict, total=False):
    """What only a file has."""

    format: str | None
    separator: str | None
    header: bool | None
    sheet: str | None
    join_files: bool | None
    text_encoding: str | None
    classifier: str | None
    label_by_file: bool


class ReadOptions(StringOptions, ArrayOptions, ColumnOptions, FileOptions, total=False):
    """How to read traces. `positive` is the label to accept, or that of normal traces."""

    positive: Any


class Settings(TypedDict, total=False):
    """The settings of some methods."""

    states: int | None
    epochs: int | None
    loss: Literal["paper", "released"] | None
    learning_rate: float | None
    cooling: float | None
    initial_spread: float | None
    batch_size: int | None
    stopping: Literal["paper", "released"] | None
    head: Literal["sigmoid", "softmax"] | None
    encoding: Literal["counterexample_guided", "breadth_first", "naive"] | None
    cell: Literal["gru", "lstm"] | None
    layers: int | None
    hidden: int | None
    extraction_seconds: float | None


class LearnOptions(ReadOptions, Settings, total=False):
    """How to read traces, and the settings of some methods."""


def given(options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The options that are not `None`. An unknown one is an error."""
    for name in options.keys() - known:
        raise TypeError(f"unexpected keyword argument `{name}`")
    return {name: value for name, value in options.items() if value is not None}


def refuse(options: Mapping[str, Any], names: Collection[str], source: str) -> None:
    """Fails on an option that this source of traces would ignore."""
    for name in options.keys() & names:
        raise TypeError(f"`{name}` does not apply to {source}")


def as_json(options: Mapping[str, Any]) -> str:
    """The library then names any that has the wrong type."""

    def converted(name: str, value: Any) -> Any:
        if name in ("symbol_column", "time_column") and isinstance(value, str):
            return [value]
        if name == "window":
            return str(value)
        if isinstance(value, re.Pattern):
            flags = "".join(own for own in "imsx" if value.flags & getattr(re, own.upper()))
            return f"(?{flags}){value.pattern}" if flags else value.pattern
        value = plain(value)
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    return json.dumps(
        {name: converted(name, value) for name, value in options.items()}, default=str
    )
