"""A column, with all that the document knows of it."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from geomatch.clustering.bounds import Constraints
from geomatch.core.errors import GeomatchError, NeedsChoice, counted, listed
from geomatch.core.records import ColumnId
from geomatch.document.packed import Rows
from geomatch.document.recipe import Recipe
from geomatch.document.values import Values
from geomatch.stats.labels import Label, Labels
from geomatch.stats.missing import code_text
from geomatch.stats.spot_words import SPOT_ORDER, Statistic

Role = Literal["clustering", "match", "selection", "disagreement", "membership", "measure", "joined", "derived"]
Repetition = Literal["rows", "pieces", "never"]
NO_CLUSTERINGS = ("match", "selection", "disagreement")


@dataclass(frozen=True)
class Style:
    """What the user set for an indicator's clusters, by their labels as text."""

    names: dict[str, str] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)
    ignored: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for colour in self.colours.values():
            if not re.fullmatch("#[0-9a-f]{6}", colour):
                raise GeomatchError(f"“{colour:.40}” is not a colour. Write it as #rrggbb.")


@dataclass(frozen=True)
class Memberships:
    """The i-th column belongs to label i, from 1, of the top-membership indicator."""

    columns: tuple[ColumnId, ...]
    fuzzifier: float = 2.0

    def __post_init__(self) -> None:
        if not self.fuzzifier >= 1:
            raise GeomatchError(f"The fuzzifier must be at least 1, not {self.fuzzifier:g}.")


@dataclass(frozen=True)
class Matching:
    """What a match variable shows: the target's labels in these clusters of the origin."""

    origin: ColumnId
    target: ColumnId
    clusters: tuple[Label, ...]


@dataclass(frozen=True)
class Summed:
    """What a legend adds up for each cluster: a column or, with none, the rows."""

    column: ColumnId | None = None


@dataclass(frozen=True)
class SharedLegend:
    """Columns with an equal one have labels that mean the same.

    It is known by the `first` column that had it, which may be gone, or by the statistic whose usual `words` it has.
    """

    first: ColumnId | None = None
    words: Statistic | None = None


@dataclass(frozen=True)
class Column:
    """One that came with the layer has no `role`. `order` is that of its labels, where they have one of their own.

    `missing` holds its codes for a missing value. Once `vouched` for, its other values are never taken for codes.
    On an overlay, a column that was copied from a layer's polygons has `piece_of`: the column that numbers them.
    It is `repeated` on several `rows` by a join, or only on the `pieces` of its polygons, which is what `piece_of`
    implies unless this says `never`. With `per_row`, the user has declared that it holds for each row all the same.
    People read its `label` in place of its name.
    A `note`, such as `estimate`, goes with its name where it is a weight.
    `constraints` were asked of its regions, `summed` is shown in its legend, and it was redrawn from `original`.
    Its `noise` are the rows that took part in its run, and so in the scaling of its variables, and got no label.
    Its labels mean the same as those of any column with an equal `legend`, and its clusters lie `within` another's.
    `colour_places` says, by label, which of the automatic colours a cluster has kept through a change to the history.
    """

    name: str
    values: Values
    role: Role | None = None
    style: Style = field(default_factory=Style)
    recipe: Recipe | None = None
    memberships: Memberships | None = None
    matching: Matching | None = None
    missing: tuple[float, ...] | None = None
    vouched: bool | None = None
    order: tuple[str, ...] | None = None
    piece_of: ColumnId | None = None
    note: str | None = None
    constraints: Constraints | None = None
    summed: Summed | None = None
    original: ColumnId | None = None
    noise: Rows | None = None
    repeated: Repetition | None = None
    per_row: bool | None = None
    label: str | None = None
    legend: SharedLegend | None = None
    within: ColumnId | None = None
    colour_places: dict[str, int] | None = None

    def __post_init__(self) -> None:
        if self.legend and self.legend.words and self.order is None:
            object.__setattr__(self, "order", SPOT_ORDER)

    @property
    def repetition(self) -> Repetition | None:
        """Why its values must not be added up. None where they may be."""
        if self.per_row or self.repeated == "never":
            return None
        return self.repeated or ("pieces" if self.piece_of else None)

    def narrowed(self, rows: Rows) -> "Column":
        """The column in a layer of only these rows."""
        noise = self.noise.within(rows) if self.noise and self.noise.n == rows.n else None
        return replace(self, values=self.values.within(rows), noise=noise)

    def spread(self, rows: Rows) -> "Column":
        """The reverse of `narrowed`, with null in the other rows."""
        return replace(self, values=self.values.spread(rows), noise=self.noise and self.noise.spread(rows))

    def labels(self) -> Labels:
        """For statistics: a label marked as not clustered counts as none."""
        return self.values.labels(self.name, self.style.ignored, self.order)

    def all_labels(self) -> Labels:
        """With those marked as not clustered."""
        return self.values.labels(self.name, order=self.order)


class RepeatedValues(NeedsChoice):
    """A column cannot be added up, unless the user says that its values hold for each row."""

    def __init__(self, column: ColumnId, about: Column) -> None:
        name = about.name
        if about.repetition == "pieces":
            fact = (
                f"Each piece has the {name} of its whole polygon, so adding them up would count it several times. "
                f"If it is a count, make the overlay again, with {name} spread over the pieces."
            )
            remedy = f'Give `spread="{name}"`. '
        else:
            verb = "is derived from" if about.role == "derived" else "holds"
            fact = (
                f"{name} {verb} a value that a join or an overlay repeated on several rows, "
                "so adding it up would count it several times. A mean can be taken."
            )
            remedy = ""
        super().__init__(fact, "per_row", [name])
        self.column = column
        self.args = (f'{fact} {remedy}If the value holds for each row, give `per_row="{name}"`.',)


class SuspectedCodes(NeedsChoice):
    """A column cannot be used as numbers until the user says whether its `codes` stand for a missing value."""

    def __init__(self, column: ColumnId, name: str, codes: tuple[float, ...], rows: int) -> None:
        texts = list(map(code_text, codes))
        fact = f"{name} holds {listed(texts)} in {counted(rows, 'row')}, which looks like a code for a missing value."
        super().__init__(fact, "missing", texts)
        self.column = column
        self.codes = codes
        remedy = f'If it is one, give `missing="{name}={",".join(texts)}"`; if it is a true value, `missing="none"`.'
        self.args = (f"{fact} {remedy}",)
