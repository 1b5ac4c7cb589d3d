"""The paper's equation 6 in PyTorch: a distribution over states, carried along each trace.

Each form takes the matrices as (symbols, states, states), and `is_event` as (traces, steps). It
gives the distribution at the end or, for `every_step`, before each step and after the last.
"""

import torch
from torch import Tensor


def mixing(matrices: Tensor, beliefs: Tensor, is_event: Tensor, every_step: bool) -> Tensor:
    """Multiplies by every symbol's matrix, and mixes the results. It never waits for a device."""
    symbols, states, _ = matrices.shape
    wide = matrices.transpose(0, 1).reshape(states, symbols * states)
    history = [initial(matrices).expand(len(beliefs), states)]
    for belief, is_live in zip(beliefs.unbind(1), is_event.unbind(1), strict=True):
        following = (history[-1] @ wide).view(-1, symbols, states)
        mixed = (belief.unsqueeze(2) * following).sum(1)
        history.append(torch.where(is_live.unsqueeze(1), mixed, history[-1]))
    return torch.stack(history, 1) if every_step else history[-1]


def grouping(matrices: Tensor, words: Tensor, is_event: Tensor, every_step: bool) -> Tensor:
    """Groups each step's traces by their symbol, so that a trace meets only its own matrix."""
    symbols, states, _ = matrices.shape
    slots, widths = _slots(words.T, is_event.T, symbols)
    sizes = torch.cat([widths.new_ones(1), symbols * widths])
    # Row 0 is the start, which every trace is in before its first step.
    slots = torch.cat([slots.new_zeros(1, len(words)), slots])
    rows = slots + (sizes.cumsum(0) - sizes).unsqueeze(1)
    # A slot that no trace has repeats the first of the step before, and is never read.
    sources = slots.new_zeros(int(sizes.sum()))
    sources[rows[1:][is_event.T]] = slots[:-1][is_event.T]

    history = [initial(matrices)]
    for own in sources.split(sizes.tolist())[1:]:  # type: ignore[no-untyped-call]
        if len(own):
            groups = history[-1].index_select(0, own).view(symbols, -1, states)
            history.append(torch.bmm(groups, matrices).view(-1, states))
    lengths = is_event.sum(1, keepdim=True)
    steps = torch.arange(len(rows), device=rows.device).minimum(lengths) if every_step else lengths
    wanted = rows.T.gather(1, steps)
    found = torch.cat(history).index_select(0, wanted.flatten()).view(*wanted.shape, states)
    return found if every_step else found.squeeze(1)


def initial(matrices: Tensor) -> Tensor:
    """The distribution before any step, as (1, states)."""
    return torch.eye(1, matrices.shape[1], dtype=matrices.dtype, device=matrices.device)


def _slots(words: Tensor, is_event: Tensor, symbols: int) -> tuple[Tensor, Tensor]:
    """By step: each trace's row in a table of equally wide groups, and their width."""
    groups, order = words.where(is_event, symbols).sort(dim=1, stable=True)
    counts = groups.new_zeros(len(groups), symbols + 1)
    counts.scatter_add_(1, groups, torch.ones_like(groups))
    positions = torch.arange(groups.shape[1], device=groups.device)
    ranks = positions - (counts.cumsum(1) - counts).gather(1, groups)
    widths = counts[:, :symbols].amax(1)
    return torch.empty_like(order).scatter_(1, order, groups * widths.unsqueeze(1) + ranks), widths
