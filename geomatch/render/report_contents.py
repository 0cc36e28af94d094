"""What goes into the report."""

from collections.abc import Sequence
from dataclasses import replace

from geomatch.errors import for_window
from geomatch.progress import Progress
from geomatch.records import ColumnId, columns_in
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.report import Contents
from geomatch.results.agreement import AgreementResult
from geomatch.results.profiles import ProfileResult
from geomatch.results.validity import ValidityResult
from geomatch.steps.narrative import methods
from geomatch.steps.sweep import Sweep
from geomatch.tables import Table
from geomatch.workspace.chance import chances
from geomatch.workspace.comparison import comparison, indicators_or_default
from geomatch.workspace.curves import Curves
from geomatch.workspace.document import Document
from geomatch.workspace.outcomes import chosen_outcomes
from geomatch.workspace.profiles import describing, profile
from geomatch.workspace.state import Weighting
from geomatch.workspace.validation import validation


def report_tables(document: Document, contents: Contents, progress: Progress) -> list[Table]:
    """The agreement, and then each clustering's profiles and validity."""
    columns = contents.indicators
    tables = []
    if len(columns) > 1:
        pairs = comparison(document, columns, weight_by=contents.weight_by, progress=progress)
        levels = chances(document, columns, contents.weight_by, progress=progress)
        tables += AgreementResult(replace(pairs, chances=levels)).tables()
    for column in columns:
        described = profile(document, column, describing(document, column), contents.weight_by, progress)
        results = (
            ProfileResult(described),
            ValidityResult(validation(document, column, contents.sample, progress=progress)),
        )
        name = document.name(column)
        tables += [replace(table, name=f"{name} {table.name}") for result in results for table in result.tables()]
    return tables


def report_contents(
    document: Document,
    indicators: Sequence[ColumnId] | None,
    weight_by: Weighting | None,
    sample: int | None = None,
    outcomes: Sequence[ColumnId] | None = None,
    title: str | None = None,
) -> Contents:
    """What the report is about. The `indicators` and the `outcomes` default to the document's."""
    columns = indicators_or_default(document, indicators, 1, "A report")
    outcomes = chosen_outcomes(document) if outcomes is None else outcomes
    shown = [*document.related(columns), *outcomes, *columns_in(weight_by)]
    return Contents(columns, outcomes, weight_by, sample, title, methods(document, shown), _sweeps(document, columns))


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
