"""Marks painted by matplotlib."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Transform

from geomatch.render.charts.drawing import FONT_SIZE, Mark, Rect, Shape, Text, shortened
from geomatch.render.fonts import lettered


class Sheet:
    """Axes on which `page` counts a drawing's pixels from the top left, whatever their limits become.

    Text is `text_size` points high, and a pixel `points`.
    """

    def __init__(self, axes: Axes, width: float, height: float, text_size: float) -> None:
        self.axes = axes
        self.points = text_size / FONT_SIZE
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        self.size = width, height
        self.page: Transform = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + axes.transAxes
        self.clips_text = False

    def paint(self, marks: Sequence[Mark], dx: float = 0, dy: float = 0, level: float = 2) -> None:
        """Add the marks, moved by `dx` and `dy`, at matplotlib's z-order `level`. Text lies on top."""
        for mark in marks:
            if isinstance(mark, Text) and mark.text:
                self.write(mark._replace(x=mark.x + dx, y=mark.y + dy))
        shapes = [_as_shape(mark) for mark in marks if not isinstance(mark, Text)]
        offset = np.array([dx, dy])
        for is_line, group in groupby(shapes, lambda shape: shape.fill is None):
            run = list(group)
            if is_line:
                for shape in run:
                    width = shape.width * self.points
                    points = shape.points + offset
                    line = Line2D(*points.T, color=shape.stroke, linewidth=width, zorder=level, transform=self.page)
                    self.axes.add_line(line)
            else:
                areas = PolyCollection(
                    [shape.points + offset for shape in run],
                    facecolors=[shape.fill or "none" for shape in run],
                    edgecolors=[shape.stroke or "none" for shape in run],
                    linewidths=[shape.width * self.points for shape in run],
                    zorder=level,
                    transform=self.page,
                )
                self.axes.add_collection(areas, autolim=False)

    def write(self, mark: Text, size: float = FONT_SIZE) -> None:
        """Add one text, `size` pixels high. Like on screen, it is shortened to its box, and never read as TeX."""
        length = mark.h if mark.turned else mark.w
        fitted = shortened(mark.text, (length + 3) * FONT_SIZE / size, mark.bold)
        text, font = lettered(fitted, size * self.points, mark.bold)
        along = {"left": 0, "center": 0.5, "right": 1}[mark.align]
        x, y = (0.5, 1 - along) if mark.turned else (along, 0.5)
        self.axes.text(
            mark.x + x * mark.w,
            mark.y + y * mark.h,
            text,
            color=mark.colour,
            fontproperties=font,
            ha=mark.align,
            va="center",
            rotation=90 if mark.turned else 0,
            rotation_mode="anchor",
            parse_math=False,
            usetex=False,
            zorder=9,
            transform=self.page,
            clip_on=self.clips_text,
        )


def _as_shape(mark: Rect | Shape) -> Shape:
    if isinstance(mark, Shape):
        return mark
    corners = np.array([[0, 0], [mark.w, 0], [mark.w, mark.h], [0, mark.h], [0, 0]]) + np.array([mark.x, mark.y])
    return Shape(corners, mark.fill, mark.stroke, 0.7 if mark.fill else 1.5)
