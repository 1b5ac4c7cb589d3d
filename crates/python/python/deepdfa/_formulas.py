"""A formula as a model."""

from collections.abc import Iterable
from typing import Any, Literal

from deepdfa import _native
from deepdfa._model import AS_JSON, Model
from deepdfa._options import as_json
from deepdfa._values import as_list, name_of, plain


def formula(
    text: str,
    syntax: Literal["ltlf", "decl", "regex"] = "ltlf",
    *,
    symbols: Iterable[Any] | None = None,
) -> Model:
    """The model of a formula, with a rule for each conjunct.

    >>> formula("G(order -> F pay)").predict([["order", "wait", "pay"], ["order"]]).tolist()
    [True, False]

    Args:
        text: The formula, as a file of that syntax would have it.
        syntax: LTLf as LTLf2DFA reads it, Declare as Declare4Py does, or a regular expression.
        symbols: Its whole `alphabet`, in order. By default it reads any symbol.

    Raises:
        ValueError: There is a syntax error, or the automaton would be too large.
    """
    values = None if symbols is None else [plain(own) for own in as_list(symbols, "symbols")]
    names = None if values is None else [name_of(value) or "" for value in values]
    native = _native.Model.formula(text, as_json({"syntax": syntax}), names)
    return Model(native.export(None, AS_JSON)[0], {"symbols": values} if values else None)
