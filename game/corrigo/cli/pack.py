"""`pack` and `unpack`: a learner with its recordings in one file."""

from pathlib import Path
from typing import Annotated

import typer

from corrigo.cli import options, output


def pack(
    name: Annotated[str, typer.Argument(help="The learner.")],
    out: Annotated[Path | None, typer.Option(help="Default: NAME.corrigo.")] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Put a learner and its recordings into one file, to hand in or share."""
    from corrigo.store import pack as packing
    from corrigo.store.home import find_home
    from corrigo.store.roster import existing

    folder = existing(find_home(home), name)
    path = out or Path(f"{folder.name}{packing.SUFFIX}")
    packing.pack(folder, path)
    output.show(as_json, {"path": path}, f"Saved {path}")


def unpack(
    file: Annotated[Path, typer.Argument(help="A packed learner.")],
    name: Annotated[str | None, typer.Option(help="Default: its own, if that is free.")] = None,
    home: options.Home = None,
    as_json: options.Json = False,
) -> None:
    """Check a packed learner, and add it to the home folder. Nothing there is replaced."""
    from corrigo.store import pack as packing
    from corrigo.store.home import find_home

    folder = packing.unpack(file, find_home(home), name)
    output.show(as_json, {"name": folder.name}, f"The learner is called {folder.name} here.")
