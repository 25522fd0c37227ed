"""`assignment`, `mark` and `experiment`: for a class, and for a study with participants."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from corrigo.cli import options, output
from corrigo.cli.options import TEACHER, flag, number, value
from corrigo.errors import UserError
from corrigo.store.home import find_home

if TYPE_CHECKING:
    from corrigo.api.choices import WorldChoice

SHOWN = 10


def assignment(
    folder: Annotated[Path, typer.Argument(help="Where to write it.")],
    solution: Annotated[bool, flag("--solution", "With the two steps filled in.")] = False,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Write a course assignment: a sheet, a starter as a script and a notebook, and tests."""
    from corrigo.lab.assignment import write_assignment

    write_assignment(folder, solution)
    what = "solution" if solution else "assignment"
    output.show(as_json, {"path": folder}, f"Saved the {what} in {folder}")


def mark(
    where: WorldChoice,
    files: Annotated[
        list[Path],
        typer.Argument(help="Packs, ONNX files, participants' files, or folders or zips of them."),
    ],
    out: options.ReportFolder,
    laps: options.Laps = 20,
    time_limit: Annotated[
        float | None, number(1, 1e6, "Seconds for one exam. Default: about 40 times the usual.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Give many hand-ins the same exam on the standard vehicle, and rank them by race time.

    A hand-in's own tracks are never used. Participants are examined on their protocol's track.
    """
    from corrigo.api.lab import marking
    from corrigo.lab.marking.mark import COMPARISON_HEADINGS, comparison_cells
    from corrigo.lab.report import publish
    from corrigo.lab.runner import Runner

    with marking(files, where, laps, seed, time_limit) as made, output.stages() as stage:
        report = publish(made, Runner(out, jobs, scheduler, stage("Marking")))
    entries = made.entries
    if made.comparisons:
        table = output.table(COMPARISON_HEADINGS, map(comparison_cells, made.comparisons))
    else:
        keys = ("rank", "file", "race_time_s", "failures_per_lap")
        ranked = ([row[key] for key in keys] for row in entries[:SHOWN] if row["rank"])
        table = output.table(["Rank", "File", "Race time, s", "Failures per lap"], ranked)
    copied = {row["file"]: ", ".join(row["copies"]) for row in entries if row["copies"]}
    files_written = {"report": report, "results": out / "results.csv"}
    output.show(
        as_json,
        files_written | {"entries": entries, "comparisons": made.comparisons},
        table,
        *(f"No score for {row['file']}: {row['problem']}." for row in entries if row["problem"]),
        *(f"{file} has the same weights as {others}." for file, others in copied.items()),
        f"Saved {report}",
    )
    if all(row["problem"] for row in entries):
        raise UserError(f"Nobody was marked. {entries[0]['file']}: {entries[0]['problem']}.")


def experiment(
    file: Annotated[Path, typer.Argument(help="A protocol: FILE.toml, or three-ways.")],
    participant: Annotated[int, number(1, 100_000, "Their number, from 1. It picks the order.")],
    teacher: Annotated[
        str, value("NAME", "A simulated player tries the protocol without a window.", TEACHER)
    ] = "person",
    out: Annotated[
        Path | None, typer.Option(help="Their file. Default: in the home's exports.")
    ] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Take one participant through a study. After a crash, the same command goes on."""
    from corrigo.api import lab

    with output.stages() as stage:
        path = lab.experiment(file, participant, teacher, find_home(home), out, stage)
    output.show(as_json, {"path": path}, f"Saved {path}")
