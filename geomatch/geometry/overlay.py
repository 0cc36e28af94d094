"""Two layers in one plane: the pieces that they cut each other into, and the zone that holds each row."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress, chunks
from geomatch.geometry import repair
from geomatch.geometry.contiguity import Contacts, contacts, tolerance
from geomatch.geometry.cutting import Cuts, cut
from geomatch.geometry.folding import without_long_steps
from geomatch.geometry.globe import Globe
from geomatch.geometry.measures import true_area
from geomatch.geometry.reproject import CommonPlane, common_plane, raised
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.geometry.wkb_kernels import POINT, POLYGON

# Real borders are digitised a little apart. Polygons that share less than this of the smaller one do not overlap.
_OVERLAP_SHARE = 0.01
_TORN_SHARE = 0.01
_TORN_AREA = 1e7  # m², which a long sliver may gain or lose


class Overlapping(GeomatchError):
    """Two polygons of one layer cover the same ground. `side` is 0 for the first layer and 1 for the second."""

    def __init__(self, side: int, rows: tuple[int, int], share: float) -> None:
        super().__init__(f"Rows {rows[0] + 1:,} and {rows[1] + 1:,} overlap by {share:.0%} of the smaller one.")
        self.side = side
        self.rows = rows
        self.share = share


class Torn(GeomatchError):
    """Pieces of these `rows` of the first layer cannot be drawn in its CRS."""

    def __init__(self, rows: np.ndarray) -> None:
        super().__init__(f"The pieces of row {rows[0] + 1:,} cannot be drawn in its CRS.")
        self.rows = rows


@dataclass(frozen=True, eq=False)
class Side:
    """One layer's part in an overlay.

    For each piece, its `rows` in the layer and its `shares` of that row's area. `alone` is the area that the other
    layer does not cover, and `repaired` counts the invalid polygons. The `lost` rows lie off the layer's map.
    """

    rows: np.ndarray
    shares: np.ndarray
    alone: float
    repaired: int
    lost: np.ndarray


@dataclass(frozen=True, eq=False)
class Pieces:
    """The ground in both layers, in the CRS of the first. Areas are true ones, as `true_area` gives them."""

    wkb: pa.ChunkedArray
    area: np.ndarray
    first: Side
    second: Side
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Located:
    """Which `shares` of which `rows`, of a layer with `count` of them, lie in which `polygons` of another.

    `repaired` and `lost` are as for a `Side`, for each of the two layers.
    """

    count: int
    rows: np.ndarray
    polygons: np.ndarray
    shares: np.ndarray
    repaired: tuple[int, int]
    lost: tuple[np.ndarray, np.ndarray]
    notes: tuple[str, ...]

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
        best_polygon = np.full(self.count, -1)
        share = np.zeros(self.count)
        best_polygon[self.rows[best]] = self.polygons[best]
        share[self.rows[best]] = held[best]
        return best_polygon, share


def overlay(first: Shapes, second: Shapes, progress: Progress = SILENT) -> Pieces:
    """Cut two polygon layers into their common pieces. Raises `Overlapping` where ground would count twice."""
    with ThreadPoolExecutor(1, "geomatch") as meanwhile:
        touching = [meanwhile.submit(contacts, shapes, Progress(stop=progress.stop)) for shapes in (first, second)]
        ours = repair.valid_polygons(first, progress.part(0, 0.25))
        theirs = repair.valid_polygons(second, progress.part(0.25, 0.3))
        plane = common_plane(first, second, theirs, progress.part(0.3, 0.4))
        placed = repair.valid_polygons(plane.shapes) if plane.globe else ours
        cuts = _wide_cuts(plane.shapes, placed, plane.zones, progress.part(0.4, 0.8))
        wkb = repair.with_new(placed.wkb, cuts.a, cuts.geometries, ~cuts.whole)
        area = _true_areas(wkb, plane.shapes, progress.part(0.8, 0.9))
    if not area.all():
        cuts = cuts.only(area > 0)
        wkb = wkb.filter(area > 0)
        area = area[area > 0]
    _check_apart(0, touching[0].result(), ours.geometries, cuts.a, progress.part(0.9, 0.95))
    _check_apart(1, touching[1].result(), theirs.geometries, cuts.b, progress.part(0.95, 1))
    if plane.globe and len(area):
        wkb = _on_the_map(cuts, area, ours, plane.globe)
    flat = shapely.area(cuts.geometries)

    def side(shapes: Shapes, valid: repair.Valid, rows: np.ndarray, plane_areas: np.ndarray, lost: np.ndarray) -> Side:
        common = np.bincount(rows, area, len(shapes))
        geometries = valid.geometries.copy()
        geometries[lost] = None
        whole = _whole_areas(shapes, geometries, plane_areas, common, np.bincount(rows, flat, len(shapes)))
        return Side(rows, area / whole[rows], float((whole - common).sum()), valid.repaired, lost)

    zone_areas = np.where(plane.trimmed, np.inf, shapely.area(plane.zones.geometries))
    return Pieces(
        repair.as_multipolygons(wkb),
        area,
        side(first, ours, cuts.a, shapely.area(placed.geometries), plane.lost[0]),
        side(second, theirs, cuts.b, zone_areas, plane.lost[1]),
        plane.notes,
    )


def locate(shapes: Shapes, polygons: Shapes, progress: Progress = SILENT) -> Located:
    """Find how much of each row's area, length or points each polygon holds. Raises `Overlapping`."""
    with ThreadPoolExecutor(1, "geomatch") as meanwhile:
        touching = meanwhile.submit(contacts, polygons, Progress(stop=progress.stop))
        theirs = repair.valid_polygons(polygons, progress.part(0, 0.07))
        plane = common_plane(shapes, polygons, theirs, progress.part(0.07, 0.15))
        if shapes.kind == POLYGON:
            ours = repair.valid_polygons(shapes, progress.part(0.15, 0.4))
            placed = repair.valid_polygons(plane.shapes) if plane.globe else ours
            cuts = _wide_cuts(plane.shapes, placed, plane.zones, progress.part(0.4, 0.95))
            shares = _area_shares(plane.shapes, placed, cuts)
            repaired = ours.repaired
        else:
            cuts, shares = _held(plane, progress.part(0.15, 0.95))
            repaired = 0
    cuts = cuts.only(shares > 0)
    _check_apart(1, touching.result(), theirs.geometries, cuts.b, progress.part(0.95, 1))
    repairs = (repaired, theirs.repaired)
    return Located(len(shapes), cuts.a, cuts.b, shares[shares > 0], repairs, plane.lost, plane.notes)


