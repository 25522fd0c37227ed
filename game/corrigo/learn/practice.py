"""Generated tracks of the same kind as some given ones, for a learner to practise on."""

import itertools
import re
from collections.abc import Sequence
from functools import lru_cache

from corrigo.tracks.generate import generate
from corrigo.tracks.reshape import scaled_spec
from corrigo.tracks.terrain import Terrain
from corrigo.tracks.track import Track
from corrigo.tracks.wild import DEFAULT_LEVEL, wild
from corrigo.world.physics import World, world_of

FIRST_SEED = 10**18
"""A seed that is typed has at most 18 digits, so none of these tracks is ever in a user's exam."""


def worlds_like(given: Sequence[World], count: int, skipped: int = 0) -> list[World]:
    """Each is like one of the given in turn: of its size, and with hazards if it has any.

    Those that are too tight for the vehicle are left out. If all are, this gives the given ones.
    """
    vehicle, likes = given[0].vehicle, itertools.cycle(world.track for world in given)
    tracks = (
        _generated(FIRST_SEED + number, _level_of(like), like.spec.terrain, like.size)
        for number, like in zip(range(skipped, skipped + count), likes, strict=False)
    )
    return [world_of(x, vehicle) for x in tracks if not vehicle.misfit(x)] or list(given)


def _level_of(track: Track) -> int | None:
    if named := re.match(r"wild:[0-9]+:(10|[1-9])\b", track.name):
        return int(named[1])
    return DEFAULT_LEVEL if track.spec.obstacles or track.spec.ice else None


@lru_cache(maxsize=128)
def _generated(seed: int, level: int | None, terrain: Terrain, size: float) -> Track:
    spec = wild(seed, level, terrain) if level else generate(seed, terrain)
    return Track(spec if size == 1 else scaled_spec(spec, size, size))
