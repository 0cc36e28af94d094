"""How a figure is to look on paper."""

from dataclasses import dataclass

from geomatch.core.errors import GeomatchError

MM_PER_INCH = 25.4
LIMITS = {
    "width": (40, 1200, " mm"),
    "height": (25, 1700, " mm"),
    "dpi": (30, 2400, ""),
    "text_size": (5, 24, " pt"),
    "label_size": (3, 24, " pt"),
    "line_weight": (0, 5, ""),
}


@dataclass(frozen=True)
class Layout:
    """`width` and `height` are in mm and follow the content where they are None. `text_size` is in points.

    `title` stands above the whole figure, or in place of a single panel's. `notes` are the lines that say how to read
    a panel, and `ncols` is the number of panels side by side.

    On a map, `line_weight` multiplies the shapes' outlines, and names are `label_size` points high. With `as_image`
    its shapes are pixels in every format. With `editable_text`, an SVG holds text and not its outlines.
    """

    width: float | None = None
    height: float | None = None
    dpi: float = 300
    text_size: float = 8
    title: str | None = None
    letters: bool = False
    legend: bool = True
    notes: bool = True
    ncols: int | None = None
    line_weight: float = 1
    label_size: float | None = None
    as_image: bool = False
    editable_text: bool = False

    def __post_init__(self) -> None:
        for name, (least, most, unit) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                what = name.replace("_", " ")
                raise GeomatchError(f"A figure's {what} lies between {least} and {most:,}{unit}, not {value:g}.")
        if self.ncols is not None and self.ncols < 1:
            raise GeomatchError("A figure has at least one column of panels.")


AUTOMATIC = Layout()
