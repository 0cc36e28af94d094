"""The choices of how a file is read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """How to read a file, in plain values. What is None is worked out from the file.

    `layer` names a layer or a sheet. `header` is the line of a table that names its columns, counted from 1, or 0
    where there is none. `separator` stands between cells, and `decimal` is `.` or `,`. `points` names the X and Y
    columns that make a table a map. `crs` says what the coordinates are in, and moves none of them.
    """

    layer: str | None = None
    encoding: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    points: tuple[str, str] | None = None
    crs: str | None = None
