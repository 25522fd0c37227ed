"""The two kinds of track: roads, seen from above, and caves, seen from the side."""

from dataclasses import dataclass
from typing import Literal

TerrainKey = Literal["car", "quad"]
"""A track file names its terrain by the vehicle that it was made for."""
Range = tuple[float, float]


@dataclass(frozen=True)
class Recipe:
    """The ranges that generated tracks are drawn from."""

    field_m: tuple[float, float]
    corners: tuple[int, int]
    radius_m: Range
    width_m: Range
    gust_mps: Range
    step_m: float
    gap_m: float


@dataclass(frozen=True)
class Hazards:
    """The sizes of a wild track's hazards. A `Range` that is by level runs from level 1 to 10."""

    width_m: Range
    """Of the track, away from its hazards."""
    boulder_radius_m: float
    boulder_shuffle_m: float
    boulder_width_m: float
    """The track is at least this wide round a boulder."""
    narrows_m: Range
    """By level."""
    gust_mps: Range
    """By level."""
    has_ice: bool
    looks: tuple[str, ...]


@dataclass(frozen=True)
class Needs:
    """What an imported track is fitted to, in metres."""

    full_size: float
    """A track whose median width is this or more is left as it is."""
    usual_width: float
    least_width: float
    least_radius: float
    wall: float
    step: float


@dataclass(frozen=True)
class Terrain:
    key: TerrainKey
    noun: str
    side_view: bool
    """Gravity pulls down the screen, so a vehicle can come down on the floor."""
    default_track: str
    default_look: str
    size: float
    """Of its scenery, obstacles and the editor's brushes, as a multiple of a road's."""
    way_past_m: float
    """The least room that an obstacle must leave."""
    most_gust_mps: float
    recipe: Recipe
    hazards: Hazards
    needs: Needs


ROAD = Terrain(
    "car", "road", side_view=False, default_track="circuit", default_look="park", size=1.0,
    way_past_m=2.5, most_gust_mps=20,
    recipe=Recipe((230, 170), (7, 12), (11, 42), (6.5, 10), (3, 8), step_m=8, gap_m=5),
    hazards=Hazards((8.5, 12), 1.3, 2.0, 10.5, (7.5, 5), (3, 9), True,
                    ("snow", "desert", "meadow")),
    needs=Needs(6.0, 10.0, 5.5, 7.5, 1.6, 1.0),
)  # fmt: skip
CAVE = Terrain(
    "quad", "cave", side_view=True, default_track="cavern", default_look="grotto", size=0.35,
    way_past_m=1.4, most_gust_mps=5,
    recipe=Recipe((68, 46), (6, 10), (4.8, 11), (4, 6), (0.3, 1.2), step_m=3, gap_m=2),
    hazards=Hazards((4.5, 6), 0.6, 0.8, 7.0, (4.3, 3.8), (0.4, 1.4), False,
                    ("magma", "thunder", "grotto")),
    needs=Needs(3.5, 5.0, 3.2, 4.0, 1.0, 0.5),
)  # fmt: skip
TERRAINS = {terrain.key: terrain for terrain in (ROAD, CAVE)}
