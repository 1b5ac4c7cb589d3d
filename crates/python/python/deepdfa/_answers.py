"""Labels and outputs: from the user's values to the library's numbers, and back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from deepdfa import _native
from deepdfa._values import Coded, Numbers, name_of, plain

STEPWISE = ("moore", "mealy")
ACCEPTORS = ("dfa", "rules")
# The negative answer comes first.
BINARY_NAMES = {"pdfa": ["anomalous", "normal"]} | {own: ["reject", "accept"] for own in ACCEPTORS}
BINARY_VALUES: dict[str, list[Any]] = BINARY_NAMES | {kind: [False, True] for kind in ACCEPTORS}


@dataclass(frozen=True)
class Answers:
    """The labels or outputs of one kind of automaton."""

    kind: str
    # The user's value for each of the library's names.
    values: dict[str, Any]
    # The names of the user's labels in a binary kind, where their meaning needs saying.
    positive: str | None = None
    negative: tuple[str, ...] = ()

    @classmethod
    def of_names(cls, kind: str, names: list[str], reading: Mapping[str, Any]) -> Self:
        """Those of a file, which holds no values of Python's."""
        if kind not in BINARY_NAMES:
            return cls(kind, {name: name for name in names})
        positive, negative = reading.get("positive"), tuple(reading.get("negative", ()))
        values = [*negative, positive] if len(negative) == 1 else BINARY_VALUES[kind]
        return cls(kind, dict(zip(BINARY_NAMES[kind], values, strict=True)), positive, negative)

    @classmethod
    def choose(cls, seen: Coded, are_outputs: bool, options: Mapping[str, Any]) -> Self:
        """The kind that was asked for, or else the one that these values show."""
        values, positive = seen.by_name, name_of(plain(options.get("positive")))
        is_decisive = options.get("case_label") in ("any", "all")
        is_binary = len(values) <= 2 or positive is not None or is_decisive
        usual = "mealy" if are_outputs else "dfa" if is_binary else "classifier"
        kind = options.get("kind", usual)
        # It also finds a kind that does not exist.
        meanings = {name: _native.label_meaning(name, kind) for name in ["", *values]}
        del meanings[""]
        if are_outputs != (kind in STEPWISE):
            needed, other = ("labels", "outputs") if are_outputs else ("outputs", "labels")
            raise ValueError(f'`kind="{kind}"` learns from `{needed}`, and not from `{other}`')
        if kind not in BINARY_NAMES:
            if positive is not None or is_decisive:
                option = "positive" if positive is not None else "case_label"
                raise ValueError(f'this `{option}` has no meaning for `kind="{kind}"`')
            return cls(kind, {name: values[name] for name in _native.sorted_names(list(values))})

        # Rules learn from bad traces too, so one label that says so, or sets some apart, is not good.
        is_lone = kind == "rules" and positive is None and len(values) == 1
        if is_lone and None in seen.names and None in meanings.values():
            raise ValueError(f"some labels are {_listed(values)}: `positive` names that to accept")
        if positive is None and kind == "pdfa":
            _check_marks(seen)
        if positive is None and not (is_lone and None not in meanings.values()):
            positive = _positive_of(values, meanings, kind, may_choose=not is_decisive)
        elif values and positive not in values:
            raise ValueError(f"no label is `positive={positive!r}`; they are {_listed(values)}")
        if positive is not None:
            meanings = {name: name == positive for name in values}
        sides = [[name for name in values if meanings[name] is side] for side in (False, True)]
        is_pair = all(len(side) == 1 for side in sides)
        pair = [values[name] for (name,) in sides] if is_pair else BINARY_VALUES[kind]
        negative = () if positive is None else tuple(sides[0])
        return cls(kind, dict(zip(BINARY_NAMES[kind], pair, strict=True)), positive, negative)

    def including(self, seen: Coded) -> Self:
        """With the classes or outputs that new traces bring."""
        if self.kind in BINARY_NAMES:
            return self
        values = seen.by_name | self.values
        return type(self)(
            self.kind, {name: values[name] for name in _native.sorted_names(list(values))}
        )

    def numbers(self, seen: Coded) -> Numbers:
        """Each item's position among the values. A missing one is past the last."""
        positions: dict[str | None, int]
        if self.kind in BINARY_NAMES:
            positions = {name: int(self._is_positive(name)) for name in seen.by_name}
        else:
            positions = {name: position for position, name in enumerate(self.values)}
        table = [positions.get(name, len(self.values)) for name in seen.names]
        return np.array(table, dtype=np.uint32)[seen.codes]

    def _is_positive(self, name: str) -> bool:
        if name in self.negative:
            return False
        # The model's own answers are understood too, as when `positive` stood against many.
        own = [name_of(value) for value in self.values.values()]
        if name in own and name != self.positive:
            return name == own[1]
        if self.positive is not None:
            return name.lower() == self.positive.lower()
        meaning = _native.label_meaning(name, self.kind)
        if meaning is None:
            raise ValueError(f"`labels` has {name!r}, where the model knows {_listed(own)}")
        return meaning


def _check_marks(seen: Coded) -> None:
    """1 is usual for a good trace, and as usual for an anomaly."""
    no, yes = (
        sum(
            int((seen.codes == code).sum())
            for code, name in enumerate(seen.names)
            if name is not None and seen.by_name[name] in (truth, str(truth), str(bool(truth)))
        )
        for truth in (0, 1)
    )
    if 0 < yes <= 2 * no:
        raise ValueError(
            f"the labels are {_listed(seen.by_name)}, and either may mark the anomalies: "
            "`positive` names that of the traces that are normal"
        )


def _positive_of(
    values: dict[str, Any], meanings: dict[str, bool | None], kind: str, may_choose: bool
) -> str | None:
    """`None` if the labels speak for themselves. Of two that do not, a DFA accepts the greater."""
    names, sides = list(values), set(meanings.values())
    if len(names) == 1 and kind in ("pdfa", "rules"):
        says_anomalous = sides == {False} and _native.label_meaning(names[0], "dfa") is None
        return None if says_anomalous else names[0]
    if None not in sides and (len(names) != 2 or len(sides) == 2):
        return None
    if len(names) == 1 or (len(names) == 2 and kind in ACCEPTORS and may_choose):
        return _native.sorted_names(names)[-1]
    role = "to accept" if kind in ACCEPTORS else "that are normal"
    raise ValueError(
        f"the labels are {_listed(values)}: `positive` names that of the traces {role}"
    )


def _listed(names: Any) -> str:
    shown = [repr(name) for name in names]
    return ", ".join(shown[:20] + ["..."] * (len(shown) > 20))
