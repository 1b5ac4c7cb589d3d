"""From a pandas event log to a cross-validated model and its picture.

Usage: python event_log.py [PICTURE.svg]
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score

import deepdfa
from deepdfa.sklearn import AutomatonClassifier

# The sample sessions as a log would hold them: a row an event, in no particular order.
sessions = pd.read_csv(Path(__file__).parents[2] / "deepdfa/samples/sessions.csv")
events = sessions.assign(activity=sessions.pop("trace").str.split()).explode("activity")
events["timestamp"] = pd.date_range("2025-01-01", periods=len(events), freq="min")
events = events.rename(columns={"id": "case"}).sample(frac=1, random_state=0)

# Copies of a trace stay in one fold, or they would flatter the score.
log = deepdfa.read(events)
copies = [" ".join(trace) for trace in log.traces]
scores = cross_val_score(
    AutomatonClassifier(), log.traces, log.labels, groups=copies, cv=StratifiedGroupKFold(5)
)
print(f"cross-validated accuracy: {scores.mean():.3f}")

model = deepdfa.learn(events)
print(model.report)
print("probably mislabelled:", *sorted(suspect.id for suspect in model.suspects()))
model.export(sys.argv[1] if len(sys.argv) > 1 else "sessions.svg")
