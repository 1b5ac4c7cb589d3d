"""`deepdfa.report` and `deepdfa.diff`."""

import html

import pandas as pd
import pytest
from conftest import SAMPLES

import deepdfa

WHOLE, SHORT = ["order", "pay", "ship"], ["order", "ship"]


def events(words, minutes=1):
    start = pd.Timestamp("2024-03-01")
    rows = [
        (f"c{case}", name, start + pd.Timedelta(minutes=case + step * minutes))
        for case, word in enumerate(words)
        for step, name in enumerate(word)
    ]
    return pd.DataFrame(rows, columns=["case", "activity", "timestamp"])


def test_a_loaded_model_reports_on_a_frame_with_times(tmp_path):
    model = deepdfa.load(SAMPLES / "protocol.dot")
    log = events([["connect", "login", "quit"]] * 3 + [["connect", "</script>"]])
    with pytest.warns(UserWarning, match="outside the model"):
        page = deepdfa.report(model, log)
    assert (page["cases"], page["conforming"]) == (4, 3)
    assert page["violations"][0]["examples"][0]["id"] == "c3"
    assert page["steps"][0]["total_seconds"] == 180 and "3 of 4" in str(page)
    assert "</script>" not in page.html and html.escape(page.html) in page._repr_html_()
    page.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page.html
    with pytest.raises(ValueError, match="must end in"):
        page.save(tmp_path / "log.csv")


def test_a_learned_model_reports_its_verdict():
    model = deepdfa.learn(SAMPLES / "sessions.csv")
    page = deepdfa.report(model, SAMPLES / "new-sessions.csv")
    assert (model.report["states"], page["conforming"]) == (5, 1)
    assert page["verdict"][0].startswith(model.report["report"]["verdict"])


def test_outputs_are_compared_if_there_are_any():
    model = deepdfa.load(SAMPLES / "kiosk.dot")
    words = [["coin", "tea"], ["coin"]]
    assert (
        deepdfa.report(model, words)["conforming"]
        == deepdfa.report(model, events(words))["conforming"]
        == 2
    )
    (violation,) = deepdfa.report(model, words, outputs=[["beep", "beep"], ["beep"]])["violations"]
    assert violation["reason"] == "tea gave beep where the model gives pour"


def test_diff_takes_two_logs_or_one_and_what_splits_it(tmp_path):
    before, after = [WHOLE] * 60, [WHOLE, SHORT] * 30
    weeks = [9] * 60 + [10] * 60
    frame = events(before + after)
    frame["week"] = [weeks[int(case[1:])] for case in frame["case"]]
    frame.to_csv(tmp_path / "log.csv", index=False)
    for found in [
        deepdfa.diff(before, after),
        deepdfa.diff(events(before), events(after)),
        deepdfa.diff(before + after, by=weeks),
        deepdfa.diff(frame, by="week"),
        deepdfa.diff(tmp_path / "log.csv", by="week", after_value=10),
    ]:
        first = found["changes"][0]
        assert (first["symbols"], first["before"], first["after"]) == (["pay"], 60, 30)
    slowed = deepdfa.diff(events(before), events(before, minutes=3))["changes"]
    assert [change["median_seconds"] for change in slowed] == [[60, 180]] * 2
    with pytest.raises(ValueError, match="`before_value`"):
        deepdfa.diff([WHOLE] * 3, by=[1, 2, 3])
    with pytest.raises(TypeError, match="`after`"):
        deepdfa.diff(before)
