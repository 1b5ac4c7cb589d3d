import numpy as np
import pandas as pd
import pytest
from conftest import SAMPLES

import deepdfa

TWO = (["ab", "b"], [1, 0])


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        (([], []), {}, ValueError, "`traces` is empty"),
        ((["ab"], [1, 0]), {}, ValueError, "1 `traces` and 2 `labels`"),
        ((["ab", "b"],), {}, ValueError, 'kind="pdfa"'),
        ((["ab", "b"], [1, 1]), {}, ValueError, 'kind="pdfa"'),
        ((5, [1]), {}, TypeError, "`traces` must be a sequence"),
        (([101, 11], [1, 0]), {}, TypeError, "position 0 is 101"),
        ((["ab", ["b"]], [1, 0]), {}, TypeError, "mixes strings"),
        (([{"a"}, {"b"}], [1, 0]), {}, TypeError, "in their order"),
        (([["a", None, "b"], ["b"]], [1, 0]), {}, ValueError, "position 0: .*missing symbol"),
        (([[0.5], [1.0]], [1, 0]), {}, ValueError, "fraction 0.5"),
        ((np.full((2, 1, 2), np.nan), [1, 0]), {}, ValueError, "position 0: the belief at step 1"),
        (([[[1, 0]], [[1]]], [1, 0]), {}, ValueError, "one number for each symbol"),
        ((np.ones((2, 1, 2)), [1, 0]), {"alphabet": ["a"]}, ValueError, "2 columns"),
        (([[n] for n in range(70_000)], [0, 1] * 35_000), {}, ValueError, "limit of 65535"),
        ((["ab", "b"], [[1], [0]]), {}, TypeError, "`labels` needs a single value"),
        ((["ab", "b"],), {"outputs": [[1], [0]]}, ValueError, "2 events and 1 `outputs`"),
        ((["a", "a"], [1, 0]), {"trust_labels": True}, ValueError, "position 0.*`trust_labels`"),
        ((["a", "b"], ["x", "y"]), {"kind": "pdfa"}, ValueError, "`positive`"),
        (TWO, {"outputs": [[1, 1], [0]]}, TypeError, "not both"),
        (TWO, {"kind": "nfa"}, ValueError, "`kind` must be one of"),
        (TWO, {"kind": "mealy"}, ValueError, "`outputs`"),
        (TWO, {"positive": 2}, ValueError, "positive"),
        (TWO, {"method": "best"}, ValueError, "`method`"),
        (TWO, {"epochs": 3}, ValueError, '`epochs` does not apply to `method="auto"`'),
        (TWO, {"states": 0}, ValueError, "`states`"),
        (TWO, {"seed": -1}, ValueError, "`seed`"),
        (TWO, {"threads": 0}, ValueError, "`threads`"),
        (TWO, {"time_limit": 0}, ValueError, "`time_limit`"),
        (TWO, {"time_limit": float("nan")}, ValueError, "`time_limit`"),
        (TWO, {"false_alarms": 0.1}, ValueError, '`false_alarms` applies only to `kind="pdfa"`'),
        (TWO, {"memory_limit": 0.001}, MemoryError, "`memory_limit`"),
        (TWO, {"case_column": "id"}, TypeError, "`case_column` does not apply"),
        (TWO, {"colour": "red"}, TypeError, "`colour`"),
        (("missing.csv",), {}, FileNotFoundError, "missing.csv"),
        ((SAMPLES / "sessions.csv",), {"label_column": "x"}, ValueError, '`label_column` is "x"'),
        ((pd.DataFrame({"a": [1], "b": [2]}),), {}, ValueError, "`trace_column`"),
        (
            (pd.DataFrame({"word": ["a"], "string": ["b"]}),),
            {},
            ValueError,
            "more than one column fits",
        ),
    ],
)
def test_an_error_names_its_cause_in_pythons_terms(arguments, options, error, message):
    with pytest.raises(error, match=message) as caught:
        deepdfa.learn(*arguments, **options)
    assert "--" not in str(caught.value)


def test_a_model_refuses_what_its_kind_lacks(models, tmp_path):
    dfa = models["dfa"]
    for call, error, message in [
        (lambda: models["mealy"].predict_proba(["a"]), ValueError, "not a mealy"),
        (lambda: dfa.log_probability(["a"]), ValueError, "not a dfa"),
        (lambda: dfa.compare(models["mealy"]), ValueError, "cannot be compared"),
        (lambda: dfa.evaluate(["a"]), ValueError, "no `labels`"),
        (lambda: dfa.evaluate(["a"], ["maybe"]), ValueError, "'maybe'"),
        (lambda: dfa.predict("abba"), FileNotFoundError, "a list of its own"),
        (lambda: dfa.save(tmp_path / "model.svg"), ValueError, "`export`"),
        (lambda: dfa.save(tmp_path / "no/model.json"), FileNotFoundError, "model.json"),
        (lambda: dfa.export(tmp_path / "model.bin"), ValueError, "`to`"),
        (lambda: deepdfa.load(SAMPLES / "sessions.csv"), ValueError, "not a model"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_a_panic_is_an_ordinary_exception():
    with pytest.raises(RuntimeError, match="a bug in deepdfa"):
        deepdfa._native.read_words([], bytes(4), np.uint32(1).tobytes(), "{}", None)
