"""Running a method on a layer's variables: missing values, islands, floors, and numbering the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch import limits
from geomatch.clustering.method import Method, RegionMethod
from geomatch.clustering.problem import Problem, Solution
from geomatch.errors import GeomatchError, counted
from geomatch.geometry.graph import Graph
from geomatch.geometry.shapes import Shapes
from geomatch.progress import SILENT, Progress
from geomatch.stats.components import Components
from geomatch.stats.fit import Fit, complete_rows, fit
from geomatch.stats.labels import Labels, by_falling_size
from geomatch.stats.space import Points, Space


@dataclass(frozen=True, eq=False)
class Floor:
    """Each region's sum of `amounts` must reach `least`, or that share of the total."""

    name: str
    amounts: np.ndarray
    least: float
    is_share: bool = False


@dataclass(frozen=True, eq=False)
class Clustering:
    """`numbers` run from 1 by falling size, with 0 for a row that was left out. Such a row's memberships are NaN.

    With principal `components`, `fit` is on those, and `original_fit` on the scaled variables.
    """

    numbers: np.ndarray
    u: np.ndarray | None
    fit: Fit
    notes: tuple[str, ...]
    components: Components | None = None
    original_fit: Fit | None = None


def run(
    method: Method,
    space: Space,
    ks: Sequence[int] = (),
    *,
    graph: Graph | None = None,
    shapes: Shapes | None = None,
    floor: Floor | None = None,
    start: Labels | None = None,
    progress: Progress = SILENT,
) -> list[Clustering]:
    """One clustering for each of `ks`, or a single one where the method finds its own k. Regions need the `graph`."""
    variables = space.variables
    keep, notes = complete_rows(variables), []
    if floor:
        keep &= ~np.isnan(floor.amounts)
    if start:
        keep &= start.labelled
    if not keep.all():
        notes.append(f"{counted(np.count_nonzero(~keep), 'row')} with a missing value got no label.")
    # In an order that depends on the rows alone, so that ties and rounding never depend on the file's order.
    keys = [*variables.values(), *(shapes.centres.T if shapes is not None and graph is not None else [])]
    rows = np.flatnonzero(keep) if method.keeps_order else _sorted(np.flatnonzero(keep), keys)
    problem = Problem(np.zeros((0, 0)), list(ks), progress=progress)
    if graph is not None and isinstance(method, RegionMethod):
        rows, graph = _join_islands(graph, rows, shapes, method.islands, notes, progress.part(0, 0))
        problem = replace(problem, graph=graph, amounts=np.zeros(len(rows)))
    points = space.points(rows)
    problem = replace(problem, x=points.x)
    if floor:
        problem = _with_floor(problem, floor, rows)
    if start:
        problem = _with_start(problem, start.codes[rows])
    else:
        _check_ks(problem, method, floor)
    progress.update(0, f"Running {method.title}")
    return [_numbered(solution, points, rows, len(keep), notes) for solution in method.solve(problem)]


def _sorted(rows: np.ndarray, keys: list[np.ndarray]) -> np.ndarray:
    """By the last key, and by the others only where that ties."""
    rows = rows[np.argsort(keys[-1][rows], kind="stable")]
    last = keys[-1][rows]
    same = ~(last[1:] > last[:-1])
    tied = np.append(same, False)[: len(rows)] | np.append(False, same)[: len(rows)]
    rows[tied] = rows[tied][np.lexsort([key[rows[tied]] for key in keys])]
    return rows


def _join_islands(
    whole: Graph, rows: np.ndarray, shapes: Shapes | None, islands: str, notes: list[str], progress: Progress
) -> tuple[np.ndarray, Graph]:
    if shapes is not None and (lost := np.isnan(shapes.centres[rows, 0]) & whole.islands[rows]).any():
        notes.append(f"{counted(np.count_nonzero(lost), 'row')} without geometry got no label.")
        rows = rows[~lost]
    graph = whole.subset(rows)
    count = graph.component_count
    if count < 2:
        return rows, graph
    found = f"The weights have {count:,} components"
    if islands == "separate":
        notes.append(f"{found}. They were kept apart, which adds {counted(count - 1, 'region')}.")
        return rows, graph
    if islands == "drop":
        largest = graph.components == np.bincount(graph.components).argmax()
        notes.append(f"{found}. {counted(np.count_nonzero(~largest), 'row')} outside the largest got no label.")
        return rows[largest], whole.subset(rows[largest])
    if shapes is not None:
        from geomatch.geometry.bridges import bridges

        components, position = np.full(len(whole), -1), np.full(len(whole), -1)
        components[rows], position[rows] = graph.components, np.arange(len(rows))
        links = np.concatenate([np.column_stack(graph.pairs()), position[bridges(shapes, components, progress)]])
        graph = Graph.from_pairs(len(rows), *links.T)
    if graph.component_count > 1:
        raise GeomatchError(f"{found}, and no geometry to link them by. Set islands to separate or drop.")
    notes.append(f"{found}. They were linked by their nearest shapes.")
    return rows, graph


