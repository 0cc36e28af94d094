"""One map's pixels: its theme's colours, looked up through the raster's row numbers."""

from typing import TYPE_CHECKING

import numpy as np

from geomatch.render.ink import Ink
from geomatch.render.maps.raster import Raster, premultiplied, window
from geomatch.render.maps.raster_kernels import Clip
from geomatch.workspace.themes import Theme

if TYPE_CHECKING:
    from PIL.Image import Image

_BORDER = premultiplied((16, 18, 22))
_FADED = 0.22


def rgb(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:7]), np.uint8).astype(np.float32)


def packed(colours: np.ndarray) -> np.ndarray:
    parts = (colours + 0.5).astype(np.uint32)
    return np.asarray(np.uint32(0xFF000000) | parts[..., 0] << 16 | parts[..., 1] << 8 | parts[..., 2])


class Colouring:
    """Each row's colour as 0xffRRGGBB, and the background's last, so that row -1 finds it."""

    def __init__(self, theme: Theme, ink: Ink, background: str) -> None:
        self.theme = theme
        tints = np.frombuffer(bytes.fromhex("".join(colour[1:] for colour in theme.colours)), np.uint8).reshape(-1, 3)
        haze, codes, shades = rgb(ink.haze), theme.codes, tints.astype(np.float32)
        if theme.strength is not None:
            steps = np.linspace(0.12, 1, 16, dtype=np.float32)[:, None]
            shades = (haze + (shades[:, None] - haze) * steps).reshape(-1, 3)
            codes = codes * 16 + (np.clip(theme.strength, 0, 1) * 15 + 0.5).astype(np.int32)
        paper = packed(rgb(background))
        self._bright = np.append(packed(shades).take(codes), paper)
        self._faded = np.append(packed(haze + (shades - haze) * _FADED).take(codes), paper)
        self.table, self._fading = self._bright, False

    def select(self, mask: np.ndarray, changed: np.ndarray | None = None) -> bool:
        """Returns whether rows other than `changed` got a new colour too."""
        fading = bool(mask.any())
        if changed is not None and fading and self._fading:
            self.table[changed] = np.where(mask[changed], self._bright[changed], self._faded[changed])
            return False
        self.table = np.where(np.append(mask, True), self._bright, self._faded) if fading else self._bright
        self._fading = fading
        return True


class Frame:
    """`pixels`, then the raster's outlines, then `borders`, drawn over each other, make the map."""

    def __init__(self, raster: Raster, colouring: Colouring) -> None:
        self.raster, self.colouring = raster, colouring
        self.pixels = np.empty(raster.rows.shape, np.uint32)
        borders = colouring.theme.borders
        self.borders = None if borders is None else border_image(raster, borders)
        self.repaint(raster.whole)

    def repaint(self, clip: Clip) -> None:
        area = window(clip)
        self.pixels[area] = self.colouring.table.take(self.raster.rows[area], mode="wrap")

    def image(self) -> np.ndarray:
        """RGBA bytes."""
        from PIL import Image

        size = self.pixels.shape[::-1]
        result = Image.frombuffer("RGBA", size, self.pixels, "raw", "BGRA", 0, 1)
        for layer in (self.raster.outlines, self.borders):
            if layer is not None:
                result = Image.alpha_composite(result, layer_image(layer))
        return np.asarray(result)


def layer_image(layer: np.ndarray) -> "Image":
    from PIL import Image

    return Image.frombuffer("RGBA", layer.shape[::-1], layer, "raw", "BGRa", 0, 1)


def border_image(raster: Raster, codes: np.ndarray) -> np.ndarray:
    """A softened line along the pixels where the code changes."""
    image = np.append(codes, -1).astype(np.int32).take(raster.plain_rows, mode="wrap")
    edge = np.zeros(image.shape, bool)
    edge[:, 1:] = image[:, 1:] != image[:, :-1]
    edge[1:] |= image[1:] != image[:-1]
    # Thinner and paler where the patches are small, or their borders would hide their colours.
    ratio = raster.camera.ratio
    crowding = ratio * int(np.count_nonzero(edge)) / max(int(np.count_nonzero(image >= 0)), 1)
    for i in range(round(ratio * (1.6 if crowding < 0.2 else 0.7)) - 1):
        to, source = (slice(None, -1), slice(1, None)) if i % 2 == 0 else (slice(1, None), slice(None, -1))
        edge[to] |= edge[source]
        edge[:, to] |= edge[:, source]
    cover = np.pad(edge.view(np.uint8), 1)
    cover = cover[:-2] + 5 * cover[1:-1] + cover[2:]
    cover = cover[:, :-2] + 5 * cover[:, 1:-1] + cover[:, 2:]
    strength = min(max(1.35 - 1.2 * crowding, 0.15), 1)
    return _BORDER.take((np.arange(50) * 5 * strength).astype(int)).take(cover)
