"""How a figure is to look on paper."""

import math
from dataclasses import dataclass

from geomatch.core.errors import GeomatchError

MM_PER_INCH = 25.4
WIDTHS = {"One column": 85.0, "Two columns": 170.0}
LIMITS = {"width": (40, 1200, " mm"), "height": (25, 1700, " mm"), "dpi": (30, 2400, ""), "text_size": (5, 24, " pt")}


@dataclass(frozen=True)
class Layout:
    """`width` and `height` are in mm and follow the content where they are None. `text_size` is in points.

    `title` stands above the whole figure, or in place of a single panel's. `titles` replace those of the panels, and
    an empty one leaves its panel without. `notes` are the lines that say how to read a panel, and `columns` is the
    number of panels side by side.
    """

    width: float | None = None
    height: float | None = None
    dpi: float = 300
    text_size: float = 8
    title: str | None = None
    titles: tuple[str, ...] | None = None
    letters: bool = False
    legend: bool = True
    notes: bool = True
    columns: int | None = None

    def __post_init__(self) -> None:
        for name, (least, most, unit) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                what = name.replace("_", " ")
                raise GeomatchError(f"A figure's {what} lies between {least} and {most:,}{unit}, not {value:g}.")
        if self.columns is not None and self.columns < 1:
            raise GeomatchError("A figure has at least one column of panels.")


AUTOMATIC = Layout()


def letter(position: int) -> str:
    """(a) to (z), then (aa)."""
    return f"({chr(ord('a') + position % 26) * math.ceil((position + 1) / 26)})"
