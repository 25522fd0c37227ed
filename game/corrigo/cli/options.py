"""The options that several commands share."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corrigo import names
from corrigo.store.home import find_home

if TYPE_CHECKING:
    from corrigo.api.choices import PolicyChoice, WorldChoice


METHOD = "Only for some methods"
TEACHER = "The teacher"
WORLD = "Track and vehicle"
PHYSICS = "Starts and physics"
LEARNER = "The learner and its training"
GENERAL = "General"
PANELS = (METHOD, TEACHER, WORLD, PHYSICS, LEARNER, GENERAL)
"""The headings under which `--help` lists options, in its order."""


def value(word: str, text: str, panel: str | None = None) -> Any:
    """An option whose value `--help` calls `word`, as in `--home DIR`."""
    return typer.Option(metavar=word, help=text, rich_help_panel=panel)


def flag(name: str, text: str, panel: str | None = None) -> Any:
    return typer.Option(name, help=text, rich_help_panel=panel)


def number(low: float, high: float | None, text: str, panel: str | None = None) -> Any:
    return typer.Option(min=low, max=high, help=text, rich_help_panel=panel)


def choice(text: str, panel: str | None = None) -> Any:
    return typer.Option(case_sensitive=False, help=text, rich_help_panel=panel)


def sensor_name(text: str) -> Any:
    """An option that takes the name of a sensor. The API checks the name."""
    word = "|".join(names.SENSORS)
    return typer.Option(metavar=word, help=text, parser=str.lower, rich_help_panel=LEARNER)


BUILT_IN_TEACHERS = f"expert, or a simulated keyboard player ({', '.join(names.PLAYERS)})"
_TEACHER = f"{BUILT_IN_TEACHERS}, or FILE.onnx, FILE.corrigo, module:function or module:Class."
_TRACK = (
    "See Tracks, below. "
    "Default: those that the learner was taught on, else circuit, or cavern for quad. May repeat."
)
_STEPS = "Ticks a round: 3,000,000 for finetune, and 200,000 for feature-matching or gail."
_PLAIN = "--plain is the textbook algorithm, with no aids. A learner remembers it."
_OWN_SEED = "Fixes the gusts and training. A learner remembers it. A new one has 0."
_MODEL = "A new learner's model. Default: mlp, or cnn for camera."
_LOSS = "Squared loss, or negative log-likelihood (the default)."
_STARTS = "fixed: on the line. varied: anywhere. onward, the default: where the last round stopped."

Home = Annotated[Path | None, value("DIR", "The folder for recordings and learners.", GENERAL)]
Json = Annotated[bool, flag("--json", "Print one JSON object and nothing else.", GENERAL)]
Seed = Annotated[int, number(0, None, "The same seed gives the same result.", GENERAL)]
OwnSeed = Annotated[int | None, number(0, None, _OWN_SEED, GENERAL)]
Jobs = Annotated[int | None, number(1, None, "Cores to use. Default: all of them.", GENERAL)]
Scheduler = Annotated[str | None, value("ADDRESS", "The address of a Dask scheduler.", GENERAL)]
ReportFolder = Annotated[
    Path, typer.Option(help="For report.html and results.csv. Reuse it to resume.")
]
Vehicle = Annotated[str | None, value("car|quad|FILE.toml", "The track's own unless given.", WORLD)]
Scale = Annotated[
    float | None, number(1e-4, 1e4, "Size the track by this, not by the usual rule.", WORLD)
]
Reverse = Annotated[bool, flag("--reverse", "Drive the track the other way round.", WORLD)]
SteeringOnly = Annotated[bool, flag("--steering-only", "The car holds its speed.", WORLD)]
Traffic = Annotated[
    int | None, number(0, names.MOST_TRAFFIC, "Slower vehicles on the track.", WORLD)
]
Laps = Annotated[int, number(1, 10_000, "Laps on each track.")]
Name = Annotated[str, typer.Argument(help="The learner. A new name makes one.")]
Teacher = Annotated[str, value("NAME", _TEACHER, TEACHER)]
Delay = Annotated[
    float | None, number(0, names.MAX_DELAY_MS, "How late a simulated player is.", TEACHER)
]
Rounds = Annotated[int, number(1, 1000, "Rounds to have at the end.")]
RoundSeconds = Annotated[float, number(1, 3600, "Teacher time a round.")]
RoundSteps = Annotated[int | None, number(1, 10**9, _STEPS, METHOD)]
OwnMethod = Annotated[str | None, value("METHOD", "A method of your own, as module:Class.")]
Plain = Annotated[bool | None, flag("--plain/--aided", _PLAIN, LEARNER)]
Sensor = Annotated[str | None, sensor_name("What a new learner or a function sees. Default: rays.")]
Model = Annotated[names.Model | None, choice(_MODEL, LEARNER)]
Loss = Annotated[names.Loss | None, choice(_LOSS, LEARNER)]
Device = Annotated[
    names.Device, choice("Where to train. auto is a GPU when there is one.", LEARNER)
]


def _world_choice(
    track: Annotated[list[str] | None, value("TRACK", _TRACK, WORLD)] = None,
    scale: Scale = None,
    reverse: Reverse = False,
    vehicle: Vehicle = None,
    steering_only: SteeringOnly = False,
    home: Home = None,
) -> WorldChoice:
    from corrigo.api.choices import WorldChoice

    return WorldChoice(find_home(home), track, vehicle, scale, reverse, steering_only)


def _policy_choice(sensor: Sensor = None, model: Model = None, loss: Loss = None) -> PolicyChoice:
    from corrigo.api.choices import PolicyChoice

    return PolicyChoice(sensor, model, loss)


def _variation(what: str, most: float) -> Any:
    return number(0, most, f"{what} differs by up to this share a run.", PHYSICS)


def _randomization(
    starts: Annotated[names.Starts | None, choice(_STARTS, PHYSICS)] = None,
    vary_grip: Annotated[float | None, _variation("Grip", 0.5)] = None,
    vary_mass: Annotated[float | None, _variation("Mass", 0.5)] = None,
    vary_wind: Annotated[float | None, _variation("Wind", 0.9)] = None,
    traffic: Traffic = None,
) -> dict[str, Any]:
    """The fields of `Randomization` that were given."""
    given = {"starts": starts, "grip": vary_grip, "mass": vary_mass, "wind": vary_wind}
    given["traffic"] = traffic
    return {name: each for name, each in given.items() if each is not None}


GROUPS: dict[str, Callable[..., object]] = {
    "where": _world_choice,
    "kind": _policy_choice,
    "varied": _randomization,
}
"""A command's parameter with one of these names is made from that function's options."""


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it, with each group spread into its own options."""
    # A group's class is only imported once the command runs, so its annotation stays a name.
    signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)
    own = signature(command).parameters
    spread = {name: signature(GROUPS[name]).parameters for name in own if name in GROUPS}

    def gathered(**given: object) -> None:
        made = {name: GROUPS[name](*map(given.pop, keys)) for name, keys in spread.items()}
        command(**given, **made)

    parameters = [own[name] for name in own if name not in spread]
    parameters += [p for group in spread.values() for p in group.values()]
    gathered.__name__, gathered.__doc__ = command.__name__, command.__doc__
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return gathered
