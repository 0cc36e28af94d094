"""The results' tables as the report's page shows them: with tints and swatches, and cut at 60 clusters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis.outcomes import Outcomes
from geomatch.analysis.profiles import STATISTICS
from geomatch.analysis.validation import MEASURES, OF_MEMBERSHIPS, Validation, by_fuzzifier, overall_keys
from geomatch.core.formatting import heading_of, number
from geomatch.core.tables import Field, Table, label_field
from geomatch.document.document import Document
from geomatch.render.charts.grid import heat
from geomatch.render.charts.profile import Shown, departures, figure_texts, tint
from geomatch.render.ink import LIGHT, readable_on
from geomatch.results.agreement import AgreementResult
from geomatch.results.crosstab import CrosstabResult
from geomatch.results.profiles import outcome_tables, share_table, statistic_table
from geomatch.results.robustness import RobustnessResult
from geomatch.results.spots_in_clusters import where_spots_lie
from geomatch.results.transition import Transition
from geomatch.results.validity import JointValidityResult, ValidityResult
from geomatch.stats.arranged import arranged

MOST_CLUSTERS = 60
_FUZZY_ONLY = ("pc", "esil", "gsil", "gsil_se")


@dataclass(frozen=True)
class ReportTable:
    """The first of the `fields` heads the rows. `fill` gives the colour at a row and a place among the others."""

    title: str
    note: str
    fields: Sequence[Field]
    fill: Callable[[int, int], str | None] = lambda row, column: None
    swatches: Sequence[str] = ()

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(field.texts for field in self.fields), strict=True))

    def style(self, row: int, column: int) -> str:
        fill = self.fill(row, column)
        return f"background:{fill};color:{readable_on(fill)}" if fill else ""


def _heat(strength: float) -> str | None:
    return heat(strength, LIGHT) if strength > 0 else None


def _first_clusters(table: Table, title: str) -> ReportTable:
    """Of a table with a row for each cluster."""
    cut = f" Shown: the first {MOST_CLUSTERS} of {len(table):,} clusters." if len(table) > MOST_CLUSTERS else ""
    note = f"{table.title} {table.note}{cut}".strip()
    return ReportTable(title, note, table.take(range(len(table))[:MOST_CLUSTERS]).fields)


def cluster_table(shown: Shown, noun: str = "row") -> ReportTable:
    """Each cluster's size and description. `noun` is the word for a row."""
    profile = shown.profile
    names, rows, *others = share_table(profile).take(shown.with_overall.tolist()).fields
    pooled = (
        f"Each {noun} counts once for each of the times {', '.join(profile.pooled.times)}." if profile.pooled else ""
    )
    fields = [names, replace(rows, heading=f"{noun.capitalize()}s"), *others]
    return ReportTable("", f"{pooled}{shown.cut}".strip(), fields, swatches=shown.swatches)


def statistic_tables(shown: Shown) -> list[ReportTable]:
    """A table for each statistic of a profile."""
    return [
        _tinted(statistic_table(shown.profile, statistic, title), shown, statistic)
        for statistic, title in STATISTICS.items()
    ]


def _tinted(table: Table, shown: Shown, statistic: str) -> ReportTable:
    """A `statistic_table` with the digits and colours of the profile's chart."""
    variables, *by_cluster = table.fields
    texts = figure_texts(shown.profile, statistic)
    strengths = departures(shown.profile, statistic)[shown.with_overall]
    fields = [replace(variables, heading="")]
    fields += [
        replace(by_cluster[code], heading=heading_of(by_cluster[code].heading), shown=texts[code].tolist())
        for code in shown.with_overall
    ]
    return ReportTable(variables.heading, "", fields, lambda row, column: tint(strengths[column, row], LIGHT))


def explained_tables(outcomes: Outcomes, shown: Shown) -> list[ReportTable]:
    """The outcomes against chance, and their means in the clusters that are `shown`."""
    explained, means = outcome_tables(outcomes)
    return [ReportTable(explained.title, explained.note, explained.fields), _tinted(means, shown, "means")]


def robustness_table(result: RobustnessResult, title: str) -> ReportTable:
    """How each cluster survived the reruns."""
    table = result.cluster_table()
    *figures, reading = table.fields
    return _first_clusters(replace(table, fields=[*figures, replace(reading, words=True)]), title)


def agreement_tables(result: AgreementResult) -> list[ReportTable]:
    """The matrix of each index, and then each pair's ARI beside its chance level, the closest first."""
    matrices = [_matrix_table(result, index) for index in result.comparison.matrices]
    table = result.chance_table("ari")
    closest_first = np.argsort(-np.nan_to_num(table.fields[1].values), kind="stable")
    note = (
        f"{table.note} Two methods run on the same variables are usually beyond chance. What matters is how far beyond."
    )
    return [*matrices, ReportTable(table.title, note, table.take(closest_first.tolist()).fields)]


