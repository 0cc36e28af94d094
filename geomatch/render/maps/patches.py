"""The patches of pixels that clusters or zones cover: their borders, and the best place in each for a label."""

import math
from typing import NamedTuple

import numpy as np

from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.render.ink import DARK, LIGHT, Ink
from geomatch.render.maps.raster import Raster, premultiplied

EMPTY = -2
_DARK_BORDER, _LIGHT_BORDER = premultiplied((16, 18, 22)), premultiplied((240, 243, 247))
_REACH = 36
_PARED = 0.94


class Anchor(NamedTuple):
    """The pixel deepest inside a patch, how deep that is, and the patch's area."""

    code: int
    x: float
    y: float
    depth: float
    area: float


def patch_image(raster: Raster, codes: np.ndarray, reach: float) -> np.ndarray:
    """The code of each pixel, or EMPTY. Points and lines also take the ground within `reach` pixels that is nearest."""
    rows = raster.plain_rows
    if raster.shapes.kind != POLYGON and (rows >= 0).any():
        rows = _grown(rows, reach)
    return _coded(rows, codes)


def close_patches(raster: Raster, codes: np.ndarray) -> np.ndarray:
    """A `patch_image` in which points and lines take the ground between them, and little of that around them.

    So a border between them ends where they do.
    """
    rows = raster.plain_rows
    if raster.shapes.kind != POLYGON and (rows >= 0).any():
        from scipy.ndimage import distance_transform_edt

        spacing = min(math.sqrt(rows.size / len(codes)), max(rows.shape) / 4)
        reach = max(_REACH * raster.camera.ratio, spacing)
        margin = math.ceil(reach)  # or ground that reaches the frame would not be pared
        grown = _grown(np.pad(rows, margin, constant_values=-1), reach)
        grown[distance_transform_edt(grown >= 0) < _PARED * reach] = -1
        rows = grown[margin:-margin, margin:-margin]
    return _coded(rows, codes)


def _grown(rows: np.ndarray, reach: float) -> np.ndarray:
    from scipy.ndimage import distance_transform_edt

    distances, nearest = distance_transform_edt(rows < 0, return_indices=True)
    return np.where(distances < reach, rows[*nearest], -1)


def _coded(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.append(codes, EMPTY).astype(np.int32).take(rows, mode="wrap")


def edges(image: np.ndarray) -> np.ndarray:
    """The pixels that differ from the one to their left or above."""
    edge = np.zeros(image.shape, bool)
    edge[:, 1:] = image[:, 1:] != image[:, :-1]
    edge[1:] |= image[1:] != image[:-1]
    return edge


def rims(image: np.ndarray) -> np.ndarray:
    """The pixels on both sides of each edge."""
    return np.asarray(edges(image) | edges(image[::-1, ::-1])[::-1, ::-1])


def border_image(raster: Raster, codes: np.ndarray, ink: Ink = LIGHT) -> np.ndarray:
    """A softened line, as premultiplied ARGB, where the code changes. Rows with code -1 have no border of their own.

    Among points it runs midway between those of different codes.
    """
    ratio = raster.camera.ratio
    image = close_patches(raster, codes)
    edge = edges(np.maximum(image, -1))
    if raster.shapes.kind != POLYGON:
        edge &= ~edges(image == EMPTY)
    # Thinner and paler where the patches are small, or their borders would hide their colours.
    crowding = ratio * int(np.count_nonzero(edge)) / max(int(np.count_nonzero(image >= 0)), 1)
    is_bold = crowding < 0.2 and raster.shapes.kind == POLYGON
    thickness = round(ratio * (1.6 if is_bold else 0.7))
    for i in range(thickness - 1):
        to, source = (slice(None, -1), slice(1, None)) if i % 2 == 0 else (slice(1, None), slice(None, -1))
        edge[to] |= edge[source]
        edge[:, to] |= edge[:, source]
    strength = min(max(1.35 - 1.2 * crowding, 0.15), 1)
    colour = _LIGHT_BORDER if ink == DARK else _DARK_BORDER
    return _smoothed(edge, 2 if thickness > 1 else 1, colour.take((np.arange(246) * strength).astype(int)))


def _smoothed(line: np.ndarray, passes: int, shades: np.ndarray) -> np.ndarray:
    """A line of whole pixels in `shades` from clear to full. A blur evens out its steps, and contrast sharpens it."""
    cover = np.pad(line.astype(np.uint16), passes)
    for _ in range(passes):
        cover = cover[:-2] + 2 * cover[1:-1] + cover[2:]
        cover = cover[:, :-2] + 2 * cover[:, 1:-1] + cover[:, 2:]
    shade_of_cover = np.interp(np.linspace(0, 1, 16**passes + 1), (0.2, 0.7), (0, len(shades) - 1))
    return np.asarray(shades.take(shade_of_cover.astype(int)).take(cover))


def anchors(raster: Raster, codes: np.ndarray, step: float) -> list[Anchor]:
    """One for each code from 0 up that is in view, the roomiest first, in pixels that are 1/`step` of the raster's."""
    from scipy.ndimage import distance_transform_edt, uniform_filter

    image = patch_image(raster, codes, 5)
    framed = np.pad(image, 1, constant_values=EMPTY)
    depth = distance_transform_edt(~rims(framed))
    # Of equally deep pixels, the one with the deepest surroundings: the middle of a ridge and not its end.
    score = (depth + 0.5 * uniform_filter(depth, 31))[1:-1, 1:-1].ravel()
    if raster.shapes.kind == POINT:  # among its own kind, and not at a lone point with room to spare
        score = (score + 1) * uniform_filter((raster.plain_rows >= 0).astype(np.float32), 9).ravel()
    pixels = np.flatnonzero(image >= 0)
    pixels = pixels[np.argsort(-score[pixels], kind="stable")]
    found, first, sizes = np.unique(image.take(pixels), return_index=True, return_counts=True)
    result = []
    for i in np.argsort(first).tolist():
        y, x = divmod(int(pixels[first[i]]), image.shape[1])
        reach = float(depth[y + 1, x + 1] + 1) * step
        result.append(Anchor(int(found[i]), (x + 0.5) * step, (y + 0.5) * step, reach, int(sizes[i]) * step**2))
    return result
