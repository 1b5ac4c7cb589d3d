import json
import random
import subprocess
import sysconfig
from pathlib import Path

import pytest

import deepdfa

SAMPLES = Path(__file__).parents[2] / "deepdfa/samples"
COMMAND = Path(sysconfig.get_path("scripts"), "deepdfa")


def random_words(count, alphabet="ab", longest=10, seed=0, shortest=0):
    rng = random.Random(seed)
    return [rng.choices(alphabet, k=rng.randint(shortest, longest)) for _ in range(count)]


def counters(word, symbol="a"):
    return [word[: step + 1].count(symbol) % 3 for step in range(len(word))]


def command(*words):
    return subprocess.run([COMMAND, *words], capture_output=True, text=True, check=False)


def table_of(model):
    table = json.loads(model.export(to="json"))
    table.pop("learned", None)
    return table


@pytest.fixture(scope="session")
def words():
    return random_words(300)


@pytest.fixture(scope="session")
def parity(words):
    return [word.count("a") % 2 == 0 for word in words]


@pytest.fixture(scope="session")
def models(words, parity):
    """One of each kind."""
    outputs = [counters(word) for word in words]
    return {
        "dfa": deepdfa.learn(words, parity),
        "classifier": deepdfa.learn(words, [word.count("a") % 3 for word in words]),
        "moore": deepdfa.learn(words, outputs=outputs, kind="moore"),
        "mealy": deepdfa.learn(words, outputs=outputs),
        "pdfa": deepdfa.learn(SAMPLES / "normal-sessions.csv", kind="pdfa"),
    }
