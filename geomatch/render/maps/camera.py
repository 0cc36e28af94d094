"""Between the map's coordinates and pixels."""

import math
from dataclasses import dataclass, replace

from geomatch.document.state import Box
from geomatch.geometry.projection import Projected
from geomatch.geometry.shapes import Shapes


@dataclass(frozen=True)
class Camera:
    """`left` and `top` are the map's coordinates at pixel (0, 0). `ratio` is device pixels to a logical one."""

    width: int
    height: int
    left: float
    top: float
    scale_x: float
    scale_y: float
    ratio: float = 1.0

    @classmethod
    def showing(cls, shapes: Shapes, box: Box | None, width: int, height: int, ratio: float = 1.0) -> "Camera":
        """All of a viewport, which is in the layer's own coordinates, or all of the layer.

        Degrees of longitude that are not projected are narrowed to their true length at the layer.
        """
        if box is not None and isinstance(shapes, Projected):
            box = shapes.projection.shown(box)
        x0, y0, x1, y1 = box or padded(shapes.extent, shapes, 0.025)
        middle = (shapes.extent[1] + shapes.extent[3]) / 2
        squeeze = max(math.cos(math.radians(middle)), 0.05) if shapes.geographic and abs(middle) <= 90 else 1.0
        width, height = max(width, 1), max(height, 1)
        scale = min(width / ((x1 - x0) * squeeze), height / (y1 - y0))
        left, top = (x0 + x1 - width / (scale * squeeze)) / 2, (y0 + y1 + height / scale) / 2
        return cls(width, height, left, top, scale * squeeze, scale, ratio)

    def to_pixels(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.left) * self.scale_x, (self.top - y) * self.scale_y

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        return self.left + x / self.scale_x, self.top - y / self.scale_y

    @property
    def box(self) -> Box:
        right, bottom = self.to_world(self.width, self.height)
        return self.left, bottom, right, self.top

    def viewport(self, shapes: Shapes) -> Box | None:
        """What `showing` takes to give this view again, in any projection. None if its middle is off the globe."""
        return viewport_of(self.box, shapes)

    def coarser(self, times: float) -> "Camera":
        """The same view in pixels that are this many times as wide."""
        width, height = math.ceil(self.width / times), math.ceil(self.height / times)
        return Camera(width, height, self.left, self.top, self.scale_x / times, self.scale_y / times)

    def panned(self, dx: float, dy: float) -> "Camera":
        return replace(self, left=self.left - dx / self.scale_x, top=self.top + dy / self.scale_y)

    def zoomed(self, factor: float, x: float, y: float, shapes: Shapes) -> "Camera":
        """About a pixel. It stops where the layer would be a dot, and before floats run out of digits."""
        x0, y0, x1, y1 = padded(shapes.extent, shapes, 0)
        span = self.height / self.scale_y
        finest, widest = 1e-10 * max(abs(x0), abs(y0), abs(x1), abs(y1)), 50 * max(x1 - x0, y1 - y0)
        factor = min(max(factor, min(span / widest, 1)), max(span / finest, 1))
        left, top = self.to_world(x - x / factor, y - y / factor)
        return replace(self, left=left, top=top, scale_x=self.scale_x * factor, scale_y=self.scale_y * factor)


def viewport_of(box: Box, shapes: Shapes) -> Box | None:
    """A box on the map in the layer's own coordinates. None if its middle is off the globe."""
    return shapes.projection.stored(box) if isinstance(shapes, Projected) else box


def padded(box: Box, shapes: Shapes, share: float) -> Box:
    """With a margin, and with some room around a single point or a level line."""
    x0, y0, x1, y1 = shapes.extent
    size = max(box[2] - box[0], box[3] - box[1])
    margin = size * max(share, 1e-6) or 0.01 * max(x1 - x0, y1 - y0) or 1.0
    margin = max(margin, 1e-11 * max(map(abs, box)))
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
