"""Running a method on a layer's variables: missing values, islands, bounds, and numbering the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from geomatch.clustering.bounds import Constraints
from geomatch.clustering.links import join_islands
from geomatch.clustering.method import Method, RegionMethod
from geomatch.clustering.problem import Problem, Solution
from geomatch.clustering.quotas import Quota, check_possible
from geomatch.clustering.rule import Rule
from geomatch.core import limits
from geomatch.core.errors import GeomatchError, counted
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import tolerance
from geomatch.geometry.shapes import Shapes
from geomatch.stats.components import Components, as_matrix
from geomatch.stats.fit import Fit, cluster_means, complete_rows, fit
from geomatch.stats.labels import Labels, by_falling_size
from geomatch.stats.space import Points, Space, Transform


@dataclass(frozen=True, eq=False)
class RegionInputs:
    """What a region method needs beside the variables.

    `graph` is those links of the `weights` that hold a region together. `sums` has the name and the values of each
    column of the constraints.
    """

    weights: Graph
    graph: Graph
    shapes: Shapes | None = None
    constraints: Constraints = Constraints()  # noqa: RUF009
    sums: Mapping[ColumnId | None, tuple[str, np.ndarray]] = field(default_factory=dict)
    start: Labels | None = None


@dataclass(frozen=True, eq=False)
class Clustering:
    """`numbers` run from 1 by falling size, with 0 for a row that was left out. Such a row's memberships are NaN.

    With principal `components`, `fit` is on those, and `original_fit` on the scaled variables. `fuzzifier` and
    `collapsed` are those of the `Solution`. `noise` is the mask of any rows that took part and joined no cluster.
    The `transforms` and `rules` classify other rows. A nested one has a rule for each parent, and `labels`.
    """

    numbers: np.ndarray
    u: np.ndarray | None
    fit: Fit
    notes: tuple[str, ...]
    components: Components | None = None
    original_fit: Fit | None = None
    fuzzifier: float | None = None
    collapsed: bool = False
    noise: np.ndarray | None = None
    transforms: tuple[Transform, ...] = ()
    rules: tuple[Rule, ...] = ()
    labels: tuple[str, ...] | None = None


def run(
    method: Method,
    space: Space,
    ks: Sequence[int] = (),
    inputs: RegionInputs | None = None,
    progress: Progress = SILENT,
    among: np.ndarray | None = None,
) -> list[Clustering]:
    """One clustering for each of `ks`, or a single one where the method finds its own k. Regions need the `inputs`.

    `among` are the rows to cluster, which have no missing value. By default they are all that have none.
    """
    variables = space.variables
    if variables or method.needs_variables or inputs is None:
        keep = complete_rows(variables)
    else:
        keep = np.ones(len(inputs.graph), bool)
    # In an order that depends on the rows alone, so that ties and rounding never depend on the file's order.
    keys = [*variables.values()]
    notes = []
    if inputs:
        for _, amounts in inputs.sums.values():
            keep &= ~np.isnan(amounts)
            keys.insert(0, amounts)
        if inputs.start:
            keep &= inputs.start.labelled
        if inputs.shapes is not None:
            keys = _with_places(keys, inputs.shapes)
    if among is None and not keep.all():
        notes.append(f"{counted(np.count_nonzero(~keep), 'row')} with a missing value got no label.")
    rows = np.flatnonzero(keep) if among is None else among
    if keys and not method.keeps_order:
        rows = _sorted(rows, keys)
    problem = Problem(np.zeros((0, 0)), list(ks), progress=progress)
    if inputs and isinstance(method, RegionMethod):
        subject = "The weights" if inputs.graph.links == inputs.weights.links else "Without corners, the weights"
        rows, graph = join_islands(
            inputs.graph, rows, inputs.shapes, method.islands, subject, notes, progress.part(0, 0)
        )
        problem = replace(problem, graph=graph, weights=inputs.weights.subset(rows) if method.weight_of_shape else None)
    if not variables and len(rows) < 2:
        raise GeomatchError(
            "Fewer than two rows have both a shape and a value in every column of the floor, ceiling or balance."
        )
    points = space.points(rows, progress) if variables else Points(np.zeros((len(rows), 0)))
    problem = replace(problem, x=points.x)
    if inputs and inputs.start:
        problem = _with_start(problem, inputs.start.codes[rows])
    else:
        _check_ks(problem, method)
    problems = _with_quotas(problem, inputs, rows, method) if inputs else [problem]
    progress.update(0, f"Running {method.title}")
    return [
        _numbered(method, solution, points, rows, len(keep), notes)
        for bounded in problems
        for solution in method.solve(bounded)
    ]


def _with_places(keys: list[np.ndarray], shapes: Shapes) -> list[np.ndarray]:
    """Keys that put near rows together, in an order that does not depend on where 180° runs."""
    x, y = shapes.centres[:, 0], np.round(shapes.centres[:, 1] / (10 * tolerance(shapes) or 1))
    return [x, *keys, y] if 0 < shapes.turn / 2 < shapes.extent[2] - shapes.extent[0] else [*keys, x, y]


def _sorted(rows: np.ndarray, keys: list[np.ndarray]) -> np.ndarray:
    """By the last key, and by the others only where that ties."""
    last = keys[-1][rows]
    order = np.argsort(last)
    same = ~(last[order[1:]] > last[order[:-1]])
    tie_of = np.cumsum(np.append(0, ~same))[: len(rows)]
    # Two quick sorts take a fraction of the time of a stable one.
    rows = rows[np.sort(tie_of << 32 | order) & 0xFFFFFFFF]
    # Most ties of a bootstrap sample are copies of a row, and those are in order already.
    pairs = np.flatnonzero(same)
    before = rows[pairs]
    after = rows[pairs + 1]
    differ = np.logical_or.reduce([key[before] != key[after] for key in keys])
    tied = np.isin(tie_of, tie_of[pairs[differ]], kind="table")
    rows[tied] = rows[tied][np.lexsort([key[rows[tied]] for key in keys])]
    return np.asarray(rows)


def _with_quotas(problem: Problem, inputs: RegionInputs, rows: np.ndarray, method: Method) -> list[Problem]:
    """The problem with its bounds. A balance gives each k other bounds, and so a problem of its own."""
    sums = {column: (name, amounts[rows].astype(float)) for column, (name, amounts) in inputs.sums.items()}
    for name, amounts in sums.values():
        if wrong := np.count_nonzero((amounts < 0) | (amounts > 1e150)):
            raise GeomatchError(
                f"{name} cannot be used for a floor, ceiling or balance: it is negative or infinite in "
                f"{counted(wrong, 'row')}."
            )
        if not amounts.any():
            raise GeomatchError(f"{name} cannot be used for a floor, ceiling or balance: it is 0 in every row.")
    if not sums:
        return [problem]
    extra = 0 if problem.start is not None else problem.graph.component_count - 1
    counts = [k + extra for k in problem.ks] if method.takes_k else [None]
    problems = []
    for i, count in enumerate(counts):
        quotas = tuple(
            Quota(name, amounts, *inputs.constraints.limits(column, amounts.sum(), count or 1))
            for column, (name, amounts) in sums.items()
        )
        check_possible(quotas, problem.graph.components, count)
        problems.append(
            replace(problem, ks=problem.ks[i : i + 1], quotas=quotas, progress=problem.progress.step(i, len(counts)))
        )
    return problems if inputs.constraints.balance else [replace(problem, quotas=quotas)]


def _with_start(problem: Problem, codes: np.ndarray) -> Problem:
    regions = len(np.unique(codes))
    parts = problem.graph.within(codes).component_count
    if parts > regions:
        corners = " With compactness, shapes that touch only at a corner are not contiguous." if problem.weights else ""
        raise GeomatchError(
            f"AZP starts from contiguous regions, and the start's {regions:,} clusters lie in {parts:,} parts.{corners}"
        )
    if problem.ks not in ([], [regions - problem.graph.component_count + 1]):
        raise GeomatchError(f"The start has {regions:,} regions, which sets k. Leave k out.")
    return replace(problem, start=np.unique(codes, return_inverse=True)[1], ks=[regions])


def _check_ks(problem: Problem, method: Method) -> None:
    if not method.takes_k:
        return
    k = max(problem.ks)
    most = len(problem.x)
    what = "rows"
    if method.makes_regions:
        most -= problem.graph.component_count - 1
    elif len(np.unique(problem.x[:, -1])) < k:
        most = len(np.unique(problem.x, axis=0))
        what = "different rows"
    if min(problem.ks) < 2 or k > most:
        wrong = k if k > most else min(problem.ks)
        raise GeomatchError(f"k = {wrong:,} is impossible: it must be from 2 to {most:,}, the number of {what}.")
    if k > limits.MAX_CLUSTERS:
        raise GeomatchError(f"k = {k:,} is past the limit of {limits.MAX_CLUSTERS:,} clusters.")


def _numbered(
    method: Method, solution: Solution, points: Points, rows: np.ndarray, n: int, notes: list[str]
) -> Clustering:
    """A negative code is noise, which gets no label and is left out of the fit."""
    clustered = solution.codes >= 0
    notes = [*notes, *solution.notes]
    if np.count_nonzero(clustered) < 2:
        raise GeomatchError("No cluster was found: all rows are noise. Allow smaller or sparser clusters.")
    noise = None
    if not clustered.all():
        noise = np.zeros(n, bool)
        noise[rows[~clustered]] = True
        notes.append(f"{counted(np.count_nonzero(~clustered), 'row')} of noise got no label.")
    numbers = np.zeros(n, np.int32)
    u = None
    narrow = np.min_scalar_type(solution.codes.max())  # which sorts many times faster
    numbers[rows[clustered]] = by_falling_size(solution.codes[clustered].astype(narrow))
    if numbers.max() > limits.MAX_CLUSTERS:
        raise GeomatchError(f"That makes {numbers.max():,} clusters; the limit is {limits.MAX_CLUSTERS:,}.")
    order: list[int] = []
    count = len(solution.rule.centres) if solution.rule else 0
    if solution.u is not None:
        count = solution.u.shape[1]
    if count:
        rank = np.full(count, n + 1)
        rank[solution.codes] = numbers[rows]
        order = np.argsort(rank, kind="stable").tolist()
    if solution.u is not None:
        u = np.full((n, len(order)), np.nan)
        u[rows] = solution.u[:, order]
    rules: tuple[Rule, ...] = ()
    if solution.rule:
        rules = (solution.rule.in_order(order),)
    elif method.classifies():
        means = [cluster_means(column, numbers[rows] - 1, int(numbers.max())) for column in points.x.T]
        rules = (Rule(as_matrix(np.column_stack(means))),)
    clustering = with_fit(numbers, points, rows, notes)
    return replace(
        clustering, u=u, fuzzifier=solution.fuzzifier, collapsed=solution.collapsed, noise=noise, rules=rules
    )


def with_fit(numbers: np.ndarray, points: Points, rows: np.ndarray, notes: Sequence[str]) -> Clustering:
    """The clustering with these `numbers`, whose `rows` lie at the `points`."""
    clustered = numbers[rows] > 0
    codes = numbers[rows[clustered]] - 1
    k = int(numbers.max())
    original = fit(points.scaled[clustered], codes, k) if points.components else None
    sums_of_squares = fit(points.x.compress(clustered, axis=0), codes, k)
    return Clustering(
        numbers, None, sums_of_squares, tuple(notes), points.components, original, transforms=points.transforms
    )
