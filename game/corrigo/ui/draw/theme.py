"""The colours, from `assets/theme.toml`."""

import tomllib
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from corrigo import shipped
from corrigo.store.learners.learner import Paint
from corrigo.tracks.track import Track


class Colour(NamedTuple):
    red: int
    green: int
    blue: int

    def mix(self, other: Colour, share: float) -> Colour:
        (r, g, b), (red, green, blue) = self, other
        return Colour(
            round(r + (red - r) * share),
            round(g + (green - g) * share),
            round(b + (blue - b) * share),
        )


BLACK = Colour(0, 0, 0)
WHITE = Colour(255, 255, 255)


Props = Literal["park", "farm", "pines", "canyon", "stars"]


class Ink(Struct, frozen=True):
    text: Colour
    muted: Colour
    faint: Colour
    panel: Colour
    raised: Colour
    learner: Colour
    person: Colour
    danger: Colour
    good: Colour


class Look(Struct, frozen=True):
    ground: Colour
    patch: Colour
    verge: Colour
    road: Colour
    line: Colour
    kerb: Colour
    wall: Colour
    prop: Colour
    rock: Colour
    accent: Colour
    haze: Colour
    flake: Colour
    props: Props = "park"


def _with_colours(table: dict[str, Any]) -> dict[str, Any]:
    return {k: list(bytes.fromhex(v[1:])) if v.startswith("#") else v for k, v in table.items()}


_THEME = tomllib.loads((shipped.ASSETS / "theme.toml").read_text(encoding="utf-8"))
INK = msgspec.convert(_with_colours(_THEME["ink"]), Ink)
PAINTS: dict[Paint | None, Colour] = {
    **msgspec.convert(_with_colours(_THEME["paints"]), dict[Paint, Colour]),
    None: INK.person,
}
"""A vehicle without a learner is the person's."""
LOOKS = {name: msgspec.convert(_with_colours(t), Look) for name, t in _THEME["looks"].items()}


def look_of(track: Track) -> Look:
    return LOOKS[track.spec.look or track.spec.terrain.default_look]