def _matrix_table(result: AgreementResult, index: str) -> ReportTable:
    comparison = result.comparison
    table = result.matrix_table(index)
    closeness = comparison.closeness(index)
    extremes = comparison.summary(index) if len(table) > 2 else [f"Here it is {comparison.line(index, 0, 1)}"]
    note = " ".join([table.note, *(line + "." for line in extremes)])
    return ReportTable(table.title, note, table.fields, lambda row, column: _heat(closeness[row, column]))


def crosstab_table(result: CrosstabResult, reason: str) -> ReportTable:
    """The cross-table of a pair, with each row's best partner or where hot spots lie. `reason` says why it is shown."""
    if result.transition:
        return _transition_table(result.transition, result.subject, reason)
    part = arranged(result.crosstab, most=MOST_CLUSTERS)
    table = result.matrix_table(part)
    names, *columns = table.fields
    headings = list(map(heading_of, result.document.cluster_names(result.target)))
    counts = [
        replace(field, heading=headings[code], shown=lambda size: number(size) if size else "")
        for field, code in zip(columns, part.columns, strict=True)
    ]
    # Against hot spots, the best partner of nearly every cluster is Not significant.
    spots = where_spots_lie(result)
    partners = [] if spots else result.partners_table(part.rows.tolist()).fields[1:]
    strengths = (part.sizes / (part.sizes.max(initial=0) or 1)) ** 0.6

    def fill(row: int, column: int) -> str | None:
        return _heat(strengths[row, column]) if column < len(counts) else None

    note = " ".join(filter(None, [reason, spots, f"{table.note}{part.cut}"]))
    return ReportTable(result.subject, note, [names, *counts, *partners], fill)


def _transition_table(transition: Transition, title: str, reason: str) -> ReportTable:
    table = transition.table(title, MOST_CLUSTERS)
    sizes = transition.cells(transition.first_codes(MOST_CLUSTERS)).sizes[:-1, :-1]
    strengths = np.pad((sizes / (sizes.max(initial=0) or 1)) ** 0.6, (0, 1))
    note = f"{reason} {table.note}".strip()
    return ReportTable(title, note, table.fields, lambda row, column: _heat(strengths[row, column]))


def is_telling(document: Document, result: Validation, key: str) -> bool:
    """Whether a measure says something of this clustering. On a crisp one PC is 1, and eSil and gSil equal Sil."""
    return key not in _FUZZY_ONLY or document.column(result.indicator).memberships is not None


def validity_keys(document: Document, results: Sequence[Validation]) -> list[str]:
    """The overall measures that say something of any of these clusterings."""
    return [key for key in overall_keys(results) if any(is_telling(document, result, key) for result in results)]


def validity_table(document: Document, joint: JointValidityResult) -> ReportTable:
    """The overall measures of every clustering, a line each. Those of memberships have a line for each fuzzifier."""
    results = joint.validations
    alike = by_fuzzifier(results)
    lines: dict[str, list[str]] = {}
    for key in validity_keys(document, results):
        texts = joint.measure_field(key).texts
        is_divided = key in OF_MEMBERSHIPS and len(alike) > 1
        for group in alike if is_divided else [list(results)]:
            told = [result for result in group if is_telling(document, result, key)]
            heading = MEASURES[key].heading + (f", {group[0].fuzziness}" if is_divided else "")
            if any(key in result.scores.overall for result in told):
                lines[heading] = [text if result in told else "" for result, text in zip(results, texts, strict=True)]
    columns = [Field(result.title, [line[i] for line in lines.values()]) for i, result in enumerate(results)]
    note = "↑ higher is better; ↓ lower is better."
    if len(alike) > 1:
        note += " Fuzzy indices depend on the fuzzifier m, so compare only values that have the same m."
    if len({result.space for result in results if result.recipe}) > 1:
        note += " The clusterings are judged on different variables, so their fit and indices cannot be ranked."
    if results and results[0].note:
        note += f" {results[0].note}"
    return ReportTable("", note, [label_field("", lines), *columns])


def cluster_keys(document: Document, result: Validation) -> list[str]:
    """The measures by cluster that say something of this clustering."""
    figures = result.scores.clusters
    connected = "parts" in figures and figures["parts"].max() == 1
    return [
        key
        for key in result.cluster_columns()
        if is_telling(document, result, key)
        and not np.isnan(figures[key]).all()
        and not (connected and key.startswith("part_"))
    ]


def cluster_validity_table(document: Document, result: Validation) -> ReportTable:
    """The measures of each cluster of one clustering."""
    keys = cluster_keys(document, result)
    labels, *measures = ValidityResult(result).cluster_fields(keys)
    with_arrows = [replace(field, heading=MEASURES[key].heading) for field, key in zip(measures, keys, strict=True)]
    return _first_clusters(Table("clusters", [labels, *with_arrows]), f"{result.title} by cluster")
