"""The page's cross-tables, agreement and profiles, as finished texts and colours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import comparison
from geomatch.analysis.profiles import profile
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.render.charts.profile import Shown
from geomatch.render.ink import readable_on
from geomatch.render.page.contents import PageContents
from geomatch.render.page.legends import PageLegend
from geomatch.render.page.points import without_few_points
from geomatch.render.report_tables import MOST_CLUSTERS, ReportTable, cluster_table, crosstab_table, statistic_tables
from geomatch.results.agreement import AgreementResult
from geomatch.results.crosstab import CrosstabResult
from geomatch.stats.arranged import arranged


@dataclass(frozen=True)
class PageTable:
    """A cell is its text, and then any fill and the text's colour on that. The first cell heads its row.

    `down` and `across` are the legend entries that the first rows, and the first columns of figures, stand for.
    """

    title: str
    note: str
    headings: list[str]
    words: list[bool]
    rows: list[list[list[str]]]
    down: Sequence[int]
    across: Sequence[int]


def _page_table(table: ReportTable, down: Sequence[int] = (), across: Sequence[int] = ()) -> PageTable:
    def cell(text: str, row: int, column: int) -> list[str]:
        fill = table.fill(row, column - 1) if column else None
        return [text, fill, readable_on(fill)] if fill else [text]

    rows = [[cell(text, i, j) for j, text in enumerate(texts)] for i, texts in enumerate(table.rows)]
    headings = [field.heading for field in table.fields]
    return PageTable(table.title, table.note, headings, [field.words for field in table.fields], rows, down, across)


def cross_table(
    contents: PageContents, legends: dict[ColumnId, PageLegend], origin: ColumnId, target: ColumnId
) -> PageTable:
    """Points are counted and never weighted, since a cell of one point would give its weight away."""
    document = contents.document
    result = CrosstabResult(document, origin, target, weight_by=None if contents.has_points else contents.weight_by)
    if result.transition:
        origin_labels, target_labels = result.transition.labels
        rows = columns = result.transition.first_codes(MOST_CLUSTERS)
    else:
        origin_labels = document.labels(origin)
        target_labels = document.labels(target)
        part = arranged(result.crosstab, most=MOST_CLUSTERS)
        rows = part.rows
        columns = part.columns
    down = legends[origin].entries_of(origin_labels)[rows]
    across = legends[target].entries_of(target_labels)[columns]
    return _page_table(crosstab_table(result, ""), down.tolist(), across.tolist())


def agreement_of(contents: PageContents, progress: Progress) -> dict[str, object]:
    """`lines` tell of the pair at two places among the indicators, and `tables` of all the `pairs`."""
    document = contents.document
    columns = contents.indicators
    scores = comparison(document, columns, weight_by=contents.weight_by, progress=progress.part(0, 0.2))
    levels = chances(document, columns, contents.weight_by, progress=progress.part(0.2, 1))
    scores = replace(scores, chances=levels)
    result = AgreementResult(scores)
    tables = {index: result.chance_table(index) for index in scores.chance_matrices()}
    places = range(len(columns))
    return {
        "lines": [[scores.lines(i, j) if i != j else [] for j in places] for i in places],
        "readings": [*map(scores.reading, scores.matrices), levels.basis],
        "pairs": result.pairs,
        "tables": [
            _page_table(ReportTable(scores.title(index), table.note, table.fields)) for index, table in tables.items()
        ],
    }


def profile_tables(contents: PageContents, legend: PageLegend, column: ColumnId, progress: Progress) -> list[PageTable]:
    """Each cluster's size and description, and its means where the indicator has variables."""
    document = contents.document
    variables = contents.describing(column)
    withheld = ""
    if contents.has_points:
        document, variables, withheld = without_few_points(contents, column)
    if not document.labels(column).k:
        return [_page_table(ReportTable(legend.name, withheld or "It has no clusters.", []))]
    described = profile(document, column, variables, contents.weight_by, progress)
    entries = legend.entries_of(document.labels(column))
    shown = Shown(described, [legend.entries[entry].colour for entry in entries], MOST_CLUSTERS)
    shown_entries = entries[shown.codes].tolist()
    sizes = cluster_table(shown)
    sizes = replace(sizes, title=legend.name, note=f"{sizes.note} {withheld}".strip())
    tables = [_page_table(sizes, down=shown_entries)]
    if variables:
        means = replace(statistic_tables(shown)[0], note="Red lies above the overall mean, and blue below.")
        tables.append(_page_table(means, across=shown_entries))
    return tables
