"""Having numba load or compile the loops that draw. It needs no layer, so that another process can start at once."""

import numpy as np

from geomatch.core.jit import compiled
from geomatch.render.maps.raster_kernels import draw, room_for, slots


def load_drawing() -> None:
    """Call the loops that make a `Raster` on nothing, with the types that they will be given."""
    view = (1.0,) * 8
    clip = (0, 0, 0, 0)
    rows = np.zeros(0, np.int64)
    counts = np.zeros(0, np.int32)
    bounds = np.zeros((0, 4))
    image = np.zeros((0, 0), np.int32)
    ink = np.zeros((0, 0), np.uint8)
    outlines = np.zeros((0, 2)), rows, rows, np.zeros(0, np.int8), rows
    compiled(draw)(*outlines, bounds, rows, view, clip, image, ink, counts, False, room_for(0, 0))
    compiled(slots)(bounds, np.zeros(0, bool), view, 0, 0, counts)
