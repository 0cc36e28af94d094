"""Maps as the panels of a figure, each with its legend and scale bar."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from geomatch.geometry.shapes import Shapes
from geomatch.progress import SILENT, Progress
from geomatch.render.charts.drawing import LINE, Mark, Rect, Room, Shape, Text, moved, text_width
from geomatch.render.charts.legend import NO_LEGEND, Entry, Legend, column_width, legend
from geomatch.render.figures import Body, Panel
from geomatch.render.ink import LIGHT
from geomatch.render.map_artist import MapArtist, background_of
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.printing import overprint
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scale import scale_bar
from geomatch.render.maps.scene import Scene, scene_of
from geomatch.render.sheet import Sheet
from geomatch.workspace.document import Document
from geomatch.workspace.maps.base import theme as theme_of
from geomatch.workspace.state import Box, MapSpec
from geomatch.workspace.themes import Theme

_GAP = 8


def document_panels(
    document: Document,
    specs: Sequence[MapSpec],
    viewports: Sequence[Box | None] = (),
    selected: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> list[Panel]:
    """These maps of a document, as `map_panels` draws them. Under a subset, they show its rows alone."""
    inner = document.narrowed()
    themes = [theme_of(inner, spec, progress.step(i, len(specs))) for i, spec in enumerate(specs)]
    if selected is not None and document.inside is not None:
        selected = selected[document.inside]
    return map_panels(scene_of(inner, progress), themes, viewports, selected)


def map_panels(
    scene: Scene, themes: Sequence[Theme], viewports: Sequence[Box | None] = (), selected: np.ndarray | None = None
) -> list[Panel]:
    """A map for each theme, of its viewport or else of the whole layer. Shapes that are not `selected` fade."""
    mask = np.zeros(len(scene.shapes), bool) if selected is None else selected
    rasters: dict[Camera, Raster] = {}
    width = 520 if len(themes) == 1 else 380
    return [
        Panel(theme.title, theme.note, width, 190, 1.2, partial(_lay_out, scene, theme, viewport, mask, rasters))
        for theme, viewport in zip(themes, viewports or [None] * len(themes), strict=True)
    ]


def legend_entries(theme: Theme, selected: np.ndarray, in_view: np.ndarray | None = None) -> list[Entry]:
    """The theme's entries, with their counts. Given the rows `in_view`, only their clusters, and only they count."""
    rows = np.ones(len(selected), bool) if in_view is None else in_view
    counts = np.bincount(theme.codes[rows], minlength=len(theme.texts))
    totals, chosen = theme.totals_of(rows), theme.totals_of(rows & selected) if selected.any() else None
    classes = len(theme.breaks) - 1
    entries = []
    for i, count in enumerate(counts.tolist()):
        if count or in_view is None or i < classes:
            entries.append(Entry(theme.entry(i, chosen, totals), theme.colours[i], totals[i].item()))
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
    scene: Scene, theme: Theme, viewport: Box | None, selected: np.ndarray, rasters: dict[Camera, Raster], room: Room
) -> Body:
    shapes = scene.shapes
    aim = partial(Camera.showing, shapes, viewport)
    # A very low picture is scaled by the view's height, and a very narrow one by its width.
    tall = min(max(aim(1, 10**6).scale_x / aim(10**6, 1).scale_x, 0.4), 1.25)
    in_view = None if viewport is None else _in_view(shapes, aim(400, round(400 * tall)))
    entries = legend_entries(theme, selected, in_view)
    width, height, key = with_legend(entries, room, tall, LINE)
    if viewport is not None:
        width = min(width, round(height / tall))  # or it would show more than the legend lists

    def picture(sheet: Sheet, x: float, y: float) -> None:
        place = x, y, width, height
        sheet.axes.add_artist(MapArtist(shapes, theme, aim, selected, place, sheet.axes.transData, rasters))
        overprint(sheet, scene, theme, aim(width, height), x, y)

    bar = moved(_scale_bar(shapes, aim(width, height)), 0, height)
    return Body(key.height, [Rect(0, 0, width, height, background_of(theme)), *bar, *key.marks], picture)


def _in_view(shapes: Shapes, camera: Camera) -> np.ndarray | None:
    """The rows that have a pixel or their centre in the picture. None if that is all of them."""
    left, bottom, right, top = camera.box
    x, y = shapes.centres.T
    seen = np.append((left <= x) & (x <= right) & (bottom <= y) & (y <= top), False)
    seen[Raster(shapes, camera, compiled=True).rows] = True
    return None if (seen[:-1] | np.isnan(x)).all() else seen[:-1]


def _scale_bar(shapes: Shapes, camera: Camera) -> list[Mark]:
    end, text = scale_bar(shapes, camera, min(120, camera.width / 3))
    bar = Shape(np.array([[1, 6], [1, 11], [end + 1, 11], [end + 1, 6]]), None, LIGHT.text)
    return [bar, Text(end + 6, 0, text_width(text), LINE, text, LIGHT.text, "left")]
