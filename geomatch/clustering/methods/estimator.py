"""Any object with `fit_predict`, from Python."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from geomatch.clustering.method import Method
from geomatch.core.errors import GeomatchError

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution
from geomatch.core.attachments import Attachment


@dataclass(frozen=True, kw_only=True)
class Estimator(Method):
    kind = "estimator"
    title = "Estimator"
    help = "A copy of it is fitted to the scaled variables. A negative label is noise."
    takes_k = False
    leaves_noise = True
    keeps_order = True  # it may hold something by row, such as a connectivity matrix

    estimator: Attachment

    def solve(self, problem: Problem) -> list[Solution]:
        import numpy as np

        from geomatch.clustering.problem import Solution

        fit_predict = getattr(deepcopy(self.estimator.given()), "fit_predict")  # noqa: B009
        try:
            labels = np.asarray(fit_predict(problem.x.copy()))
        except ValueError as error:
            raise GeomatchError(f"{self.estimator.name} failed on {len(problem.x):,} complete rows: {error}") from error
        if labels.shape != (len(problem.x),) or labels.dtype.kind not in "iuf" or (labels % 1 != 0).any():
            raise GeomatchError(
                f"{self.estimator.name} must give one whole number for each of {len(problem.x):,} rows."
            )
        return [Solution(labels.astype(np.int64))]
