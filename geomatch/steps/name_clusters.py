"""Naming clusters after what sets them apart."""

from dataclasses import dataclass, replace

from geomatch.analysis.profiles import needed_variables, profile
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class NameClusters(Step):
    """Give each cluster of an `indicator` that has no name its description, such as "high poverty, low cars".

    A long one is cut to its first phrases. The `variables` default to those of `describe_by`, or else to those
    that the clustering was made from.
    """

    kind = "name_clusters"
    is_quick = True
    keeps_a_result = True

    indicator: ColumnId
    variables: tuple[ColumnId, ...] = ()
    weight_by: Weighting | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Name the clusters of {name_of(self.indicator)} from their profiles"

    def settings_read(self) -> set[str]:
        return {"subset", "common"}

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        return {(self.indicator, "names"): self}

    def run(self, document: Document, progress: Progress) -> Made:
        variables = needed_variables(document, self.indicator, self.variables)
        cluster_profile = profile(document, self.indicator, variables, self.weight_by, progress)
        names = dict(zip(cluster_profile.labels.texts, cluster_profile.short_descriptions(), strict=True))

        def named(document: Document) -> Document:
            style = document.style(self.indicator)
            return edits.changed(document, self.indicator, style=replace(style, names=names | style.names))

        return Made(edit=named)
