"""How far the player has got: `progress.json` in the home folder."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from corrigo.store.home import Home
from corrigo.store.preferences import Preferences
from corrigo.tracks.spec import TrackSpec

FORMAT = 1

Medal = Literal["bronze", "silver", "gold"]
Count = Annotated[int, Meta(ge=0, le=1000)]


class Place(Struct, frozen=True):
    """A free-play run that Continue can go back to."""

    learner: str
    mode: str
    track: TrackSpec


class Progress(Struct, frozen=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    medals: dict[int, Medal] = {}
    """The best medal won in each lesson."""
    steps: dict[int, Count] = {}
    """How many steps are done of each lesson that is under way."""
    learners: dict[str, str] = {}
    """The name of the learner that plays each part in the lessons."""
    last: Count | Place | None = None
    """Where Continue leads: a lesson, or a run."""


def progress_file(home: Home) -> Preferences[Progress]:
    return Preferences(home.root / "progress.json", Progress, FORMAT)