def _with_floor(problem: Problem, floor: Floor, rows: np.ndarray) -> Problem:
    amounts = floor.amounts[rows].astype(float)
    if wrong := np.count_nonzero((amounts < 0) | np.isinf(amounts)):
        raise GeomatchError(f"{floor.name} cannot be a floor: it is negative or infinite in {counted(wrong, 'row')}.")
    total = amounts.sum()
    least = floor.least * total if floor.is_share else floor.least
    if not 0 < least <= total:
        raise GeomatchError(f"The floor of {least:,.10g} is impossible: {floor.name} totals {total:,.10g}.")
    least *= 1 - 1e-12  # a sum that reaches it exactly must pass in any order of adding
    if short := np.count_nonzero(np.bincount(problem.graph.components, amounts) < least):
        raise GeomatchError(
            f"The floor is impossible for {counted(short, 'component')} kept apart. Set islands to link or drop."
        )
    return replace(problem, amounts=amounts, floor=least)


def _with_start(problem: Problem, codes: np.ndarray) -> Problem:
    regions, parts = len(np.unique(codes)), problem.graph.within(codes).component_count
    if parts > regions:
        raise GeomatchError(
            f"AZP starts from connected regions, and the start's {regions:,} clusters lie in {parts:,} parts."
        )
    if problem.ks not in ([], [regions - problem.graph.component_count + 1]):
        raise GeomatchError(f"The start has {regions:,} regions, which sets k. Leave k out.")
    return replace(problem, start=codes, ks=[regions])


def _check_ks(problem: Problem, method: Method, floor: Floor | None) -> None:
    if not method.takes_k:
        return
    k, most, what = max(problem.ks), len(problem.x), "rows"
    if method.makes_regions:
        most -= problem.graph.component_count - 1
    elif len(np.unique(problem.x[:, -1])) < k:
        most, what = len(np.unique(problem.x, axis=0)), "different rows"
    if min(problem.ks) < 2 or k > most:
        wrong = k if k > most else min(problem.ks)
        raise GeomatchError(f"k = {wrong:,} is impossible: it must be from 2 to {most:,}, the number of {what}.")
    if k > limits.MAX_CLUSTERS:
        raise GeomatchError(f"k = {k:,} is past the limit of {limits.MAX_CLUSTERS:,} clusters.")
    if floor and k * problem.floor > problem.amounts.sum():
        raise GeomatchError(
            f"The floor is impossible for k = {k:,}: {floor.name} totals {problem.amounts.sum():,.10g}, "
            f"less than {k:,} times {problem.floor:,.8g}."
        )


def _numbered(solution: Solution, points: Points, rows: np.ndarray, n: int, notes: list[str]) -> Clustering:
    """A negative code is noise, which gets no label and is left out of the fit."""
    clustered, notes = solution.codes >= 0, [*notes, *solution.notes]
    if np.count_nonzero(clustered) < 2:
        raise GeomatchError("No cluster was found: all rows are noise. Allow smaller or sparser clusters.")
    if not clustered.all():
        notes.append(f"{counted(np.count_nonzero(~clustered), 'row')} of noise got no label.")
    numbers, u = np.zeros(n, np.int32), None
    numbers[rows[clustered]] = by_falling_size(solution.codes[clustered])
    if numbers.max() > limits.MAX_CLUSTERS:
        raise GeomatchError(f"That makes {numbers.max():,} clusters; the limit is {limits.MAX_CLUSTERS:,}.")
    if solution.u is not None:
        rank = np.full(solution.u.shape[1], n + 1)
        rank[solution.codes] = numbers[rows]
        u = np.full((n, len(rank)), np.nan)
        u[rows] = solution.u[:, np.argsort(rank, kind="stable")]
    codes, k = numbers[rows[clustered]] - 1, int(numbers.max())
    original = fit(points.scaled[clustered], codes, k) if points.components else None
    return Clustering(numbers, u, fit(points.x[clustered], codes, k), tuple(notes), points.components, original)
