"""What goes into the page, and the list that tells its author so."""

from collections.abc import Sequence
from dataclasses import dataclass

from geomatch.analysis.comparison import indicators_or_default
from geomatch.analysis.profiles import describing
from geomatch.core.errors import GeomatchError, counted
from geomatch.core.records import ColumnId
from geomatch.core.tables import Result, Table, label_field
from geomatch.document.document import Document
from geomatch.document.state import MAX_MAPS, Weighting
from geomatch.geometry.wkb_kernels import POINT
from geomatch.steps.foreword import foreword_of

FEWEST_POINTS = 5
LOCATIONS = (
    "The page gives away the location of every point, to anyone who has the file. "
    f"A cluster of fewer than {FEWEST_POINTS} points gets no profile."
)


@dataclass(frozen=True)
class PageContents(Result):
    """The `document` has only the rows that go in. The first of the `fields` names a place."""

    document: Document
    indicators: Sequence[ColumnId]
    fields: Sequence[ColumnId]
    weight_by: Weighting | None
    title: str
    introduction: str
    variables: Sequence[ColumnId] = ()

    def describing(self, indicator: ColumnId) -> Sequence[ColumnId]:
        """The variables of an indicator's profile: the `variables`, or else its own."""
        return describing(self.document, indicator, self.variables)

    @property
    def has_points(self) -> bool:
        return bool((self.document.whole.shapes().part_kind == POINT).any())

    def tables(self) -> list[Table]:
        document = self.document
        variables = [variable for column in self.indicators for variable in self.describing(column)]
        parts = {
            "Shapes": [f"{counted(len(document), 'row')}{', those of the subset' if document.narrowed_from else ''}"],
            "Indicators": list(map(document.label, self.indicators)),
            "Fields": list(map(document.label, self.fields)),
            "Cluster means of": list(map(document.label, dict.fromkeys(variables))),
            "Context": [
                layer.name + (" with labels" if layer.labels else "") for layer in document.state.display.context
            ],
        }
        if self.weight_by:
            parts["Totals of"] = [document.weighting_name(self.weight_by)]
        held = [", ".join(names) or "none" for names in parts.values()]
        return [Table("contents", [label_field("Part", parts), label_field("What goes in", held)])]


def page_contents(
    document: Document,
    indicators: Sequence[ColumnId] | None,
    fields: Sequence[ColumnId],
    weight_by: Weighting | None,
    title: str | None,
    introduction: str | None,
    variables: Sequence[ColumnId] = (),
) -> PageContents:
    """The `indicators`, the `title` and the `introduction` default to the document's. No field goes in by default."""
    document.shapes()
    columns = indicators_or_default(document, indicators, 1, "A page")
    if len(columns) > MAX_MAPS:
        raise GeomatchError(
            f"A page holds at most {MAX_MAPS} indicators, and these are {len(columns)}. Name fewer with `indicators=`."
        )
    kept = foreword_of(document.state.history, "page")
    title = (kept.heading if title is None else title) or default_title(document)
    introduction = kept.text if introduction is None else introduction
    return PageContents(document.narrowed(), columns, fields, weight_by, title, introduction, variables)


def default_title(document: Document) -> str:
    """`layer` is the name of one that was given none."""
    return "Clusterings" if document.layer.name == "layer" else f"Clusterings of {document.layer.name}"


def suggested_field(document: Document) -> ColumnId | None:
    """The column that best names the places."""
    return document.by_name.get(document.naming or "")
