"""A scatter plot as a panel of a figure."""

from functools import partial

import numpy as np

from geomatch.analysis.scatter import Scatter
from geomatch.maps.themes import Theme
from geomatch.render.charts.drawing import Room
from geomatch.render.figures import Body, Panel
from geomatch.render.map_artist import MapArtist
from geomatch.render.map_figure import legend_entries, with_legend
from geomatch.render.scatter import BELOW, WHOLE, Box, axes, margin, stretched
from geomatch.render.sheet import Sheet


def scatter_panel(scatter: Scatter, theme: Theme, selected: np.ndarray | None = None, box: Box = WHOLE) -> Panel:
    """The points within `box` in the theme's colours. Those that are not `selected` fade."""
    mask = np.zeros(len(scatter.points), bool) if selected is None else selected
    x, y = scatter.points.centres.T
    entries = legend_entries(theme, mask, (box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3]))

    def lay_out(room: Room) -> Body:
        outer, height, key = with_legend(entries, room, 0.72, BELOW)
        left = round(margin(scatter, box, height))
        width = outer - left - 3

        def picture(sheet: Sheet, x: float, y: float) -> None:
            place = x + left, y, width, height
            aim = partial(stretched, box)
            sheet.axes.add_artist(MapArtist(scatter.points, theme, aim, mask, place, sheet.axes.transData, {}))

        return Body(key.height, [*axes(scatter, box, left, width, height, room.ink), *key.marks], picture)

    return Panel(theme.title, "", 560, 260, 0.8, lay_out)
