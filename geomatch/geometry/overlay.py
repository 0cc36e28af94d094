"""Two layers on one ground: the pieces that they cut each other into, and the zone that holds each row."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely

from geomatch.errors import GeomatchError
from geomatch.geometry import repair
from geomatch.geometry.contiguity import Contacts, contacts, tolerance
from geomatch.geometry.cutting import Cuts, cut
from geomatch.geometry.measures import true_area
from geomatch.geometry.reproject import reprojected
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.progress import SILENT, Progress, chunks

# Real borders are digitised a little apart. Polygons that share less than this of the smaller one do not overlap.
_OVERLAP_SHARE = 0.01


class Overlapping(GeomatchError):
    """Two polygons of one layer cover the same ground. `side` is 0 for the first layer and 1 for the second."""

    def __init__(self, side: int, rows: tuple[int, int], share: float) -> None:
        super().__init__(f"Rows {rows[0] + 1:,} and {rows[1] + 1:,} overlap by {share:.0%} of the smaller one.")
        self.side, self.rows, self.share = side, rows, share


@dataclass(frozen=True, eq=False)
class Side:
    """One layer's part in an overlay.

    For each piece, its `rows` in the layer and its `shares` of that row's area. `alone` is the area that the other
    layer does not cover, and `repaired` counts the invalid polygons.
    """

    rows: np.ndarray
    shares: np.ndarray
    alone: float
    repaired: int


@dataclass(frozen=True, eq=False)
class Pieces:
    """The ground in both layers, in the CRS of the first. Areas are true ones, as `true_area` gives them."""

    wkb: pa.ChunkedArray
    area: np.ndarray
    first: Side
    second: Side


@dataclass(frozen=True, eq=False)
class Located:
    """Which `shares` of which `rows`, of a layer with `count` of them, lie in which `polygons` of another."""

    count: int
    rows: np.ndarray
    polygons: np.ndarray
    shares: np.ndarray
    repaired: tuple[int, int]

    def best(self, zone_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, a polygon of the zone that holds most of it, or -1, and that zone's share of the row.

        `zone_of` numbers each polygon's zone. Ties go to the lowest.
        """
        zones = zone_of[self.polygons]
        _, pair = np.unique(self.rows * (zone_of.max() + 1) + zones, return_inverse=True)
        held = np.minimum(np.bincount(pair, self.shares)[pair], 1)
        # Rounded, so that an even split goes the same way on every machine.
        order = np.lexsort([zones, -held.round(9), self.rows])
        best = order[np.diff(self.rows[order], prepend=-1) != 0]
        found, share = np.full(self.count, -1), np.zeros(self.count)
        found[self.rows[best]], share[self.rows[best]] = self.polygons[best], held[best]
        return found, share


def overlay(first: Shapes, second: Shapes, progress: Progress = SILENT) -> Pieces:
    """Cut two polygon layers into their common pieces. Raises `Overlapping` where ground would count twice."""
    with ThreadPoolExecutor(1, "geomatch") as meanwhile:
        touching = [meanwhile.submit(contacts, shapes, Progress(stop=progress.stop)) for shapes in (first, second)]
        ours = repair.valid_polygons(first, progress.part(0, 0.25))
        theirs, zones = _zones(second, first, progress.part(0.25, 0.4))
        cuts = _common_ground(first, ours, zones, progress.part(0.4, 0.8))
        wkb = repair.as_multipolygons(repair.with_new(ours.wkb, cuts.a, cuts.geometries, ~cuts.whole))
        area = _true_areas(wkb, first, progress.part(0.8, 0.9))
    _check_apart(0, touching[0].result(), ours.geometries, cuts.a, progress.part(0.9, 0.95))
    _check_apart(1, touching[1].result(), theirs.geometries, cuts.b, progress.part(0.95, 1))
    flat = shapely.area(cuts.geometries)
    sides = []
    for shapes, valid, placed, rows in ((first, ours, ours, cuts.a), (second, theirs, zones, cuts.b)):
        common = np.bincount(rows, area, len(shapes))
        whole = _whole_areas(shapes, valid.geometries, placed.geometries, common, np.bincount(rows, flat, len(shapes)))
        sides.append(Side(rows, area / whole[rows], float((whole - common).sum()), valid.repaired))
    return Pieces(wkb, area, *sides)


def locate(shapes: Shapes, polygons: Shapes, progress: Progress = SILENT) -> Located:
    """Find how much of each row's area, length or points each polygon holds. Raises `Overlapping`."""
    with ThreadPoolExecutor(1, "geomatch") as meanwhile:
        touching = meanwhile.submit(contacts, polygons, Progress(stop=progress.stop))
        theirs, zones = _zones(polygons, shapes, progress.part(0, 0.15))
        cuts, shares, repaired = _held(shapes, zones, progress.part(0.15, 0.95))
    _check_apart(1, touching.result(), theirs.geometries, cuts.b, progress.part(0.95, 1))
    return Located(len(shapes), cuts.a, cuts.b, shares, (repaired, theirs.repaired))


