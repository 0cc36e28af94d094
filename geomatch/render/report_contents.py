"""What goes into the report."""

from collections.abc import Sequence

from geomatch.analysis.comparison import indicators_or_default
from geomatch.analysis.curves import Curves
from geomatch.analysis.outcomes import chosen_outcomes
from geomatch.analysis.scoring import chosen_sample
from geomatch.core.errors import for_window
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.report_results import Contents
from geomatch.render.report_sections import chosen_sections, lacking
from geomatch.replay.narrative import methods
from geomatch.steps.cluster import Cluster
from geomatch.steps.foreword import foreword_of
from geomatch.steps.sweep import Sweep


def report_contents(
    document: Document,
    indicators: Sequence[ColumnId] | None,
    weight_by: Weighting | None,
    sample: int | str | None = None,
    outcomes: Sequence[ColumnId] | None = None,
    title: str | None = None,
    text: str | None = None,
    sections: str | Sequence[str] | None = None,
    geographies: Sequence[ColumnId] | None = None,
) -> Contents:
    """What the report is about. What is None, but for the `sample` and the `sections`, is the document's."""
    sample = chosen_sample(sample, len(document.narrowed()))
    columns = indicators_or_default(document, indicators, 1, "A report")
    outcomes = chosen_outcomes(document) if outcomes is None else outcomes
    geographies = document.state.geographies if geographies is None else geographies
    keys = chosen_sections(sections, lacking(document, columns, geographies))
    if not {"places", "differences"} & set(keys):
        geographies = ()
    shown = [*document.related(columns), *outcomes, *geographies, *columns_in(weight_by)]
    kept = foreword_of(document.state.history, "report")
    return Contents(
        columns,
        keys,
        outcomes=outcomes,
        geographies=geographies,
        weight_by=weight_by,
        sample=sample,
        title=kept.heading if title is None else title,
        text=kept.text if text is None else text,
        methods=methods(document, shown) if "methods" in keys else (),
        used=[column for column in document.sources(shown) if document.has(column)],
        sweeps=_sweeps(document, columns) if "validity" in keys else (),
    )


def _sweeps(document: Document, columns: Sequence[ColumnId]) -> list[Chart]:
    """The last sweep of each method on the variables that any of these clusterings was made from."""
    spaces = {recipe.space for column in columns if (recipe := document.column(column).recipe)}
    # A column of a typology has the recipe of its own time, and only its step has that of all the times.
    origins = filter(None, map(document.origin, columns))
    spaces |= {entry.step.recipe.space for entry in origins if isinstance(entry.step, Cluster)}
    charts = {}
    for entry in document.state.history:
        step = entry.step
        curves = entry.outcome
        if isinstance(step, Sweep) and isinstance(curves, Curves) and step.recipe.space in spaces:
            notes = [f"On {step.recipe.describe(document.label)}.", *map(for_window, entry.notes)]
            notes += entry.caveats(document.label)
            charts[step.method.kind, step.recipe.space] = curves_chart(curves, notes)
    return list(charts.values())
