"""An edge is straight in its own CRS and bends in another, so a long one gets more vertices on the way."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geomatch.core.progress import SILENT, Progress, chunks, in_parallel
from geomatch.geometry.date_line import Outlines, wrapped
from geomatch.geometry.wkb_kernels import POLYGON

Move = Callable[[np.ndarray], np.ndarray]
# All in metres.
TOLERANCE = 0.5
_LONGEST = 150_000  # a longer edge can bend both ways, with its middle in place
_SHORTEST = 1e-3
_TIGHTEST_BEND = 250_000  # as a radius, away from the poles
_AROUND_THE_WORLD = 1e8
_NOISE = 100
_CHUNK = 200_000
_MOST_JUMPS = 50_000


class Bend(NamedTuple):
    """A `move`, the metres in a unit before and after it, and how far an edge may then stray from its true course.

    Where it gives longitudes and latitudes, `turn` is their full circle, and with `wraps` they jump by that much.
    """

    move: Move
    metres_before: float
    metres_after: float
    turn: float = 0.0
    wraps: bool = False
    tolerance: float = TOLERANCE


def moved(xy: np.ndarray, move: Move, progress: Progress = SILENT) -> np.ndarray:
    """The points after the move, on all cores."""
    images = np.empty_like(xy)
    in_parallel(lambda some: np.copyto(images[some], move(xy[some])), chunks(len(xy), _CHUNK), progress)
    return images


def bent(outlines: Outlines, bend: Bend, progress: Progress = SILENT) -> Outlines:
    """The outlines after the move, with each edge halved until its parts follow its true course."""
    xy = outlines.xy
    images = moved(xy, bend.move, progress.part(0, 0.8))
    edges = _long_edges(outlines, images, bend)
    if not len(edges):
        return outlines._replace(xy=images)

    def divide(some: slice) -> tuple[np.ndarray, np.ndarray]:
        return _middles(edges[some, 0], xy[edges[some]], images[edges[some]], bend, progress)

    divided = in_parallel(divide, chunks(len(edges), _CHUNK // 10), progress.part(0.8, 1))
    after, added = (np.concatenate(arrays) for arrays in zip(*divided, strict=True))
    ring_start = outlines.ring_start + np.searchsorted(after, outlines.ring_start)
    return outlines._replace(xy=np.insert(images, after + 1, added, axis=0), ring_start=ring_start)


def _long_edges(outlines: Outlines, images: np.ndarray, bend: Bend) -> np.ndarray:
    """The two vertices of each edge that is long enough to bend, in order. An open ring has its closing edge too."""
    xy = outlines.xy
    is_long = np.zeros(len(xy), bool)
    for some in chunks(len(xy) - 1, _CHUNK):
        following = slice(some.start + 1, some.stop + 1)
        is_long[some] = _may_bend(xy[some], xy[following], images[some], images[following], bend)
    first = outlines.ring_start[:-1]
    last = outlines.ring_start[1:] - 1
    is_polygon = np.repeat(outlines.part_kind == POLYGON, np.diff(outlines.part_start))
    is_long[last] = is_polygon & _may_bend(xy[last], xy[first], images[last], images[first], bend)
    starts = np.flatnonzero(is_long)
    ring = np.searchsorted(last, starts)
    return np.column_stack([starts, np.where(starts == last[ring], first[ring], starts + 1)])


def _may_bend(a: np.ndarray, b: np.ndarray, image_a: np.ndarray, image_b: np.ndarray, bend: Bend) -> np.ndarray:
    """Beside a pole, a short edge is long in longitude."""
    metres = math.sqrt(8 * _TIGHTEST_BEND * bend.tolerance)
    with np.errstate(invalid="ignore"):
        is_long = (np.abs(b - a) > metres / bend.metres_before) | (
            np.abs(image_b - image_a) > metres / bend.metres_after
        )
    return np.asarray(is_long[:, 0] | is_long[:, 1])


def _middles(
    after: np.ndarray, ends: np.ndarray, images: np.ndarray, bend: Bend, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """For edges with these `ends` and `images` of them: the vertex that each new one comes `after`, and its image."""
    along = np.full(len(after), 0.5)
    step = 0.25
    added = []
    while len(after):
        progress.check()
        middles = (ends[:, 0] + ends[:, 1]) / 2
        middle_images = bend.move(middles)
        metres = np.abs(ends[:, 1] - ends[:, 0]).max(axis=1) * bend.metres_before
        halved = (metres > _LONGEST) | (_straying(images, middle_images, bend) > bend.tolerance)
        halved &= (metres > _SHORTEST) & (metres < _AROUND_THE_WORLD)
        if np.count_nonzero(halved & (metres < _NOISE)) > _MOST_JUMPS:  # the move jitters, and halving would not end
            halved &= metres >= _NOISE
        added.append((after[halved], along[halved], middle_images[halved]))
        ends = _halves(ends[halved], middles[halved])
        images = _halves(images[halved], middle_images[halved])
        again = _may_bend(ends[:, 0], ends[:, 1], images[:, 0], images[:, 1], bend)
        after = np.tile(after[halved], 2)[again]
        along = np.concatenate([along[halved] - step, along[halved] + step])[again]
        ends = ends[again]
        images = images[again]
        step /= 2
    after, along, points = (np.concatenate(arrays) for arrays in zip(*added, strict=True))
    order = np.lexsort([along, after])
    return after[order], points[order]


def _halves(ends: np.ndarray, middles: np.ndarray) -> np.ndarray:
    return np.concatenate([np.stack([ends[:, 0], middles], axis=1), np.stack([middles, ends[:, 1]], axis=1)])


def _straying(images: np.ndarray, middles: np.ndarray, bend: Bend) -> np.ndarray:
    """Metres from each edge's true middle to that of its chord.

    It is 0 where the move loses one of the three points, or throws it far off, as a polar map does the other pole.
    """
    with np.errstate(invalid="ignore"):
        chord = images[:, 1] - images[:, 0]
        half = middles - images[:, 0]
        if bend.wraps:
            chord[:, 0] = wrapped(chord[:, 0], bend.turn)
            half[:, 0] = wrapped(half[:, 0], bend.turn)
        dx, dy = (half - chord / 2).T
        if bend.turn:
            dx = dx * np.cos(middles[:, 1] * math.tau / bend.turn)
    reach = np.maximum(np.abs(images).max(axis=(1, 2)), np.abs(middles).max(axis=1))
    return np.where(reach * bend.metres_after < _AROUND_THE_WORLD, np.hypot(dx, dy) * bend.metres_after, 0)