def _held(shapes: Shapes, zones: repair.Valid, progress: Progress) -> tuple[Cuts, np.ndarray, int]:
    """What the zones hold of each row, its share of the row, and how many rows were repaired."""
    if shapes.kind == POLYGON:
        ours = repair.valid_polygons(shapes, progress.part(0, 0.3))
        cuts = _common_ground(shapes, ours, zones, progress.part(0.3, 1))
        return cuts, _area_shares(shapes, ours, cuts), ours.repaired
    geometries = shapely.force_2d(shapes.geometries(np.arange(len(shapes))))
    cuts = cut(geometries, zones, repair.full_turn(shapes), tolerance(shapes), progress)
    size = shapely.get_num_coordinates if shapes.kind == POINT else shapely.length
    totals = size(geometries)[cuts.a]
    shares = np.divide(size(cuts.geometries), totals, out=np.ones(len(totals)), where=totals > 0)
    return cuts.only(shares > 0), shares[shares > 0], 0


def _zones(polygons: Shapes, onto: Shapes, progress: Progress) -> tuple[repair.Valid, repair.Valid]:
    """The polygons as they lie in their own CRS, and in that of `onto`."""
    valid = repair.valid_polygons(polygons, progress.part(0, 0.5))
    return valid, reprojected(valid, polygons, onto, progress.part(0.5, 1))


def _common_ground(shapes: Shapes, valid: repair.Valid, zones: repair.Valid, progress: Progress) -> Cuts:
    """The cuts, without the lines, points and hairlines that shapes with a common border share."""
    cuts = cut(valid, zones, repair.full_turn(shapes), tolerance(shapes), progress)
    geometries = repair.only_polygons(cuts.geometries)
    wide = cuts.whole.copy()
    wide[~wide] = 2 * shapely.area(geometries[~wide]) > tolerance(shapes) * shapely.length(geometries[~wide])
    return Cuts(cuts.a, cuts.b, geometries, cuts.whole).only(wide)


def _true_areas(wkb: pa.ChunkedArray, like: Shapes, progress: Progress = SILENT) -> np.ndarray:
    return true_area(shapes_from_wkb(wkb, like.crs), progress) if len(wkb) else np.zeros(0)


def _whole_areas(
    shapes: Shapes, geometries: np.ndarray, placed: np.ndarray, common: np.ndarray, flat: np.ndarray
) -> np.ndarray:
    """Each row's true area. Where its pieces fill it in the plane, it is their sum, so that shares add up to 1.

    `common` and `flat` are the true and the plane area of each row's pieces, and `placed` its shape in that plane.
    """
    filled = (flat >= (1 - 1e-7) * shapely.area(placed)) & ~_is_trimmed(placed, geometries)
    rest = ~filled & shapely.is_geometry(geometries)
    whole = common.astype(float)
    whole[rest] = np.maximum(_true_areas(repair.to_wkb(geometries[rest]), shapes), common[rest])
    return whole


def _is_trimmed(placed: np.ndarray, geometries: np.ndarray) -> np.ndarray:
    """Whether reprojecting kept only a part of each geometry, or had to mend it."""
    return np.asarray(shapely.get_num_coordinates(placed) != shapely.get_num_coordinates(geometries))


def _area_shares(shapes: Shapes, valid: repair.Valid, cuts: Cuts) -> np.ndarray:
    """Each cut's share of its row."""
    split = cuts.only(~cuts.whole)
    rows, row = np.unique(split.a, return_inverse=True)
    area = _true_areas(repair.to_wkb(split.geometries), shapes)
    some = valid.geometries[rows]
    flat = np.bincount(row, shapely.area(split.geometries))
    shares = np.ones(len(cuts.a))
    shares[~cuts.whole] = area / _whole_areas(shapes, some, some, np.bincount(row, area), flat)[row]
    return shares


def _check_apart(side: int, touching: Contacts, geometries: np.ndarray, used: np.ndarray, progress: Progress) -> None:
    """Raise `Overlapping` if two of the `used` rows cover common ground."""
    is_used = np.zeros(len(geometries), bool)
    is_used[used] = True
    suspect = touching.overlap & (touching.a != touching.b) & is_used[touching.a] & is_used[touching.b]
    a, b = touching.a[suspect], touching.b[suspect]
    area = shapely.area(geometries)
    for some in chunks(len(a), 256):
        progress.update(some.start / len(a))
        common = shapely.area(shapely.intersection(geometries[a[some]], geometries[b[some]]))
        shares = common / np.minimum(area[a[some]], area[b[some]])
        if shares.max() > _OVERLAP_SHARE:
            worst = some.start + int(shares.argmax())
            raise Overlapping(side, (int(a[worst]), int(b[worst])), float(shares.max()))
