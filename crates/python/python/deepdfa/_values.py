"""Python's values and the names by which the library knows them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.uint32]

# Whole numbers within a range this wide are coded by subtraction.
NARROW_RANGE = 1 << 16


def name_of(value: Any) -> str | None:
    """`None` for a missing value. 2 and 2.0 are one name, as pandas mixes them up."""
    if isinstance(value, str):
        return value or None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return None if np.isnan(value) else str(int(value) if value.is_integer() else value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    return _name_of_set(value) if isinstance(value, frozenset) else str(value)


def _name_of_set(propositions: frozenset[Any]) -> str:
    """As the library names a set in JSON."""
    names = sorted({(name_of(plain(own)) or "").strip() for own in propositions})
    for name in names:
        if not name or set(name) & set(",{}"):
            raise ValueError(f"a proposition is text with no comma or brace, and not {name!r}")
    return "{" + ",".join(names) + "}"


def plain(value: Any) -> Any:
    """Python's own value in place of NumPy's."""
    return value.item() if isinstance(value, np.generic) else value


def as_list(items: Any, argument: str) -> list[Any]:
    """The items of any ordered container."""
    is_unordered = isinstance(items, Mapping | set | frozenset)
    if is_unordered or isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise TypeError(f"`{argument}` must be a sequence, not {type(items).__name__}")
    convert = getattr(items, "to_list", None) or getattr(items, "tolist", None)
    return list(convert() if convert else items)


def as_array(values: Sequence[Any]) -> NDArray[Any]:
    """An array that gives each value back as it is."""
    if {type(value) for value in values} in ({bool}, {int}, {float}):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))


def numbers(data: bytes) -> Numbers:
    """An array from the library."""
    return np.frombuffer(data, dtype=np.uint32)


def cut(items: list[Any], lengths: Numbers) -> list[list[Any]]:
    """Consecutive pieces of these lengths."""
    return [items[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]


@dataclass(frozen=True)
class Coded:
    """Many items, as the different values and each item's position among those."""

    values: list[Any]
    codes: Numbers

    @classmethod
    def of(cls, items: Sequence[Any], argument: str) -> Self:
        try:
            positions = {value: position for position, value in enumerate(dict.fromkeys(items))}
        except TypeError as error:
            raise TypeError(f"`{argument}` needs a single value at each place ({error})") from None
        codes = np.fromiter(map(positions.__getitem__, items), dtype=np.uint32, count=len(items))
        return cls([plain(value) for value in positions], codes)

    @classmethod
    def of_array(cls, array: NDArray[Any], argument: str) -> Self:
        """Some of the values may not occur."""
        if array.dtype.kind in "iu" and array.size and not np.ma.isMaskedArray(array):
            least, most = int(array.min()), int(array.max())
            if most - least < NARROW_RANGE:
                codes = array.astype(np.uint32, order="C").ravel()
                codes -= np.uint32(least % 2**32)
                return cls(list(range(least, most + 1)), codes)
        return cls.of(array.ravel().tolist(), argument)

    @property
    def names(self) -> list[str | None]:
        return [name_of(value) for value in self.values]

    @property
    def by_name(self) -> dict[str, Any]:
        """The values that are not missing."""
        pairs = zip(self.names, self.values, strict=True)
        return {name: value for name, value in pairs if name is not None}
