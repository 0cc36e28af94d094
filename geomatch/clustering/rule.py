"""How a clustering that exists gives a label to any point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.progress import SILENT, Progress
from geomatch.stats.components import Matrix

_CELLS = 4_000_000  # distances that are held at a time


@dataclass(frozen=True)
class Rule:
    """The nearest of the `centres`; or the top membership, by a `fuzzifier` or by a mixture's `weights` and `factors`.

    A factor turns the difference from its centre into independent standard normals: it is a triangular matrix, or one
    row that multiplies. In a nested clustering, the rule holds for the rows of one cluster of the `parent`.
    """

    centres: Matrix
    fuzzifier: float | None = None
    weights: tuple[float, ...] | None = None
    factors: tuple[Matrix, ...] | None = None
    parent: str | None = None

    def in_order(self, order: Sequence[int]) -> "Rule":
        """With these of its clusters."""
        return replace(
            self,
            centres=tuple(self.centres[i] for i in order),
            weights=self.weights and tuple(self.weights[i] for i in order),
            factors=self.factors and tuple(self.factors[i] for i in order),
        )

    def assign(self, x: np.ndarray, progress: Progress = SILENT) -> tuple[np.ndarray, np.ndarray | None]:
        """The position of each point's cluster, and its memberships where the rule gives those."""
        from scipy.spatial.distance import cdist
        from scipy.special import softmax

        centres = np.array(self.centres)
        if self.fuzzifier:
            squares = cdist(x, centres, "sqeuclidean")
            ratios = np.divide(
                squares.min(axis=1, keepdims=True), squares, out=np.ones_like(squares), where=squares > 0
            )
            u = ratios ** (1 / (self.fuzzifier - 1))
            u /= u.sum(axis=1, keepdims=True)
            return u.argmax(axis=1), u
        if self.weights:
            u = softmax(self._log_densities(x, progress) + np.log(self.weights), axis=1)
            return u.argmax(axis=1), u
        codes = np.zeros(len(x), np.int64)
        size = max(_CELLS // len(centres), 1)
        for start in range(0, len(x), size):
            progress.update(start / len(x))
            codes[start : start + size] = cdist(x[start : start + size], centres, "sqeuclidean").argmin(axis=1)
        return codes, None

    def _log_densities(self, x: np.ndarray, progress: Progress) -> np.ndarray:
        densities = []
        for centre, factor in zip(self.centres, map(np.array, self.factors or ()), strict=True):
            progress.check()
            if len(factor) == 1:
                normals = (x - centre) * factor
                diagonal = np.broadcast_to(factor[0], len(centre))
            else:
                normals = (x - centre) @ factor
                diagonal = np.diag(factor)
            densities.append(np.log(diagonal).sum() - np.square(normals).sum(axis=1) / 2)
        return np.column_stack(densities)
