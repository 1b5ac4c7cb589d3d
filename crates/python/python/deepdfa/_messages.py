"""Warnings, errors and progress, as a Python user meets them."""

import inspect
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.2


def warn(messages: Iterable[str | None]) -> None:
    """Blames the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in filter(None, messages):
        warnings.warn(message, stacklevel=level)


def in_positions(message: str) -> str:
    """The library's lines are positions, where there is no file. Quoted text is the user's."""
    quoted_or_line = r'("(?:\\.|[^"\\])*")|\b(on )?line (?=\d)'
    return re.sub(
        quoted_or_line, lambda found: found[1] or ("at " if found[2] else "") + "position ", message
    )


@contextmanager
def errors_in_positions() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if type(error) is ValueError:
            error.args = (in_positions(str(error)),)
        raise


@contextmanager
def progress_line(
    wanted: bool | Callable[[str], object] | None,
) -> Iterator[Callable[[str], object] | None]:
    """What to call with a run's progress. Unasked, it shows only a long run, and to a person."""
    if callable(wanted):
        yield wanted
        return
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    started, width = time.monotonic(), 0
    due = started + (0 if wanted else QUIET_SECONDS)

    def show(line: str) -> None:
        nonlocal due, width
        if (now := time.monotonic()) >= due:
            line = f"{now - started:.0f} s  {line}"
            due, width = now + REDRAW_SECONDS, max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show if wanted or (wanted is None and is_watched) else None
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
