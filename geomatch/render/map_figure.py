"""One map or a grid of maps as a figure, each with its title, legend and scale bar."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from geomatch.geometry.shapes import Shapes
from geomatch.render import figures
from geomatch.render.charts.drawing import LINE, Mark, Rect, Shape, Text, text_width
from geomatch.render.figures import MARGIN
from geomatch.render.ink import LIGHT
from geomatch.render.map_artist import MapArtist, background_of
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster import Raster
from geomatch.workspace.state import Box
from geomatch.workspace.themes import Theme

MAX_ENTRIES = 120
_WIDTH = 500


def map_figure(
    shapes: Shapes, themes: Sequence[Theme], viewports: Sequence[Box | None] = (), selected: np.ndarray | None = None
) -> Figure:
    viewports = list(viewports) or [None] * len(themes)
    selected = np.zeros(len(shapes), bool) if selected is None else selected
    probe = Camera.showing(shapes, viewports[0], 100, 100)
    x0, y0, x1, y1 = viewports[0] or shapes.extent
    tall = (y1 - y0) * probe.scale_y / ((x1 - x0) * probe.scale_x) if x1 > x0 else 1
    width = math.ceil(max(_WIDTH, *(1.42 * text_width(theme.title) for theme in themes)))
    height = int(_WIDTH * min(max(tall, 0.5), 1.2))
    notes = [figures.wrapped(theme.note, width) for theme in themes]
    head = LINE + 10 + 15 * max(map(len, notes))
    legends = [_legend(theme, selected, width) for theme in themes]
    cell = width + 2 * MARGIN, head + height + 2 * LINE + max(depth for _, depth in legends) + 2 * MARGIN
    across = len(themes) if len(themes) < 4 else math.ceil(math.sqrt(len(themes)))
    figure, axes = figures.page(across * cell[0], math.ceil(len(themes) / across) * cell[1])
    rasters: dict[Camera, Raster] = {}
    for i, (theme, viewport) in enumerate(zip(themes, viewports, strict=True)):
        x, y = i % across * cell[0] + MARGIN, i // across * cell[1] + MARGIN
        figures.heading(axes, x, y, theme.title, notes[i])
        figures.paint(axes, [Rect(x, y + head, width, height, background_of(theme))])
        axes.add_artist(
            MapArtist(shapes, theme, viewport, selected, (x, y + head, width, height), axes.transData, rasters)
        )
        figures.paint(axes, _scale_bar(shapes, Camera.showing(shapes, viewport, width, height)), x, y + head + height)
        figures.paint(axes, legends[i][0], x, y + head + height + 2 * LINE)
    return figure


def _legend(theme: Theme, selected: np.ndarray, width: float) -> tuple[list[Mark], float]:
    counts = np.bincount(theme.codes[selected], minlength=len(theme.texts)) if selected.any() else None
    shown = np.sort(np.argsort(-theme.counts, kind="stable")[:MAX_ENTRIES]).tolist()
    texts = [theme.entry(i, counts) for i in shown]
    across = max(int(width // (max(map(text_width, texts), default=0) + 28)), 1)
    down = math.ceil(len(texts) / across)
    marks: list[Mark] = []
    for at, (i, text) in enumerate(zip(shown, texts, strict=True)):
        x, y = at // down * width / across, at % down * LINE
        marks += [
            Rect(x, y + 3, 12, 12, theme.colours[i], "#5f6b7a80"),
            Text(x + 17, y, 0, LINE, text, LIGHT.text, "left"),
        ]
    if len(theme.texts) > len(shown):
        marks.append(
            Text(0, down * LINE, 0, LINE, f"and {len(theme.texts) - len(shown):,} smaller ones", LIGHT.muted, "left")
        )
        down += 1
    return marks, down * LINE


def metres_per_pixel(shapes: Shapes, camera: Camera) -> float | None:
    """On the ground, across the middle of the view."""
    from pyproj import Transformer

    crs = shapes.crs
    if crs is None or crs.geodetic_crs is None or (geod := crs.get_geod()) is None:
        return None
    ends = [camera.to_world(camera.width / 2 + step, camera.height / 2) for step in (-0.5, 0.5)]
    unproject = Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True).transform
    distance = geod.inv(*unproject(*ends[0]), *unproject(*ends[1]))[2]
    return distance if 0 < distance < math.inf else None


def _scale_bar(shapes: Shapes, camera: Camera) -> list[Mark]:
    metres = metres_per_pixel(shapes, camera)
    per_pixel = metres or 1 / camera.scale_x
    power = 10 ** math.floor(math.log10(120 * per_pixel))
    length = max(step * power for step in (1, 2, 5) if step * power <= 120.001 * per_pixel)
    text = f"{length:,g} map units" if not metres else f"{length / 1000:,g} km" if length >= 1000 else f"{length:g} m"
    end = length / per_pixel
    bar = Shape(np.array([[0, 10], [0, 16], [end, 16], [end, 10]]), None, LIGHT.text)
    return [bar, Text(end + 6, 4, 0, LINE, text, LIGHT.text, "left")]
