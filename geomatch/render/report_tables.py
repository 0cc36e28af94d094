"""The report's tables, as text and colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from geomatch.analysis.chance import verdict
from geomatch.analysis.comparison import Comparison, weighted_in
from geomatch.analysis.outcomes import Outcomes
from geomatch.analysis.profiles import OVERALL
from geomatch.analysis.robustness import KEY, Robustness
from geomatch.analysis.validation import MEASURES, OF_MEMBERSHIPS, Validation, by_fuzzifier, overall_keys
from geomatch.core.formatting import decimals, number
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.render.charts.grid import heat
from geomatch.render.charts.profile import Shown, departures, figure_texts, tint
from geomatch.render.ink import LIGHT, readable_on
from geomatch.stats.arranged import arranged
from geomatch.stats.chance import Level

MOST_CLUSTERS = 60
_FUZZY_ONLY = ("pc", "esil", "gsil")


class Cell(NamedTuple):
    """`words` are set to the left, and numbers to the right."""

    text: str
    fill: str | None = None
    words: bool = False

    @property
    def style(self) -> str:
        return f"background:{self.fill};color:{readable_on(self.fill)}" if self.fill else ""


class Row(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    swatch: str | None = None


@dataclass(frozen=True)
class ReportTable:
    """The first of the `columns` stands over the rows' headings."""

    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Row]


def _heated(text: str, strength: float) -> Cell:
    return Cell(text, heat(strength, LIGHT) if strength > 0 else None)


def cluster_table(shown: Shown) -> ReportTable:
    """Each cluster's size and description."""
    profile, rows = shown.profile, []
    masses = profile.sizes if profile.totals is None else profile.totals
    for name, code, swatch in zip(shown.names, shown.with_overall, [*shown.swatches, None], strict=True):
        cells = [Cell(f"{profile.sizes[code]:,}"), Cell(f"{masses[code] / (masses[-1] or 1):.1%}")]
        if profile.variables:
            words = profile.descriptions[code] if swatch else ""
            cells.append(Cell(words, words=True))
            name = name.removesuffix(f" {words}")
        rows.append(Row(name, cells, swatch))
    columns = ["Cluster", "Rows", f"Share of {profile.weighting}" if profile.weighting else "Share"]
    return ReportTable("", shown.cut.strip(), [*columns, "What sets it apart"] if profile.variables else columns, rows)


def profile_table(shown: Shown, statistic: str, title: str) -> ReportTable:
    """One statistic, with a row for each variable and a column for each cluster."""
    profile = shown.profile
    texts, strengths = (
        a[shown.with_overall].T for a in (figure_texts(profile, statistic), departures(profile, statistic))
    )
    rows = [
        Row(name, [Cell(text, tint(strength, LIGHT)) for text, strength in zip(*pair, strict=True)])
        for name, *pair in zip(profile.variables, texts, strengths, strict=True)
    ]
    return ReportTable(
        title + profile.weighted, "", ["", *(profile.labels.texts[code] for code in shown.codes), OVERALL], rows
    )


def _chance_cells(level: Level | None, reason: str) -> list[Cell]:
    if level is None:
        return [Cell("–"), Cell("–"), Cell(f"No chance level: {reason}", words=True)]
    band = f"{decimals(level.low)} to {decimals(level.high)}"
    return [Cell(decimals(level.mean)), Cell(band), Cell(verdict(level), words=True)]


def outcome_table(found: Outcomes) -> ReportTable:
    """Each outcome's R² beside its chance level."""
    rows = [
        Row(name, [Cell(decimals(one.r2)), *_chance_cells(one.level, one.reason)])
        for name, one in found.explained.items()
    ]
    note = "R² is the share of an outcome's variance that lies between the clusters."
    return ReportTable(f"Outcomes{found.profile.weighted}", note, ["", "R²", "By chance", "5% to 95%", ""], rows)


def robustness_table(found: Robustness, name: str) -> ReportTable:
    """How each cluster survived the reruns."""
    rows = [
        Row(
            str(one.label),
            [
                Cell(f"{one.size:,}"),
                Cell(decimals(one.jaccard.value)),
                Cell(decimals(one.jaccard.noise)),
                Cell(one.reading, words=True),
            ],
        )
        for one in found.clusters[:MOST_CLUSTERS]
    ]
    note = f"{found.summary(name)} {KEY}{_first(len(found.clusters))}"
    return ReportTable("Robustness", note, ["Cluster", "Rows", "Score", "On noise", ""], rows)


def _first(clusters: int) -> str:
    return f" Shown: the first {MOST_CLUSTERS} of {clusters:,} clusters." if clusters > MOST_CLUSTERS else ""


