"""A person's settings: `settings.json` in the home folder."""

import time
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from corrigo.errors import UserError
from corrigo.names import CALLS_PER_LAP, MAX_DELAY_MS, REACTION_MS
from corrigo.store import versioned
from corrigo.store.atomic import write_atomically
from corrigo.store.home import Home

FORMAT = 1
MAX_FILE_BYTES = 100_000

Button = Literal["left", "right", "up", "down", "hold", "rewind"]


class Key(Struct, frozen=True):
    scancode: int
    name: Annotated[str, Meta(min_length=1, max_length=30)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    reaction_ms: Annotated[float, Meta(ge=0, le=MAX_DELAY_MS)] = REACTION_MS
    rewind_on_failure: bool = False
    dagger_speed: Annotated[float, Meta(ge=0.25, le=1)] = 1.0
    beta: Annotated[float, Meta(ge=0, le=1)] = 0.0
    calls_per_lap: Annotated[int, Meta(ge=1, le=20)] = CALLS_PER_LAP
    keys: dict[Button, Key] = {}
    """The buttons that have been rebound."""


def read_settings(home: Home) -> Settings:
    if not home.settings.exists():
        return Settings()
    with home.settings.open("rb") as file:
        return versioned.decode(
            file.read(MAX_FILE_BYTES), Settings, FORMAT, home.settings, "settings file"
        )


def write_settings(home: Home, settings: Settings) -> None:
    """A file that cannot be read is set aside, never replaced."""
    try:
        read_settings(home)
    except UserError:
        home.settings.rename(home.root / f"settings-unread-{time.time_ns()}.json")
    home.root.mkdir(parents=True, exist_ok=True)
    write_atomically(home.settings, msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
