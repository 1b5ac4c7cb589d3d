"""Every form of traces and labels gives the model that lists do."""

import enum
import json
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import SAMPLES, command, counters, random_words, table_of

import deepdfa


def padded(words, filler, width=10):
    return [word + [filler] * (width - len(word)) for word in words]


def one_hot(word):
    return np.array([[s == "a", s == "b"] for s in word], dtype=float).reshape(-1, 2)


def events_of(words, labels):
    rows = [
        (
            f"c{case}",
            symbol,
            pd.Timestamp("2024-03-31 00:55", tz="UTC") + pd.Timedelta(minutes=step),
            label,
        )
        for case, (word, label) in enumerate(zip(words, labels, strict=True))
        for step, symbol in enumerate(word)
    ]
    columns = ["case:concept:name", "concept:name", "time:timestamp", "case:label"]
    events = pd.DataFrame(rows, columns=columns).sample(frac=1, random_state=0)
    # The clocks go forward among these.
    return events.assign(**{"time:timestamp": events["time:timestamp"].dt.tz_convert("CET")})


FORMS = {
    "tuples": lambda words: (map(tuple, words), {}),
    "characters": lambda words: (["".join(word) for word in words], {}),
    "spaced": lambda words: (np.array([" ".join(word) for word in words]), {}),
    "separated": lambda words: ([">".join(word) for word in words], {"symbol_separator": ">"}),
    "arrays": lambda words: ([np.array(word) for word in words], {}),
    "padded": lambda words: (np.array(padded(words, "_")), {"padding": "_"}),
    "with None": lambda words: (padded(words, None), {}),
    "by id": lambda words: (dict(enumerate(words)), {}),
    "pandas series": lambda words: (pd.Series(words), {}),
    "polars series": lambda words: (pl.Series(words), {}),
    "pandas": lambda words: (pd.DataFrame({"trace": words, "other": 1}), {}),
    "polars": lambda words: (pl.DataFrame({"steps": words, "n": 1}), {"trace_column": "steps"}),
    "lazy": lambda words: (pl.LazyFrame({"anything": words}), {}),
    "beliefs": lambda words: ([one_hot(word) for word in words], {"alphabet": ["a", "b"]}),
    "named beliefs": lambda words: ([[{s: 1.0} for s in word] for word in words], {}),
    "padded beliefs": lambda words: (
        np.array([one_hot(w).tolist() + [[0, 0]] * (10 - len(w)) for w in words])[..., ::-1],
        {"alphabet": ["b", "a"]},
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_learns_and_predicts_as_lists_do(form, words, parity, models):
    traces, options = FORMS[form](words)
    model = deepdfa.learn(traces, parity, **options)
    assert table_of(model) == table_of(models["dfa"])
    assert model.predict(FORMS[form](words)[0], **options).tolist() == parity


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.int64, np.float32])
def test_numbers_come_back_as_numbers_and_padding_is_remembered(dtype, words, parity):
    array = np.array(padded([[7 if s == "a" else 10 for s in word] for word in words], 0), dtype)
    model = deepdfa.learn(np.asfortranarray(array), np.array(parity), padding=0)
    assert model.alphabet == [7, 10]
    assert model.predict(array).tolist() == parity


def test_padding_that_was_not_named_is_pointed_out(words, parity):
    array = np.array(padded([[ord(s) for s in word] for word in words], -1))
    with pytest.warns(UserWarning, match="padding=-1"):
        deepdfa.learn(array, parity)


class Outcome(enum.Enum):
    BAD = 1
    GOOD = 2


@pytest.mark.parametrize(
    "classes",
    [
        [False, True],
        [0, 1],
        [-1, 1],
        [1.0, 2.5],
        ["no", "yes"],
        ["ham", "spam"],
        ["NA", "na"],
        [Outcome.BAD, Outcome.GOOD],
        [("a", 1), ("b", 2)],
        ["NA", "null", "?"],
        [10, 9, "nine"],
    ],
    ids=str,
)
def test_labels_come_back_as_they_went_in(classes):
    words = random_words(200, shortest=1)
    labels = [classes[word.count("a") % len(classes)] for word in words]
    for model in deepdfa.learn(words, labels), deepdfa.learn(events_of(words, labels)):
        assert repr(model.predict(words).tolist()) == repr(labels)
        assert model.kind == ("dfa" if len(classes) == 2 else "classifier")
        assert model.evaluate(words, labels)["accuracy"] == 1
        assert len(classes) > 2 or model.classes == classes


def test_positive_chooses_what_is_accepted(words):
    labels = [["done", "failed", "stuck"][word.count("a") % 3] for word in words]
    model = deepdfa.learn(words, labels, positive="failed")
    assert model.predict(words).tolist() == [label == "failed" for label in labels]
    assert model.evaluate(words, labels)["accuracy"] == 1
    swapped = deepdfa.learn(words, [word.count("a") % 2 for word in words], positive=0)
    assert swapped.classes == [1, 0]
    assert swapped.predict(["aa", "a"]).tolist() == [0, 1]


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
def test_a_missing_label_is_left_out(missing, words, parity, models):
    with pytest.warns(UserWarning, match="leaving out 2 unlabelled") as caught:
        model = deepdfa.learn(words, [missing, missing, *parity[2:]])
    assert model == models["dfa"]
    assert caught[0].filename == __file__


