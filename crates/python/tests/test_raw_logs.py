"""Text logs, patterns, windows, and steps that are sets."""

import re

import pandas as pd
import pytest
from conftest import SAMPLES

import deepdfa

EVENTS = pd.DataFrame({"text": ["for o-1", "for o-2", "o-1 again"], "event": ["a", "b", "c"]})


@pytest.mark.filterwarnings("ignore:.*go on from the line above")
def test_a_model_keeps_the_pattern_and_the_templates(tmp_path):
    pattern = re.compile(r"ORDER-\d+", re.IGNORECASE)
    deepdfa.learn(SAMPLES / "app.log", case_pattern=pattern, kind="pdfa").save(tmp_path / "m.json")
    model = deepdfa.load(tmp_path / "m.json")
    assert "Received <*> from user <name>" in model.alphabet

    good = [line for line in (SAMPLES / "app.log").read_text().splitlines() if "-1001" in line]
    late = [line.replace("-1001", "-7") for line in good[1:]]
    (tmp_path / "new.log").write_text("\n".join(good + late).replace("bob", "zoe") + "\n")
    whole, headless = model.log_probability(tmp_path / "new.log")
    assert whole > -5 > headless


@pytest.mark.parametrize(
    ("options", "traces"),
    [
        ({"case_pattern": r"o-\d+"}, [["a", "c"], ["b"]]),
        ({"case_pattern": r"o-(\d+)", "case_column": "text"}, [["a", "c"], ["b"]]),
        ({"window": 2}, [["a", "b"], ["c"]]),
    ],
)
def test_a_frame_is_grouped_as_a_file_is(options, traces, tmp_path):
    EVENTS.to_csv(tmp_path / "events.csv", index=False)
    for source in EVENTS, tmp_path / "events.csv":
        assert deepdfa.read(source, **options).traces == traces


def test_a_window_is_a_count_or_a_time():
    with pytest.raises(ValueError, match=r"`window`.*5m"):
        deepdfa.read(EVENTS, window="soon")


@pytest.mark.parametrize("step", [list, set, frozenset])
def test_a_set_of_propositions_is_one_symbol(step):
    traces = [[step([]), step(["key", "door", "key"])], [step(["door"])]]
    assert deepdfa.read(traces).traces == [["{}", "{door,key}"], ["{door}"]]
    with pytest.raises(ValueError, match="no comma or brace"):
        deepdfa.read([[step(["a,b"])]])
