"""Borders that are as strong as they are lasting."""

import numpy as np

from geomatch.document.packed import LinkShares
from geomatch.render.ink import DARK, LIGHT, Ink
from geomatch.render.maps.patches import close_patches
from geomatch.render.maps.raster import Raster, premultiplied


def lasting_image(raster: Raster, shares: LinkShares, ink: Ink = LIGHT) -> np.ndarray:
    """Lines between neighbours, as premultiplied ARGB: darker and wider where their share is higher."""
    from scipy.ndimage import maximum_filter, uniform_filter

    ratio = raster.camera.ratio
    rows = close_patches(raster, np.arange(shares.n))
    strength = np.zeros(rows.shape, np.float32)
    for here, there, marks in (rows[1:], rows[:-1], strength[1:]), (rows[:, 1:], rows[:, :-1], strength[:, 1:]):
        edge = (here != there) & (here >= 0) & (there >= 0)
        marks[edge] = np.maximum(marks[edge], shares.between(here[edge], there[edge]))
    wide = maximum_filter(strength, round(2 * ratio))
    cover = np.maximum(maximum_filter(strength, max(round(ratio), 1)), wide * wide)
    cover = 0.6 * cover + 0.4 * uniform_filter(cover, 3)
    colour = premultiplied((240, 243, 247) if ink == DARK else (16, 18, 22))
    return np.asarray(colour.take((255 * np.clip(cover, 0, 1)).astype(int)))