def matrix_table(found: Comparison, index: str) -> ReportTable:
    """One index of every pair."""
    closeness, size = found.closeness(index), len(found.names)
    rows = [
        Row(name, [_heated(found.text(index, i, j), closeness[i, j]) for j in range(size)])
        for i, name in enumerate(found.names)
    ]
    extremes = found.summary(index) if size > 2 else [f"Here it is {found.line(index, 0, 1)}"]
    note = " ".join([found.reading(index), *(line + "." for line in extremes)])
    return ReportTable(found.title(index), note, ["", *found.names], rows)


def chance_table(found: Comparison) -> ReportTable:
    """Each pair's ARI beside its chance level, the closest first."""
    assert found.chances
    pairs = sorted(combinations(range(len(found.names)), 2), key=lambda at: -np.nan_to_num(found.matrices["ari"][at]))
    rows = []
    for i, j in pairs:
        chance = _chance_cells(found.level("ari", i, j), found.chances.reason(found.columns[i], found.columns[j]))
        rows.append(
            Row(f"{found.names[i]} and {found.names[j]}", [Cell(decimals(found.matrices["ari"][i, j])), *chance])
        )
    note = f"{found.chances.basis} Two methods run on the same variables usually lie beyond it, so look at how far."
    return ReportTable("Against chance", note, ["", found.title("ari"), "By chance", "5% to 95%", ""], rows)


def crosstab_table(document: Document, pair: Sequence[ColumnId], why: str, weight_by: Weighting | None) -> ReportTable:
    """The cross-table of a pair, with each row's best partner. `why` says why this pair is shown."""
    (origin, target), (a, b) = pair, map(document.name, pair)
    found = arranged(document.crosstab(origin, target, weight_by), most=MOST_CLUSTERS)
    down, across, most = document.cluster_names(origin), document.labels(target).texts, found.sizes.max(initial=0) or 1
    rows = []
    for sizes, code in zip(found.sizes, found.rows.tolist(), strict=True):
        partner, jaccard = found.partners.get(code, (None, np.nan))
        cells = [_heated(number(size) if size else "", (size / most) ** 0.6) for size in sizes]
        rows.append(
            Row(down[code], [*cells, Cell("" if partner is None else across[partner]), Cell(decimals(jaccard))])
        )
    return ReportTable(
        f"{a} by {b}{weighted_in(document, weight_by)}",
        f"{why} On {found.table.n:,} rows.{found.cut}".strip(),
        [f"{a} \\ {b}", *(across[code] for code in found.columns), "Best partner", "Jaccard"],
        rows,
    )


def is_telling(document: Document, result: Validation, key: str) -> bool:
    """Whether a measure says something of this clustering. On a crisp one PC is 1, and eSil and gSil equal Sil."""
    return key not in _FUZZY_ONLY or document.column(result.indicator).memberships is not None


def validity_keys(document: Document, results: Sequence[Validation]) -> list[str]:
    """The overall measures that say something of any of these clusterings."""
    return [key for key in overall_keys(results) if any(is_telling(document, result, key) for result in results)]


def validity_table(document: Document, results: Sequence[Validation]) -> ReportTable:
    """The overall measures of every clustering. Those of memberships have a line for each fuzzifier."""
    alike = by_fuzzifier(results)
    rows = []
    for key in validity_keys(document, results):
        is_divided = key in OF_MEMBERSHIPS and len(alike) > 1
        for group in alike if is_divided else [list(results)]:
            told = [result for result in group if is_telling(document, result, key)]
            heading = MEASURES[key].heading + (f", {group[0].fuzziness}" if is_divided else "")
            if any(key in result.scores.overall for result in told):
                rows.append(Row(heading, [Cell(result.text(key) if result in told else "") for result in results]))
    note = "↑ higher is better; ↓ lower is better."
    if len(alike) > 1:
        note += " An index of memberships changes with the fuzzifier, m, by construction, so compare along a line only."
    if len({result.space for result in results if result.recipe}) > 1:
        note += " The clusterings are judged on different variables, so their fit and indices cannot be ranked."
    if results and results[0].note:
        note += f" {results[0].note}"
    return ReportTable("", note, ["", *(result.name for result in results)], rows)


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
    texts, keys = result.cluster_columns(), cluster_keys(document, result)
    rows = [
        Row(str(label), [Cell(texts[key][i]) for key in keys]) for i, label in enumerate(result.labels[:MOST_CLUSTERS])
    ]
    columns = ["Cluster", *(MEASURES[key].heading for key in keys)]
    return ReportTable(f"{result.name} by cluster", _first(len(result.labels)).strip(), columns, rows)
