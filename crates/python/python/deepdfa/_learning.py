"""From traces to a model."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Unpack

from deepdfa import _native
from deepdfa._messages import errors_in_positions, progress_line, warn
from deepdfa._model import Model, with_values
from deepdfa._options import Kind, LearnOptions, Settings, as_json, given
from deepdfa._reading import read_source
from deepdfa._results import Report
from deepdfa._values import name_of, plain


def learn(
    traces: Any,
    labels: Any = None,
    *,
    outputs: Any = None,
    kind: Kind | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    method: str = "auto",
    trust_labels: bool = False,
    holdout: float | None = None,
    folds: int | None = None,
    start_from: Model | None = None,
    require: Model | None = None,
    no_require: bool = False,
    false_alarms: float | None = None,
    memory_limit: float | None = None,
    threads: int | None = None,
    progress: bool | Callable[[str], object] | None = None,
    **options: Unpack[LearnOptions],
) -> Model:
    """Learns a small automaton, allowing for labels or outputs that are wrong.

    Args:
        traces: Sequences of symbols, strings, an array with a row a trace, beliefs in the shape
            (traces, steps, symbols), a pandas or polars frame with a row a trace or a row an
            event, or the path of a trace file.
        labels: One for each trace, or a dict by id; `None` is unlabelled. With a frame it may name
            a column, and with a file be the path of a table of labels.
        outputs: In place of labels, one for each step of each trace, or the name of their column.
        kind: By default `dfa` for two labels, `classifier` for more and `mealy` for outputs.
            `moore` also learns from outputs, and `pdfa` from normal traces alone. `rules` learns
            small rules that people can read, from two labels or from none.
        seed: The same seed gives the same model, unless the run is cut short.
        time_limit: Seconds after which it warns, and returns the best automaton so far.
        method: `auto`, `deepdfa` for the paper's recipe, `edsm`, `sat`, `lstar` or `generator`.
        trust_labels: Fit every trace, or fail.
        holdout: The share of the distinct traces to keep from the learner, and score on.
        folds: Also cross-validate on this many folds of the distinct traces.
        start_from: An earlier or hand-drawn model to change as little as the traces ask.
            `holdout` and `folds` then score models that are learned without it.
        require: A formula, a DFA or rules. The result accepts nothing that this forbids, and
            `report["contradicted"]` lists the good traces that it does. By default it is
            the one that `start_from` was learned with.
        no_require: Drop the requirement of `start_from`.
        false_alarms: For `pdfa`, the share of new normal traces that may raise an alarm.
        memory_limit: The megabytes that it may plan to use, by default 4,000.
        threads: By default one for each core.
        progress: Whether to show it, or a function to call with each line. By default it shows
            in a terminal or a notebook, after a second.
        **options: How to read the traces, such as `positive`, `padding` or `case_column`, and the
            method's settings, such as `states`.

    Raises:
        ValueError: The traces or an argument cannot be used.
        TimeoutError: The time ran out before there was any automaton.
        MemoryError: It would need more than `memory_limit`.
    """
    asked = given({**options, "kind": kind}, ["kind", *LearnOptions.__annotations__])
    settings = {name: asked.pop(name) for name in asked.keys() & Settings.__annotations__}
    settings |= {
        "seed": seed,
        "time_limit": time_limit,
        "method": method,
        "trust_labels": trust_labels,
        "no_require": no_require,
        "holdout": holdout,
        "folds": folds,
        "false_alarms": false_alarms,
        "memory_limit": memory_limit,
        "threads": threads,
    }
    if not isinstance(start_from, Model | None):
        raise TypeError(f"`start_from` must be a Model, not {type(start_from).__name__}")
    if not isinstance(require, Model | None):
        raise TypeError("`require` must be a Model, from `deepdfa.formula` or `deepdfa.load`")
    known = start_from._known if start_from else None
    if start_from and known:
        wanted = asked.pop("kind", start_from.kind)
        if wanted == "rules" and "rules" in start_from._table:
            known = replace(known, answers=replace(known.answers, kind=wanted))
            asked["kind"] = wanted
        elif wanted != start_from.kind:
            raise ValueError(f"`start_from` is a {start_from.kind}, and `kind` is {kind}")
    source = read_source(traces, labels, outputs, asked, known)
    assert source.answers is not None
    if not len(source.native):
        raise ValueError("`traces` is empty")
    errors = nullcontext() if source.is_file else errors_in_positions()
    with errors, progress_line(progress) as show:
        native, figures, summary, warnings = _native.learn(
            source.native,
            as_json(settings),
            start_from._native if start_from else None,
            require._native if require else None,
            show,
        )
    warn(warnings)
    symbols, values, padding = source.symbols, source.answers.values, plain(asked.get("padding"))
    if start_from:
        padding = start_from._known.padding if padding is None else padding
        symbols = {name_of(symbol) or "": symbol for symbol in start_from.alphabet} | symbols
        if "positive" not in asked:
            values = values | start_from._answers.values
    model = with_values(native, symbols, values, padding)
    model.report = Report(json.loads(figures), summary)
    model._training_suspects = model._suspects_in(source)
    return model
