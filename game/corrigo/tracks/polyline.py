"""Small sums on the points of a line."""

import numpy as np
from numpy.typing import NDArray


def steps_of(line: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each point of a closed line to the next."""
    return np.asarray(np.linalg.norm(np.roll(line, -1, axis=0) - line, axis=1))


def spans_of(marked: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A row for each run of marked points: its first, and the one after its last."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
