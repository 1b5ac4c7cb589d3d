"""From a model file's table to AALpy's classes."""

from typing import Any

from aalpy import automata


def convert(table: dict[str, Any], alphabet: list[Any], classes: list[Any]) -> Any:
    """A Moore or Mealy machine lacks the transitions that no trace took."""
    kind, ids = table["kind"], [f"s{state}" for state in range(len(table["transitions"]))]
    if kind == "pdfa":
        return _markov_chain(table, alphabet)
    output = dict(enumerate(classes)).get
    if kind == "dfa":
        machine, states = automata.Dfa, list(map(automata.DfaState, ids, table["accepting"]))
    elif kind == "mealy":
        machine, states = automata.MealyMachine, list(map(automata.MealyState, ids))
    else:
        outputs = map(output, table["state_outputs"])
        machine, states = automata.MooreMachine, list(map(automata.MooreState, ids, outputs))

    untaken = table.get("untaken") if kind in ("moore", "mealy") else None
    for source, targets in enumerate(table["transitions"]):
        for position, (symbol, target) in enumerate(zip(alphabet, targets, strict=True)):
            if untaken and position in untaken[source]:
                continue
            states[source].transitions[symbol] = states[target]
            if kind == "mealy":
                own = table["transition_outputs"][source][position]
                states[source].output_fun[symbol] = output(own)
    return machine(states[table["initial"]], states)


def _markov_chain(table: dict[str, Any], alphabet: list[Any]) -> Any:
    """A chain's outputs are in its states, so there is one for each state and symbol into it."""
    entrances = {
        (target, symbol): automata.McState(f"s{target}_{symbol}", alphabet[symbol])
        for targets in table["transitions"]
        for symbol, target in enumerate(targets)
    }
    start, end = automata.McState("start", "start"), automata.McState("end", "end")
    end.transitions.append((end, 1.0))
    for (source, _), state in [((table["initial"], None), start), *entrances.items()]:
        following = [entrances[target, s] for s, target in enumerate(table["transitions"][source])]
        state.transitions += zip([*following, end], table["probabilities"][source], strict=True)
    return automata.MarkovChain(start, [start, *entrances.values(), end])
