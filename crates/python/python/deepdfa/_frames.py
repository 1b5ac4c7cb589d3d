"""pandas and polars frames, with a row for each trace or for each event."""

from collections.abc import Mapping
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from deepdfa import _native
from deepdfa._answers import BINARY_NAMES
from deepdfa._observing import answers_for, by_id, observe, remember, show, thinned
from deepdfa._options import ArrayOptions, StringOptions, as_json, refuse
from deepdfa._values import Coded, as_list, name_of, numbers, plain
from deepdfa._words import Known, Source, read_words

WORD_OPTIONS = StringOptions.__annotations__.keys() | ArrayOptions.__annotations__.keys()
# The name of the column that holds labels or outputs which were given beside the frame.
BESIDE = "(beside the frame)"
# The columns are found from this many rows.
FIRST_ROWS = 1000


def read_frame(
    frame: Any, labels: Any, outputs: Any, options: Mapping[str, Any], known: Known | None
) -> Source:
    header, columns = _columns(frame)
    asked = {name: value for name, value in options.items() if name not in WORD_OPTIONS}
    if "positive" in asked:
        asked["positive"] = name_of(plain(asked["positive"]))
    if len(header) == 1 and "symbol_column" not in asked:
        asked.setdefault("trace_column", header[0])
    role, beside = ("label", labels) if outputs is None else ("output", outputs)
    if beside is not None:
        header.append(BESIDE)
        columns.append(beside)
        asked[f"{role}_column"] = BESIDE
    layout = _native.Frame(
        header, _first_rows(columns), as_json(asked), known.native if known else None
    )
    _check_twins(layout, header, columns)
    roles = {role: parts for role, (parts, _) in layout.roles.items() if parts}

    if not layout.has_events:
        own = {role: columns[parts[0]] for role, parts in roles.items()}
        if len(roles["trace"]) > 1:
            steps = (as_list(columns[step], "traces") for step in roles["trace"])
            own["trace"] = list(zip(*steps, strict=True))
        of_words = {name: options[name] for name in options.keys() & WORD_OPTIONS}
        source = read_words(own["trace"], of_words, known)
        if "case" in own:
            source.ids = as_list(own["case"], "case_column")
        if not options.get("ignore_labels"):
            observe(source, own.get("label"), own.get("output"), options, known)
    else:
        refuse(options, WORD_OPTIONS, "a frame with a row for each event")
        if labels is not None and not _is_for_each_row(labels, frame):
            columns[-1] = [None] * len(frame)
            source = _read_events(layout, columns, {"ignore_labels": True}, None)
            by_case = by_id(labels, source) if hasattr(labels, "items") else labels
            observe(source, by_case, None, options, known)
        elif beside is not None and len(beside) != len(frame):
            raise ValueError(f"the frame has {len(frame)} events and {len(beside)} `outputs`")
        else:
            source = _read_events(layout, columns, options, known)
    kept = {role: names for role, names in layout.columns.items() if names != [BESIDE]}
    remember(source, columns=kept)
    return source


def _columns(frame: Any) -> tuple[list[str], list[Any]]:
    header = [str(name) for name in frame.columns]
    if hasattr(frame, "get_columns"):
        return header, frame.get_columns()
    columns = [column for _, column in frame.items()]
    # The ids may have been made the index.
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in header:
            header.append(str(name))
            columns.append(frame.index.get_level_values(level))
    return header, columns


def _check_twins(layout: _native.Frame, header: list[str], columns: list[Any]) -> None:
    def names(column: int) -> list[str | None]:
        return [name_of(plain(value)) for value in as_list(columns[column], "traces")]

    for role, (parts, twins) in layout.roles.items():
        for twin in twins:
            if names(twin) != names(parts[0]):
                both = f"{header[parts[0]]!r}, {header[twin]!r}"
                raise ValueError(f"more than one column fits ({both}): choose with `{role}_column`")


def _is_for_each_row(labels: Any, frame: Any) -> bool:
    """A pandas series with an index of its own goes by case, as a dict does."""
    if hasattr(labels, "items"):
        return hasattr(labels, "index") and labels.index.equals(getattr(frame, "index", None))
    return hasattr(labels, "__len__") and len(labels) == len(frame)


def _read_events(
    layout: _native.Frame, columns: list[Any], options: Mapping[str, Any], known: Known | None
) -> Source:
    roles = {role: parts for role, (parts, _) in layout.roles.items() if parts}
    used = {column for parts in roles.values() for column in parts}
    coded = [_coded(column if position in used else []) for position, column in enumerate(columns)]
    cells = [([name or "" for name in column.names], column.codes.tobytes()) for column in coded]
    rows, kind, answers = len(columns[0]), "dfa", None
    if observed := roles.get("output") or roles.get("label"):
        seen = thinned(coded[observed[0]], options) if "output" in roles else coded[observed[0]]
        if not options.get("ignore_labels"):
            # The library reads each value's number, so that no spelling of a label means more.
            answers = answers_for(seen, "output" in roles, options, known)
            texts = [*map(str, range(len(answers.values))), ""]
            cells[observed[0]] = texts, answers.numbers(seen).tobytes()
            kind = "dfa" if answers.kind in BINARY_NAMES else answers.kind

    native = layout.read_events(kind, rows, cells)
    source = Source(native)
    if len(roles["symbol"]) == 1:
        source.symbols = coded[roles["symbol"][0]].by_name
    cases = coded[roles["case"][0]].by_name if "case" in roles else {}
    ids = {name.strip(): value for name, value in cases.items()}
    source.ids = [ids.get(str(name), name) for name in native.ids()]
    if answers is not None:
        own = [0, 1] if kind == "dfa" else [int(name) for name in native.outputs]
        renumbered = np.array([*own, len(answers.values)], dtype=np.uint32)
        show(source, answers, renumbered[numbers(native.observed())])
    elif not options.get("ignore_labels"):
        observe(source, None, None, options, known)
    return source


def _coded(column: Any) -> Coded:
    dtype = getattr(column, "dtype", None)
    kind = getattr(dtype, "kind", None) or str(dtype).partition("(")[0]
    if kind in ("M", "Datetime"):
        # pandas gives a time with a zone in UTC only when it is asked for this type.
        times = column.to_numpy(dtype="datetime64[ns]") if kind == "M" else column.to_numpy()
        return Coded(np.datetime_as_string(times).tolist(), np.arange(len(times), dtype=np.uint32))
    if kind in ("m", "Duration"):
        column = column.to_numpy() / np.timedelta64(1, "s")
    return Coded.of(as_list(column, "traces"), "traces")


def _first_rows(columns: list[Any]) -> list[tuple[str, ...]]:
    def texts(column: Any) -> list[str]:
        return [(name_of(plain(value)) or "")[:100] for value in islice(column, FIRST_ROWS)]

    return list(zip_longest(*map(texts, columns), fillvalue=""))