def _held(plane: CommonPlane, progress: Progress) -> tuple[Cuts, np.ndarray]:
    """What the zones hold of each row's points or lines, and its share of the row."""
    shapes = plane.shapes

    def size(geometries: np.ndarray) -> np.ndarray:
        if shapes.kind == POINT:
            return np.asarray(shapely.get_num_coordinates(geometries))
        return np.asarray(shapely.length(shapely.transform(geometries, plane.globe.up) if plane.globe else geometries))

    geometries = shapely.force_2d(shapes.geometries(np.arange(len(shapes))))
    cuts = cut(geometries, plane.zones, repair.full_turn(shapes), tolerance(shapes), progress)
    totals = size(geometries)[cuts.a]
    return cuts, np.divide(size(cuts.geometries), totals, out=np.ones(len(totals)), where=totals > 0)


def _wide_cuts(shapes: Shapes, valid: repair.Valid, zones: repair.Valid, progress: Progress) -> Cuts:
    """The cuts, without the lines, points and hairlines that shapes with a common border share."""
    cuts = cut(valid, zones, repair.full_turn(shapes), tolerance(shapes), progress)
    geometries = repair.only_polygons(cuts.geometries)
    if shapes.turn:
        geometries = without_long_steps(geometries, shapes.turn)
    wide = cuts.whole.copy()
    wide[~wide] = 2 * shapely.area(geometries[~wide]) > tolerance(shapes) * shapely.length(geometries[~wide])
    return Cuts(cuts.a, cuts.b, geometries, cuts.whole).only(wide)


def _on_the_map(cuts: Cuts, area: np.ndarray, ours: repair.Valid, globe: Globe) -> pa.ChunkedArray:
    """Cuts that were made on the globe, in the first layer's CRS. Raises `Torn` where that changes their `area`."""
    geometries = ours.geometries[cuts.a]
    is_cut = ~cuts.whole
    if is_cut.any():
        drawn = raised(cuts.geometries[is_cut], globe)
        drawn[shapely.is_missing(drawn)] = shapely.MultiPolygon()
        change = np.abs(true_area(shapes_from_wkb(repair.to_wkb(drawn), globe.crs)) - area[is_cut])
        if (is_torn := ~(change < _TORN_SHARE * area[is_cut] + _TORN_AREA)).any():
            raise Torn(np.unique(cuts.a[is_cut][is_torn]))
        geometries[is_cut] = drawn
    return repair.with_new(ours.wkb, cuts.a, geometries, is_cut)


def _true_areas(wkb: pa.ChunkedArray, like: Shapes, progress: Progress = SILENT) -> np.ndarray:
    return true_area(shapes_from_wkb(wkb, like.crs), progress) if len(wkb) else np.zeros(0)


def _whole_areas(
    shapes: Shapes, geometries: np.ndarray, plane: np.ndarray, common: np.ndarray, flat: np.ndarray
) -> np.ndarray:
    """Each row's true area. Where its pieces fill it in the plane, it is their sum, so that shares add up to 1.

    `common` and `flat` are the true and the plane area of each row's pieces, and `plane` is its own in that plane.
    """
    filled = flat >= (1 - 1e-7) * plane
    rest = ~filled & shapely.is_geometry(geometries)
    whole = common.astype(float)
    whole[rest] = np.maximum(_true_areas(repair.to_wkb(geometries[rest]), shapes), common[rest])
    return whole


def _area_shares(shapes: Shapes, valid: repair.Valid, cuts: Cuts) -> np.ndarray:
    """Each cut's share of its row."""
    split = cuts.only(~cuts.whole)
    rows, row = np.unique(split.a, return_inverse=True)
    area = _true_areas(repair.to_wkb(split.geometries), shapes)
    some = valid.geometries[rows]
    flat = np.bincount(row, shapely.area(split.geometries))
    shares = np.ones(len(cuts.a))
    whole = _whole_areas(shapes, some, shapely.area(some), np.bincount(row, area), flat)[row]
    shares[~cuts.whole] = np.divide(area, whole, out=np.zeros(len(area)), where=whole > 0)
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
