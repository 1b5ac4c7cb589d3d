import random

import numpy as np
import pytest
from conftest import counters, random_words

import deepdfa


def noisy(words, deviation=0.1):
    rng = random.Random(0)
    return [[count + rng.gauss(0, deviation) for count in counters(word)] for word in words]


def test_noisy_rewards_give_levels_that_are_numbers(words, models, tmp_path):
    rewards = noisy(words)
    model = deepdfa.learn(words, outputs=rewards, kind="moore")
    assert model.classes == [0, 1, 2] and model == models["moore"]
    model.save(tmp_path / "model.json")
    loaded = deepdfa.load(tmp_path / "model.json")
    assert loaded.predict([["a", "a"]]) == [[1, 2]]
    assert loaded.evaluate([["a", "a"]], outputs=[[1.04, 0.93]])["step_accuracy"] == 0.5
    (suspect,) = loaded.suspects([["a", "a"]], outputs=[[1.04, 0.93]])
    assert (suspect.step, suspect.observed, suspect.predicted) == (2, 0.93, 2)


def test_there_may_be_more_rewards_than_names_unless_they_are_to_be_read_back(models):
    words = random_words(7000, shortest=10)
    rewards = noisy(words)
    assert deepdfa.learn(words, outputs=rewards, kind="moore") == models["moore"]
    assert deepdfa.read(words[:5000], outputs=rewards[:5000]).outputs == rewards[:5000]


@pytest.mark.parametrize("kind", ["moore", "mealy"])
def test_outputs_are_learned_from_beliefs(kind, words, models):
    rng = np.random.default_rng(0)
    certain = [np.eye(2)[["ab".index(symbol) for symbol in word]] for word in words]
    beliefs = [(own + rng.normal(0, 0.4, own.shape)).clip(1e-3) for own in certain]
    outputs = [counters(word) for word in words]
    model = deepdfa.learn(beliefs, outputs=outputs, kind=kind, alphabet=["a", "b"])
    assert model == models[kind] and not model.report["rounded_beliefs"]
