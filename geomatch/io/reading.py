"""The choices of how a file is read."""

import re
from dataclasses import dataclass
from pathlib import Path

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress

MAX_HEADER_LINE = 10_000
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "bar": "|"}


@dataclass(frozen=True)
class Reading:
    """How to read a file, in plain values. What is None is worked out from the file.

    `layer` names a layer or a sheet. `header` is the line of a table that names its columns, counted from 1, or 0
    where there is none. `separator` stands between cells, and `decimal` is `.` or `,`. `points` names the X and Y
    columns that make a table a map. `crs` says what the coordinates are in, and moves none of them. `partial` accepts
    a download that says that it holds only some of the server's rows. `widen` names the column of times in data
    that has a row for each place and time.
    """

    layer: str | None = None
    encoding: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    points: tuple[str, str] | None = None
    crs: str | None = None
    partial: bool | None = None
    widen: str | None = None

    def __post_init__(self) -> None:
        if self.header is not None and not (isinstance(self.header, int) and 0 <= self.header <= MAX_HEADER_LINE):
            raise GeomatchError(f"The header is a line from 1 to {MAX_HEADER_LINE:,}, or 0 for none.")
        if self.delimiter is not None and not re.fullmatch(r"[\t !#-/:-@\[-`{-~]", self.delimiter):
            raise GeomatchError(f"“{self.separator}” cannot separate cells. Give one sign, or tab, or space.")
        if self.decimal not in (None, ".", ","):
            raise GeomatchError(f"Decimals are marked by a point or a comma, not by “{self.decimal}”.")
        if self.points is not None and len(self.points) != 2:
            raise GeomatchError("Points need the names of two columns: X, then Y.")

    @property
    def delimiter(self) -> str | None:
        """The separator as a character. It may have been given by its name."""
        return self.separator and SEPARATORS.get(self.separator.lower(), self.separator)


@dataclass(frozen=True)
class Request:
    """One reading under way: whether it wants the geometry, and a folder that is deleted afterwards."""

    reading: Reading
    geometry: bool
    scratch: Path
    progress: Progress
