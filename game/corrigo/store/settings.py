"""A person's settings: `settings.json` in the home folder."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from corrigo.names import CALLS_PER_LAP, MAX_DELAY_MS, REACTION_MS
from corrigo.store.home import Home
from corrigo.store.preferences import Preferences

FORMAT = 3

Button = Literal["left", "right", "up", "down", "hold", "rewind"]


class Key(Struct, frozen=True):
    scancode: int
    name: Annotated[str, Meta(min_length=1, max_length=30)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    reaction_ms: Annotated[float, Meta(ge=0, le=MAX_DELAY_MS)] = REACTION_MS
    rewind_on_failure: bool = False
    whole_laps: bool = False
    dagger_speed: Annotated[float, Meta(ge=0.25, le=1)] = 1.0
    beta: Annotated[float, Meta(ge=0, le=1)] = 0.0
    calls_per_lap: Annotated[int, Meta(ge=1, le=20)] = CALLS_PER_LAP
    volume: Annotated[float, Meta(ge=0, le=1)] = 0.5
    shake: bool = True
    flashes: bool = True
    full_screen: bool = False
    keys: dict[Button, Key] = {}
    """The buttons that have been rebound."""


def settings_file(home: Home) -> Preferences[Settings]:
    return Preferences(home.root / "settings.json", Settings, FORMAT)
