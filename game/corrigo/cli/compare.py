"""`compare` and `study`: experiments, each with a report."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from corrigo import names
from corrigo.cli import options, output
from corrigo.errors import UserError, unknown

if TYPE_CHECKING:
    from corrigo.lab.report import Page
    from corrigo.lab.runner import Runner

Out = Annotated[Path, typer.Option(help="For report.html and results.csv. Reuse it to resume.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Runs at once. Default: all cores.")]
Scheduler = Annotated[str | None, typer.Option(help="The address of a Dask scheduler.")]


def compare(
    out: Out,
    more_methods: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    method: Annotated[
        list[str] | None, typer.Option(help="One or more. Default: bc dagger.")
    ] = None,
    learner: Annotated[
        list[str] | None, typer.Option(help="Put your own learner on the charts. May repeat.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, max=1000, help="How many, from --seed on.")] = 5,
    teacher: options.ScriptedTeacher = "expert",
    track: options.Tracks = None,
    scale: options.Scale = None,
    reverse: options.Reverse = False,
    rounds: options.Rounds = 5,
    round_seconds: options.RoundSeconds = 40,
    round_steps: options.RoundSteps = names.ROUND_STEPS,
    laps: options.Laps = 20,
    delay_ms: options.Delay = names.REACTION_MS,
    vehicle: options.Vehicle = None,
    steering_only: options.SteeringOnly = False,
    sensor: options.Sensor = None,
    model: options.Model = None,
    loss: options.Loss = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Teach methods x seeds x tracks at equal teacher time, and write a report."""
    from corrigo.cli.choices import worlds_for
    from corrigo.drivers.teachers import Scripted
    from corrigo.store.design import design_for
    from corrigo.store.home import find_home
    from corrigo.store.roster import find_round
    from corrigo.tracks.catalog import Catalog

    catalog = Catalog(find_home(home).tracks, scale, reverse)
    known: dict[str, names.MethodName] = {name: name for name in get_args(names.MethodName)}
    typed = " ".join([*(method or []), *(more_methods or [])]).lower().replace(",", " ").split()
    if strangers := [name for name in typed if name not in known]:
        raise unknown("method", strangers[0], known)
    methods = [known[name] for name in dict.fromkeys(typed or ["bc", "dagger"])]
    worlds = worlds_for(catalog, track, vehicle, steering_only)
    tracks = tuple(dict.fromkeys(world.track for world in worlds))
    if len({each.name for each in tracks}) < len(tracks):
        raise UserError("Two of the tracks have the same name. Rename one.")
    found = {name: find_round(find_home(home), name) for name in learner or []}
    for name, (folder, _) in found.items():
        theirs = folder.read().design
        theirs.require(worlds[0].vehicle, name, tracks[0].name)
        if theirs.vehicle.steering_only != steering_only:
            made = "without" if steering_only else "with"
            raise UserError(f"'{name}' was made {made} --steering-only. Compare it the same way.")

    from corrigo.lab.compare import Comparison
    from corrigo.lab.trial import Taught
    from corrigo.learn.methods import Ways
    from corrigo.learn.teach import Course

    course = Course(
        "bc",
        Scripted(teacher, delay_ms),
        tracks,
        rounds,
        round_seconds,
        exam_laps=0,
        shift_ms=delay_ms * (teacher == "keys"),
        ways=Ways(round_steps=round_steps),
    )
    design = design_for(worlds[0].vehicle, sensor, model, loss)
    own = {
        name: Taught.of(folder, round_.round if "@" in name else None)
        for name, (folder, round_) in found.items()
    }
    comparison = Comparison(methods, range(seed, seed + seeds), design, course, laps, own)
    _publish(comparison, out, jobs, scheduler, as_json)


def study(
    name: Annotated[names.StudyName, typer.Argument(case_sensitive=False)],
    out: Out,
    quick: Annotated[
        bool, typer.Option("--quick", help="A first look, in under a minute.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Run a classic experiment, and write a report that says what to see in it."""
    module = import_module(f"corrigo.lab.studies.{name}")
    _publish(lambda runner: module.study(runner, quick, seed), out, jobs, scheduler, as_json)


def _publish(
    make: Callable[["Runner"], "Page"],
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    from corrigo.lab.report import publish
    from corrigo.lab.runner import Runner

    with output.stages() as stage:
        runner = Runner(out, jobs or -1, scheduler, stage("Running"))
        report = publish(make, runner)
    facts = {"report": report, "results": out / "results.csv", "failed": runner.failed}
    output.show(as_json, facts, f"Saved {report}")
    for line in runner.failed:
        output.note(f"Failed: {line}")
    if runner.failed:
        raise typer.Exit(1)
