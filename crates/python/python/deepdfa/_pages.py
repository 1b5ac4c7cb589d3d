"""Reports on a log, and on how two differ."""

import html
import json
import os
import pathlib
from typing import Any, Unpack

from deepdfa import _native
from deepdfa._answers import BINARY_NAMES, Answers
from deepdfa._model import Model
from deepdfa._options import Path, ReadOptions, given
from deepdfa._reading import read_source
from deepdfa._results import Report
from deepdfa._values import name_of, plain
from deepdfa._words import Known, Source


class Page(Report):
    """Figures under the keys of `--json`. It prints as a summary, and a notebook shows its page.

    Attributes:
        html: The whole page, which loads nothing.
    """

    def __init__(self, figures: str, summary: str, page: str) -> None:
        super().__init__(json.loads(figures), summary)
        self.html = page

    def save(self, path: Path) -> None:
        """Writes the page to a file whose name ends in .html."""
        if pathlib.Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError("`path` must end in .html")
        pathlib.Path(path).write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        frame = 'sandbox title="deepdfa" style="width:100%;height:40rem;border:0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html)}"></iframe>'


def report(
    model: Model,
    traces: Any,
    labels: Any = None,
    *,
    outputs: Any = None,
    **options: Unpack[ReadOptions],
) -> Page:
    """How many cases conform to a model, why the others do not, and where the time goes.

    A classifier or a machine with outputs is held to any `labels` or `outputs` that there are.
    """
    asked = given(options, ReadOptions.__annotations__)
    asked |= {"keep_waits": True, "may_be_unobserved": True}
    if model.kind in BINARY_NAMES:
        asked, labels = asked | {"ignore_labels": True}, None
    source = model._read(traces, labels, outputs, asked)
    return Page(*cases(traces, source).report(model._native))


def diff(
    before: Any,
    after: Any = None,
    *,
    by: Any = None,
    before_value: Any = None,
    after_value: Any = None,
    **options: Unpack[ReadOptions],
) -> Page:
    """The steps, orders, rules and times that changed between two logs, strongest first.

    Args:
        before: Traces in any form that `learn` takes.
        after: Likewise, unless `by` is given.
        by: Splits `before` in two: the name of a column, or a value for each trace.
        before_value: That of the earlier cases. By default the earlier of two, or all the others.
        after_value: That of the later cases.
        **options: How to read the traces.
    """
    asked = given(options, ReadOptions.__annotations__) | {"keep_waits": True}
    values = [name_of(plain(value)) for value in (before_value, after_value)]
    if (after is None) == (by is None) or (by is None and values != [None, None]):
        raise TypeError("give `after`, or else `by` and any values of it")
    if by is None:
        asked["ignore_labels"] = True
        first = read_source(before, None, None, asked, None)
        reader = _native.reader_like(first.native)
        known = Known(reader, Answers.of_names("dfa", [], {}), first.native.alphabet, None)
        second = read_source(after, None, None, asked, known)
        earlier, later = cases(before, first), cases(after, second)
    else:
        if isinstance(by, str):
            asked, by = asked | {"label_column": by, "case_label": "last"}, None
            asked["plain_labels"] = True
        source = read_source(before, by, None, asked | {"kind": "classifier"}, None)
        earlier, later = cases(before, source).split(*values)
    return Page(*earlier.diff(later))


def cases(traces: Any, source: Source) -> _native.Cases:
    name = pathlib.Path(traces).name if isinstance(traces, str | os.PathLike) else "traces"
    ids = [] if source.is_file else list(map(str, source.trace_ids()))
    return _native.Cases(name, source.native, ids)
