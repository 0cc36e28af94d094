"""The places of a reference geography by name: what each is made of, and where two clusterings differ most."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from geomatch.analysis.comparison import weighted_in
from geomatch.analysis.legends import share_a_legend
from geomatch.analysis.nesting import are_nested
from geomatch.analysis.places import NONE, PlaceDifferences, make_up, place_differences
from geomatch.core.formatting import UNDEFINED, number
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Result, Table
from geomatch.document.document import Document
from geomatch.document.state import TRUE_AREA, Weighting
from geomatch.maps.disagreement import DisagreementMap
from geomatch.stats.labels import Label


@dataclass(frozen=True)
class MakeUpResult(Result):
    """Each place's main cluster and its share, in the order of the places' names. An overlay counts its ground."""

    document: Document
    geography: ColumnId
    clustering: ColumnId
    weight_by: Weighting | None = None

    @property
    def order(self) -> np.ndarray:
        """The code of the place in each row of its table."""
        return np.arange(self.document.labels(self.geography).k)

    def tables(self) -> list[Table]:
        document = self.document
        weight_by = self.weight_by or document.ground
        places = document.labels(self.geography)
        parts = make_up(places, document.labels(self.clustering), document.row_weights(weight_by))
        fields = [
            _place_field(document, self.geography),
            _cluster_field("Main cluster", document, self.clustering, parts.main, parts.tie),
            Field("Share", parts.share.tolist(), _percent),
            Field(_unit(document, weight_by), parts.size.tolist(), number),
        ]
        subject = f"{document.label(self.clustering)} in each {document.label(self.geography)}"
        note = "The main cluster holds the largest share of the place. Rows without a label are left out."
        return [Table("make-up", fields, f"Main cluster of {subject}{weighted_in(document, weight_by)}", note)]


@dataclass(frozen=True)
class PlacesResult(Result):
    """The places, ranked by the share of each that the pair's disagreement map flags. An overlay counts its ground."""

    document: Document
    geography: ColumnId
    origin: ColumnId
    target: ColumnId
    weight_by: Weighting | None = None

    @cached_property
    def differences(self) -> PlaceDifferences:
        document = self.document
        places = document.labels(self.geography)
        flags = DisagreementMap(self.origin, self.target).values(document)
        weights = document.row_weights(self.weight_by or document.ground)
        return place_differences(places, document.labels(self.origin), document.labels(self.target), flags, weights)

    @property
    def order(self) -> np.ndarray:
        """The code of the place in each row of its table."""
        return self.differences.ranking

    def tables(self) -> list[Table]:
        document = self.document
        differences = self.differences
        weight_by = self.weight_by or document.ground
        origin = document.label(self.origin)
        target = document.label(self.target)
        if share_a_legend(document, (self.origin, self.target)):
            flagged = "Changed"
            meaning = f"A row has changed if its label in {target} is not its label in {origin}."
        else:
            flagged = "Disagree"
            meaning = (
                f"A row disagrees if it lies outside the {target} cluster that holds most of its {origin} cluster."
            )
        note = f"{meaning} From and To are the clusters of {origin} and {target} that hold most of those rows."
        if are_nested(document, self.origin, self.target):
            note = f"One of the two only divides the other's clusters, so they do not really disagree. {note}"
        fields = [
            _place_field(document, self.geography),
            Field("Share", differences.share.tolist(), _percent),
            Field(flagged, differences.disagrees.tolist(), number),
            Field(_unit(document, weight_by), differences.compared.tolist(), number),
            _cluster_field("From", document, self.origin, differences.origin),
            _cluster_field("To", document, self.target, differences.target),
        ]
        title = f"Where {origin} and {target} differ, by {document.label(self.geography)}"
        table = Table("places", fields, title + weighted_in(document, weight_by), note)
        return [table.take(self.order.tolist())]


def by_place(
    document: Document, geography: ColumnId, origin: ColumnId, target: ColumnId, weight_by: Weighting | None = None
) -> MakeUpResult | PlacesResult:
    """Where a pair differs or, if the geography is one of the pair, how the other makes up its places."""
    if geography in (origin, target):
        return MakeUpResult(document, geography, target if geography == origin else origin, weight_by)
    return PlacesResult(document, geography, origin, target, weight_by)


def _place_field(document: Document, geography: ColumnId) -> Field:
    """A place that a subset cuts is shown as a part, since its figures are not those of the place."""
    names = document.named_clusters(geography, document.labels(geography).values)
    are_cut = _are_cut(document, geography)
    texts = [f"{name} (part)" if is_cut else str(name) for name, is_cut in zip(names, are_cut, strict=True)]
    return Field(document.label(geography), names, texts, words=True)


def _are_cut(document: Document, geography: ColumnId) -> np.ndarray:
    """Whether each place has rows outside the subset. It goes by values, since those outside need not be labels."""
    places = document.narrowed().labels(geography)
    inside = (document.narrowed_from or document).inside
    if inside is None:
        return np.zeros(places.k, bool)
    values = document.whole.column(geography).values.array
    recurs = pc.is_in(values.filter(inside), values.filter(~inside)).to_numpy(zero_copy_only=False)
    return np.bincount(places.codes[recurs], minlength=places.k + 1)[:-1] > 0


def _cluster_field(
    heading: str, document: Document, clustering: ColumnId, codes: np.ndarray, ties: Iterable[bool] | None = None
) -> Field:
    names = document.named_clusters(clustering, document.labels(clustering).values)
    values: list[Label | None] = [None if code == NONE else names[code] for code in codes]
    texts = ["" if value is None else str(value) for value in values]
    if ties is not None:
        texts = [f"{text} (tied)" if is_tied else text for text, is_tied in zip(texts, ties, strict=True)]
    return Field(heading, values, texts, words=True)


def _unit(document: Document, weight_by: Weighting | None) -> str:
    """The heading of the places' sizes."""
    if weight_by is None:
        return "Rows"
    return f"Area in {document.area_unit}" if weight_by == TRUE_AREA else "Total"


def _percent(share: float) -> str:
    if math.isnan(share):
        return UNDEFINED
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
