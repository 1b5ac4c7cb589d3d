"""pm4py's inductive miner, and whether a trace is a run of its process tree."""

from collections.abc import Callable
from functools import cache
from typing import Any

import pm4py
from pm4py.objects.log.obj import Event, EventLog, Trace
from pm4py.objects.process_tree.obj import ProcessTree

# An operator as pm4py spells it, then its children. A leaf is "event" and its name.
Tree = tuple[Any, ...]
DONE: Tree = ("->",)


def mine(words: list[list[str]], noise: float) -> Callable[[list[str]], bool]:
    """Token replay only approximates membership and alignments are slow, so it is decided here."""
    log = EventLog([Trace([Event({"concept:name": name}) for name in word]) for word in words])
    tree = plain(pm4py.discover_process_tree_inductive(log, noise_threshold=noise))

    def accepts(word: list[str]) -> bool:
        trees = {tree}
        for name in word:
            trees = {rest for own in trees for rest in after(own, name)}
        return any(map(may_end, trees))

    return accepts


def plain(node: ProcessTree) -> Tree:
    if node.operator is None:
        return DONE if node.label is None else ("event", node.label)
    operator, children = str(node.operator), tuple(map(plain, node.children))
    if operator not in ("->", "X", "+", "*"):
        raise ValueError(f"a process tree with {operator} cannot be replayed")
    # A loop's later children are its ways back.
    return ("*", children[0], ("X", *children[1:])) if operator == "*" else (operator, *children)


@cache
def may_end(tree: Tree) -> bool:
    operator, *children = tree
    if operator in ("event", "*"):
        return operator == "*" and may_end(children[0])
    return (any if operator == "X" else all)(map(may_end, children))


@cache
def after(tree: Tree, name: str) -> frozenset[Tree]:
    """What may be left to do after this event."""
    operator, *children = tree
    if operator == "event":
        return frozenset([DONE] if children[0] == name else [])
    if operator == "*":
        body, back = children
        again = ("X", DONE, ("->", back, tree))
        ways = [("->", rest, again) for rest in after(body, name)]
        return frozenset(ways + [("->", rest, tree) for rest in after(back, name) if may_end(body)])
    found: set[Tree] = set()
    for place, child in enumerate(children):
        before = children[:place] if operator == "+" else []
        later = [] if operator == "X" else children[place + 1 :]
        for rest in after(child, name):
            parts = [part for part in (*before, rest, *later) if part != DONE]
            found.add(parts[0] if len(parts) == 1 else (operator, *parts) if parts else DONE)
        if operator == "->" and not may_end(child):
            break
    return frozenset(found)
