"""What goes into the report."""

from collections.abc import Sequence
from dataclasses import replace

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import comparison, indicators_or_default
from geomatch.analysis.curves import Curves
from geomatch.analysis.outcomes import chosen_outcomes
from geomatch.analysis.profiles import describing, profile
from geomatch.analysis.validation import validation
from geomatch.core.errors import for_window
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.report import Contents
from geomatch.replay.narrative import methods
from geomatch.results.agreement import AgreementResult
from geomatch.results.profiles import ProfileResult
from geomatch.results.validity import ValidityResult
from geomatch.steps.sweep import Sweep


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
