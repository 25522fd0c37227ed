"""The names that a person may choose between. Importing this loads nothing heavy."""

from typing import Literal

BenchName = Literal["exams", "training", "retraining", "frames", "launch", "long-track"]
Device = Literal["cpu", "auto", "cuda", "mps"]
Loss = Literal["mse", "nll"]
MethodName = Literal[
    "bc",
    "dagger",
    "takeover",
    "drill",
    "ask",
    "interactive-bc",
    "smile",
    "dart",
    "feature-matching",
    "gail",
]
Model = Literal["mlp", "linear", "cnn"]
PlayMode = Literal["practise", "record", "drill", "correct", "dagger", "ask", "watch", "race"]
SensorName = Literal["rays", "camera"]
Starts = Literal["onward", "fixed", "varied"]
StudyName = Literal["ross2011", "horizon", "realizable", "starts", "explore"]
TeacherName = Literal["expert", "keys"]
VehicleName = Literal["car", "quad"]

DEFAULT_TRACKS: dict[VehicleName, str] = {"car": "circuit", "quad": "cavern"}
CALLS_PER_LAP = 6
EXAM_LAPS = 20
ROUND_STEPS = 200_000
"""Ticks of the simulator in a round of feature-matching or gail."""
REACTION_MS = 250.0
"""How late a person is taken to be, and how late `keys` is unless told otherwise."""
MAX_DELAY_MS = 2000
