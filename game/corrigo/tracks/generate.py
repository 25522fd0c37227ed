"""`random:SEED`: a tour of scattered corners, rounded off, drawn again until it is drivable."""

import itertools
import math
import random

import numpy as np

from corrigo.tracks.check import flaw
from corrigo.tracks.spec import TrackSpec
from corrigo.tracks.terrain import ROAD, Recipe, Terrain
from corrigo.tracks.track import Floats, Track


def generate(seed: int | str, terrain: Terrain = ROAD, recipe: Recipe | None = None) -> TrackSpec:
    """The same seed always gives the same road, or the same cave."""
    recipe = recipe or terrain.recipe
    # Only Random.random() and uniform() are used: Python keeps their streams across versions.
    rng = random.Random(seed)
    while True:
        corners = _tour(_scatter(recipe, rng))
        line = round_off(corners, [rng.uniform(*recipe.radius_m) for _ in corners], recipe)
        if line is None:
            continue
        widths = [rng.uniform(*recipe.width_m) for _ in corners]
        at = np.linspace(0, len(widths), len(line), endpoint=False)
        width = np.interp(at, range(len(widths)), widths, period=len(widths))
        spec = TrackSpec(
            name=f"random:{seed}",
            about="Made from its seed. Every seed is another track.",
            vehicle=terrain.key,
            gust_mps=round(rng.uniform(*recipe.gust_mps), 1),
            points=tuple(map(tuple, np.column_stack([line, width]).round(2).tolist())),
        )
        if flaw(Track(spec), recipe.gap_m) is None:
            return spec


def _scatter(recipe: Recipe, rng: random.Random) -> list[complex]:
    count = int(rng.uniform(recipe.corners[0], recipe.corners[1] + 1))
    width, height = recipe.field_m
    corners: list[complex] = []
    while len(corners) < count:
        corner = complex(rng.uniform(0, width), rng.uniform(0, height))
        if all(abs(corner - other) > width / 6 for other in corners):
            corners.append(corner)
    return corners


def _tour(corners: list[complex]) -> list[complex]:
    """Shorten the loop by 2-opt, which removes every crossing. It starts on its longest side."""
    n, shortened = len(corners), True
    while shortened:
        shortened = False
        for i, j in itertools.combinations(range(n), 2):
            a, b, c, d = corners[i], corners[i + 1], corners[j], corners[(j + 1) % n]
            if abs(a - c) + abs(b - d) < abs(a - b) + abs(c - d) - 1e-6:
                corners[i + 1 : j + 1] = corners[j:i:-1]
                shortened = True
    first = max(range(n), key=lambda i: abs(corners[i] - corners[i - 1]))
    return corners[first:] + corners[:first]


def round_off(corners: list[complex], radii: list[float], recipe: Recipe) -> Floats | None:
    """Evenly spaced points along straights and arcs, or None if a corner is too sharp."""
    path = [(corners[-1] + corners[0]) / 2]
    for i, corner in enumerate(corners):
        into, out = corner - corners[i - 1], corners[(i + 1) % len(corners)] - corner
        turn = float(np.angle(out / into))
        slope = max(math.tan(abs(turn) / 2), 1e-6)
        radius = min(radii[i], min(abs(into), abs(out)) / 2 / slope)
        if radius < recipe.radius_m[0]:
            return None
        heading = into / abs(into)
        entry = corner - heading * radius * slope
        pivot = entry + heading * 1j * math.copysign(radius, turn)
        path.extend(pivot + (entry - pivot) * np.exp(1j * np.linspace(0, turn, 24)))
    loop = np.array([*path, path[0]])
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(loop)))])
    at = np.linspace(0, along[-1], round(along[-1] / recipe.step_m), endpoint=False)
    return np.column_stack([np.interp(at, along, loop.real), np.interp(at, along, loop.imag)])
