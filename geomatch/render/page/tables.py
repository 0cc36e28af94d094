"""The page's cross-tables, agreement and profiles, as finished texts and colours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import comparison
from geomatch.analysis.profiles import describing, profile
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.edits import changed
from geomatch.render.charts.grid import heat
from geomatch.render.charts.profile import Shown
from geomatch.render.ink import LIGHT, readable_on
from geomatch.render.page.contents import FEWEST_POINTS, PageContents
from geomatch.render.page.legends import PageLegend
from geomatch.render.report_tables import MOST_CLUSTERS, ReportTable, cluster_table, statistic_tables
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
    part = arranged(result.crosstab, most=MOST_CLUSTERS)
    table = result.matrix_table(part)
    strengths = (part.sizes / (part.sizes.max(initial=0) or 1)) ** 0.6
    names, *columns = table.fields
    counts = [
        replace(field, shown=[text if size else "" for text, size in zip(field.texts, field.values, strict=True)])
        for field in columns
    ]

    def fill(row: int, column: int) -> str | None:
        return heat(strengths[row, column], LIGHT) if part.sizes[row, column] else None

    down = legends[origin].entries_of(document, origin)[part.rows]
    across = legends[target].entries_of(document, target)[part.columns]
    tinted = ReportTable(table.title, table.note + part.cut, [names, *counts], fill)
    return _page_table(tinted, down.tolist(), across.tolist())


def agreement_of(contents: PageContents, progress: Progress) -> dict[str, object]:
    """`lines` tell of the pair at two places among the indicators, and `tables` of all the `pairs`."""
    document = contents.document
    columns = contents.indicators
    scores = comparison(document, columns, weight_by=contents.weight_by, progress=progress.part(0, 0.2))
    levels = chances(document, columns, contents.weight_by, progress=progress.part(0.2, 1))
    scores = replace(scores, chances=levels)
    result = AgreementResult(scores)
    tables = {index: result.chance_table(index) for index in scores.matrices}
    places = range(len(columns))
    return {
        "lines": [[scores.lines(i, j) if i != j else [] for j in places] for i in places],
        "readings": [*(f"{scores.title(index)}. {scores.reading(index)}" for index in tables), *levels.notes],
        "pairs": result.pairs,
        "tables": [
            _page_table(ReportTable(scores.title(index), table.note, table.fields)) for index, table in tables.items()
        ],
    }


def profile_tables(contents: PageContents, legend: PageLegend, column: ColumnId, progress: Progress) -> list[PageTable]:
    """Each cluster's size and description, and its means where the indicator has variables."""
    document = contents.document
    variables = describing(document, column)
    withheld = ""
    if contents.has_points:
        document, variables, withheld = _without_few_points(contents, column)
    if not document.labels(column).k:
        return [_page_table(ReportTable(legend.name, withheld or "It has no clusters.", []))]
    described = profile(document, column, variables, contents.weight_by, progress)
    entries = legend.entries_of(document, column)
    shown = Shown(described, [legend.entries[entry].colour for entry in entries], MOST_CLUSTERS)
    shown_entries = entries[shown.codes].tolist()
    sizes = cluster_table(shown)
    sizes = replace(sizes, title=legend.name, note=f"{sizes.note} {withheld}".strip())
    tables = [_page_table(sizes, down=shown_entries)]
    if variables:
        means = replace(statistic_tables(shown)[0], note="Red lies above the overall mean, and blue below.")
        tables.append(_page_table(means, across=shown_entries))
    return tables


def _without_few_points(contents: PageContents, column: ColumnId) -> tuple[Document, list[ColumnId], str]:
    """The document and the variables in which no mean rests on a few points, and a note of what is left out.

    Small clusters leave the overall figures too, or their means could be had by subtraction.
    """
    document = contents.document
    labels = document.labels(column)
    weights = document.row_weights(contents.weight_by)
    counts_in = np.ones(len(document), bool) if weights is None else weights > 0

    def points_by_cluster(rows: np.ndarray) -> np.ndarray:
        return np.bincount(labels.codes[rows & counts_in], minlength=labels.k + 1)[:-1]

    is_small = points_by_cluster(labels.labelled) < FEWEST_POINTS
    variables = describing(document, column)
    safe = []
    for variable in variables:
        known = points_by_cluster(np.isfinite(document.numbers(variable)))[~is_small]
        if not ((known > 0) & (known < FEWEST_POINTS)).any():
            safe.append(variable)
    notes = []
    if is_small.any():
        notes.append(f"A cluster of fewer than {FEWEST_POINTS} points has no profile, and is not part of All.")
    if len(safe) < len(variables):
        notes.append(f"A variable is left out where a cluster has fewer than {FEWEST_POINTS} values of it.")
    style = document.style(column)
    ignored = style.ignored | {labels.texts[code] for code in np.flatnonzero(is_small)}
    return changed(document, column, style=replace(style, ignored=ignored)), safe, " ".join(notes)
