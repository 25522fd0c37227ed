"""The two loops that take most of a frame, compiled by numba: projecting, and filling solids.

A frame has hundreds of small faces. With a call into OpenCV for each, they took a third of it.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from corrigo.kernels import kernel
from corrigo.world.compiler import compiled_apart, is_loading
from corrigo.world.entries import Table

type Pixels = Annotated[NDArray[Any], np.dtype("u4")]
"""Each pixel is one number, as 0xAARRGGBB."""

NEAREST = 0.2
"""The least depth, as a share of the camera's distance. Nearer points are clamped to it."""
BOLDNESS = 1.5
"""A pixel's coverage is multiplied by this, or the ground would show between two faces."""


def project(points: Table, matrix: Table, seen: Table) -> None:
    """Write each point's x, y and nearness. The last row of the 4 by 3 matrix is its shift."""
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2] if points.shape[1] > 2 else 0.0
        for j in range(3):
            seen[i, j] = x * matrix[0, j] + y * matrix[1, j] + z * matrix[2, j] + matrix[3, j]
        nearness = 1 / max(seen[i, 2], NEAREST)
        seen[i, 0], seen[i, 1], seen[i, 2] = seen[i, 0] * nearness, seen[i, 1] * nearness, nearness


def fill_hulls(
    pixels: Pixels, points: Table, counts: Sequence[int], colours: Table, lines: int
) -> None:
    """Split the points by `counts`, and fill each group's convex hull, in their order.

    Each row of pixels is crossed by this many `lines`. With more than one, edges are smooth.
    """
    height = len(pixels)
    spans, first = np.empty((height * lines, 2)), 0
    for group, count in enumerate(counts):
        corners, first = points[first : first + count], first + count
        if not math.isfinite(corners.sum()):
            continue
        top = int(min(max(corners[:, 1].min(), 0), height))
        bottom = int(min(max(corners[:, 1].max() + 1, 0), height))
        spans[top * lines : bottom * lines, 0] = math.inf
        spans[top * lines : bottom * lines, 1] = -math.inf
        _trace_hull(corners, lines, spans)
        red, green, blue = int(colours[group, 0]), int(colours[group, 1]), int(colours[group, 2])
        for y in range(top, bottom):
            _fill_row(pixels, y, spans, lines, red << 16 | green << 8 | blue)


@kernel
def _trace_hull(corners: Table, lines: int, spans: Table) -> None:
    """Go round the hull by gift wrapping, and widen each line's span to the edges that it meets."""
    here = start = int(corners[:, 0].argmin())
    for _ in range(len(corners)):
        x, y, onward, dx, dy = corners[here, 0], corners[here, 1], here, 0.0, 0.0
        for other in range(len(corners)):
            to_x, to_y = corners[other, 0] - x, corners[other, 1] - y
            turn = dx * to_y - dy * to_x
            if turn < -1e-6 or (turn < 1e-6 and to_x**2 + to_y**2 > dx**2 + dy**2):
                onward, dx, dy = other, to_x, to_y
        low = min(max(min(y, y + dy) * lines - 0.5, 0), len(spans))
        high = min(max(max(y, y + dy) * lines - 0.5, 0), len(spans))
        for line in range(math.ceil(low), math.ceil(high)):
            at = x + ((line + 0.5) / lines - y) * (dx / dy)
            spans[line, 0], spans[line, 1] = min(spans[line, 0], at), max(spans[line, 1], at)
        here = onward
        if corners[here, 0] == corners[start, 0] and corners[here, 1] == corners[start, 1]:
            return


@kernel
def _fill_row(pixels: Pixels, y: int, spans: Table, lines: int, ink: int) -> None:
    """The pixels that every line covers get the ink. Those at either end get a share of it."""
    width = float(pixels.shape[1])
    if lines == 1:
        begin, end = min(max(spans[y, 0] + 0.5, 0), width), min(max(spans[y, 1] + 0.5, 0), width)
        _fill_span(pixels, y, int(begin), int(end), ink)
        return
    left, whole_from, whole_to, right = width, 0.0, width, 0.0
    for line in range(y * lines, (y + 1) * lines):
        left, whole_from = min(left, spans[line, 0]), max(whole_from, spans[line, 0])
        right, whole_to = max(right, spans[line, 1]), min(whole_to, spans[line, 1])
    x = int(max(left, 0.0))
    while x < min(right, width):
        if whole_from <= x and x + 1 <= whole_to:
            _fill_span(pixels, y, x, int(whole_to), ink)
            x = int(whole_to)
            continue
        covered = 0.0
        for line in range(y * lines, (y + 1) * lines):
            covered += max(min(x + 1.0, spans[line, 1]) - max(float(x), spans[line, 0]), 0.0)
        share, old = min(int(256 * BOLDNESS / lines * covered), 256), int(pixels[y, x])
        red_and_blue = ((old & 0xFF00FF) * (256 - share) + (ink & 0xFF00FF) * share) & 0xFF00FF00
        green = ((old & 0xFF00) * (256 - share) + (ink & 0xFF00) * share) & 0xFF0000
        pixels[y, x] = 0xFF000000 | (red_and_blue | green) >> 8
        x += 1


@kernel
def _fill_span(pixels: Pixels, y: int, begin: int, end: int, ink: int) -> None:
    """An unsigned index cannot count from the end, so numba can vectorise this loop."""
    for x in range(begin, end):
        pixels[np.uint64(y), np.uint64(x)] = 0xFF000000 | ink


@cache
def code() -> Any:
    """An object whose attributes are `project` and `fill_hulls`, compiled."""
    return compiled_apart(project, fill_hulls)


def is_ready() -> bool:
    """Whether drawing the world would go ahead, and not wait for the window's loader."""
    return not is_loading() or code.cache_info().currsize > 0
