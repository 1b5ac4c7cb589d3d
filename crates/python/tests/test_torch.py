import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import random_words

from deepdfa import _native
from deepdfa._reading import read_source
from deepdfa.torch import DeepDFA

KINDS = ["dfa", "classifier", "moore", "mealy"]
WORDS = [[], *random_words(40, [0, 1, 2], shortest=1)]


def random_layer(kind):
    torch.manual_seed(0)
    layer = DeepDFA(3, 7, None if kind == "dfa" else 4, kind=kind, temperature=0.7)
    for logits in layer.parameters():
        torch.nn.init.normal_(logits)
    return layer


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", ["symbols", "beliefs"])
def test_values_and_gradients_are_those_of_the_rust_model(kind, form):
    layer, is_stepwise = random_layer(kind), kind in ("moore", "mealy")
    batch, traces = layer.encode(WORDS), WORDS
    is_event, seen = batch >= 0, torch.randint(len(layer.classes), batch.shape)
    if form == "beliefs":
        batch = torch.rand(*batch.shape, 3).softmax(2) * is_event[..., None]
        traces = batch.numpy()
    result = layer(batch)
    if is_stepwise:
        values = likelihoods = result.gather(2, seen[..., None])[..., 0][is_event]
        observed = None, [row[: len(word)] for row, word in zip(seen.tolist(), WORDS, strict=True)]
    elif kind == "dfa":
        values, likelihoods = result, result.where(seen[:, 0] == 1, 1 - result)
        observed = seen[:, 0].tolist(), None
    else:
        values = likelihoods = result.gather(1, seen[:, :1])[:, 0]
        observed = seen[:, 0].tolist(), None
    loss = -likelihoods.log().mean()
    loss.backward()

    source = read_source(traces, *observed, {"kind": kind}, None)
    weights = torch.nn.utils.parameters_to_vector(layer.parameters()).tolist()
    own_values, own_loss, own_gradient = _native.relaxation(source.native, 7, weights, 0.7)
    gradient = torch.cat([logits.grad.flatten() for logits in layer.parameters()])
    np.testing.assert_allclose(values.detach(), own_values, atol=1e-5)
    assert loss.item() == pytest.approx(own_loss, abs=1e-4)
    np.testing.assert_allclose(gradient, own_gradient, atol=1e-6, rtol=1e-3)
    assert gradient.abs().max() > 1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_gradients_reach_the_beliefs_and_padding_changes_nothing(kind):
    layer = random_layer(kind).double()
    beliefs = torch.rand(2, 3, 3, dtype=torch.double).softmax(2).requires_grad_()
    assert torch.autograd.gradcheck(lambda beliefs: layer(beliefs, [3, 1]), beliefs)
    spoiled = beliefs.detach().clone()
    spoiled[1, 1:] = torch.nan
    assert layer(spoiled, [3, 1]).equal(layer(beliefs, [3, 1]))
    assert layer(torch.tensor([[1, 99]]), [1]).equal(layer(torch.tensor([[1, -1]])))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(2, 5), (2, 0), (0, 5)])
