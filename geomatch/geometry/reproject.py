"""Bringing one layer's polygons into the CRS of another."""

import numpy as np
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError

from geomatch.errors import GeomatchError
from geomatch.geometry import repair
from geomatch.geometry.shapes import Shapes
from geomatch.progress import Progress, chunks, in_parallel

_MARGIN_TURNS = 10 / 360


def reprojected(valid: repair.Valid, source: Shapes, target: Shapes, progress: Progress) -> repair.Valid:
    """The valid polygons of `source` in the CRS of `target`, valid again. Ground far from `target` may be left out."""
    if source.crs is None or target.crs is None or source.crs.equals(target.crs, ignore_axis_order=True):
        return valid
    try:
        transformer = Transformer.from_crs(source.crs, target.crs, always_xy=True)
    except ProjError as error:
        raise GeomatchError(
            f"Coordinates in {source.crs.name} cannot be converted to {target.crs.name}. Save both layers in one CRS."
        ) from error
    polygons = valid.geometries
    if source.geographic and not target.geographic:
        polygons = _near(polygons, transformer, target, repair.full_turn(source))

    def convert(rows: slice) -> repair.Valid:
        xy, row = shapely.get_coordinates(polygons[rows], return_index=True)
        xy = np.column_stack(transformer.transform(*xy.T))
        lost = ~np.isfinite(xy).all(axis=1)
        xy[lost] = 0
        moved = shapely.set_coordinates(polygons[rows].copy(), xy)
        moved[row[lost]] = None
        return repair.mended(moved, repair.full_turn(target))

    return repair.joined(in_parallel(convert, chunks(len(polygons), 2048), progress))


def _near(polygons: np.ndarray, transformer: Transformer, target: Shapes, turn: float) -> np.ndarray:
    """Only the ground around the target: a projection made for one region folds or tears the far side of the world."""
    west, south, east, north = transformer.transform_bounds(*target.extent, direction="INVERSE")
    margin = _MARGIN_TURNS * turn
    if east < west:
        east += turn
    if not np.isfinite([west, south, east, north]).all() or east - west + 2 * margin >= turn:
        return polygons
    shifts = np.array([-turn, 0, turn])
    boxes = shapely.box(west - margin + shifts, south - margin, east + margin + shifts, north + margin)
    window = shapely.segmentize(shapely.multipolygons(boxes), margin / 10)
    shapely.prepare(window)
    reaching_out = ~shapely.contains(window, shapely.envelope(polygons))
    near = polygons.copy()
    near[reaching_out] = repair.only_polygons(shapely.intersection(polygons[reaching_out], window))
    return near
