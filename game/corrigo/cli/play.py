"""`play`: open the window."""

from typing import Annotated

import typer

from corrigo import names
from corrigo.cli import options


def play(
    mode: Annotated[names.PlayMode | None, options.choice("Go straight into this run.")] = None,
    learner: Annotated[str | None, typer.Option(help="NAME, or NAME@3 for round 3.")] = None,
    track: options.Track = names.DEFAULT_TRACK,
    vehicle: options.Vehicle = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the gusts and training.")] = None,
    home: options.Home = None,
) -> None:
    """Open the game."""
    from corrigo.store.home import find_home
    from corrigo.tracks.catalog import load_track
    from corrigo.ui.launch import launch

    launch(find_home(home), mode, learner, load_track(track), seed)
