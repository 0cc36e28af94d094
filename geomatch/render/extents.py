"""The ground that a figure's map shows, as a viewport in the layer's own coordinates."""

import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.document.document import Document
from geomatch.document.extent import Extent
from geomatch.document.projecting import map_shapes
from geomatch.document.state import Box
from geomatch.geometry.projection import Projected
from geomatch.geometry.shapes import Shapes, bounds_around
from geomatch.render.maps.camera import Camera, padded, viewport_of


def viewport_for(document: Document, extent: Extent | None, progress: Progress = SILENT) -> Box | None:
    """An extent as a box in the layer's own coordinates."""
    if extent is None or extent.bounds:
        return extent.bounds if extent else None
    shapes = map_shapes(document, document.state.display.projection, progress)
    return _with_margin(extent.around(document, shapes, progress), shapes)


def viewport_around(document: Document, selected: np.ndarray) -> Box:
    """The box around the rows under a mask, in the layer's own coordinates."""
    shapes = map_shapes(document, document.state.display.projection)
    if (box := bounds_around(shapes.bounds[selected])) is None:
        raise GeomatchError("The extent is empty: no shape is selected.")
    return _with_margin(box, shapes)


def _with_margin(box: Box, shapes: Shapes) -> Box:
    if (viewport := viewport_of(padded(box, shapes, 0.025), shapes)) is None:
        raise GeomatchError("The middle of that extent lies off the globe. Choose another projection.")
    return viewport


def seen_in_window(document: Document, viewport: Box | None, width: int, height: int) -> Box | None:
    """The viewport of a figure that shows what a map of this size in the window does.

    That map fills its width and its height, and so shows more than its viewport. Of that, the blank is left out.
    """
    if viewport is None:
        return None
    shapes = map_shapes(document, document.state.display.projection)
    asked = shapes.projection.shown(viewport) if isinstance(shapes, Projected) else viewport
    drawn = bounds_around(shapes.bounds if document.inside is None else shapes.bounds[document.inside])
    if asked is None or drawn is None:
        return viewport
    seen = Camera.showing(shapes, viewport, width, height).box
    drawn = padded(drawn, shapes, 0.025)
    left, bottom = np.clip(drawn[:2], seen[:2], asked[:2]).tolist()
    right, top = np.clip(drawn[2:], asked[2:], seen[2:]).tolist()
    return viewport_of((left, bottom, right, top), shapes) or viewport
