"""Context layers and labels over a map in a matplotlib figure, as paths and text in every format."""

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import Stroke
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, TransformedBbox

from geomatch.maps.themes import Theme
from geomatch.render.fonts import lettered
from geomatch.render.ink import LIGHT
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.labels import Lettering, place_labels
from geomatch.render.maps.scene import DOT_RADIUS, Context, Scene
from geomatch.render.sheet import Sheet

_POINTS = 0.75
_TEXT_SIZE, _Z = 9.5, 4


def overprint(
    sheet: Sheet, scene: Scene, theme: Theme, camera: Camera, x: float, y: float, label_size: float | None = None
) -> None:
    """Draw over the map whose top left is at (x, y) on the sheet, which counts `camera`'s pixels.

    `label_size` is in points.
    """
    axes = sheet.axes
    size = _TEXT_SIZE if label_size is None else label_size / sheet.points
    frame = TransformedBbox(Bbox.from_bounds(x, y, camera.width, camera.height), sheet.page)
    for context in scene.context:
        _outline(sheet, context, camera, np.array([x, y]), frame)

    def width(line: str, bold: bool) -> float:
        return float(text_to_path.get_text_width_height_descent(*lettered(line, size, bold), False)[0])

    halo = [Stroke(linewidth=size / 4.5, foreground=LIGHT.paper, alpha=0.85)]
    for label in place_labels(scene, theme, camera, Lettering(size, width)):
        if label.badge:
            left, top, _, _ = label.room
            badge = FancyBboxPatch((x + left, y + top), label.width, label.height, "round,pad=0,rounding_size=4")
            badge.set(
                facecolor=label.badge, edgecolor=LIGHT.paper, linewidth=0.7, zorder=_Z + 0.5, transform=sheet.page
            )
            axes.add_artist(badge)
        for line, middle in label.rows():
            drawn, font = lettered(line, size * sheet.points, label.badge is not None)
            # Text with an effect becomes paths, so the halo is a copy under text that stays text.
            for effects in [[]] if label.badge else [halo, []]:
                text = axes.text(x + label.x, y + middle, drawn, ha="center", va="center_baseline", zorder=_Z + 1)
                text.set(parse_math=False, usetex=False, color=label.colour or LIGHT.text, path_effects=effects)
                text.set(transform=sheet.page, clip_on=sheet.clips_text)
                text.set_fontproperties(font)


def _outline(sheet: Sheet, context: Context, camera: Camera, corner: np.ndarray, frame: TransformedBbox) -> None:
    shapes, colour = context.shapes, context.colour or LIGHT.text
    seen = np.zeros(len(shapes), bool)
    seen[context.in_view(camera)] = True
    sizes = np.diff(shapes.ring_start)
    rings = seen.repeat(np.diff(shapes.part_start[shapes.row_start]))
    xy = np.column_stack(camera.to_pixels(*shapes.xy.T)) + corner
    codes = np.full(len(xy), Path.LINETO)
    codes[shapes.ring_start[:-1]] = Path.MOVETO
    lines, dots = ((rings & wanted).repeat(sizes) for wanted in (sizes > 1, sizes == 1))
    if lines.any():
        for tint, points in ((LIGHT.paper + "60", 1.5), (colour, 0.55)):
            patch = PathPatch(Path(xy[lines], codes[lines]), fill=False, edgecolor=tint, linewidth=points, zorder=_Z)
            patch.set(joinstyle="round", capstyle="round", transform=sheet.page)
            sheet.axes.add_artist(patch).set_clip_box(frame)
    if dots.any():
        marks = Line2D(*xy[dots].T, linestyle="", marker="o", markersize=2 * DOT_RADIUS * _POINTS, zorder=_Z)
        marks.set(markerfacecolor=colour, markeredgecolor=LIGHT.paper, markeredgewidth=0.6, transform=sheet.page)
        sheet.axes.add_artist(marks).set_clip_box(frame)
