"""Maps as the panels of a figure, each with its legend and scale bar."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.patches import Rectangle

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.document.display import AS_STORED
from geomatch.document.document import Document
from geomatch.document.layout import AUTOMATIC, Layout
from geomatch.document.projecting import map_shapes
from geomatch.document.state import Box, MapSpec
from geomatch.geometry.projection import Projected
from geomatch.geometry.shapes import Shapes
from geomatch.maps.base import theme as theme_of
from geomatch.maps.themes import Theme
from geomatch.render.charts.drawing import LINE, Mark, Room, Shape, Text, moved, text_width
from geomatch.render.charts.legend import NO_LEGEND, Legend, LegendEntry, column_width, legend
from geomatch.render.figures import Body, Panel
from geomatch.render.ink import LIGHT
from geomatch.render.map_artist import Aim, MapArtist, background_of
from geomatch.render.map_axes import following_limits, on_ground
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.printing import overprint
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scale import scale_bar
from geomatch.render.maps.scene import Scene, scene_of
from geomatch.render.sheet import Sheet

_GAP = 8
_COUNTS_NOTE = "Legends count all the shapes in view"
_TALLEST = 1.25
_UNDERNEATH = 0.5  # matplotlib puts the polygons and lines that a user adds at 1 and 2


def document_panels(
    document: Document,
    specs: Sequence[MapSpec],
    viewports: Sequence[Box | None] = (),
    selected: np.ndarray | None = None,
    progress: Progress = SILENT,
    layout: Layout = AUTOMATIC,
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

    def for_axes(theme: Theme, viewport: Box | None, panel: Panel) -> Panel:
        """In the layer's own coordinates, unless a projection was chosen, as the user's other layers will be."""
        lay_out = partial(_lay_out, scene(projection or AS_STORED), theme, viewport, mask, {}, layout, on_axes=True)
        return replace(panel, lay_out=lay_out)

    shown_in = projection
    if any(viewports) and document.inside is not None:
        # A subset's own equal-area projection is turned against the one in which the viewports were chosen.
        shapes = map_shapes(document, projection, progress)
        shown_in = shapes.projection.target.to_wkt() if isinstance(shapes, Projected) else AS_STORED
    viewports = viewports or [None] * len(themes)
    shown = scene(shown_in)
    panels = map_panels(shown, themes, viewports, mask, layout)
    if shared := _shared_legend(inner, shown, themes, viewports, mask):
        return [replace(panel, lay_out=partial(_without_legend, panel), shared_legend=shared) for panel in panels]
    return [
        replace(panel, for_axes=partial(for_axes, theme, viewport, panel))
        for theme, viewport, panel in zip(themes, viewports, panels, strict=True)
    ]


def _shared_legend(
    document: Document, scene: Scene, themes: Sequence[Theme], viewports: Sequence[Box | None], selected: np.ndarray
) -> list[LegendEntry]:
    """One legend for several maps, where a colour means the same on all of them. Counts that differ are left out."""
    meanings = {_meaning(document, theme) for theme in themes}
    if len(themes) < 2 or len(meanings) > 1 or None in meanings:
        return []
    in_view = [_rows_seen(scene, viewport) for viewport in viewports]
    legends = [legend_entries(theme, selected, rows) for theme, rows in zip(themes, in_view, strict=True)]
    if all(entries == legends[0] for entries in legends):
        return legends[0]
    sizes: dict[tuple[str, str], float] = {}
    for theme, rows in zip(themes, in_view, strict=True):
        totals = theme.totals if rows is None else theme.totals_of(rows)
        for text, colour, total in zip(theme.texts, theme.colours, totals.tolist(), strict=True):
            sizes[text, colour] = sizes.get((text, colour), 0) + total
    has_two_colours = len({text for text, _ in sizes}) < len(sizes)
    if has_two_colours or any(theme.details for theme in themes):
        return []
    return [LegendEntry(text, colour, size) for (text, colour), size in sizes.items() if size or themes[0].breaks]


def _meaning(document: Document, theme: Theme) -> object:
    """Equal for maps whose colours mean the same, and None where that is not known."""
    if theme.styled:
        return document.column(theme.styled).legend or theme.styled
    return tuple(theme.breaks) or None


def _without_legend(panel: Panel, room: Room) -> Body:
    return panel.lay_out(replace(room, key=False))


def map_panels(
    scene: Scene,
    themes: Sequence[Theme],
    viewports: Sequence[Box | None] = (),
    selected: np.ndarray | None = None,
    layout: Layout = AUTOMATIC,
) -> list[Panel]:
    """A map for each theme, of its viewport or else of the whole layer. Shapes that are not `selected` fade."""
    mask = np.zeros(len(scene.shapes), bool) if selected is None else selected
    rasters: dict[Camera, Raster] = {}
    width = 520 if len(themes) == 1 else 380
    panels = []
    needs_counts_note = layout.legend
    for theme, viewport in zip(themes, viewports or [None] * len(themes), strict=True):
        note = theme.note
        in_view = _rows_seen(scene, viewport) if needs_counts_note else None
        if in_view is not None and legend_entries(theme, mask, in_view):
            note = " · ".join(filter(None, [note, _COUNTS_NOTE]))
            needs_counts_note = False
        lay_out = partial(_lay_out, scene, theme, viewport, mask, rasters, layout)
        panels.append(Panel(theme.title, note, width, 190, 1.2, lay_out))
    return panels


def legend_entries(theme: Theme, selected: np.ndarray, in_view: np.ndarray | None = None) -> list[LegendEntry]:
    """The theme's entries, with their counts. Given the rows `in_view`, only their clusters, and only they count."""
    rows = np.ones(len(selected), bool) if in_view is None else in_view
    counts = np.bincount(theme.codes[rows], minlength=len(theme.texts))
    totals = theme.totals_of(rows)
    chosen = theme.totals_of(rows & selected) if selected.any() else None
    classes = len(theme.breaks) - 1
    entries = []
    for i, count in enumerate(counts.tolist()):
        if i not in theme.unlisted and (count or in_view is None or i < classes):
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
        wastes_width = beside > 0.27 * room.width and key.height < height / 2 and room.width * tall <= room.height
        if key.height <= height + margin and not wastes_width:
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
    layout: Layout,
    room: Room,
    on_axes: bool = False,
) -> Body:
    shapes = scene.shapes
    aim = partial(Camera.showing, shapes, viewport)
    tall = _tallness(shapes, viewport)
    entries = legend_entries(theme, selected, _rows_seen(scene, viewport))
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
        sheet.axes.add_artist(MapArtist(shapes, theme, aimed, selected, place, sheet.page, rasters, layout)).set_zorder(
            _UNDERNEATH
        )
        overprint(ground, scene, theme, camera, x, y, layout.label_size)
        ground.paint(_scale_bar(shapes, camera), x, y + height)

    return Body(key.height, key.marks, picture)


