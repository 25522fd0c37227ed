"""`list`, `pack`, `unpack` and `export`: what is at home, and getting it in and out."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from corrigo.cli import options, output
from corrigo.errors import UserError, describe
from corrigo.store.home import find_home

Recordings = Annotated[list[Path], typer.Argument(help="Recordings, learners, packs or folders.")]
Out = Annotated[Path | None, typer.Option(help="A new file. Default: named after what goes in.")]


def csv(
    recordings: Recordings,
    out: Out = None,
    observations: Annotated[
        bool, options.flag("--observations", "Add what the rays see, and the vehicle feels.")
    ] = False,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """A row a tick, with raw input, labels per axis and who had control."""
    from corrigo.api.exports import sources
    from corrigo.interop.table import write_csv

    path = out or Path(f"{recordings[0].absolute().stem}.csv")
    with sources(recordings, find_home(home)) as found:
        rows = write_csv(found, path, observations)
    output.show(as_json, {"path": path, "rows": rows}, f"Saved {rows:,} rows in {path}")


def minari(
    recordings: Recordings,
    dataset: Annotated[str, typer.Option(help="Its Minari id.")] = "corrigo/recordings-v0",
    out: Annotated[
        Path | None, typer.Option(help="A folder of datasets. Default: Minari's.")
    ] = None,
    sensor: Annotated[str, options.sensor_name("What the observations are.")] = "rays",
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Recordings as a Minari dataset, split into episodes wherever the state jumps."""
    from corrigo.api.exports import sources
    from corrigo.interop.minari import write_minari

    with sources(recordings, find_home(home)) as found:
        path = write_minari(found, dataset, out, sensor)
    output.show(as_json, {"path": path, "dataset": dataset}, f"Saved {dataset} in {path}")


def lerobot(
    recordings: Recordings,
    out: Annotated[Path, typer.Option(help="A new folder.")],
    video: Annotated[bool, options.flag("--video", "Add the camera's pictures, as video.")] = False,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Recordings as a LeRobotDataset v3, with the labels and who had control."""
    from corrigo.api.exports import sources
    from corrigo.interop.lerobot import write_lerobot

    with sources(recordings, find_home(home)) as found:
        write_lerobot(found, out, video)
    output.show(as_json, {"path": out}, f"Saved the dataset in {out}")


def onnx(
    name: Annotated[str, typer.Argument(help="A learner, or NAME@3 for round 3.")],
    out: Out = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """A policy, with its input scaling, for onnxruntime."""
    from corrigo.api.driving import export_onnx

    path, number = export_onnx(name, out, home)
    output.show(as_json, {"path": path, "round": number}, f"Saved round {number} as {path}")


def pack(
    name: Annotated[str, typer.Argument(help="The learner.")],
    out: Annotated[Path | None, typer.Option(help="Default: NAME.corrigo.")] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Put a learner and its recordings into one file, to hand in or share."""
    from corrigo.store.learners import pack as packing
    from corrigo.store.learners.roster import existing

    store = existing(find_home(home), name)
    path = out or Path(f"{store.name}{packing.SUFFIX}")
    packing.pack(store, path)
    output.show(as_json, {"path": path}, f"Saved {path}")


def unpack(
    file: Annotated[Path, typer.Argument(help="A packed learner.")],
    name: Annotated[str | None, typer.Option(help="Default: its own, if that is free.")] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Check a packed learner, and add it to the home folder. Nothing there is replaced."""
    from corrigo.store.learners import pack as packing

    store = packing.unpack(file, find_home(home), name)
    output.show(as_json, {"name": store.name}, f"The learner is called {store.name} here.")


def listing(home: options.Home = None, as_json: options.Json = False) -> None:
    """List the recordings and learners. A bad file is reported, and hides no other."""
    from corrigo.learn.data.contents import contents_of
    from corrigo.store.learners.roster import visible

    at = find_home(home)
    learners: list[dict[str, object]] = []
    shipped: list[dict[str, object]] = []
    contents, problems = contents_of(at)
    recordings = [{"path": path, **asdict(held)} for path, held in contents.items()]
    for store in visible(at):
        try:
            learner = store.read()
            problems += store.problems()
        except (UserError, OSError) as error:
            problems.append(describe(error))
            continue
        row = {
            "name": store.name,
            "vehicle": learner.config.vehicle.kind,
            "sensor": learner.config.sensor.name,
            "rounds": len(learner.rounds),
            "best_round": learner.best and learner.best.round,
            "failures_per_lap": learner.best and learner.best.failures_per_lap,
            "finetuned": bool(learner.best and learner.best.is_finetuned),
        }
        (learners if store.home == at else shipped).append(row)

    recordings_table = output.table(
        ["Recording", "Track", "Mode", "Teacher", "Ticks", "Labels"],
        ([path.name, *asdict(held).values()] for path, held in contents.items()),
    )
    learners_table = output.table(
        ["Learner", "Vehicle", "Sensor", "Rounds", "Best", "Failures per lap", ""],
        (
            (row | {"finetuned": "trained alone" if row["finetuned"] else ""}).values()
            for row in learners + shipped
        ),
    )
    found = {"recordings": recordings, "learners": learners, "shipped": shipped}
    output.show(
        as_json,
        {"home": at.root, **found, "problems": problems},
        f"Home: {at.root}\n",
        recordings_table if recordings else "No recordings yet.",
        "",
        learners_table,
    )
    for problem in problems:
        output.note(f"Problem: {problem}")
