"""The names that a person may choose between. Importing this loads nothing heavy."""

from typing import Literal

Device = Literal["cpu", "auto", "cuda", "mps"]
Loss = Literal["mse", "nll"]
MethodName = Literal["bc", "dagger", "takeover", "drill", "ask"]
Model = Literal["mlp", "linear", "cnn"]
PlayMode = Literal["practise", "record", "drill", "correct", "dagger", "ask", "watch", "race"]
SensorName = Literal["rays", "camera"]
Starts = Literal["onward", "fixed", "varied"]
TeacherName = Literal["expert", "keys"]
VehicleName = Literal["car", "quad"]

DEFAULT_TRACKS: dict[VehicleName, str] = {"car": "circuit", "quad": "cavern"}
CALLS_PER_LAP = 4
EXAM_LAPS = 20
REACTION_MS = 250.0
"""How late a person is taken to be, and how late `keys` is unless told otherwise."""
MAX_DELAY_MS = 2000
