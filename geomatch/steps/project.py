"""Choosing the projection of the maps."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.progress import Progress
from geomatch.core.records import NameOf
from geomatch.document.display import AS_STORED
from geomatch.document.document import Document
from geomatch.document.projecting import map_shapes
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class Project(Step):
    """Show maps and figures in a `projection`: a CRS such as `"EPSG:5070"`, or `"none"` for the layer's own.

    Without one, longitude and latitude get an equal-area projection. The geometry and all numbers stay as they are.
    """

    kind = "project"
    is_quick = True
    sees_all_rows = True

    projection: str | None = None

    def title(self, name_of: NameOf) -> str:
        return "Change the projection"

    def run(self, document: Document, progress: Progress) -> Made:
        shapes = document.shapes(progress)
        name = document.layer.name
        if shapes.crs is None and self.projection not in (None, AS_STORED):
            raise GeomatchError(
                f"{name} has no CRS, so it cannot be projected. Name its coordinate reference system with `crs=`."
            )
        progress.update(0, "Projecting")
        shown = np.isfinite(map_shapes(document, self.projection, progress).bounds[:, 0])
        if not shown.any():
            raise GeomatchError(f"That projection cannot show any of {name}. Choose one that is made for its region.")
        lost = np.flatnonzero(np.isfinite(shapes.bounds[:, 0]) & ~shown)
        names = listed(map(document.row_name, map(int, lost)))
        notes = (f"This projection cannot show {counted(len(lost), 'shape')}: {names}.",) if len(lost) else ()
        return Made(notes=notes, edit=self._projected)

    def _projected(self, document: Document) -> Document:
        return document.having(display=replace(document.state.display, projection=self.projection))
