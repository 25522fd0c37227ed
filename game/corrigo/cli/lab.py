"""`compare`, `study` and `bench`: experiments and measurements."""

from collections.abc import Callable
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from corrigo import names
from corrigo.cli import options, output
from corrigo.cli.options import LEARNER, TEACHER, flag, number, value

if TYPE_CHECKING:
    from corrigo.api.choices import PolicyChoice, WorldChoice
    from corrigo.lab.report import Page
    from corrigo.lab.runner import Runner

_STUDIES, _PARTS = (", ".join(get_args(each)) for each in (names.StudyName, names.BenchName))


def compare(
    where: WorldChoice,
    kind: PolicyChoice,
    out: options.ReportFolder,
    more_methods: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    method: Annotated[
        list[str] | None,
        value("METHOD", "One or more of the Methods below, or module:Class. Default: bc dagger."),
    ] = None,
    learner: Annotated[
        list[str] | None, typer.Option(help="Put your own learner on the charts. May repeat.")
    ] = None,
    seeds: Annotated[int, number(1, 1000, "How many, from --seed on.")] = 5,
    teacher: Annotated[str, value("NAME", f"{options.BUILT_IN_TEACHERS}.", TEACHER)] = "expert",
    rounds: options.Rounds = 5,
    round_seconds: options.RoundSeconds = 40,
    round_steps: options.RoundSteps = None,
    laps: options.Laps = 20,
    delay_ms: options.Delay = None,
    traffic: options.Traffic = None,
    plain: Annotated[
        bool, flag("--plain", "The textbook algorithms, without the trainer's aids.", LEARNER)
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Teach methods x seeds x tracks at equal teacher time, and write a report."""
    from corrigo.api.lab import comparison
    from corrigo.api.teaching import method_for

    typed = " ".join([*(method or []), *(more_methods or [])]).replace(",", " ").split()
    typed = [name if ":" in name else name.lower() for name in typed]
    methods = [method_for(name) for name in dict.fromkeys(typed or ["bc", "dagger"])]
    made = comparison(
        methods, learner or [], teacher, where, kind,
        seeds=range(seed, seed + seeds), rounds=rounds, round_seconds=round_seconds, laps=laps,
        round_steps=round_steps, delay_ms=delay_ms, plain=plain, traffic=traffic or 0,
    )  # fmt: skip
    _publish(made, out, jobs, scheduler, as_json)


def study(
    name: Annotated[
        names.StudyName, typer.Argument(case_sensitive=False, help=f"One of {_STUDIES}.")
    ],
    out: options.ReportFolder,
    quick: Annotated[bool, flag("--quick", "A first look, in under a minute.")] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Run a classic experiment, and write a report that says what to see in it."""
    module = import_module(f"corrigo.lab.studies.{name}")
    _publish(lambda runner: module.study(runner, quick, seed), out, jobs, scheduler, as_json)


def _publish(
    make: Callable[[Runner], Page],
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    from corrigo.lab.report import publish
    from corrigo.lab.runner import Runner

    with output.stages() as stage:
        runner = Runner(out, jobs, scheduler, stage("Running"))
        report = publish(make, runner)
    facts = {"report": report, "results": out / "results.csv", "failed": runner.failed}
    output.show(as_json, facts, f"Saved {report}")
    for line in runner.failed:
        output.note(f"Failed: {line}")
    if runner.failed:
        raise typer.Exit(1)


def bench(
    only: Annotated[
        list[names.BenchName] | None,
        typer.Option(metavar="PART", case_sensitive=False, help=f"One of {_PARTS}. May repeat."),
    ] = None,
    against: Annotated[
        Path | None, value("DIR", "Compare with this checkout of an earlier release.")
    ] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Measure the speed of each part beside its baseline. It takes some minutes."""
    from corrigo.bench.suite import measure

    with output.stages() as stage:
        figures = list(measure(only, against, stage))
    rows = []
    for f in figures:
        measured, its_figure = _rounded(f.value), _rounded(f.baseline_value)
        rows.append((f.work, measured, f.baseline, its_figure, f"{f.ratio:,.3g}", f.verdict))
    output.show(
        as_json,
        {"figures": [asdict(f) | {"ratio": f.ratio, "met": f.met} for f in figures]},
        output.table(["Work", "Measured", "Baseline", "Its figure", "Ratio", "Must reach"], rows),
    )


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
