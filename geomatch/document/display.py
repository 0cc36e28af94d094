"""How the maps say where things are. Nothing here takes part in a number."""

import re
from dataclasses import dataclass, field

from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId

AS_STORED = "none"
MAX_CONTEXT = 12


@dataclass(frozen=True)
class ContextLayer:
    """`shapes` is packed by `geometry.packing`, in `crs` or else in the layer's own coordinates.

    `labels` has a text for each shape, or is empty. A `colour` of None is that of text.
    """

    name: str
    shapes: str = field(repr=False)
    crs: str | None = None
    labels: tuple[str, ...] = field(default=(), repr=False)
    colour: str | None = None

    def __post_init__(self) -> None:
        if self.colour is not None and not re.fullmatch("#[0-9a-f]{6}", self.colour):
            raise GeomatchError(f"“{self.colour:.40}” is not a colour. Write it as #rrggbb.")


@dataclass(frozen=True)
class Display:
    """`projection` is a CRS, AS_STORED, or None for the one that suits the layer. `tooltip` is None until chosen."""

    projection: str | None = None
    context: tuple[ContextLayer, ...] = ()
    cluster_labels: bool = False
    tooltip: tuple[ColumnId, ...] | None = None
