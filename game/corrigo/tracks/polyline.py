"""Geometry of closed lines, as arrays of points with shape (..., n, 2)."""

import numpy as np
from numpy.typing import NDArray


def chords_of(line: NDArray[np.float64]) -> NDArray[np.float64]:
    """The vector from each point of a closed line to the next."""
    return np.roll(line, -1, axis=-2) - line


def steps_of(line: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distance from each point of a closed line to the next."""
    return np.asarray(np.linalg.norm(chords_of(line), axis=-1))


def normals_of(line: NDArray[np.float64]) -> NDArray[np.float64]:
    """The unit vector to the left at each point of a closed line."""
    along = np.roll(line, -1, axis=-2) - np.roll(line, 1, axis=-2)
    lengths = np.linalg.norm(along, axis=-1, keepdims=True).clip(1e-9)
    return np.asarray(along[..., ::-1] * (-1, 1) / lengths)


def spans_of(marked: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A row for each run of marked points: its first, and the one after its last."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
