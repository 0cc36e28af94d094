"""Clustering each cluster of another indicator on its own, in a space that is scaled once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from string import ascii_lowercase

import numpy as np

from geomatch.clustering.method import Method
from geomatch.clustering.rule import Rule
from geomatch.clustering.run import Clustering, RegionInputs, run, with_fit
from geomatch.core import limits
from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.progress import Progress
from geomatch.stats.components import as_matrix
from geomatch.stats.fit import complete_rows
from geomatch.stats.labels import Labels
from geomatch.stats.space import Space


def child_labels(parent: str, count: int) -> list[str]:
    """1a and 1b in 1, then 1a1 and 1a2 in 1a, and `North a` in North."""
    if re.search("[0-9][a-z]{1,2}$", parent):
        return [f"{parent}{number}" for number in range(1, count + 1)]
    gap = "" if parent[-1:].isdigit() else " "
    return [f"{parent}{gap}{_letters(position)}" for position in range(count)]


def _letters(position: int) -> str:
    before, last = divmod(position, len(ascii_lowercase))
    return (_letters(before - 1) if before else "") + ascii_lowercase[last]


@dataclass(eq=False)
class _Nest:
    """The clusters of one k, as they are gathered from one parent after another."""

    numbers: np.ndarray
    labels: list[str] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    undivided: list[str] = field(default_factory=list)

    def add(self, parent: str, rows: np.ndarray, numbers: np.ndarray, rules: Sequence[Rule]) -> None:
        self.numbers[rows] = np.where(numbers > 0, numbers + len(self.labels), 0)
        count = int(numbers.max())
        self.labels += child_labels(parent, count)
        self.rules += [replace(rule.in_order(range(count)), parent=parent) for rule in rules]
        if len(self.labels) > limits.MAX_CLUSTERS:
            raise GeomatchError(f"That makes more than {limits.MAX_CLUSTERS:,} clusters, which is the limit.")


def run_nested(
    method: Method,
    space: Space,
    ks: Sequence[int],
    inputs: RegionInputs | None,
    parents: Labels,
    name: str,
    progress: Progress,
) -> list[Clustering]:
    """As `run`, with k clusters in each of the `parents`, which are the labels of the indicator `name`."""
    if ks and min(ks) < 2:
        raise GeomatchError(f"k = {min(ks):,} is impossible: it must be 2 or more.")
    keep = complete_rows(space.variables) & parents.labelled
    if not keep.any():
        raise GeomatchError(f"No row has both a label in {name} and a value for every variable.")
    rows = np.flatnonzero(keep)
    rows = rows[np.lexsort(space.values(rows).T)]  # so that rounding never depends on the file's order
    points = space.points(rows)
    coordinates = np.full((len(keep), points.x.shape[1]), np.nan)
    coordinates[rows] = points.x
    nests = {k: _Nest(np.zeros(len(keep), np.int32)) for k in ks or [0]}
    for code, parent in enumerate(parents.texts):
        members = np.flatnonzero(keep & (parents.codes == code))
        if not len(members):
            continue
        distinct = len(np.unique(coordinates[members], axis=0))
        possible = [k for k in nests if max(k, 2) <= distinct]
        part = progress.step(code, parents.k)
        try:
            clusterings = _divided(method, coordinates, members, possible, inputs, part) if possible else []
        except GeomatchError as error:
            raise GeomatchError(f"In cluster {parent} of {name}: {error}") from error
        for k, clustering in zip(possible, clusterings, strict=True):
            nests[k].add(parent, members, clustering.numbers, clustering.rules)
            nests[k].notes += [f"In cluster {parent} of {name}: {note}" for note in clustering.notes]
        for k in nests.keys() - possible:
            rule = Rule(as_matrix(coordinates[members].mean(axis=0, keepdims=True)))
            nests[k].add(parent, members, np.ones(len(members), np.int32), [rule] if method.classifies() else [])
            nests[k].undivided.append(parent)
    notes = []
    if not keep.all():
        left_out = counted(np.count_nonzero(~keep), "row")
        notes.append(f"{left_out} with a missing value or no cluster of {name} got no label.")
    if method.gives_memberships:
        notes.append("A nested clustering keeps each row's top cluster, and no memberships.")
    results = []
    for nest in nests.values():
        if nest.undivided:
            nest.notes.append(
                f"These clusters of {name} have too few different rows to divide: {listed(nest.undivided)}."
            )
        noise = keep & (nest.numbers == 0)
        clustering = with_fit(nest.numbers, points, rows, [*notes, *nest.notes])
        results.append(
            replace(
                clustering, noise=noise if noise.any() else None, labels=tuple(nest.labels), rules=tuple(nest.rules)
            )
        )
    return results


def _divided(
    method: Method,
    coordinates: np.ndarray,
    members: np.ndarray,
    ks: list[int],
    inputs: RegionInputs | None,
    progress: Progress,
) -> list[Clustering]:
    """The clusterings of the `members`, with a number for each of those."""
    x = coordinates if inputs else coordinates[members]
    space = Space.as_it_is({f"Coordinate {i + 1}": column for i, column in enumerate(x.T)})
    clusterings = run(method, space, [k for k in ks if k], inputs, progress, among=members if inputs else None)
    if collapsed := [clustering for clustering in clusterings if clustering.collapsed]:
        raise GeomatchError(f"{collapsed[0].notes[-1]} Lower the fuzzifier.")
    if inputs:
        return [replace(clustering, numbers=clustering.numbers[members]) for clustering in clusterings]
    return clusterings
