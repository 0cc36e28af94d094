"""The HTML report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from geomatch.api.given import Data, Names, Options
from geomatch.api.save import Output
from geomatch.api.source import load
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError, for_window
from geomatch.io import files
from geomatch.progress import SILENT, Progress
from geomatch.records import ColumnId, columns_in
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.report import Contents, report_html
from geomatch.steps.narrative import methods
from geomatch.steps.sweep import Sweep
from geomatch.workspace.comparison import indicators_or_default
from geomatch.workspace.curves import Curves
from geomatch.workspace.document import Document
from geomatch.workspace.outcomes import chosen_outcomes
from geomatch.workspace.state import Weighting


def report(
    data: Data | None = None,
    output: Output = "report.html",
    indicators: Names | None = None,
    *,
    title: str | None = None,
    variables: Names | None = None,
    outcomes: Names | None = None,
    memberships: Names | None = None,
    fuzzifier: float | None = None,
    standardize: str | None = None,
    weight_by: str | None = None,
    sample_rows: int | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> Path:
    """Write one page that stands alone: maps, profiles, `outcomes`, agreement against chance, validity and methods.

    It has the robustness of each clustering for which that was run.
    """
    path = files.destination(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise GeomatchError(f"A report is a web page, so {path.name} must end in .html.")
    source = load(data, named=[indicators], **options)
    files.check_output(path, source.document.input_paths, overwrite)
    columns = None if indicators is None else source.document.find_all(indicators)
    if memberships is not None:
        fuzzy = partition_of(source, None, memberships, fuzzifier)
        columns = columns and [*columns, fuzzy]
    source.judge_on(variables, standardize)
    outcome_columns = None if outcomes is None else source.document.find_all(outcomes)
    weighting = source.weighting(weight_by)
    html = report_page(source.document, columns, weighting, sample_rows, outcome_columns, title, source.progress)
    return files.publish(html.encode(), path, overwrite, source.document.input_paths)


def report_page(
    document: Document,
    indicators: Sequence[ColumnId] | None,
    weight_by: Weighting | None,
    sample: int | None = None,
    outcomes: Sequence[ColumnId] | None = None,
    title: str | None = None,
    progress: Progress = SILENT,
) -> str:
    """The report as text. The `indicators` and the `outcomes` default to the document's."""
    columns = indicators_or_default(document, indicators, 1, "A report")
    outcomes = chosen_outcomes(document) if outcomes is None else outcomes
    shown = [*document.related(columns), *outcomes, *columns_in(weight_by)]
    contents = Contents(
        columns, outcomes, weight_by, sample, title, methods(document, shown), _sweeps(document, columns)
    )
    return report_html(document, contents, progress)


def _sweeps(document: Document, columns: Sequence[ColumnId]) -> list[Chart]:
    """The last sweep of each method on the variables that any of these clusterings was made from."""
    spaces = {recipe.space for column in columns if (recipe := document.column(column).recipe)}
    charts = {}
    for entry in document.state.history:
        step, curves = entry.step, entry.outcome
        if isinstance(step, Sweep) and isinstance(curves, Curves) and step.recipe.space in spaces:
            notes = [f"On {step.recipe.describe(document.name)}.", *map(for_window, entry.notes)]
            notes += entry.caveats(document.name)
            charts[step.method.kind, step.recipe.space] = curves_chart(curves, notes)
    return list(charts.values())