def test_it_runs_on_any_device_and_on_empty_batches(kind, shape):
    batch = torch.zeros(shape, dtype=torch.int32)
    expected = random_layer(kind)(batch).shape
    assert random_layer(kind)(torch.ones(*shape, 3) / 3).shape == expected
    # Every tensor of the meta device must be made there, and none can be read.
    assert random_layer(kind).to("meta")(batch.to("meta")).shape == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_goes_in_and_the_same_comes_out(kind, models, words):
    model = models[kind]
    layer = DeepDFA.from_model(model, states=12)
    assert layer.to_model() == model and layer.to_model().classes == model.classes
    assert layer.to_model().states <= model.states
    result, expected = layer(layer.encode(words)), model.predict(words)
    if kind == "dfa":
        np.testing.assert_allclose(result.detach(), expected, atol=0.01)
    elif kind == "classifier":
        assert result.argmax(1).tolist() == expected.tolist()
    else:
        rows = zip(result.argmax(2).tolist(), words, strict=True)
        assert [row[: len(word)] for row, word in rows] == expected


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", ["symbols", "beliefs"])
def test_steps_give_what_the_whole_trace_does(kind, form):
    layer = random_layer(kind)
    batch = torch.randint(3, (5, 4)) if form == "symbols" else torch.rand(5, 4, 3).softmax(2)
    states, alone = layer.start(5), layer.start()
    for step in range(4):
        states, chances = layer.step(states, batch[:, step])
        alone, own = layer.step(
            alone, batch[0, step].item() if form == "symbols" else batch[0, step]
        )
        whole = layer(batch[:, : step + 1])
        expected = whole[:, -1] if kind in ("moore", "mealy") else whole
        torch.testing.assert_close(chances, expected)
        torch.testing.assert_close(own, expected[0])
    gradients = [
        torch.autograd.grad(own.square().sum(), list(layer.parameters()))
        for own in (chances, expected)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(
    ("state", "symbol", "message"),
    [
        (torch.ones(5), 0, "4 columns"),
        (torch.ones(4), "z", "lacks the symbol 'z'"),
        (torch.ones(4), torch.tensor(3), "outside 0 to 2"),
        (torch.ones(4), torch.ones(2), "belief of 3"),
        (torch.ones(4), torch.tensor([0, 1, 0]), "belief of 3"),
    ],
)
def test_a_bad_step_is_named(state, symbol, message):
    with pytest.raises(ValueError, match=message):
        DeepDFA(3, 4).step(state, symbol)


@pytest.mark.parametrize("kind", KINDS)
def test_a_path_and_an_order_of_symbols_give_the_same_layer(kind, models, words, tmp_path):
    models[kind].save(tmp_path / "model.json")
    turned = DeepDFA.from_model(tmp_path / "model.json", symbols=["b", "a"])
    assert turned.alphabet == ["b", "a"] and turned.to_model() == models[kind]
    usual = DeepDFA.from_model(models[kind])
    results = [layer(layer.encode(words)) for layer in (turned, usual)]
    torch.testing.assert_close(*results, atol=0.01, rtol=0)
    with pytest.warns(UserWarning, match="outside the model's alphabet: c"):
        DeepDFA.from_model(models[kind], symbols=["a", "b", "c"])


def test_the_formula_example():
    example = Path(__file__).parents[1] / "examples/formula.py"
    assert float(subprocess.check_output([sys.executable, example], text=True).split()[-1]) > 0.95


def test_training_from_random_weights_gives_the_minimal_automaton(words):
    torch.manual_seed(0)
    layer, labels = DeepDFA("ab", 10), [word[-1:] == ["a"] for word in words]
    optimizer, batch = torch.optim.Adam(layer.parameters(), lr=0.1), layer.encode(words)
    for _ in range(200):
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy(
            layer(batch), torch.tensor(labels).float()
        ).backward()
        optimizer.step()
        layer.temperature *= 0.99
    assert layer.to_model().states == 2
    assert layer.to_model().predict(words).tolist() == labels


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((torch.tensor([[3]]),), "outside 0 to 2"),
        ((torch.tensor([[-1, 0]]),), "padding before an event"),
        ((torch.tensor([[0]]), [2]), "`lengths`"),
        ((torch.zeros(1, 2),), "whole numbers"),
        ((torch.ones(1, 2, 4),), r"\(traces, steps, 3\)"),
    ],
)
def test_a_bad_batch_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        DeepDFA(3, 4)(*arguments)


def test_the_temperature_is_stored_and_weights_without_one_still_load(tmp_path):
    cold, fresh = (torch.nn.Sequential(DeepDFA("ab", 4, temperature=t)) for t in (0.3, 1.0))
    batch = cold[0].encode(["abba", "b"])
    torch.save(cold.state_dict(), tmp_path / "weights")
    fresh.load_state_dict(torch.load(tmp_path / "weights", weights_only=True))
    assert fresh[0].temperature == 0.3
    assert fresh(batch).equal(cold(batch))
    assert torch.func.functional_call(fresh, cold.state_dict(), batch).equal(cold(batch))
    fresh[0].temperature = 0.5
    fresh.load_state_dict(dict(cold.named_parameters()))
    assert fresh[0].temperature == 0.5
    fresh[0].temperature = torch.nn.Parameter(torch.tensor(0.7))
    fresh.load_state_dict(fresh.state_dict())
