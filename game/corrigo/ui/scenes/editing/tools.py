"""The editor's tools. A press returns a stroke, which is called on each move until release."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from corrigo.tracks.draft import Draft, Paint
from corrigo.tracks.track import Floats

Stroke = Callable[[Floats], None] | None


class Tool(NamedTuple):
    name: str
    how: str
    press: Callable[[Draft, Floats, float], Stroke]
    """Takes the draft, the place pressed, and how many metres from a thing count as a hit."""


def _shape(draft: Draft, at: Floats, reach_m: float) -> Stroke:
    number, distance = draft.nearest_point(at)
    return partial(draft.move_point, number if distance < reach_m else draft.add_point(at))


def _width(draft: Draft, at: Floats, reach_m: float) -> Stroke:
    number, _ = draft.nearest_point(at)
    return lambda to: draft.set_width(
        number, 2 * float(np.linalg.norm(to - draft.points[number, :2]))
    )


def _brush(paint: Paint, draft: Draft, at: Floats) -> Stroke:
    on = not draft.painted(paint)[draft.track.index(draft.lane(at)[0])]
    last_m = draft.lane(at)[0]

    def stroke(to: Floats) -> None:
        """A quick drag jumps, so all the way from the last place is painted."""
        nonlocal last_m
        first_m, last_m = last_m, draft.lane(to)[0]
        draft.paint(paint, first_m, on, math.remainder(last_m - first_m, draft.track.length))

    stroke(at)
    return stroke


def _open_edge(draft: Draft, at: Floats, reach_m: float) -> Stroke:
    return _brush("left" if draft.lane(at)[1] > 0 else "right", draft, at)


def _ice(draft: Draft, at: Floats, reach_m: float) -> Stroke:
    return _brush("ice", draft, at)


def _obstacle(draft: Draft, at: Floats, reach_m: float) -> Stroke:
    number, distance = draft.nearest_obstacle(at)
    number = number if distance < reach_m else len(draft.spec.obstacles)
    draft.put_obstacle(number, at)
    return partial(draft.put_obstacle, number)


def remove(draft: Draft, at: Floats, reach_m: float) -> Stroke:
    (obstacle, to_obstacle), (point, to_point) = draft.nearest_obstacle(at), draft.nearest_point(at)
    if to_obstacle < reach_m:
        draft.remove_obstacle(obstacle)
    elif to_point < reach_m:
        draft.remove_point(point)
    return None


TOOLS = (
    Tool("Shape", "Drag a point, or press anywhere else to add one.", _shape),
    Tool("Width", "Drag outwards from a point, as far as its edge should be.", _width),
    Tool("Open edge", "Paint along an edge to take its wall away, or to put it back.", _open_edge),
    Tool("Ice", "Paint along the road to lay ice, or along ice to melt it.", _ice),
    Tool("Obstacle", "Press to place one, and drag it where you like.", _obstacle),
    Tool("Remove", "Press a point or an obstacle to remove it.", remove),
)
