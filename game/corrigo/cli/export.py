"""`export`: data and policies for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from corrigo import names
from corrigo.cli import options, output
from corrigo.errors import UserError

Recordings = Annotated[list[Path], typer.Argument(help="The recordings.")]
Out = Annotated[Path | None, typer.Option(help="A new file. Default: named after what goes in.")]


def csv(
    recordings: Recordings,
    out: Out = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """A row a tick, with raw input, labels per axis and who had control."""
    from corrigo.interop.arrays import write_csv
    from corrigo.store.home import find_home

    path = out or Path(f"{recordings[0].stem}.csv")
    rows = write_csv([*map(find_home(home).find_recording, recordings)], path)
    output.show(as_json, {"path": path, "rows": rows}, f"Saved {rows:,} rows in {path}")


def minari(
    recordings: Recordings,
    dataset: Annotated[str, typer.Option(help="Its Minari id.")] = "corrigo/recordings-v0",
    out: Annotated[
        Path | None, typer.Option(help="A folder of datasets. Default: Minari's.")
    ] = None,
    sensor: Annotated[names.SensorName, options.choice("What the observations are.")] = "rays",
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Recordings as a Minari dataset, split into episodes wherever the state jumps."""
    from corrigo.interop.minari import write_minari
    from corrigo.store.home import find_home

    path = write_minari([*map(find_home(home).find_recording, recordings)], dataset, out, sensor)
    output.show(as_json, {"path": path, "dataset": dataset}, f"Saved {dataset} in {path}")


def onnx(
    name: Annotated[str, typer.Argument(help="A learner, or NAME@3 for round 3.")],
    out: Out = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """A policy, with its input scaling, for onnxruntime."""
    from corrigo.drivers.policy import Policy, load_policy
    from corrigo.interop.onnx import write_onnx
    from corrigo.store.home import find_home
    from corrigo.store.roster import find_round

    folder, round_ = find_round(find_home(home), name)
    policy, path = load_policy(folder, round_), out or Path(f"{folder.name}.onnx")
    if not isinstance(policy, Policy):
        raise UserError(
            f"'{name}' is a SMILe mixture. It draws at random, so it is not one network."
        )
    write_onnx(policy, path)
    output.show(as_json, {"path": path}, f"Saved {path}")
