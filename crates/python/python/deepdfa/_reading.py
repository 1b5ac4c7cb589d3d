"""From anything that holds traces to the library's own."""

import json
import os
from collections.abc import Mapping
from typing import Any

from deepdfa import _native
from deepdfa._answers import Answers
from deepdfa._frames import WORD_OPTIONS, read_frame
from deepdfa._messages import errors_in_positions, in_positions, warn
from deepdfa._observing import observe
from deepdfa._options import ArrayOptions, ColumnOptions, FileOptions, as_json, refuse
from deepdfa._values import name_of, plain
from deepdfa._words import Known, Source, read_words


def read_source(
    traces: Any, labels: Any, outputs: Any, options: Mapping[str, Any], known: Known | None
) -> Source:
    """`options` may also have the `kind` to read them as, or `ignore_labels`."""
    if labels is not None and outputs is not None:
        raise TypeError("give `labels` or `outputs`, and not both")
    is_path = isinstance(traces, str | os.PathLike)
    if is_path or (
        isinstance(traces, list | tuple) and traces and isinstance(traces[0], os.PathLike)
    ):
        return _read_files([traces] if is_path else traces, labels, outputs, options, known)

    refuse(options, FileOptions.__annotations__, "traces that are not in a file")
    if type(traces).__name__ == "LazyFrame":
        traces = traces.collect()
    with errors_in_positions():
        if hasattr(type(traces), "columns"):
            options = dict(options)
            if isinstance(labels, str):
                options["label_column"], labels = labels, None
            if isinstance(outputs, str):
                options["output_column"], outputs = outputs, None
            source = read_frame(traces, labels, outputs, options, known)
        else:
            refuse(options, ColumnOptions.__annotations__, "traces that are not in a table")
            of_words = {name: options[name] for name in options.keys() & WORD_OPTIONS}
            has_ids = isinstance(traces, Mapping)
            source = read_words(list(traces.values()) if has_ids else traces, of_words, known)
            source.ids = list(traces) if has_ids else None
            if not options.get("ignore_labels"):
                observe(source, labels, outputs, options, known)
    warn(map(in_positions, source.native.warnings))
    return source


def _read_files(
    paths: Any, labels: Any, outputs: Any, options: Mapping[str, Any], known: Known | None
) -> Source:
    refuse(options, ArrayOptions.__annotations__, "a file")
    asked = dict(options)
    if "positive" in asked:
        asked["positive"] = name_of(plain(asked["positive"]))
    if isinstance(labels, str | os.PathLike):
        asked["labels"], labels = os.fspath(labels), None
    if isinstance(outputs, str):
        asked["output_column"], outputs = outputs, None
    is_beside = labels is not None or outputs is not None
    if is_beside:
        asked |= {"ignore_labels": True, "kind": None, "positive": None}
    try:
        native = _native.read_paths(paths, as_json(asked), known.native if known else None)
    except FileNotFoundError as error:
        error.add_note("A string is taken for a path. One trace goes in a list of its own.")
        raise
    warn(native.warnings)
    source = Source(native, is_file=True)
    if is_beside:
        observe(source, labels, outputs, options, known)
    else:
        source.answers = Answers.of_names(native.kind, native.outputs, json.loads(native.reading))
    return source
