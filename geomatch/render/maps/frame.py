"""One map's pixels: its theme's colours, looked up through the raster's row numbers."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from geomatch.maps.colours import NO_LABEL, NOT_CLUSTERED, OUTSIDE, UNMATCHED
from geomatch.maps.themes import Theme
from geomatch.render.ink import DARK, Ink
from geomatch.render.maps.lasting import lasting_image
from geomatch.render.maps.patches import border_image, rims
from geomatch.render.maps.raster import Raster, window
from geomatch.render.maps.raster_kernels import Clip

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["Colouring", "Frame", "border_image", "layer_image", "on_screen"]

_FADED = 0.22
_IN_THE_DARK = {UNMATCHED: "#3f4754", NO_LABEL: "#777e88", NOT_CLUSTERED: "#5d6168", OUTSIDE: "#2b3038"}


def on_screen(colour: str, ink: Ink) -> str:
    """A theme's colour as it is shown. Those that mean "nothing here" are pale, and would glare in the dark."""
    return _IN_THE_DARK.get(colour, colour) if ink == DARK else colour


def rgb(colour: str) -> np.ndarray:
    """Red, green and blue from 0 to 255."""
    return np.frombuffer(bytes.fromhex(colour[1:7]), np.uint8).astype(np.float32)


def packed(colours: np.ndarray, opacity: float = 1.0) -> np.ndarray:
    """Rows of red, green and blue as premultiplied 0xAARRGGBB."""
    parts = (colours * opacity + 0.5).astype(np.uint32)
    alpha = np.uint32(int(255 * opacity + 0.5) << 24)
    return np.asarray(alpha | parts[..., 0] << 16 | parts[..., 1] << 8 | parts[..., 2])


class Colouring:
    """`table` has each row's colour as premultiplied 0xAARRGGBB, and the background's last, so that row -1 finds it.

    `colours` are those of the legend's entries. A `background` of None is clear, for a map over a basemap.
    """

    def __init__(self, theme: Theme, ink: Ink, background: str | None, opacity: float = 1.0) -> None:
        self.theme, self.ink, self.opaque = theme, ink, background is not None and opacity == 1
        self.colours = [on_screen(colour, ink) for colour in theme.colours]
        digits = "".join(colour[1:] for colour in self.colours)
        shades = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 3).astype(np.float32)
        haze, codes = rgb(ink.haze), theme.codes
        if theme.strength is not None:
            steps = np.linspace(0.12, 1, 16, dtype=np.float32)[:, None]
            shades = (haze + (shades[:, None] - haze) * steps).reshape(-1, 3)
            codes = codes * 16 + (np.clip(theme.strength, 0, 1) * 15 + 0.5).astype(np.int32)
        paper = np.uint32(0) if background is None else packed(rgb(background))
        self._bright = np.append(packed(shades, opacity).take(codes), paper)
        self._faded = np.append(packed(haze + (shades - haze) * _FADED, opacity).take(codes), paper)
        self._gain = (self._bright - self._faded)[:-1]
        self._mixed = self._faded.copy()
        self.table = self._bright

    def select(self, mask: np.ndarray, changed: np.ndarray | None = None) -> bool:
        """Fade the rows outside `mask`, unless it is empty. `changed` are those that differ from the last mask.

        Returns whether other rows got a new colour too.
        """
        if changed is not None and len(changed) < len(mask) // 16:
            self._mixed[changed] = self._faded[changed] + self._gain[changed] * mask[changed]
        else:
            np.multiply(self._gain, mask, out=self._mixed[:-1])
            self._mixed[:-1] += self._faded[:-1]
        before, self.table = self.table, self._mixed if mask.any() else self._bright
        return changed is None or self.table is not before


class Frame:
    """`pixels`, then `outlines`, then `borders`, drawn over each other, make the map."""

    def __init__(self, raster: Raster, colouring: Colouring) -> None:
        self.raster, self.colouring = raster, colouring
        self.pixels = np.empty(raster.rows.shape, np.uint32)
        self.repaint(raster.whole)

    @cached_property
    def outlines(self) -> np.ndarray:
        """Of every row or, where the rows are pieces, only of the shapes that they were cut from."""
        wholes = self.colouring.theme.outlines
        if wholes is None:
            return self.raster.outlines
        image = np.append(wholes, -2).astype(np.int32).take(self.raster.plain_rows, mode="wrap")
        return np.asarray(self.raster.plain_outlines() * rims(image))

    @cached_property
    def borders(self) -> np.ndarray | None:
        """The lines between the theme's bordered clusters, and its lasting borders."""
        theme, ink = self.colouring.theme, self.colouring.ink
        image = None if theme.borders is None else border_image(self.raster, theme.borders, ink)
        if theme.lasting is None:
            return image
        lasting = lasting_image(self.raster, theme.lasting, ink)
        return lasting if image is None else np.maximum(image, lasting)

    def repaint(self, clip: Clip) -> None:
        """Follow the raster and the colouring in these pixels."""
        area = window(clip)
        self.pixels[area] = self.colouring.table.take(self.raster.rows[area], mode="wrap")

    def image(self, outlines: np.ndarray | None = None) -> np.ndarray:
        """RGBA bytes, with other `outlines` if they are given."""
        from PIL import Image

        result = layer_image(self.pixels)
        for layer in (self.outlines if outlines is None else outlines, self.borders):
            if layer is not None:
                result = Image.alpha_composite(result, layer_image(layer))
        return np.asarray(result)


def layer_image(layer: np.ndarray) -> "Image":
    """Premultiplied ARGB as a picture."""
    from PIL import Image

    return Image.frombuffer("RGBA", layer.shape[::-1], layer, "raw", "BGRa", 0, 1)
