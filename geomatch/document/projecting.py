"""A document's shapes and context layers in the projection of its maps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.document.display import AS_STORED, ContextLayer
from geomatch.document.document import Document
from geomatch.document.memo import Memo
from geomatch.geometry.equal_area import equal_area_crs
from geomatch.geometry.packing import unpack
from geomatch.geometry.projection import checked_crs, project
from geomatch.geometry.shapes import Shapes, shapes_from_wkb

if TYPE_CHECKING:
    from pyproj import CRS


def map_shapes(document: Document, projection: str | None, progress: Progress = SILENT) -> Shapes:
    """The shapes of every row in a `projection`, as `Display` names one. A layer with no CRS is shown as it is."""
    shapes = document.shapes(progress)
    if shapes.crs is None or projection == AS_STORED or (projection is None and not shapes.geographic):
        return shapes

    def projected() -> Shapes:
        crs = equal_area_crs(shapes) if projection is None else checked_crs(projection)
        return shapes if crs == shapes.crs else project(shapes, crs, progress)

    latest = document.memos.fixed.get("projected", lambda: Memo(0))
    return latest.get(projection, projected, progress)


def context_shapes(document: Document, layer: ContextLayer, shown: Shapes, progress: Progress = SILENT) -> Shapes:
    """A context layer in the coordinates of `shown`, the result of `map_shapes`."""

    def placed() -> Shapes:
        crs: CRS | None = checked_crs(layer.crs) if layer.crs else document.shapes().crs
        shapes = shapes_from_wkb(unpack(layer.shapes), crs)
        if layer.labels and len(layer.labels) != len(shapes):
            raise GeomatchError(f"The labels of {layer.name} do not fit its shapes.")
        if shapes.crs is None or shown.crs is None:
            return shapes
        middle = 0 if shown.wraps else (shown.extent[0] + shown.extent[2]) / 2
        return project(shapes, shown.crs, progress, middle)

    return document.memos.results.get(("context", layer, shown), placed, progress)
