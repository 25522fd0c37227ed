"""The names that a person may choose between. Importing this loads nothing heavy.

To add a vehicle, a sensor, a method or a teacher, write its module and add a line to its table.
"""

import pkgutil
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from corrigo.errors import unknown

if TYPE_CHECKING:
    from corrigo.drivers.teachers import Player
    from corrigo.learn.methods.base import Method
    from corrigo.world.sensors.base import Sensor
    from corrigo.world.vehicles.base import Vehicle


class Table[T]:
    """Classes by name. Each is given as `module:Class`, and is imported when it is first used."""

    def __init__(self, what: str, entries: dict[str, str]) -> None:
        self.what, self.entries = what, entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def __getitem__(self, name: str) -> type[T]:
        if name.lower() not in self.entries:
            raise unknown(self.what, name, self.entries)
        found: type[T] = pkgutil.resolve_name(self.entries[name.lower()])
        return found


VEHICLES: Table[Vehicle] = Table(
    "vehicle",
    {"car": "corrigo.world.vehicles.car:Car", "quad": "corrigo.world.vehicles.quad:Quad"},
)
SENSORS: Table[Sensor] = Table(
    "sensor",
    {
        "rays": "corrigo.world.sensors.rays:Rays",
        "camera": "corrigo.world.sensors.camera:Camera",
        "camera64": "corrigo.world.sensors.camera:FineCamera",
    },
)
METHODS: Table[Method] = Table(
    "method",
    {
        "bc": "corrigo.learn.methods.bc:BehaviourCloning",
        "drill": "corrigo.learn.methods.drill:Drills",
        "takeover": "corrigo.learn.methods.takeover:Takeover",
        "dagger": "corrigo.learn.methods.dagger:DAgger",
        "ask": "corrigo.learn.methods.ask:Ask",
        "interactive-bc": "corrigo.learn.methods.interactive_bc:InteractiveCloning",
        "smile": "corrigo.learn.methods.smile:Smile",
        "dart": "corrigo.learn.methods.dart:Dart",
        "feature-matching": "corrigo.learn.methods.feature_matching:FeatureMatching",
        "gail": "corrigo.learn.methods.gail:Gail",
        "finetune": "corrigo.learn.methods.finetune:Finetune",
    },
)
PLAYERS: Table[Player] = Table(
    "simulated player",
    {
        "keys": "corrigo.drivers.players.keys:Keys",
        "tapper": "corrigo.drivers.players.tapper:Tapper",
        "weaver": "corrigo.drivers.players.weaver:Weaver",
        "leadfoot": "corrigo.drivers.players.leadfoot:Leadfoot",
        "rusher": "corrigo.drivers.players.rusher:Rusher",
        "fumbler": "corrigo.drivers.players.fumbler:Fumbler",
    },
)

BenchName = Literal[
    "exams",
    "training",
    "retraining",
    "frames",
    "launch",
    "long-track",
    "mark",
    "simulator",
    "window",
    "commands",
    "functions",
    "lab",
    "list",
]
Body = Literal["coupe", "pickup", "wedge", "buggy", "van"]
"""How a car looks. It changes nothing of how it drives."""
Device = Literal["cpu", "auto", "cuda", "mps"]
Loss = Literal["mse", "nll"]
Model = Literal["mlp", "linear", "cnn"]
Starts = Literal["onward", "fixed", "varied"]
StudyName = Literal["ross2011", "horizon", "realizable", "starts", "explore"]

CALLS_PER_LAP = 6
EXAM_LAPS = 20
MOST_TRAFFIC = 12
REACTION_MS = 250.0
"""How late a person's or a simulated player's labels are taken to be, and how late `keys` is."""
MAX_DELAY_MS = 2000
