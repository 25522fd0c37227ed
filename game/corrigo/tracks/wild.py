"""`wild:SEED:LEVEL`: a random track with ice, boulders, narrows, open edges and wind."""

import dataclasses
import itertools
import random
from functools import lru_cache

import numpy as np
from msgspec import to_builtins

from corrigo.tracks.check import flaw
from corrigo.tracks.generate import generate
from corrigo.tracks.spec import Ice, Obstacle, OpenEdge, TrackSpec, validated
from corrigo.tracks.terrain import Range, Terrain
from corrigo.tracks.track import Track

LEVELS = range(1, 11)
DEFAULT_LEVEL = 5
# How many of each hazard a lap has, at each level.
BOULDERS = (0, 1, 1, 2, 2, 3, 3, 3, 4, 4)
ICE_PATCHES = (1, 1, 1, 1, 1, 2, 2, 2, 3, 3)
NARROWS = (0, 0, 1, 1, 1, 1, 2, 2, 2, 3)
OPEN_EDGES = (0, 0, 0, 1, 1, 1, 1, 2, 2, 3)
GRIP = (0.6, 0.42)
"""The grip of the ice at level 1, and at level 10."""
# These lengths are a road's. A cave's are in proportion to its size.
HAZARD_M = 40.0
APART_M = 42.0
"""Between two hazards, and from the start line to any hazard."""


@lru_cache(maxsize=64)
def wild(seed: int, level: int, terrain: Terrain) -> TrackSpec:
    """The same seed and level always give the same track. A layout without room is drawn again."""
    recipe = dataclasses.replace(terrain.recipe, width_m=terrain.hazards.width_m)
    for attempt in itertools.count():
        layout = Track(generate(f"wild {seed} {attempt}", terrain, recipe))
        spec = _with_hazards(layout, level, random.Random(f"hazards {seed} {level} {attempt}"))
        if spec:
            name = f"wild:{seed}" + f":{level}" * (level != DEFAULT_LEVEL)
            look = terrain.hazards.looks[seed % len(terrain.hazards.looks)]
            about = f"A wild {terrain.noun} of level {level}, made from its seed."
            spec = validated(to_builtins(spec) | {"name": name, "about": about, "look": look})
            if flaw(Track(spec)) is None:
                return spec
    raise AssertionError


def _with_hazards(layout: Track, level: int, rng: random.Random) -> TrackSpec | None:
    terrain, at = layout.spec.terrain, level - 1
    hazards, length_m, apart_m = terrain.hazards, HAZARD_M * terrain.size, APART_M * terrain.size

    def by_level(ends: Range) -> float:
        return float(np.interp(level, (LEVELS[0], LEVELS[-1]), ends)) * rng.uniform(0.92, 1.08)

    def draw(count: int, taken: list[int], straight: bool = False) -> list[int]:
        """Up to `count` places, in metres, each apart from the others and from those `taken`."""
        found = list[int]()
        for _ in range(200):
            place = int(rng.uniform(apart_m, layout.length - length_m))
            near = layout.curvature[layout.index(place - length_m / 2) : layout.index(place) + 3]
            bends = straight and np.abs(near).max() > 1 / (2 * length_m)
            if not bends and all(abs(place - other) > apart_m for other in taken + found):
                found.append(place)
        return sorted(found[:count])

    # A boulder is never hidden behind a bend. Only open edges may lie with another hazard.
    wanted = BOULDERS[at], NARROWS[at], ICE_PATCHES[at] * hazards.has_ice, OPEN_EDGES[at]
    boulders = draw(wanted[0], [], straight=True)
    narrows = draw(wanted[1], boulders + [place + int(length_m / 2) for place in boulders])
    ice, edges = draw(wanted[2], boulders + narrows), draw(wanted[3], [])
    if tuple(map(len, (boulders, narrows, ice, edges))) != wanted:
        return None

    points = np.array(layout.spec.points)
    along = np.linspace(0, layout.length, len(points), endpoint=False)
    for places, width in (
        (narrows, by_level(hazards.narrows_m)),
        (boulders, hazards.boulder_width_m),
    ):
        for place in places:
            share = np.interp(np.abs(along - place), (length_m / 4, length_m * 0.75), (1, 0))
            change = (width - points[:, 2]) * share
            points[:, 2] += change.clip(0) if places is boulders else change.clip(None, 0)
    spans = [[(p - length_m / 2, p + length_m / 2) for p in places] for places in (ice, edges)]
    radius, shuffle = hazards.boulder_radius_m, hazards.boulder_shuffle_m
    return TrackSpec(
        name=layout.name,
        vehicle=terrain.key,
        gust_mps=round(by_level(hazards.gust_mps), 1),
        points=tuple((x, y, max(width, 3.0)) for x, y, width in points.round(2).tolist()),
        ice=tuple(Ice(*span, round(by_level(GRIP), 2)) for span in spans[0]),
        open_edges=tuple(OpenEdge(*span, "both") for span in spans[1]),
        obstacles=tuple(Obstacle(place, radius, shuffle_m=shuffle) for place in boulders),
    )
