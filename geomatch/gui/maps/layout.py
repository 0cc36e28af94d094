"""Where each map lies, and how much room the legends get."""

import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from geomatch.gui.lent_maps import LEAST_ROOM
from geomatch.gui.maps.legend import LegendList

_NARROWEST = 240
_USUAL_HEADER = 40
_USUAL_LEGEND_HEIGHT = 90
_USUAL_LEGEND_WIDTH = 170
_WORTH_MOVING = 1.2
_READABLE_WIDTH = 440
_READABLE_HEIGHT = 320


def readable_maps(width: int, height: int) -> int:
    """How many maps a grid of this size can show, each with its legend, before it gets cramped."""
    return max((width // _READABLE_WIDTH) * (height // _READABLE_HEIGHT), LEAST_ROOM)


class Places:
    """Each map's line and column. A map that closes leaves a gap for the next, so that the others stay put."""

    def __init__(self) -> None:
        self.cells: list[tuple[int, int]] = []

    @property
    def lines(self) -> int:
        """How many lines the grid has."""
        return max((line for line, _ in self.cells), default=0) + 1

    @property
    def columns(self) -> int:
        """How many columns the grid has."""
        return max((column for _, column in self.cells), default=0) + 1

    def gaps(self) -> list[tuple[int, int]]:
        """The cells without a map, in reading order."""
        every = [(line, column) for line in range(self.lines) for column in range(self.columns)]
        return [cell for cell in every if cell not in self.cells]

    def reading_order(self) -> list[int]:
        """The maps' indices from top left to bottom right."""
        return sorted(range(len(self.cells)), key=self.cells.__getitem__)

    def remove(self, index: int) -> None:
        """Take a map away. A line or column that is left empty goes too."""
        del self.cells[index]
        lines = sorted({line for line, _ in self.cells})
        columns = sorted({column for _, column in self.cells})
        self.cells = [(lines.index(line), columns.index(column)) for line, column in self.cells]

    def insert(self, index: int) -> bool:
        """Put a map in the first gap, and say whether there was one."""
        gaps = self.gaps()
        self.cells.insert(index, gaps[0] if gaps else (self.lines, 0))
        return bool(gaps)

    def fit(self, width: int, height: int, aspect: float, afresh: bool) -> None:
        """Deal the maps out in the columns that show them largest, if `afresh` or if that gains much.

        `aspect` is the layer's width over its height.
        """
        maps = len(self.cells)

        def size(columns: int, lines: int) -> float:
            across = width / columns
            down = height / lines - _USUAL_HEADER
            over_legend = min(across / aspect, down - _USUAL_LEGEND_HEIGHT)
            beside_legend = min((across - _USUAL_LEGEND_WIDTH) / aspect, down)
            return max(over_legend, beside_legend, 1) * min(across / _NARROWEST, 1)

        best = max(range(min(maps, 2), maps + 1), key=lambda columns: size(columns, math.ceil(maps / columns)))
        gains = size(best, math.ceil(maps / best)) > _WORTH_MOVING * size(self.columns, self.lines)
        if afresh or gains:
            self.cells = [divmod(i, best) for i in range(maps)]


class LegendRoom(NamedTuple):
    """A strip beside each map or under it. The other side is 0."""

    width: int = 0
    height: int = 0


def legend_room(legends: Sequence[LegendList], width: int, height: int, aspect: float) -> LegendRoom:
    """The strip that shows the legends and leaves maps of this size largest. Long legends have no say: they scroll."""
    short = [legend for legend in legends if not legend.is_long]
    if not short:
        return _spare_room(legends, width, height, aspect)
    entry = max(legend.entry_width for legend in short)
    below = max(legends[0].height_of_lines(2), *(legend.height_for(width) for legend in short))
    # Wrapping long names may use what the layer's shape leaves free, and no more.
    whole = min(max(legend.whole_height(width) for legend in short), int(height - width / aspect))
    options = [LegendRoom(height=min(max(below, whole), height * 2 // 5))]
    options += [LegendRoom(width=min(wanted, width * 3 // 5)) for wanted in (max(160, entry + 28), 2 * entry + 14)]

    def score(room: LegendRoom) -> float:
        across = room.width or width
        down = room.height or height
        shown = min(min(down / legend.height_for(across), across / legend.entry_width, 1) for legend in short)
        return min((width - room.width) / aspect, height - room.height) * math.sqrt(max(shown, 0.2))

    return max(options, key=score)


def _spare_room(legends: Sequence[LegendList], width: int, height: int, aspect: float) -> LegendRoom:
    """What the layer's shape leaves free, or else three lines."""
    entry = max(legend.entry_width for legend in legends)
    beside = int(width - height * aspect)
    if beside >= entry + 28:
        return LegendRoom(width=min(beside, 2 * entry + 28))
    below = min(int(height - width / aspect), max(legend.height_for(width) for legend in legends))
    lines = next(n for n in count(3) if legends[0].height_of_lines(n + 1) > min(below, height // 3))
    return LegendRoom(height=min(legends[0].height_of_lines(lines), height // 3))
