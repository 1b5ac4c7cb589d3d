"""AALpy's and pm4py's learners as methods of experiments, by the protocol of peer.rs."""

import json
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

# AALpy's classes, which are not installed where this is checked.
Machine = Any
State = Any
Trace = dict[str, Any]
Times = dict[str, float]
# For each input, the next state and the output of that step.
Steps = dict[str, tuple[State, str | None]]
HEADER: dict[str, Any] = {"format": "deepdfa", "version": 1}
# Around each trace of a Markov chain. No symbol is empty or only a space.
START, END = "", " "


class NoFit(Exception):
    """A deterministic learner refused the traces."""


def examples(traces: list[Trace]) -> list[tuple[tuple[str, ...], str]]:
    """Each observed prefix with its output, once."""
    pairs = []
    for trace in traces:
        word = tuple(trace["trace"])
        outputs = trace.get("outputs", [trace.get("label")])
        ends = range(len(word) + 1 - len(outputs), len(word) + 1)
        pairs += [(word[:end], output) for end, output in zip(ends, outputs, strict=True)]
    return [pair for pair in dict.fromkeys(pairs) if pair[1] is not None]


def stopwatch() -> Callable[[], Times]:
    wall, cpu = time.perf_counter(), time.process_time()
    return lambda: {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}


def learn(kind: str, settings: dict[str, Any], traces: list[Trace]) -> tuple[Machine, Times]:
    """AALpy's automaton, and the seconds that it took."""
    from aalpy.learning_algs import run_Alergia, run_EDSM, run_RPNI

    if kind == "pdfa":
        words = [[START, *trace["trace"], END] for trace in traces]
        times = stopwatch()
        return run_Alergia(words, "mc", eps=settings["eps"]), times()
    if settings["algorithm"] == "alergia":
        walks = [list(zip(t["trace"], t["outputs"], strict=True)) for t in traces]
        times = stopwatch()
        return run_Alergia(walks, "smm", eps=settings["eps"]), times()
    run = {"rpni": run_RPNI, "edsm": run_EDSM}[settings["algorithm"]]
    data = examples(traces)
    times = stopwatch()
    try:
        automaton = run(data, "mealy" if kind == "mealy" else "moore", print_info=False)
    except ValueError as error:
        raise NoFit(str(error)) from error
    if automaton is None:
        raise NoFit("the data is not deterministic")
    return automaton, times()


def steps(state: State) -> Steps:
    """A stochastic state takes its likeliest transition on each input."""
    found: Steps = {}
    for symbol, target in state.transitions.items():
        if not isinstance(target, list):
            found[symbol] = (target, getattr(state, "output_fun", {}).get(symbol))
        elif target:
            found[symbol] = max(target, key=lambda choice: choice[2])[:2]
    return found


def model_file(automaton: Machine, kind: str, traces: list[Trace]) -> dict[str, Any]:
    """A missing transition gets the best guess: a loop, with its input's commonest output."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, output in examples(traces):
        seen[word[-1] if word else ""][output] += 1
    alphabet = sorted({symbol for trace in traces for symbol in trace["trace"]})
    outputs = sorted({output for counts in seen.values() for output in counts})
    places = {output: place for place, output in enumerate(outputs)}
    numbers = {id(state): number for number, state in enumerate(automaton.states)}

    def row(state: State) -> list[tuple[State, str | None]]:
        known = steps(state)
        usual = {symbol: next(iter(seen[symbol].most_common(1)), [None])[0] for symbol in alphabet}
        return [known.get(symbol, (state, usual[symbol])) for symbol in alphabet]

    rows = [row(state) for state in automaton.states]
    model = HEADER | {
        "kind": kind,
        "alphabet": alphabet,
        "initial": numbers[id(automaton.initial_state)],
        "outputs": outputs,
        "transitions": [[numbers[id(target)] for target, _ in row] for row in rows],
    }
    if hasattr(automaton.initial_state, "output"):
        return model | {"state_outputs": [places.get(state.output) for state in automaton.states]}
    by_edge = [[places.get(output or "") for _, output in row] for row in rows]
    return model | {"kind": "mealy", "transition_outputs": by_edge}


def chain_file(chain: Machine, traces: list[Trace]) -> dict[str, Any]:
    """Only the table counts. A missing transition leads to the first state of its symbol."""
    alphabet = sorted({symbol for trace in traces for symbol in trace["trace"]})
    numbers = {id(state): number for number, state in enumerate(chain.states)}
    first = {state.output: state for state in reversed(chain.states)}
    rows = [first | {target.output: target for target, _ in s.transitions} for s in chain.states]
    return HEADER | {
        "kind": "pdfa",
        "alphabet": alphabet,
        "initial": numbers[id(chain.initial_state)],
        "transitions": [[numbers[id(row[symbol])] for symbol in alphabet] for row in rows],
        "probabilities": [[0] * len(alphabet) + [1]] * len(rows),
    }


def ask_aalpy(request: dict[str, Any], traces: list[Trace]) -> dict[str, Any]:
    kind = request["kind"]
    if kind in ("dfa", "rules"):
        sys.exit("AALpy is a method only for the kinds other than a DFA")
    automaton, taken = learn(kind, request["settings"], traces)
    signal.setitimer(signal.ITIMER_REAL, 0)
    model = chain_file(automaton, traces) if kind == "pdfa" else model_file(automaton, kind, traces)
    return {**taken, "model": model}


def ask_pm4py(request: dict[str, Any], traces: list[Trace]) -> dict[str, Any]:
    from mining import mine

    words = [trace["trace"] for trace in traces if trace.get("label") is not False]
    times = stopwatch()
    accepts = mine(words, request["settings"].get("noise", 0.0))
    return {**times(), "accepted": list(map(accepts, request["questions"]))}


def time_is_up(*_: object) -> None:
    raise TimeoutError("out of time")


def answer(request: dict[str, Any], traces: list[Trace]) -> dict[str, Any]:
    resource.setrlimit(resource.RLIMIT_AS, (request["memory_limit_mb"] * 1_000_000,) * 2)
    # Alergia recurses along a trace.
    sys.setrecursionlimit(10_000)
    signal.signal(signal.SIGALRM, time_is_up)
    signal.setitimer(signal.ITIMER_REAL, request["time_limit"])
    times = stopwatch()
    try:
        with redirect_stdout(sys.stderr):
            found = {"aalpy": ask_aalpy, "pm4py": ask_pm4py}[request["peer"]](request, traces)
    except (NoFit, TimeoutError, MemoryError) as error:
        outcome = {NoFit: "no_fit", TimeoutError: "out_of_time", MemoryError: "out_of_memory"}
        return {"outcome": outcome[type(error)], **times(), "message": str(error)[:200]}
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return {"outcome": "finished", **found}


def main() -> None:
    request, *traces = map(json.loads, sys.stdin)
    peer = request["peer"]
    program = f"{'AALpy' if peer == 'aalpy' else peer} {version(peer)}"
    print(json.dumps(answer(request, traces) | {"program": program}))


if __name__ == "__main__":
    main()
