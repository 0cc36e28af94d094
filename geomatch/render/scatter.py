"""The camera and the axes of a scatter plot, for the window and for figures."""

from geomatch.analysis.scatter import Scatter
from geomatch.render.charts.drawing import LEADING, LINE, Mark, Text, line
from geomatch.render.charts.scale import Scale
from geomatch.render.ink import Ink
from geomatch.render.maps.camera import Camera

Box = tuple[float, float, float, float]
WHOLE: Box = (-0.04, -0.04, 1.04, 1.04)
BELOW = 4 + LINE + LEADING
_TICK = 4


def stretched(box: Box, width: int, height: int, ratio: float = 1.0) -> Camera:
    """A camera that fills the picture with the box, whatever their proportions."""
    left, bottom, right, top = box
    width = max(width, 1)
    height = max(height, 1)
    return Camera(width, height, left, top, width / (right - left), height / (top - bottom), ratio)


def margin(scatter: Scatter, box: Box, height: float) -> float:
    """The room that the upright axis takes to the left of a picture of that height."""
    return LINE + _TICK + _scales(scatter, box, 0, 1, height)[1].label_width


def axes(scatter: Scatter, box: Box, left: float, width: float, height: float, ink: Ink) -> list[Mark]:
    """Both axes, outside a picture of `box` that starts `left` pixels from the edge."""
    across, up = _scales(scatter, box, left, width, height)
    return [
        *across.level(height, height + _TICK, ink),
        *(mark for mark in up.upright(left - _TICK, left, ink) if not isinstance(mark, Text) or mark.y > -4),
        line(left - 1, 0, left - 1, height + 1, ink.muted),
        line(left - 1, height + 1, left + width, height + 1, ink.muted),
        Text(left, height + _TICK + LINE, width, LEADING, scatter.titles[0], ink.text),
        Text(0, 0, LEADING, height, scatter.titles[1], ink.text, turned=True),
    ]


def _scales(scatter: Scatter, box: Box, left: float, width: float, height: float) -> tuple[Scale, Scale]:
    x0, y0 = scatter.values(*box[:2])
    x1, y1 = scatter.values(*box[2:])
    return Scale(x0, x1, left, left + width), Scale(y0, y1, height, 0)
