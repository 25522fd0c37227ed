"""The options that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corrigo import names

if TYPE_CHECKING:
    from corrigo.api.choices import PolicyChoice, WorldChoice


def number(low: float, high: float, text: str) -> Any:
    return typer.Option(min=low, max=high, help=text)


def choice(text: str) -> Any:
    return typer.Option(case_sensitive=False, help=text)


def one_of(table: Iterable[str], text: str) -> Any:
    """An option that takes a name from a table. The API checks it."""
    return typer.Option(metavar=f"<{'|'.join(table)}>", help=text, parser=str.lower)


BUILT_IN_TEACHERS = f"expert, or a simulated keyboard player ({', '.join(names.PLAYERS)})"
_TRACK = (
    "See Tracks, below. "
    "Default: those that the learner was taught on, else circuit, or cavern for quad."
)

Home = Annotated[Path | None, typer.Option(help="The folder for recordings and learners.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Vehicle = Annotated[
    str | None, typer.Option(metavar="<car|quad|FILE.toml>", help="The track's own unless given.")
]
Scale = Annotated[float | None, number(1e-4, 1e4, "Size the track by this, not by the usual rule.")]
Reverse = Annotated[bool, typer.Option("--reverse", help="Drive the track the other way round.")]
Laps = Annotated[int, typer.Option(min=1, max=10_000, help="Laps on each track.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Cores to use. Default: all of them.")]
Name = Annotated[str, typer.Argument(help="The learner. A new name makes one.")]
Teacher = Annotated[
    str,
    typer.Option(
        help=f"{BUILT_IN_TEACHERS}, or FILE.onnx, FILE.corrigo, module:function or module:Class."
    ),
]
Rounds = Annotated[int, typer.Option(min=1, max=1000, help="Rounds to have at the end.")]
RoundSeconds = Annotated[float, number(1, 3600, "Teacher time a round.")]
RoundSteps = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=10**9,
        help="Ticks of practice in a round of feature-matching or gail. Default: 200,000.",
    ),
]
Delay = Annotated[float | None, number(0, names.MAX_DELAY_MS, "How late a simulated player is.")]
Plain = Annotated[
    bool | None,
    typer.Option(
        "--plain/--aided",
        help="--plain is the textbook algorithm, with no aids. A learner remembers it.",
    ),
]
OwnSeed = Annotated[
    int | None,
    typer.Option(
        min=0, help="Fixes the gusts and training. A learner remembers it. A new one has 0."
    ),
]
OwnMethod = Annotated[str | None, typer.Option(help="A method of your own, as module:Class.")]
Sensor = Annotated[
    str | None, one_of(names.SENSORS, "What a new learner or a function sees. Default: rays.")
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
    names.Starts | None,
    choice(
        "fixed: on the line. varied: anywhere. onward, the default: where the last round stopped."
    ),
]


def _world_choice(
    track: Annotated[list[str] | None, typer.Option(help=f"{_TRACK} May repeat.")] = None,
    scale: Scale = None,
    reverse: Reverse = False,
    vehicle: Vehicle = None,
    steering_only: SteeringOnly = False,
    home: Home = None,
) -> "WorldChoice":
    from corrigo.api.choices import WorldChoice
    from corrigo.store.home import find_home

    return WorldChoice(find_home(home), track, vehicle, scale, reverse, steering_only)


def _policy_choice(sensor: Sensor = None, model: Model = None, loss: Loss = None) -> "PolicyChoice":
    from corrigo.api.choices import PolicyChoice

    return PolicyChoice(sensor, model, loss)


def _randomization(
    starts: Starts = None,
    vary_grip: Annotated[
        float | None, number(0, 0.5, "Grip differs by up to this share a run.")
    ] = None,
    vary_mass: Annotated[
        float | None, number(0, 0.5, "Mass differs by up to this share a run.")
    ] = None,
    vary_wind: Annotated[
        float | None, number(0, 0.9, "Wind differs by up to this share a run.")
    ] = None,
) -> dict[str, Any]:
    """The fields of `Randomization` that were given."""
    given = {"starts": starts, "grip": vary_grip, "mass": vary_mass, "wind": vary_wind}
    return {name: value for name, value in given.items() if value is not None}


GROUPS: dict[str, Callable[..., object]] = {
    "where": _world_choice,
    "kind": _policy_choice,
    "varied": _randomization,
}
"""A command's parameter with one of these names is made from that function's options."""


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it, with each group spread into its own options."""
    own = inspect.signature(command).parameters
    spread = {name: inspect.signature(GROUPS[name]).parameters for name in own if name in GROUPS}

    def gathered(**given: object) -> None:
        made = {name: GROUPS[name](*map(given.pop, keys)) for name, keys in spread.items()}
        command(**given, **made)

    parameters = [own[name] for name in own if name not in spread]
    parameters += [p for group in spread.values() for p in group.values()]
    gathered.__name__, gathered.__doc__ = command.__name__, command.__doc__
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return gathered
