"""One viewport of a layer as an image of row numbers, which all its maps share whatever their colours."""

import math

import numpy as np

from geomatch.core import jit
from geomatch.core.progress import chunks, in_parallel, thread_count
from geomatch.geometry.shapes import Shapes, bounds_around
from geomatch.geometry.wkb_kernels import POINT
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster_kernels import Clip, View, draw, draw_specks, in_box, last_in_slots, room_for, slots

_FEW, _DOT = 1000, 4.0


def premultiplied(colour: tuple[int, int, int]) -> np.ndarray:
    """ARGB of one colour at each opacity."""
    alpha = np.arange(256, dtype=np.uint32)
    red, green, blue = (alpha * part // 255 for part in colour)
    return alpha << 24 | red << 16 | green << 8 | blue


_OUTLINE = premultiplied((44, 50, 60))


class Raster:
    """`rows` has -1 for the background, and `outlines` is premultiplied ARGB. Both have the selection on top.

    Until the compiled loops are loaded, the interpreter draws a small layer, unless `compiled` says otherwise.
    """

    def __init__(self, shapes: Shapes, camera: Camera, compiled: bool | None = None) -> None:
        self.shapes, self.camera = shapes, camera
        self.whole: Clip = (0, 0, camera.width, camera.height)
        self._small = shapes.small if compiled is None else not compiled
        self._radius = point_radius(shapes, camera)
        self._half = camera.ratio * (1.2 if len(shapes) < 5000 else 0.75)
        self.rows = np.full((camera.height, camera.width), -1, np.int32)
        self._ink = np.zeros(self.rows.shape, np.uint8)
        self.outlines = np.empty(self.rows.shape, np.uint32)
        everything = np.arange(len(shapes))

        def band(lines: slice) -> np.ndarray:
            painted = np.zeros(len(shapes) + 1, np.int32)
            self._draw(everything, (0, lines.start, camera.width, lines.stop), 0.0, painted)
            _OUTLINE.take(self._ink[lines], out=self.outlines[lines], mode="wrap")
            return np.stack([painted[:-1], np.bincount(self.rows[lines].ravel() + 1, minlength=len(painted))[1:]])

        # Shapes are seldom spread evenly, so threads share out several bands. But each band goes through all rows.
        count = 1 if self._small else thread_count() * (3 if len(shapes) < 50_000 else 1)
        bands = chunks(camera.height, math.ceil(camera.height / count))
        painted, shown = sum(in_parallel(band, bands))  # type: ignore[misc]
        self._unseen = painted == 0
        self._buried = (shown < painted) | self._unseen
        self._plain = self.rows.copy(), self._ink.copy()
        if len(shapes) > _FEW:
            self._slots, logical = np.zeros(len(shapes), np.int32), camera.coarser(camera.ratio)
            self._grid = logical.width, logical.height
            give_slots = jit.plain_if_small(slots, self._small)
            self._slot_count = give_slots(shapes.bounds, self._buried, self._view(0), *self._grid, self._slots)
        self._mask, self._few, self._dirty = np.zeros(len(shapes), bool), True, self.whole

    def _view(self, smallest: float) -> View:
        camera = self.camera
        place = float(camera.left), float(camera.top), float(camera.scale_x), float(camera.scale_y)
        return *place, float(self._radius), float(self._half), float(camera.ratio), float(smallest)

    def _draw(self, rows: np.ndarray, clip: Clip, smallest: float, painted: np.ndarray, slivers: bool = False) -> None:
        shapes, view = self.shapes, self._view(smallest)
        draw_rows = jit.plain_if_small(draw, self._small)
        targets = self.rows, self._ink, painted
        crossings = 16
        while len(rows):
            room = room_for(clip[3], crossings)
            done = draw_rows(*shapes.arrays, shapes.bounds, rows, view, clip, *targets, slivers, room)
            rows = rows[done:]
            crossings *= 4

    def lift(self, mask: np.ndarray, changed: np.ndarray | None = None) -> Clip:
        """Draw selected shapes over those that hide them. Returns the pixels in which the selection changed.

        `changed` are the rows that differ from the last mask. A few tiny shapes are enlarged, so that they are found.
        """
        if mask is self._mask:
            return self._dirty
        count = int(np.count_nonzero(mask))
        if changed is None and not count and not self._mask.any():
            return self.whole
        few = count <= _FEW
        clip = self.whole if changed is None or few != self._few else self._around(changed)
        self._mask, self._few, self._dirty = mask, few, clip
        area = window(clip)
        self.rows[area], self._ink[area] = self._plain[0][area], self._plain[1][area]
        if few:
            rows = np.flatnonzero(mask)
            x0, y0, x1, y1 = self.shapes.bounds[rows].T
            size = np.maximum((x1 - x0) * self.camera.scale_x, (y1 - y0) * self.camera.scale_y)
            rows = rows[self._buried[rows] | (size < _DOT * self.camera.ratio)]
        else:
            rows = self._lift_specks(mask, clip)
        if len(rows) and clip[0] < clip[2] and clip[1] < clip[3]:
            unseen, smallest = self._unseen[rows], _DOT * self.camera.ratio if few else 2.0
            for slivers in (False, True):
                self._draw(rows[unseen == slivers], clip, smallest, np.zeros(0, np.int32), slivers)
        self.outlines[area] = _OUTLINE.take(self._ink[area], mode="wrap")
        return clip

    def _lift_specks(self, mask: np.ndarray, clip: Clip) -> np.ndarray:
        """Draw the selected specks, and return the larger shapes that are still to be drawn."""
        last, (across, down) = np.full(self._slot_count, -1, np.int32), self._grid
        small = self.shapes.has_few_rows
        jit.plain_if_small(last_in_slots, small)(mask, self._slots, last)
        specks, larger = np.split(last[1:], [across * down])
        grid = specks.reshape(down, across)
        jit.plain_if_small(draw_specks, small)(grid, self._view(0), clip, self.rows, self._ink)
        return larger[larger >= 0].astype(np.int64)

    def _around(self, rows: np.ndarray) -> Clip:
        if len(rows) > 50_000:
            return self.whole
        box, camera = bounds_around(self.shapes.bounds.take(rows, axis=0)), self.camera
        if box is None:
            return 0, 0, 0, 0
        reach = max(self._radius, _DOT * camera.ratio) + 2 + camera.ratio
        (x0, y0), (x1, y1) = camera.to_pixels(box[0], box[3]), camera.to_pixels(box[2], box[1])
        left, right = (int(min(max(x, 0), camera.width)) for x in (x0 - reach, x1 + reach))
        top, bottom = (int(min(max(y, 0), camera.height)) for y in (y0 - reach, y1 + reach))
        return left, top, right, bottom

    @property
    def plain_rows(self) -> np.ndarray:
        """`rows` with no selection on top."""
        return self._plain[0]

    def plain_outlines(self) -> np.ndarray:
        """`outlines` with no selection on top."""
        return _OUTLINE.take(self._plain[1], mode="wrap")


def window(clip: Clip) -> tuple[slice, slice]:
    """The part of an image inside a clip."""
    return slice(clip[1], clip[3]), slice(clip[0], clip[2])


def point_radius(shapes: Shapes, camera: Camera) -> float:
    """In pixels: smaller, the more points are in view. 0 for a layer without points."""
    if not (shapes.part_kind == POINT).any():
        return 0.0
    visible = np.count_nonzero(jit.plain_if_small(in_box, shapes.small)(shapes.centres, *camera.box))
    spacing = math.sqrt(camera.width * camera.height / max(int(visible), 1))
    return min(max(0.4 * spacing, camera.ratio), 4.5 * camera.ratio)
