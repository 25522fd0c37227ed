"""The names that a person may choose between. Importing this loads nothing heavy."""

from typing import Literal

Loss = Literal["mse", "nll"]
MethodName = Literal["bc", "dagger", "takeover"]
Model = Literal["mlp", "linear"]
PlayMode = Literal["practise", "record", "correct", "watch"]
SensorName = Literal["rays"]
TeacherName = Literal["expert", "keys"]
VehicleName = Literal["car"]

DEFAULT_TRACK = "circuit"
REACTION_MS = 250.0
"""How late a person is taken to be, and how late `keys` is unless told otherwise."""
MAX_DELAY_MS = 2000
