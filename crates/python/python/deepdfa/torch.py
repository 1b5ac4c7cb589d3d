"""The paper's layer for PyTorch: an automaton whose transitions are learned by gradient descent."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn

from deepdfa import _native
from deepdfa._model import Model, load, with_values
from deepdfa._options import Path
from deepdfa._recurrence import grouping, initial, mixing
from deepdfa._values import Coded, as_list, name_of, plain

__all__ = ["DeepDFA"]

START_DEVIATION = 0.1
# Added to each transition's probability, since products of far smaller numbers are very slow.
LEAST_PROBABILITY = 2.0**-50


class DeepDFA(nn.Module):
    """A probabilistic relaxation of an automaton (Umili and Capobianco, ECAI 2024).

    Args:
        symbols: Their number, or the symbols themselves.
        states: Several times those of the automaton that is sought works best.
        outputs: The number of classes or outputs, or their values. A DFA needs none.
        kind: By default `dfa`, or `classifier` if `outputs` is given.
        temperature: Divides the logits. Lower it while training, towards a crisp automaton.

    Attributes:
        alphabet: The symbol that each number, or each column of a belief, stands for.
        classes: The label or output that each column of the result stands for.
        transition_logits: By symbol, state and next state. State 0 is the initial one.
        output_logits: By state, with the output before that, and in a Mealy machine the symbol.
    """

    def __init__(
        self,
        symbols: int | Sequence[Any],
        states: int = 100,
        outputs: int | Sequence[Any] | None = None,
        *,
        kind: Literal["dfa", "classifier", "moore", "mealy"] | None = None,
        temperature: float = 1.0,
        device: torch.device | str | None = None,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.kind = kind or ("dfa" if outputs is None else "classifier")
        self.alphabet = _different(symbols, "symbols")
        self.classes = [False, True] if outputs is None else _different(outputs, "outputs")
        self.states, self.temperature = states, temperature
        width, count = len(self.alphabet), len(self.classes)
        heads = {"dfa": (), "classifier": (count,), "moore": (count,), "mealy": (width, count)}
        if self.kind not in heads:
            raise ValueError(f"`kind` must be one of {list(heads)}, not {self.kind!r}")
        if (count != 2) if self.kind == "dfa" else (outputs is None):
            raise ValueError("a DFA has two `outputs`, and any other kind must be given its own")
        if states < 1:
            raise ValueError(f"`states` must be 1 or more, not {states}")
        like: dict[str, Any] = {"device": device, "dtype": dtype}
        self.transition_logits = nn.Parameter(torch.empty(width, states, states, **like))
        self.output_logits = nn.Parameter(torch.empty(*heads[self.kind], states, **like))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws the weights as the paper does, from PyTorch's generator."""
        for logits in self.parameters():
            nn.init.normal_(logits, std=START_DEVIATION)

    @classmethod
    def from_model(
        cls,
        model: Model | Path,
        states: int | None = None,
        *,
        symbols: Sequence[Any] | None = None,
        sharpness: float = 10.0,
        **options: Any,
    ) -> Self:
        """A layer that starts as this model does, with any further `states` at random.

        Args:
            model: A model, or the path of one or of a formula.
            states: By default those of its minimal automaton.
            symbols: The layer's alphabet, in the order of a belief's columns. By default the
                model's. A formula also takes symbols that it does not mention.
            sharpness: Each of the model's choices gets odds of about e to this. Lower it to
                train on.
            **options: The layer's `temperature`, `device` and `dtype`.
        """
        model = model if isinstance(model, Model) else load(model)
        if model.kind == "pdfa":
            raise ValueError("the layer has no form for a probabilistic automaton")
        alphabet = _different(model.alphabet if symbols is None else symbols, "symbols")
        # It warns of the symbols that the model lacks.
        model._words([[symbol] for symbol in alphabet], {})
        table = json.loads(_native.table_over(model._native, [str(name_of(s)) for s in alphabet]))
        needed = len(table["transitions"])
        if states is not None and states < needed:
            raise ValueError(f"`states` must be at least the model's {needed}, not {states}")
        layer = cls(alphabet, states or needed, model.classes, kind=table["kind"], **options)
        with torch.no_grad():
            targets = torch.tensor(table["transitions"]).T
            columns, sources = torch.arange(len(targets)).unsqueeze(1), torch.arange(needed)
            layer.transition_logits[columns, sources, targets] += sharpness + math.log(layer.states)
            layer._favour_outputs(table, sharpness)
        return layer

    def _favour_outputs(self, table: dict[str, Any], sharpness: float) -> None:
        if self.kind == "dfa":
            signs = self.output_logits.new_tensor(table["accepting"]) * 2 - 1
            self.output_logits[: len(signs)] += sharpness * signs
            return
        rows = table.get("transition_outputs") or [[output] for output in table["state_outputs"]]
        logits = self.output_logits.view(-1, len(self.classes), self.states)
        for state, row in enumerate(rows):
            for group, output in enumerate(row):
                if output is not None:
                    logits[group, output, state] += sharpness + math.log(len(self.classes))

    def to_model(self) -> Model:
        """The minimal automaton of the likeliest transitions and outputs."""
        if not all(logits.isfinite().all() for logits in self.parameters()):
            raise ValueError("the weights are not finite: training has diverged")
        symbols = {str(name_of(symbol)): symbol for symbol in self.alphabet}
        answers = {str(name_of(label)): label for label in self.classes}
        table: dict[str, Any] = {"format": "deepdfa", "version": 1, "kind": self.kind, "initial": 0}
        table["alphabet"] = list(symbols)
        table["transitions"] = self.transition_logits.argmax(2).T.tolist()
        if self.kind == "dfa":
            table["accepting"] = (self.output_logits > 0).tolist()
            answers = dict(zip(["reject", "accept"], self.classes, strict=True))
        else:
            key = "transition_outputs" if self.kind == "mealy" else "state_outputs"
            table["outputs"], table[key] = list(answers), self.output_logits.argmax(-2).t().tolist()
        return with_values(_native.Model(json.dumps(table)).minimized(), symbols, answers, None)

    def encode(self, traces: Iterable[Iterable[Any]]) -> Tensor:
        """A batch for `forward`, from sequences of the alphabet's symbols. -1 pads it."""
        positions = {name_of(symbol): position for position, symbol in enumerate(self.alphabet)}
        try:
            words = [[positions[name_of(plain(symbol))] for symbol in trace] for trace in traces]
        except KeyError as symbol:
            raise ValueError(f"the layer lacks the symbol {symbol}") from None
        width, device = max(map(len, words), default=0), self.transition_logits.device
        rows = [word + [-1] * (width - len(word)) for word in words]
        return torch.tensor(rows, dtype=torch.long, device=device).view(len(rows), width)

    def forward(self, traces: Tensor, lengths: Tensor | Sequence[int] | None = None) -> Tensor:
        """Probabilities, and not logits.

        Args:
            traces: Positions in the alphabet as (traces, steps), or beliefs as (traces, steps,
                symbols), each of which sums to 1.
            lengths: The steps that count. Without it, a trace ends at its first negative symbol,
                or its first belief of zeros.

        Returns:
            A DFA's chance of accepting as (traces,), a classifier's as (traces, classes), and
            otherwise (traces, steps, outputs), where all outputs of a padded step are alike.
        """
        matrices, is_event = self._matrices(), self._events(traces, lengths)
        is_stepwise, are_beliefs = self.kind in ("moore", "mealy"), traces.dim() == 3
        # Grouping reads sizes back from the device, which would stall a GPU at every batch.
        is_grouped = not are_beliefs and traces.device.type == "cpu"
        beliefs = traces
        if self.kind == "mealy" or not is_grouped:
            beliefs = self._beliefs(traces, is_event).to(matrices.dtype)
        if is_grouped:
            states = grouping(matrices, traces.long(), is_event, is_stepwise)
        else:
            states = mixing(matrices, beliefs, is_event, is_stepwise)
        if not is_stepwise:
            return self._chances(states, states, beliefs)
        chances = self._chances(states[:, :-1], states[:, 1:], beliefs)
        return chances.where(is_event.unsqueeze(2), 1 / len(self.classes))

    def start(self, traces: int | None = None) -> Tensor:
        """The distribution over states before any step: as (states,), or (traces, states)."""
        state = initial(self.transition_logits)
        return state[0] if traces is None else state.repeat(traces, 1)

    def step(self, state: Tensor, symbol: Any) -> tuple[Tensor, Tensor]:
        """One step of `forward`, for a control loop.

        Args:
            state: From `start` or from the step before.
            symbol: One of the alphabet's; or a tensor, of positions in the alphabet as () or
                (traces,), or of beliefs as (symbols,) or (traces, symbols).

        Returns:
            The next state, and the probabilities that `forward` gives for the trace so far, or
            for this step.
        """
        width, matrices = len(self.alphabet), self._matrices()
        if state.shape[-1:] != (self.states,):
            raise ValueError(f"`state` needs {self.states} columns, as `start` gives it")
        belief = symbol if isinstance(symbol, Tensor) else self.encode([[symbol]])[0, 0]
        if not belief.is_floating_point():
            if belief.device.type == "cpu" and ((belief < 0) | (belief >= width)).any():
                raise ValueError(f"`symbol` has a position outside 0 to {width - 1}")
            belief = nn.functional.one_hot(belief.long(), width)
        if belief.shape not in ((width,), (*state.shape[:-1], width)):
            raise ValueError(
                f"`symbol` must be a position or a belief of {width} floats for each `state`, and "
                f"not {symbol.dtype} as {tuple(symbol.shape)} for {tuple(state.shape)}"
            )
        belief = belief.to(matrices.dtype)
        following = (belief.unsqueeze(-1) * torch.einsum("...q,sqr->...sr", state, matrices)).sum(
            -2
        )
        return following, self._chances(state, following, belief)

    def _matrices(self) -> Tensor:
        if not self.temperature > 0:
            raise ValueError(f"`temperature` must be above 0, not {self.temperature}")
        return (self.transition_logits / self.temperature).softmax(2) + LEAST_PROBABILITY

    def _chances(self, before: Tensor, after: Tensor, beliefs: Tensor) -> Tensor:
        """The outputs of steps between these states. Only a Mealy machine reads `beliefs`."""
        logits = self.output_logits / self.temperature
        if self.kind == "dfa":
            chances = after @ logits.sigmoid()
        elif self.kind == "mealy":
            by_symbol = torch.einsum("...q,soq->...so", before, logits.softmax(1))
            chances = (by_symbol * beliefs.unsqueeze(-1)).sum(-2)
        else:
            chances = after @ logits.softmax(0).T
        # Rounding can pass 1, which PyTorch's losses refuse.
        return chances - (chances.detach() - 1).clamp(min=0)

    def _events(self, traces: Tensor, lengths: Tensor | Sequence[int] | None) -> Tensor:
        """Which steps count. Values are checked only where that stalls no device."""
        width, is_checked = len(self.alphabet), traces.device.type == "cpu"
        are_beliefs = traces.dim() == 3 and traces.shape[2] == width
        if not are_beliefs and (traces.dim() != 2 or traces.is_floating_point()):
            raise ValueError(
                f"`traces` must be whole numbers as (traces, steps), or beliefs as (traces, steps, "
                f"{width}), and not {traces.dtype} as {tuple(traces.shape)}"
            )
        if lengths is None:
            is_filled = (traces != 0).any(2) if are_beliefs else traces >= 0
            is_event = (~is_filled).cumsum(1) == 0
            if is_checked and not is_event.equal(is_filled):
                raise ValueError("`traces` has padding before an event: it belongs at the end")
        else:
            lengths, steps = torch.as_tensor(lengths, device=traces.device), traces.shape[1]
            if lengths.shape != traces.shape[:1] or (
                is_checked and ((lengths < 0) | (lengths > steps)).any()
            ):
                raise ValueError(f"`lengths` needs a number from 0 to {steps} for each trace")
            is_event = torch.arange(steps, device=traces.device) < lengths.unsqueeze(1)
        if is_checked and not are_beliefs and (((traces < 0) | (traces >= width)) & is_event).any():
            raise ValueError(f"`traces` has a symbol outside 0 to {width - 1}: see `encode`")
        return is_event

    def _beliefs(self, traces: Tensor, is_event: Tensor) -> Tensor:
        if traces.dim() == 3:
            return traces.where(is_event.unsqueeze(2), 0)
        return nn.functional.one_hot(traces.long().where(is_event, 0), len(self.alphabet))

    def get_extra_state(self) -> Tensor:
        """The temperature, for `state_dict`. It is a tensor, since some formats hold only those."""
        return torch.as_tensor(self.temperature, dtype=torch.float64, device="cpu").detach()

    def set_extra_state(self, state: Tensor) -> None:
        """Restores the temperature, unless it was made a parameter or buffer, which loads itself."""
        if "temperature" in vars(self):
            self.temperature = float(state)

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *more: Any, **named: Any) -> None:
        # Stored weights that have no temperature take the layer's.
        state = {f"{prefix}_extra_state": self.get_extra_state(), **state_dict}
        super()._load_from_state_dict(state, prefix, *more, **named)

    def extra_repr(self) -> str:
        size = f"symbols={len(self.alphabet)}, states={self.states}"
        return f"{size}, kind={self.kind!r}, temperature={self.temperature}"


def _different(values: int | Sequence[Any], argument: str) -> list[Any]:
    values = plain(values)
    listed = as_list(range(values) if isinstance(values, int) else list(values), argument)
    different = Coded.of(listed, argument).by_name
    if not 0 < len(listed) == len(different):
        raise ValueError(f"`{argument}` must be a number above 0, or values that all differ")
    return list(different.values())
