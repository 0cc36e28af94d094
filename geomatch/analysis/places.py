"""Clusterings summed up by the places of a reference geography, such as districts or ZIP codes."""

from dataclasses import dataclass

import numpy as np

from geomatch.stats.crosstab import crosstab
from geomatch.stats.labels import Labels

NONE = -1


@dataclass(frozen=True, eq=False)
class MakeUp:
    """For each place, its `size` in labelled rows or in their weight, and the code and `share` of its `main` cluster.

    A place without a labelled row has `NONE` and NaN. Of clusters that `tie`, the first is given.
    """

    size: np.ndarray
    main: np.ndarray
    share: np.ndarray
    tie: np.ndarray


@dataclass(frozen=True, eq=False)
class PlaceDifferences:
    """For each place, how much is `compared` and how much of that `disagrees`, in rows or in their weight.

    `origin` and `target` are the codes of the pair of clusters that holds most of what disagrees there, or `NONE`.
    """

    compared: np.ndarray
    disagrees: np.ndarray
    origin: np.ndarray
    target: np.ndarray

    @property
    def share(self) -> np.ndarray:
        return _shares(self.disagrees, self.compared)

    @property
    def ranking(self) -> np.ndarray:
        """The places by falling share, and then by falling amount. Those with nothing to compare come last."""
        return np.lexsort((-self.disagrees, -self.share))


def make_up(places: Labels, clusters: Labels, weights: np.ndarray | None = None) -> MakeUp:
    """Which cluster holds most of each place."""
    table = crosstab(places, clusters, weights)
    best = np.flatnonzero(table.is_best)
    filled, first = np.unique(table.row[best], return_index=True)
    main = np.full(places.k, NONE)
    main[filled] = table.column[best[first]]
    held = np.zeros(places.k)
    held[filled] = table.size[best[first]]
    tie = np.bincount(table.row[best], minlength=places.k) > 1
    return MakeUp(table.row_sums.astype(table.size.dtype), main, _shares(held, table.row_sums), tie)


def place_differences(
    places: Labels, origin: Labels, target: Labels, flags: np.ndarray, weights: np.ndarray | None = None
) -> PlaceDifferences:
    """`flags` are 1 where a row disagrees, 0 where it agrees, and NaN where it lacks either label."""

    def by_place(rows: np.ndarray) -> np.ndarray:
        return np.bincount(places.codes[rows], None if weights is None else weights[rows], places.k + 1)[:-1]

    disagrees = flags == 1
    keys = origin.codes[disagrees].astype(np.int64) * target.k + target.codes[disagrees]
    pairs, pair_codes = np.unique(keys, return_inverse=True)
    main = make_up(
        Labels(places.codes[disagrees], places.values),
        Labels(pair_codes, pairs.tolist()),
        None if weights is None else weights[disagrees],
    ).main
    origin_codes, target_codes = (np.append(codes, NONE)[main] for codes in np.divmod(pairs, max(target.k, 1)))
    return PlaceDifferences(by_place(~np.isnan(flags)), by_place(disagrees), origin_codes, target_codes)


def _shares(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(parts, wholes, out=np.full(len(parts), np.nan), where=wholes > 0))
