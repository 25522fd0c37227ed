"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from corrigo import names


def number(low: float, high: float, text: str) -> Any:
    return typer.Option(min=low, max=high, help=text)


def choice(text: str) -> Any:
    return typer.Option(case_sensitive=False, help=text)


_TRACK = "A built-in name, your own, random:SEED or a file. Default: circuit, or cavern for quad."

Home = Annotated[Path | None, typer.Option(help="The folder for recordings and learners.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Tracks = Annotated[list[str] | None, typer.Option(help=f"{_TRACK} May repeat.")]
Vehicle = Annotated[names.VehicleName | None, choice("The track's own unless given.")]
Scale = Annotated[float | None, number(1e-4, 1e4, "Size the track by this, not by the usual rule.")]
Reverse = Annotated[bool, typer.Option("--reverse", help="Drive the track the other way round.")]
Laps = Annotated[int, typer.Option(min=1, max=10_000, help="Laps on each track.")]
Name = Annotated[str, typer.Argument(help="The learner. A new name makes one.")]
ScriptedTeacher = Annotated[
    names.TeacherName, choice("expert is analog. keys is a simulated keyboard player.")
]
Teacher = Annotated[
    str, typer.Option(help="expert, keys (a simulated keyboard player) or your module:function.")
]
Rounds = Annotated[int, typer.Option(min=1, max=1000, help="Rounds to have at the end.")]
RoundSeconds = Annotated[float, number(1, 3600, "Teacher time a round.")]
RoundSteps = Annotated[
    int,
    typer.Option(min=1, max=10**9, help="Simulator ticks a round, for feature-matching and gail."),
]
Delay = Annotated[float, number(0, names.MAX_DELAY_MS, "How late keys is.")]
Sensor = Annotated[
    names.SensorName | None, choice("What a new learner or a function sees. Default: rays.")
]
Model = Annotated[
    names.Model | None, choice("A new learner's model. Default: mlp, or cnn for camera.")
]
Loss = Annotated[
    names.Loss | None, choice("Squared loss, or negative log-likelihood (the default).")
]
Device = Annotated[names.Device, choice("Where to train. auto is a GPU when there is one.")]
SteeringOnly = Annotated[bool, typer.Option("--steering-only", help="The car holds its speed.")]
Starts = Annotated[
    names.Starts,
    choice("fixed: on the line. varied: anywhere. onward: where the last round stopped."),
]
VaryGrip = Annotated[float, number(0, 0.5, "Grip differs between runs by up to this share.")]
VaryMass = Annotated[float, number(0, 0.5, "Mass differs between runs by up to this share.")]
VaryWind = Annotated[float, number(0, 0.9, "Wind differs between runs by up to this share.")]