def test_events_are_put_in_order_and_labels_may_lie_anywhere():
    words = random_words(200, shortest=1)
    labels = [word[-1] == "a" for word in words]
    events, expected = events_of(words, labels), table_of(deepdfa.learn(words, labels))
    bare = events.drop(columns="case:label")
    by_case = events.groupby("case:concept:name")["case:label"].first()
    in_polars = pl.DataFrame({name: column.tolist() for name, column in events.items()})
    log = deepdfa.read(events)
    for traces, beside in [
        (events, None),
        (events.set_index("case:concept:name"), None),
        (events.astype({"concept:name": "category"}), None),
        (events.rename(columns={"case:label": "outcome"}), "outcome"),
        (in_polars, None),
        (bare, events["case:label"]),
        (bare, by_case),
        (bare, by_case.to_dict()),
        (bare, log.labels),
    ]:
        model = deepdfa.learn(traces, beside)
        assert table_of(model) == expected
        assert model.predict(bare).tolist() == log.labels
    assert log.traces == [words[int(case[1:])] for case in log.ids]


def test_a_model_remembers_the_columns_and_the_ids_keep_their_type():
    words = random_words(100, shortest=1)
    rows = [(case, s, s == "a") for case, word in enumerate(words) for s in word]
    events = pd.DataFrame(rows, columns=["order", "what", "fine"])
    options = {"case_column": "order", "symbol_column": "what"}
    with pytest.raises(ValueError, match='position 1.*position 0.*case_label="last"'):
        deepdfa.learn(events.assign(fine=events.index % 2), "fine", **options)
    model = deepdfa.learn(events, "fine", case_label="last", **options)
    assert model.predict(events).tolist() == [word[-1] == "a" for word in words]
    assert deepdfa.read(events, **options).ids == list(range(100))


def test_outputs_in_each_form(words, models):
    outputs = [counters(word) for word in words]
    rows = [(c, s, o) for c, w in enumerate(words) for s, o in zip(w, outputs[c], strict=True)]
    for traces, beside in [
        (pd.DataFrame({"trace": words, "outputs": outputs}), None),
        (pd.DataFrame(rows, columns=["case", "input", "output"]), None),
        (pl.DataFrame(rows, schema=["case", "event", "reply"], orient="row"), "reply"),
        (np.array(padded(words, "")), np.array(padded(outputs, -1))),
    ]:
        assert deepdfa.learn(traces, outputs=beside).predict(words) == outputs
    strings = [
        "?" + "".join(map(str, row[1:])) if len(row) > 5 else "".join(map(str, row))
        for row in outputs
    ]
    assert deepdfa.learn(["".join(word) for word in words], outputs=strings) == models["mealy"]


@pytest.mark.parametrize(
    ("name", "kind"), [("sessions", "dfa"), ("kiosk", "mealy"), ("normal-sessions", "pdfa")]
)
def test_the_same_seed_gives_the_model_of_the_command(name, kind, tmp_path):
    path, saved = SAMPLES / f"{name}.csv", tmp_path / "model.json"
    assert command("learn", path, "-o", saved, "--seed", "3", "--kind", kind).returncode == 0
    log, expected = deepdfa.read(path, kind=kind), json.loads(saved.read_text())
    assert json.loads(deepdfa.learn(path, kind=kind, seed=3).export(to="json")) == expected
    del expected["learned"]
    labels = None if kind == "pdfa" else log.labels
    for traces, labels_beside, outputs in [
        (log.traces, labels, log.outputs),
        (pd.read_csv(path), None, None),
        (pl.read_csv(path), None, None),
    ]:
        model = deepdfa.learn(traces, labels_beside, outputs=outputs, kind=kind, seed=3, threads=1)
        assert table_of(model) == expected


def test_a_frame_is_read_as_its_file_is(tmp_path):
    frames = [
        {
            "case": [1, 1, None],
            "event": ["b", "a", "a"],
            "Wann": ["1.2.24 9:00", "31.1.24 9:00", None],
        },
        {"case": [1, 1], "event": ["b", "a"], "step": [2, 1]},
        {"t1": ["a"], "t2": ["b"], "t3": [None]},
    ]
    for columns in frames:
        pd.DataFrame(columns).to_csv(tmp_path / "log.csv", index=False)
        pl.DataFrame(columns).write_parquet(tmp_path / "log.parquet")
        for source in pd.DataFrame(columns), pl.DataFrame(columns), *tmp_path.iterdir():
            with warnings.catch_warnings(action="ignore"):
                assert deepdfa.read(source).traces == [["a", "b"]]
