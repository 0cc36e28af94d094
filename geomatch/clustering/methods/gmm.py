"""Gaussian mixtures, on scikit-learn."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

from geomatch.clustering.method import DEFAULT_SEED, Method, Seed
from geomatch.core.errors import GeomatchError
from geomatch.core.quiet import Muted
from geomatch.core.records import About

if TYPE_CHECKING:
    import numpy as np
    from sklearn.mixture import GaussianMixture as Mixture

    from geomatch.clustering.problem import Problem, Solution
    from geomatch.clustering.rule import Rule
    from geomatch.core.progress import Progress

_STARTS = 5
_SAMPLE = 10_000
_MOST_STEPS = 500
Covariance = Annotated[
    Literal["full", "tied", "diag", "spherical"],
    About(
        "Shape",
        "The covariance that a cluster may have.",
        ("Any ellipsoid", "One ellipsoid for all", "Ellipsoids along the axes", "Spheres"),
    ),
]


@dataclass(frozen=True, kw_only=True)
class GaussianMixture(Method):
    kind = "gmm"
    title = "Gaussian mixture"
    help = "Ellipsoidal clusters, with each row's probability of belonging to each."
    gives_memberships = True

    covariance: Covariance = "full"
    seed: Seed = DEFAULT_SEED

    def solve(self, problem: Problem) -> list[Solution]:
        from sklearn.exceptions import ConvergenceWarning
        from threadpoolctl import threadpool_limits

        from geomatch.stats.partition import MAX_FUZZY_CLUSTERS

        if max(problem.ks) > MAX_FUZZY_CLUSTERS:
            raise GeomatchError(f"A mixture adds a column for each cluster, so the limit is k = {MAX_FUZZY_CLUSTERS}.")
        seeded = replace(problem, seed=self.seed)
        # Threads would add up in another order on another machine.
        with threadpool_limits(1), Muted(ConvergenceWarning):
            return [self._best(seeded, k, problem.part(i)) for i, k in enumerate(problem.ks)]

    def _best(self, problem: Problem, k: int, progress: Progress) -> Solution:
        """The likeliest of a few starts on a sample, carried on to all rows."""
        import numpy as np
        from sklearn import mixture

        from geomatch.clustering.problem import Solution

        # The floor that keeps a covariance invertible must not depend on the variables' unit.
        floor = 1e-6 * float(np.var(problem.x, axis=0).min())
        sample = problem.sample(max(_SAMPLE, 20 * k))
        starts = []
        for i, seed in enumerate(problem.seeds(_STARTS)):
            model = mixture.GaussianMixture(
                k, covariance_type=self.covariance, reg_covar=floor, random_state=seed, warm_start=True
            )
            starts.append(_settled(model, sample, progress.part(0, 0.5).step(i, _STARTS)))
        best = max(starts, key=lambda model: model.lower_bound_)
        if sample is not problem.x:
            _settled(best, problem.x, progress.part(0.5, 1))
        u = best.predict_proba(problem.x)
        notes = () if best.converged_ else (f"The mixture with k = {k} had not converged after {_MOST_STEPS} steps.",)
        return Solution(u.argmax(axis=1), u, notes, rule=_rule_of(best))


def _rule_of(model: Mixture) -> Rule:
    from geomatch.clustering.rule import Rule
    from geomatch.stats.components import as_matrix

    k = model.n_components
    factors = model.precisions_cholesky_
    if model.covariance_type == "tied":
        factors = [factors] * k
    elif model.covariance_type != "full":
        factors = factors.reshape(k, 1, -1)
    return Rule(as_matrix(model.means_), weights=tuple(model.weights_.tolist()), factors=tuple(map(as_matrix, factors)))


def _settled(model: Mixture, x: np.ndarray, progress: Progress) -> Mixture:
    """In short bursts, so that Cancel is felt."""
    model.max_iter = max(min(int(2e7 / (x.size * model.n_components)), 100), 1)
    for done in range(0, _MOST_STEPS, model.max_iter):
        progress.update(done / _MOST_STEPS)
        try:
            if model.fit(x).converged_:
                break
        except ValueError as error:
            raise GeomatchError(
                "A cluster of the mixture has collapsed. Lower k, or choose a simpler shape."
            ) from error
    return model
