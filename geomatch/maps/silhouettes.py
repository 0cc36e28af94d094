"""The map of how well each row fits its cluster."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from geomatch.analysis import scoring
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.recipe import Recipe
from geomatch.maps.base import Map
from geomatch.maps.themes import Theme, graded

SILHOUETTES = {"sil": "Silhouette", "gsil": "Generalised silhouette"}
BREAKS = np.array([-1, -0.5, -0.3, -0.1, 0, 0.1, 0.3, 0.5, 1])


@dataclass(frozen=True)
class SilhouetteMap(Map):
    """Each row's silhouette, on `recipe` or else on what the document judges the clustering on."""

    kind = "silhouettes"
    slow = True
    variable_name = "SIL"

    indicator: ColumnId
    measure: Literal["sil", "gsil"] = "sil"
    recipe: Recipe | None = None

    @property
    def column(self) -> ColumnId:
        return self.indicator

    def is_ready(self, document: Document) -> bool:
        recipe = self.recipe or scoring.usable_recipe(document, self.indicator)
        return scoring.is_known(document.narrowed(), self.indicator, recipe)

    def theme(self, document: Document, progress: Progress) -> Theme:
        recipe = self.recipe or scoring.needed_recipe(document, self.indicator)
        found = scoring.scores(document, self.indicator, recipe, progress=progress)
        if self.measure not in found.rows:
            raise GeomatchError(f"{document.name(self.indicator)} has no silhouettes: {found.undefined[self.measure]}.")
        title = (
            f"{SILHOUETTES[self.measure]} of {document.label(self.indicator)}: mean {found.overall[self.measure]:.3f}"
        )
        return graded(title, found.rows[self.measure], BREAKS, "diverging", f"On {recipe.describe(document.label)}")
