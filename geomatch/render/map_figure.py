"""Maps as the panels of a figure, each with its legend and scale bar."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from geomatch.geometry.shapes import Shapes
from geomatch.render.charts.drawing import LINE, Mark, Rect, Room, Shape, Text, moved, text_width
from geomatch.render.charts.legend import NO_LEGEND, Entry, Legend, column_width, legend
from geomatch.render.figures import Body, Panel, figure_of
from geomatch.render.ink import LIGHT
from geomatch.render.layout import AUTOMATIC, Layout
from geomatch.render.map_artist import MapArtist, background_of
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster import Raster
from geomatch.render.sheet import Sheet
from geomatch.workspace.state import Box
from geomatch.workspace.themes import Theme

_GAP = 8


def map_figure(
    shapes: Shapes,
    themes: Sequence[Theme],
    viewports: Sequence[Box | None] = (),
    selected: np.ndarray | None = None,
    layout: Layout = AUTOMATIC,
) -> Figure:
    """One figure of the panels of `map_panels`."""
    return figure_of(map_panels(shapes, themes, viewports, selected), layout)


def map_panels(
    shapes: Shapes, themes: Sequence[Theme], viewports: Sequence[Box | None] = (), selected: np.ndarray | None = None
) -> list[Panel]:
    """A map for each theme, of its viewport or else of the whole layer. Shapes that are not `selected` fade."""
    mask = np.zeros(len(shapes), bool) if selected is None else selected
    rasters: dict[Camera, Raster] = {}
    width = 520 if len(themes) == 1 else 380
    return [
        Panel(theme.title, theme.note, width, 190, partial(_lay_out, shapes, theme, viewport, mask, rasters))
        for theme, viewport in zip(themes, viewports or [None] * len(themes), strict=True)
    ]


def legend_entries(theme: Theme, selected: np.ndarray, in_view: np.ndarray | None = None) -> list[Entry]:
    """The theme's entries, with their counts. Given the rows `in_view`, only their clusters, and only they count."""
    rows = np.ones(len(selected), bool) if in_view is None else in_view
    counts = np.bincount(theme.codes[rows], minlength=len(theme.texts))
    chosen = np.bincount(theme.codes[rows & selected], minlength=len(theme.texts)) if selected.any() else None
    classes = len(theme.breaks) - 1
    entries = []
    for i, count in enumerate(counts.tolist()):
        if count or in_view is None or i < classes:
            share = "" if chosen is None else f"{chosen[i]:,}/"
            entries.append(Entry(f"{theme.texts[i]} ({share}{count:,})", theme.colours[i], count))
    return entries


def with_legend(entries: Sequence[Entry], room: Room, tall: float, margin: float) -> tuple[int, int, Legend]:
    """The width and height of a picture, `tall` times as high as wide, and its legend beside or below it.

    `margin` is kept free under the picture. The legend's height is that of the whole.
    """
    if not room.key:
        entries = []
    beside = min(column_width(entries), 0.35 * room.width)
    if entries and room.width >= 280 and (room.width >= 450 or room.width * tall > room.height):
        width = room.width - beside - _GAP
        height = min(width * tall, room.height - margin)
        key = legend(entries, beside, math.inf, room.ink)
        if key.height <= height + margin:
            width = min(width, max(height / tall, 0.6 * width))
            return int(width), int(height), Legend(moved(key.marks, width + _GAP, 0), height + margin)
    key = legend(entries, room.width, 0.45 * room.height, room.ink) if entries else NO_LEGEND
    height = min(room.width * tall, room.height - margin - key.height - 3)
    top = height + margin + 3
    return int(room.width), int(height), Legend(moved(key.marks, 0, top), top + key.height)


def _lay_out(
    shapes: Shapes, theme: Theme, viewport: Box | None, selected: np.ndarray, rasters: dict[Camera, Raster], room: Room
) -> Body:
    aim = partial(Camera.showing, shapes, viewport)
    probe = aim(100, 100)
    x0, y0, x1, y1 = viewport or shapes.extent
    tall = (y1 - y0) * probe.scale_y / ((x1 - x0) * probe.scale_x) if x1 > x0 else 1
    tall = min(max(tall, 0.4), 1.25)
    in_view = None if viewport is None else _in_view(shapes, aim(400, round(400 * tall)))
    entries = legend_entries(theme, selected, in_view)
    width, height, key = with_legend(entries, room, tall, LINE)
    if viewport is not None:
        width = min(width, round(height / tall))  # or it would show more than the legend lists

    def picture(sheet: Sheet, x: float, y: float) -> None:
        place = x, y, width, height
        sheet.axes.add_artist(MapArtist(shapes, theme, aim, selected, place, sheet.axes.transData, rasters))

    bar = moved(_scale_bar(shapes, aim(width, height)), 0, height)
    return Body(key.height, [Rect(0, 0, width, height, background_of(theme)), *bar, *key.marks], picture)


def _in_view(shapes: Shapes, camera: Camera) -> np.ndarray | None:
    """The rows that have a pixel or their centre in the picture. None if that is all of them."""
    left, bottom, right, top = camera.box
    x, y = shapes.centres.T
    seen = np.append((left <= x) & (x <= right) & (bottom <= y) & (y <= top), False)
    seen[Raster(shapes, camera, compiled=True).rows] = True
    return None if (seen[:-1] | np.isnan(x)).all() else seen[:-1]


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
    longest = min(120, camera.width / 3) * per_pixel
    power = 10 ** math.floor(math.log10(longest))
    length = max(step * power for step in (1, 2, 5) if step * power <= 1.00001 * longest)
    if not metres:
        text = f"{length:,g} map units"
    elif length >= 1000:
        text = f"{length / 1000:,g} km"
    else:
        text = f"{length:g} m"
    end = length / per_pixel
    bar = Shape(np.array([[1, 6], [1, 11], [end + 1, 11], [end + 1, 6]]), None, LIGHT.text)
    return [bar, Text(end + 6, 0, min(text_width(text), camera.width - end - 6), LINE, text, LIGHT.text, "left")]
