"""The report's places by name: which are of which type, and where two clusterings differ most."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from geomatch.analysis.comparison import weighted_in
from geomatch.analysis.legends import share_a_legend
from geomatch.core.errors import counted
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, label_field
from geomatch.document.document import Document
from geomatch.geometry.wkb_kernels import POINT, POLYGON
from geomatch.maps.colours import cluster_colours
from geomatch.render.report_results import PairDifference
from geomatch.render.report_tables import MOST_CLUSTERS, ReportTable
from geomatch.results.places import MakeUpResult, PlacesResult

MOST_NAMED = 200
MOST_LISTED = 2000
MOST_DIFFERENT = 10
_ELSEWHERE = "A workbook of the report's tables has them all."


@dataclass(frozen=True)
class PlacesSection:
    """Of one reference geography: a table for each clustering, and the `index` in which to look a place up."""

    name: str
    weighted: str
    is_mixed: bool
    by_type: list[ReportTable]
    index: ReportTable


def row_noun(document: Document) -> str:
    """What readers without a GIS would call a row."""
    if document.is_overlay:
        return "piece"
    return {POLYGON: "area", POINT: "point"}.get(document.shapes().kind, "row") if document.has_geometry else "row"


def places_section(document: Document, results: Sequence[MakeUpResult]) -> PlacesSection:
    """The `results` are those of each clustering in one geography, and the `document` has the maps' colours."""
    tables = [result.tables()[0] for result in results]
    # Where each place lies in one cluster, as it does when the rows name themselves, shares say nothing.
    is_mixed = any(share < 1 for table in tables for share in table.fields[2].values)
    by_type = []
    columns = []
    for result, table in zip(results, tables, strict=True):
        places, main, shares, _ = table.fields
        brackets = _brackets(main, shares) if is_mixed else [""] * len(table)
        by_type.append(_by_type(document, result.clustering, places, main, brackets))
        texts = ["" if name is None else f"{name}{share}" for name, share in zip(main.values, brackets, strict=True)]
        columns.append(label_field(document.label(result.clustering), texts[:MOST_LISTED]))
    count = len(places.values)
    cut = f"Shown: the first {MOST_LISTED:,} of {count:,} places. {_ELSEWHERE}" if count > MOST_LISTED else ""
    index = ReportTable("", cut, [places.take(range(count)[:MOST_LISTED]), *columns])
    weighted = weighted_in(document, results[0].weight_by or document.ground)
    return PlacesSection(places.heading, weighted, is_mixed, by_type, index)


def _brackets(main: Field, shares: Field) -> list[str]:
    """Each place's share. The text of a main cluster says more than its name only where it ties."""
    ties = ["" if text == str(name) else ", tied" for name, text in zip(main.values, main.texts, strict=True)]
    return [f" ({share}{tie})" for share, tie in zip(shares.texts, ties, strict=True)]


def _by_type(document: Document, clustering: ColumnId, places: Field, main: Field, brackets: list[str]) -> ReportTable:
    members = defaultdict(list)
    for place, cluster, share in zip(places.texts, main.values, brackets, strict=True):
        members[cluster].append(place + share)
    clusters = document.named_clusters(clustering, document.labels(clustering).values)
    shown = clusters[:MOST_CLUSTERS]
    fields = [
        label_field("Cluster", shown),
        Field("Places", [len(members[cluster]) for cluster in shown]),
        label_field("Where it is the main cluster", [_listed(members[cluster]) for cluster in shown]),
    ]
    cut = f"Shown: the first {MOST_CLUSTERS} of {len(clusters):,} clusters." if len(shown) < len(clusters) else ""
    swatches = cluster_colours(document, clustering)[: len(shown)]
    return ReportTable(document.label(clustering), cut, fields, swatches=swatches)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more or "Nowhere"


def difference_words(document: Document, pair: PairDifference) -> str:
    """How much of the map differs, and what that means."""
    origin = document.label(pair.origin)
    target = document.label(pair.target)
    noun = row_noun(document)
    if pair.share is None:
        return f"No {noun} has a cluster in both {origin} and {target}."
    amount = f"{pair.share:.1%} of the {noun}s{pair.weighted}"
    if share_a_legend(document, (pair.origin, pair.target)):
        return f"From {origin} to {target}, {amount} change their type."
    return (
        f"Each cluster of {origin} is paired with the cluster of {target} that holds most of it. "
        f"The two differ for the {noun}s that lie outside that partner, which are {amount}."
    )


def most_different(document: Document, result: PlacesResult) -> tuple[ReportTable, ReportTable | None]:
    """The places in which most differs, and then any others in which something does."""
    count = int((result.differences.disagrees > 0).sum())
    table = result.tables()[0].take(range(min(count, MOST_LISTED)))
    places, share, _, size, origin, target = table.fields
    fields = [
        places,
        replace(share, heading="Share that differs"),
        replace(size, heading=f"{row_noun(document).capitalize()}s") if size.heading == "Rows" else size,
        replace(origin, heading=f"Mostly, in {document.label(result.origin)}"),
        replace(target, heading=f"and in {document.label(result.target)}"),
    ]
    if not count:
        return ReportTable("", "They differ in no place.", []), None
    note = f"They differ in {count:,} of {counted(len(result.differences.share), 'place')}."
    if count <= MOST_DIFFERENT:
        return ReportTable("", note, fields), None
    note += f" These {MOST_DIFFERENT} differ most. Of places with the same share, the larger come first."
    first = [field.take(range(MOST_DIFFERENT)) for field in fields]
    others = [field.take(range(MOST_DIFFERENT, len(table))) for field in fields]
    cut = f"The list ends after {MOST_LISTED:,} places. {_ELSEWHERE}" if count > MOST_LISTED else ""
    return ReportTable("", note, first), ReportTable("The other places where they differ", cut, others)
