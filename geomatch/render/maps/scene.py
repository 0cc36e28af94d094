"""What all maps of a document have in common: its shapes as they are projected, and what lies over them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from geomatch.core.jit import plain_if_small
from geomatch.core.progress import SILENT, Progress
from geomatch.document.document import Document
from geomatch.document.projecting import context_shapes, map_shapes
from geomatch.document.state import Box
from geomatch.geometry.shapes import Shapes
from geomatch.render.ink import Ink
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster import premultiplied
from geomatch.render.maps.raster_kernels import near_box, trace

DOT_RADIUS = 3.0


@dataclass(frozen=True, eq=False)
class Context:
    """Outlines, lines or points in the map's coordinates. `labels` has a text for each row, or is empty.

    A `colour` of None is that of text.
    """

    shapes: Shapes
    labels: Sequence[str] = ()
    colour: str | None = None

    def in_view(self, camera: Camera) -> np.ndarray:
        """The rows whose bounds meet the view."""
        return np.flatnonzero(plain_if_small(near_box, self.shapes.small)(self.shapes.bounds, *camera.box))


@dataclass(frozen=True, eq=False)
class Scene:
    """Cameras, rasters and hit tests take `shapes`. A figure keeps the `rows_seen` in each of its viewports here."""

    shapes: Shapes
    context: tuple[Context, ...] = ()
    cluster_labels: bool = False
    scale_bar: bool = False
    rows_seen: dict[Box, np.ndarray | None] = field(default_factory=dict, init=False, repr=False)


def scene_of(document: Document, progress: Progress = SILENT) -> Scene:
    """The document's shapes and context layers in its projection."""
    display = document.state.display
    shapes = map_shapes(document, display.projection, progress)
    context = [
        Context(context_shapes(document, layer, shapes, progress), layer.labels, layer.colour)
        for layer in display.context
    ]
    return Scene(shapes, tuple(context), display.cluster_labels, scale_bar=True)


def context_images(context: Context, camera: Camera, ink: Ink) -> list[np.ndarray]:
    """A halo, and then the outlines and points themselves, as premultiplied ARGB."""
    shapes, ratio = context.shapes, camera.ratio
    place = float(camera.left), float(camera.top), float(camera.scale_x), float(camera.scale_y)
    view = *place, DOT_RADIUS * ratio, 0.0, float(ratio), 0.0
    line = np.zeros((camera.height, camera.width), np.uint8)
    arrays = shapes.xy, shapes.ring_start, shapes.part_start, shapes.row_start
    plain_if_small(trace, shapes.small)(*arrays, context.in_view(camera), view, line)
    line = widened(line, 0.5 * (1.2 * ratio - 1))
    halo = widened(line, 0.8 * ratio) // 3
    return [_tinted(halo, ink.paper), _tinted(line, context.colour or ink.text)]


def widened(cover: np.ndarray, pixels: float) -> np.ndarray:
    """By this much on each side, which may be a fraction."""
    while pixels > 0:
        share = np.uint16(256 * min(pixels, 1))
        for axis in (0, 1):
            source = np.moveaxis(cover, axis, 0)
            spill = np.zeros_like(source, np.uint16)
            spill[1:] = source[:-1]
            np.maximum(spill[:-1], source[1:], out=spill[:-1])
            cover = np.moveaxis(np.minimum(source + (spill * share >> 8), 255).astype(np.uint8), 0, axis)
        pixels -= 1
    return cover


def _tinted(cover: np.ndarray, colour: str) -> np.ndarray:
    red, green, blue = bytes.fromhex(colour[1:7])
    return premultiplied((red, green, blue)).take(cover, mode="wrap")
