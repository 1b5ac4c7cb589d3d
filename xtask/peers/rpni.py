"""AALpy's RPNI."""

import time

from aalpy.learning_algs import run_RPNI
from aalpy.utils import save_automaton_to_file


def learn(examples: list[tuple[list[int], bool]]) -> tuple[float, str]:
    """The seconds that it takes, and its automaton as DOT."""
    data = [(tuple(word), label) for word, label in examples]
    started = time.perf_counter()
    dfa = run_RPNI(data, automaton_type="dfa", print_info=False)
    seconds = time.perf_counter() - started
    return seconds, save_automaton_to_file(dfa, file_type="string")