def _tallness(shapes: Shapes, viewport: Box | None) -> float:
    """The picture's height over its width."""
    aim = partial(Camera.showing, shapes, viewport)
    # A very low picture is scaled by the view's height, and a very narrow one by its width.
    return min(max(aim(1, 10**6).scale_x / aim(10**6, 1).scale_x, 0.4), _TALLEST)


def _rows_seen(scene: Scene, viewport: Box | None) -> np.ndarray | None:
    """The rows that have a pixel or their centre in the picture. None if that is all of them."""
    if viewport is None:
        return None
    if viewport not in scene.rows_seen:
        scene.rows_seen[viewport] = _rasterised_rows(scene.shapes, viewport)
    return scene.rows_seen[viewport]


def _rasterised_rows(shapes: Shapes, viewport: Box) -> np.ndarray | None:
    camera = Camera.showing(shapes, viewport, 400, round(400 * _tallness(shapes, viewport)))
    left, bottom, right, top = camera.box
    x, y = shapes.centres.T
    seen = np.append((left <= x) & (x <= right) & (bottom <= y) & (y <= top), False)
    seen[Raster(shapes, camera, compiled=True).rows] = True
    if not seen[:-1].any():
        raise GeomatchError("The extent holds none of the shapes. Bounds are in the layer's own coordinates.")
    return None if (seen[:-1] | np.isnan(x)).all() else seen[:-1]


def _scale_bar(shapes: Shapes, camera: Camera) -> list[Mark]:
    end, text = scale_bar(shapes, camera, min(120, camera.width / 3))
    bar = Shape(np.array([[1, 6], [1, 11], [end + 1, 11], [end + 1, 6]]), None, LIGHT.text)
    return [bar, Text(end + 6, 0, text_width(text), LINE, text, LIGHT.text, "left")]
