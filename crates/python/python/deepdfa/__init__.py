"""Learn a small automaton from traces, even when some of their labels or outputs are wrong.

>>> import deepdfa
>>> words = [format(number, "b") for number in range(200)]
>>> model = deepdfa.learn(words, [word.count("1") % 2 == 0 for word in words])
>>> model.states, model.predict(["1001", "111"]).tolist()
(2, [True, False])

`deepdfa.sklearn` has estimators and `deepdfa.torch` a layer. Each loads its library when used.
"""

import importlib
from types import ModuleType

from deepdfa._formulas import formula
from deepdfa._learning import learn
from deepdfa._log import Log, read
from deepdfa._model import Model, load
from deepdfa._native import VERSION as __version__
from deepdfa._pages import Page, diff, report
from deepdfa._results import Explanation, Report, Rule, Suspect

__all__ = [
    "Explanation",
    "Log",
    "Model",
    "Page",
    "Report",
    "Rule",
    "Suspect",
    "__version__",
    "diff",
    "formula",
    "learn",
    "load",
    "read",
    "report",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("sklearn", "torch"):
        return importlib.import_module(f"deepdfa.{name}")
    raise AttributeError(f"module 'deepdfa' has no attribute {name!r}")
