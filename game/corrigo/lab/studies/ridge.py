"""Ridge regression on data that grows."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.blas import dsyr, dsyrk

from corrigo.tracks.track import Floats


class Ridge:
    """Minimises the mean squared error, plus `penalty` / 2 times the squared weights."""

    def __init__(self, penalty: float) -> None:
        self._penalty, self._x, self._y = penalty, list[Floats](), list[Floats]()
        self._gram: Floats | None = None
        """X^T X, for the first `_summed` of the batches that have been added."""
        self._summed = 0
        self._fitted: Callable[[Floats], float] | None = None

    def __len__(self) -> int:
        return sum(map(len, self._y))

    def add(self, x: Floats, y: Floats) -> None:
        self._x.append(np.asarray(x, float))
        self._y.append(y)
        self._fitted = None

    def fitted(self) -> Callable[[Floats], float]:
        if not self._fitted:
            y, mean = np.concatenate(self._y), sum(x.sum(0) for x in self._x) / len(self)
            weights, level = self._weights(np.asarray(mean), y - y.mean()), y.mean()
            self._fitted = lambda row: float((row - mean) @ weights + level)
        return self._fitted

    def _weights(self, mean: Floats, y: Floats) -> Floats:
        """With fewer rows than columns, the dual form has the smaller system to solve."""
        if len(y) < len(mean):
            x = np.concatenate(self._x) - mean
            return np.asarray(x.T @ self._solved(dsyrk(1.0, x.T, trans=1), y))
        for x in self._x[self._summed :]:
            self._gram = dsyrk(1.0, x.T, beta=1.0, c=self._gram, overwrite_c=True)
        self._summed, ends = len(self._x), np.cumsum([*map(len, self._x)])
        right = sum(its @ x for x, its in zip(self._x, np.split(y, ends), strict=False))
        return self._solved(dsyr(-len(y), mean, a=self._gram), np.asarray(right))

    def _solved(self, gram: Floats, right: Floats) -> Floats:
        """Solve the penalised system. Like BLAS, this reads only the upper triangle of `gram`."""
        gram[np.diag_indices_from(gram)] += len(self) * self._penalty / 2
        factor = cho_factor(gram, overwrite_a=True, check_finite=False)
        return np.asarray(cho_solve(factor, right, check_finite=False), float)
