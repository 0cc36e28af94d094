"""Maps as the panels of a figure, each with its legend and scale bar."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.patches import Rectangle

from geomatch.core.progress import SILENT, Progress
from geomatch.document.display import AS_STORED
from geomatch.document.document import Document
from geomatch.document.projecting import map_shapes
from geomatch.document.state import Box, MapSpec
from geomatch.geometry.projection import Projected
from geomatch.geometry.shapes import Shapes, bounds_around
from geomatch.maps.base import theme as theme_of
from geomatch.maps.themes import Theme
from geomatch.render.charts.drawing import LINE, Mark, Room, Shape, Text, moved, text_width
from geomatch.render.charts.legend import NO_LEGEND, Legend, LegendEntry, column_width, legend
from geomatch.render.figures import Body, Panel
from geomatch.render.ink import LIGHT
from geomatch.render.map_artist import Aim, MapArtist, background_of
from geomatch.render.map_axes import following_limits, on_ground
from geomatch.render.maps.camera import Camera, padded, viewport_of
from geomatch.render.maps.printing import overprint
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scale import scale_bar
from geomatch.render.maps.scene import Scene, scene_of
from geomatch.render.sheet import Sheet

_GAP = 8
_UNDERNEATH = 0.5  # matplotlib puts the polygons and lines that a user adds at 1 and 2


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
    projection = document.state.display.projection
    mask = np.zeros(len(inner), bool)
    if selected is not None:
        mask = selected if document.inside is None else selected[document.inside]

    def scene(shown_in: str | None) -> Scene:
        return scene_of(inner.having(display=replace(inner.state.display, projection=shown_in)), progress)

    def for_axes(theme: Theme, panel: Panel) -> Panel:
        """In the layer's own coordinates, unless a projection was chosen, as the user's other layers will be."""
        lay_out = partial(_lay_out, scene(projection or AS_STORED), theme, None, mask, {}, on_axes=True)
        return replace(panel, lay_out=lay_out)

    shown_in = projection
    if any(viewports) and document.inside is not None:
        # A subset's own equal-area projection is turned against the one in which the viewports were chosen.
        shapes = map_shapes(document, projection, progress)
        shown_in = shapes.projection.target.to_wkt() if isinstance(shapes, Projected) else AS_STORED
    panels = map_panels(scene(shown_in), themes, viewports, mask)
    return [
        replace(panel, for_axes=partial(for_axes, theme, panel)) for theme, panel in zip(themes, panels, strict=True)
    ]


def seen_in_window(document: Document, viewport: Box | None, width: int, height: int) -> Box | None:
    """The viewport of a figure that shows what a map of this size in the window does.

    That map fills its width and its height, and so shows more than its viewport. Of that, the blank is left out.
    """
    if viewport is None:
        return None
    shapes = map_shapes(document, document.state.display.projection)
    asked = shapes.projection.shown(viewport) if isinstance(shapes, Projected) else viewport
    drawn = bounds_around(shapes.bounds if document.inside is None else shapes.bounds[document.inside])
    if asked is None or drawn is None:
        return viewport
    seen = Camera.showing(shapes, viewport, width, height).box
    drawn = padded(drawn, shapes, 0.025)
    left, bottom = np.clip(drawn[:2], seen[:2], asked[:2]).tolist()
    right, top = np.clip(drawn[2:], asked[2:], seen[2:]).tolist()
    return viewport_of((left, bottom, right, top), shapes) or viewport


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


def legend_entries(theme: Theme, selected: np.ndarray, in_view: np.ndarray | None = None) -> list[LegendEntry]:
    """The theme's entries, with their counts. Given the rows `in_view`, only their clusters, and only they count."""
    rows = np.ones(len(selected), bool) if in_view is None else in_view
    counts = np.bincount(theme.codes[rows], minlength=len(theme.texts))
    totals = theme.totals_of(rows)
    chosen = theme.totals_of(rows & selected) if selected.any() else None
    classes = len(theme.breaks) - 1
    entries = []
    for i, count in enumerate(counts.tolist()):
        if count or in_view is None or i < classes:
            entries.append(LegendEntry(theme.entry(i, chosen, totals), theme.colours[i], totals[i].item()))
    return entries


def with_legend(entries: Sequence[LegendEntry], room: Room, tall: float, margin: float) -> tuple[int, int, Legend]:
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
    scene: Scene,
    theme: Theme,
    viewport: Box | None,
    selected: np.ndarray,
    rasters: dict[Camera, Raster],
    room: Room,
    on_axes: bool = False,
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

    camera = aim(width, height)

    def picture(sheet: Sheet, x: float, y: float) -> None:
        place = x, y, width, height
        ground = on_ground(sheet, camera, x, y) if on_axes else sheet
        paper = Rectangle((x, y), width, height, facecolor=background_of(theme), linewidth=0, transform=sheet.page)
        sheet.axes.add_artist(paper).set_zorder(_UNDERNEATH)
        aimed: Aim = partial(following_limits, sheet, place) if on_axes else aim
        sheet.axes.add_artist(MapArtist(shapes, theme, aimed, selected, place, sheet.page, rasters)).set_zorder(
            _UNDERNEATH
        )
        overprint(ground, scene, theme, camera, x, y)
        ground.paint(_scale_bar(shapes, camera), x, y + height)

    return Body(key.height, key.marks, picture)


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
