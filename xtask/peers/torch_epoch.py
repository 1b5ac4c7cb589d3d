"""An epoch of DeepDFA in PyTorch, in three forms, on one thread with subnormals flushed."""

import time
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module

import torch
from torch import Tensor

LEAST_SECONDS = 0.2
FLOOR = 1e-6

# From the start vectors, each symbol's matrix and the words, to the vectors at the words' ends.
Form = Callable[[Tensor, Tensor, Tensor], Tensor]


def gathering(current: Tensor, matrices: Tensor, words: Tensor) -> Tensor:
    """A matrix for every trace and step, as the paper's authors do."""
    for symbols in words.T:
        current = torch.bmm(current.unsqueeze(1), matrices[symbols]).squeeze(1)
    return current


def side_by_side(current: Tensor, matrices: Tensor, words: Tensor) -> Tensor:
    """One product a step against all the matrices, of which each trace keeps its own part."""
    symbols, states, _ = matrices.shape
    wide = matrices.transpose(0, 1).reshape(states, symbols * states)
    for rows in words.T + symbols * torch.arange(len(words)):
        current = (current @ wide).view(-1, states).index_select(0, rows)
    return current


# From the symbols and states, to the weights and each word's chance of acceptance.
Network = tuple[list[Tensor], Callable[[Tensor], Tensor]]
Builder = Callable[[int, int], Network]


def written_out(form: Form) -> Builder:
    def build(symbols: int, states: int) -> Network:
        transitions = (0.1 * torch.randn(symbols, states, states)).requires_grad_()
        outputs = (0.1 * torch.randn(states)).requires_grad_()
        start = torch.eye(1, states)

        def accept(words: Tensor) -> Tensor:
            ends = form(start.repeat(len(words), 1), transitions.softmax(-1), words)
            return ends @ outputs.sigmoid()

        return [transitions, outputs], accept

    return build


def our_layer(symbols: int, states: int) -> Network:
    layer = import_module("deepdfa.torch").DeepDFA(symbols, states)
    return list(layer.parameters()), layer


def seconds_per_epoch(
    build: Builder, examples: list[tuple[list[int], bool]], symbols: int, states: int
) -> float:
    """The paper's recipe, with one batch for each length. Preparing batches is not counted."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    weights, accept = build(symbols, states)
    optimizer = torch.optim.Adam(weights, lr=0.01, fused=True)

    by_length = defaultdict(list)
    for word, label in examples:
        by_length[len(word)].append((word, label))
    batches = [
        (
            torch.tensor([word for word, _ in batch], dtype=torch.long),
            torch.tensor([float(label) for _, label in batch]),
        )
        for _, batch in sorted(by_length.items())
    ]

    def train(batches: list[tuple[Tensor, Tensor]]) -> None:
        for words, labels in batches:
            optimizer.zero_grad()
            accepted = accept(words).clamp(FLOOR, 1 - FLOOR)
            torch.nn.functional.binary_cross_entropy(accepted, labels).backward()
            optimizer.step()

    # The first steps pay for allocations and lazy imports.
    train(batches[:3] + batches[-1:])
    started, epochs = time.perf_counter(), 0
    while (seconds := time.perf_counter() - started) < LEAST_SECONDS:
        train(batches)
        epochs += 1
    return seconds / epochs
