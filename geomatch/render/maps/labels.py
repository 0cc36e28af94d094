"""Names on a map, placed so that none touches another. One that finds no room is left out until the user zooms in."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from geomatch.core.formatting import printable
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.maps.themes import Theme
from geomatch.render.ink import readable_on
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.patches import Anchor, anchors
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scene import DOT_RADIUS, Context, Scene

LEADING, PADDING = 1.15, 1.5
_STEP, _GAP, _MOST_TRIED, _LONGEST = 2, 3.0, 1500, 60
Room = tuple[float, float, float, float]


class Lettering(NamedTuple):
    """The size of the text, and a function from a line and whether it is bold to its width, in logical pixels."""

    size: float
    width: Callable[[str, bool], float]


class Label(NamedTuple):
    """Centred lines about (x, y), in logical pixels. A `colour` of None is that of text.

    A cluster's label is bold, on a `badge` of the cluster's colour that fills its room.
    """

    lines: tuple[str, ...]
    x: float
    y: float
    width: float
    height: float
    colour: str | None = None
    badge: str | None = None

    @property
    def room(self) -> Room:
        """Left, top, right and bottom."""
        return self.x - self.width / 2, self.y - self.height / 2, self.x + self.width / 2, self.y + self.height / 2

    def rows(self) -> Iterator[tuple[str, float]]:
        """Each line, with the height of its middle."""
        height = self.height - 2 * PADDING if self.badge else self.height
        for i, line in enumerate(self.lines):
            yield line, self.y + height * ((i + 0.5) / len(self.lines) - 0.5)


def place_labels(
    scene: Scene, theme: Theme, camera: Camera, lettering: Lettering, taken: Sequence[Room] = ()
) -> list[Label]:
    """Those of the theme's clusters, and then of the context layers, inside the view and clear of `taken`."""
    placed: list[Label] = []
    if scene.cluster_labels and theme.labels:
        placed = _fitted(_of_clusters(scene.shapes, theme, camera, lettering), taken, camera)
    dots = [room for context in scene.context for room in _dots(context, camera)]
    wishes = [_of_context(context, camera, lettering) for context in reversed(scene.context) if context.labels]
    tried = chain.from_iterable(islice(wish, _MOST_TRIED) for wish in wishes)
    return placed + _fitted(tried, [*taken, *dots, *(label.room for label in placed)], camera)


def _fitted(wishes: Iterable[list[Label]], taken: Sequence[Room], camera: Camera) -> list[Label]:
    """Of each label's choices, the first that lies in view and is clear of all before it."""
    width, height = camera.width / camera.ratio, camera.height / camera.ratio
    rooms, placed = np.array(taken, float).reshape(-1, 4), []
    for choices in wishes:
        for label in choices:
            left, top, right, bottom = label.room
            if left < 0 or top < 0 or right > width or bottom > height:
                continue
            near = (rooms[:, :2] < (right + _GAP, bottom + _GAP)) & (rooms[:, 2:] > (left - _GAP, top - _GAP))
            if not near.all(axis=1).any():
                rooms = np.vstack([rooms, label.room])
                placed.append(label)
                break
    return placed


def _dots(context: Context, camera: Camera) -> list[Room]:
    """The middles of a point layer's dots, which no name should hide, unless they are a crowd."""
    rows = context.in_view(camera)
    if context.shapes.kind != POINT or len(rows) > _MOST_TRIED:
        return []
    pixels = np.column_stack(camera.to_pixels(*context.shapes.centres[rows].T)) / camera.ratio
    return [(x, y, x, y) for x, y in pixels.tolist()]


def _of_clusters(shapes: Shapes, theme: Theme, camera: Camera, lettering: Lettering) -> Iterator[list[Label]]:
    codes = np.where(theme.codes < len(theme.labels), theme.codes, -1)
    for anchor in _anchors(shapes, codes, camera):
        badge = theme.colours[anchor.code]
        label = _label(theme.texts[anchor.code], lettering, bold=True, colour=readable_on(badge))
        width, height = label.width + 6 * PADDING, label.height + 2 * PADDING
        yield _about(anchor, label._replace(width=width, height=height, badge=badge), camera)


def _of_context(context: Context, camera: Camera, lettering: Lettering) -> Iterator[list[Label]]:
    shapes = context.shapes
    if shapes.kind == POINT:
        for row in context.in_view(camera).tolist():
            if context.labels[row].strip():
                x, y = camera.to_pixels(*shapes.centres[row].tolist())
                label = _label(context.labels[row], lettering, colour=context.colour)
                yield _beside(x / camera.ratio, y / camera.ratio, label)
        return
    # Shapes of one name, such as the stretches of a road, share a label.
    texts, codes = np.unique(np.array(context.labels, object), return_inverse=True)
    for anchor in _anchors(shapes, codes, camera):
        label = _label(texts[anchor.code], lettering, colour=context.colour)
        if label.lines and (shapes.kind != POLYGON or anchor.area > 1.3 * label.width * label.height):
            yield _about(anchor, label, camera)


def _anchors(shapes: Shapes, codes: np.ndarray, camera: Camera) -> list[Anchor]:
    raster = Raster(shapes, camera.coarser(_STEP * camera.ratio))
    return anchors(raster, codes, _STEP)[:_MOST_TRIED]


def _label(text: str, lettering: Lettering, bold: bool = False, colour: str | None = None) -> Label:
    plain = printable(text[: _LONGEST + 1])
    if len(plain) > _LONGEST:
        plain = plain[: _LONGEST - 1] + "…"
    lines = tuple(textwrap.wrap(plain, max(11, len(plain) // 2 + 2), break_long_words=False))
    width = max((lettering.width(line, bold) for line in lines), default=0)
    return Label(lines, 0, 0, width, len(lines) * lettering.size * LEADING, colour)


def _about(anchor: Anchor, label: Label, camera: Camera) -> list[Label]:
    """On the anchor, or else as far from it as keeps the label's middle in the patch."""
    width, height, reach = camera.width / camera.ratio, camera.height / camera.ratio, 0.8 * anchor.depth
    if label.badge:  # a cluster should not go unnamed for lying close to another
        reach = max(reach, label.height + _GAP + 1)
    near = min(reach, label.height + _GAP + 1)
    choices = []
    for dx, dy in ((0, 0), (0, near), (0, -near), (near, 0), (-near, 0), (0, reach), (0, -reach)):
        x = min(max(anchor.x + dx, label.width / 2 + 1), width - label.width / 2 - 1)
        y = min(max(anchor.y + dy, label.height / 2 + 1), height - label.height / 2 - 1)
        choices.append(label._replace(x=x, y=y))
    return choices


def _beside(x: float, y: float, label: Label) -> list[Label]:
    dx, dy = label.width / 2 + DOT_RADIUS + _GAP + 1, label.height / 2 + DOT_RADIUS + _GAP
    return [label._replace(x=x + right, y=y + down) for right, down in ((dx, 0), (-dx, 0), (0, -dy), (0, dy))]
