"""Intersecting each shape of one layer with those of another. A shape that lies inside another is never cut."""

from dataclasses import dataclass

import numpy as np
import shapely

from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.crossings import traced
from geomatch.geometry.repair import Valid, joined, to_wkb

_MANY_PAIRS = 5000  # GEOS is done with fewer before the tracer's loops have loaded
_PAIRS_A_TASK = 32
# GEOS goes through all of a polygon for each cut, so one with more vertices is first trimmed to groups of its partners.
_MANY_VERTICES = 4000
_FEW_PARTNERS = 16


@dataclass(frozen=True, eq=False)
class Cuts:
    """What shape `a` of one layer has in common with shape `b` of the other. It is `whole` where that is all of `a`."""

    a: np.ndarray
    b: np.ndarray
    geometries: np.ndarray
    whole: np.ndarray

    def only(self, which: np.ndarray) -> "Cuts":
        """The cuts at these positions, or under this mask."""
        return Cuts(self.a[which], self.b[which], self.geometries[which], self.whole[which])


def cut(first: Valid | np.ndarray, second: Valid, turn: float, reach: float, progress: Progress = SILENT) -> Cuts:
    """The intersections that are not empty, in the order of `first` and then `second`.

    `first` is polygons, or an array of points and lines. Both are in one CRS, with this `full_turn` and `tolerance`.
    """
    ours = first.geometries if isinstance(first, Valid) else first
    second, source = _repeated(second, shapely.total_bounds(ours), turn)
    b, a = shapely.STRtree(ours).query(second.geometries)
    order = np.lexsort([b, a])
    a, b = a[order], b[order]
    pieces = np.empty(len(a), object)
    whole = np.zeros(len(a), bool)
    settled = np.zeros(len(a), bool)
    if isinstance(first, Valid) and len(a) > _MANY_PAIRS:
        settled, whole, filling, pieces = traced(first.wkb, second.wkb, a, b, reach, progress.part(0, 0.7))
        pieces[whole], pieces[filling] = ours[a[whole]], second.geometries[b[filling]]
    shapes = np.concatenate([ours, second.geometries])
    x0, y0, x1, y1 = shapely.bounds(shapes).T
    size = np.where(shapely.get_dimensions(shapes) == 2, (x1 - x0) * (y1 - y0), 0)
    first_is_smaller = size[a] <= size[b + len(ours)]
    large, small = np.where(first_is_smaller, [b + len(ours), a], [a, b + len(ours)])

    # A prepared geometry must stay on one thread, so a task has all the pairs of its large shapes.
    order = np.flatnonzero(~settled)
    order = order[np.argsort(large[order], kind="stable")]
    starts = np.unique(np.searchsorted(large[order], large[order][_PAIRS_A_TASK::_PAIRS_A_TASK]))
    tasks = np.split(order, starts[starts > 0])

    def intersect(pairs: np.ndarray) -> None:
        pieces[pairs], inside = _intersections(shapes, large[pairs], small[pairs], progress)
        whole[pairs] = inside & first_is_smaller[pairs]

    in_parallel(intersect, tasks, progress.part(0.7, 1))
    cuts = Cuts(a, source[b], pieces, whole)
    cuts = cuts.only(shapely.is_geometry(pieces) & ~shapely.is_empty(pieces))
    cuts = cuts.only(np.lexsort([cuts.b, cuts.a]))
    again = np.flatnonzero((np.diff(cuts.a) == 0) & (np.diff(cuts.b) == 0))  # on both sides of 180°
    for i in again[::-1]:
        cuts.geometries[i] = shapely.union(cuts.geometries[i], cuts.geometries[i + 1])
    return cuts.only(np.delete(np.arange(len(cuts.a)), again + 1))


def _repeated(polygons: Valid, extent: np.ndarray, turn: float) -> tuple[Valid, np.ndarray]:
    """The polygons with their copies a turn to the east or west that reach the extent, and the source of each."""
    repeats = [polygons]
    sources = [np.arange(len(polygons.geometries))]
    if np.isfinite(turn):
        west, _, east, _ = shapely.bounds(polygons.geometries).T
        for shift in (-turn, turn):
            sources.append(np.flatnonzero((west + shift < extent[2]) & (east + shift > extent[0])))
            copies = polygons.geometries[sources[-1]]
            shapely.set_coordinates(copies, shapely.get_coordinates(copies) + np.array([shift, 0]))
            repeats.append(Valid(copies, to_wkb(copies), 0))
    return joined(repeats), np.concatenate(sources)


def _intersections(
    shapes: np.ndarray, large: np.ndarray, small: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """For pairs in the order of `large`: their intersection or None, and whether the small one lies inside."""
    outer, inner = shapes[large], shapes[small]
    inside = np.zeros(len(large), bool)
    crossing = np.zeros(len(large), bool)
    shapely.prepare(outer)
    for some in chunks(len(large), 8192):
        progress.check()
        crossing[some] = shapely.intersects(outer[some], inner[some])
        meeting = some.start + np.flatnonzero(crossing[some])
        inside[meeting] = shapely.contains_properly(outer[meeting], inner[meeting])
    shapely.destroy_prepared(outer)
    crossing &= ~inside
    pieces = np.where(inside, inner, np.array(None))
    detailed = crossing & (shapely.get_num_coordinates(outer) > _MANY_VERTICES)
    plain = crossing & ~detailed
    pieces[plain] = shapely.intersection(outer[plain], inner[plain])
    pairs = np.flatnonzero(detailed)
    for partners in np.split(pairs, np.flatnonzero(np.diff(large[pairs])) + 1) if len(pairs) else ():
        pieces[partners] = _trimmed_and_cut(outer[partners[0]], inner[partners], progress)
    return pieces, inside


def _trimmed_and_cut(polygon: shapely.Geometry, partners: np.ndarray, progress: Progress) -> np.ndarray:
    progress.check()
    if len(partners) <= _FEW_PARTNERS or shapely.get_num_coordinates(polygon) <= _MANY_VERTICES:
        return np.asarray(shapely.intersection(polygon, partners))
    bounds = shapely.bounds(partners)
    centres = bounds[:, :2] + bounds[:, 2:]
    pieces = np.empty(len(partners), object)
    for half in np.array_split(np.argsort(centres[:, np.ptp(centres, axis=0).argmax()]), 2):
        low, high = bounds[half, :2].min(axis=0), bounds[half, 2:].max(axis=0)
        margin = 0.01 * np.ptp(bounds.reshape(-1, 2), axis=0).max()
        trimmed = shapely.intersection(polygon, shapely.box(*low - margin, *high + margin))
        is_polygon = shapely.get_type_id(trimmed) != shapely.GeometryType.GEOMETRYCOLLECTION
        pieces[half] = _trimmed_and_cut(trimmed if is_polygon and margin else polygon, partners[half], progress)
    return pieces
