"""Formulas as models, and as requirements."""

import itertools
import pickle

import pytest

import deepdfa


def test_a_formula_reads_any_symbol_however_it_came(tmp_path):
    path = tmp_path / "orders.decl"
    path.write_text("Response[order, pay] | | |\n")
    model = deepdfa.formula("G(order -> F pay)")
    for own in [model, deepdfa.load(path), pickle.loads(pickle.dumps(model))]:
        assert own.predict([["order", "wait", "pay"], ["order", "wait"]]).tolist() == [True, False]
        assert own.compare(model) is None
    assert [rule.text for rule in model.rules] == ["G(order -> F pay)"]
    assert model.export(to="decl").endswith("Response[order, pay] | | |\n")


def test_strings_are_split_as_the_formula_names_its_symbols():
    assert deepdfa.formula("F(a & X b)").predict(["xab", "axb"]).tolist() == [True, False]
    assert deepdfa.formula("F pay").predict(["go pay", "payment"]).tolist() == [True, False]


def test_symbols_close_its_alphabet():
    model = deepdfa.formula(".*10", "regex", symbols=[2, 1, 0])
    assert model.alphabet == [2, 1, 0]
    assert model.predict([[2, 1, 0], [1, 2, 0]]).tolist() == [True, False]


def test_mistakes_are_value_errors():
    with pytest.raises(ValueError, match="column 6"):
        deepdfa.formula("F a &")
    with pytest.raises(ValueError, match="syntax"):
        deepdfa.formula("F a", "ctl")
    with pytest.raises(ValueError, match="limit of 1"):
        deepdfa.formula("Response[a, b]", "decl").predict([["{a,b}"]])


def test_a_requirement_holds():
    words = ["".join(word) for size in range(6) for word in itertools.product("abc", repeat=size)]
    labels = [word.count("a") % 2 == 0 for word in words]
    model = deepdfa.learn(words, labels, require=deepdfa.formula("!c"))
    assert model.predict(["aab", "caa", "ab"]).tolist() == [True, False, False]
    against = sum(label and word[:1] == "c" for word, label in zip(words, labels, strict=True))
    assert len(model.report["contradicted"]) == against
