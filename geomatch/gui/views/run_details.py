"""What Profiles adds for a clustering that was made here: its method, its fit and its components."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geomatch.analysis.runs import run_of
from geomatch.analysis.sums import FROM_THE_MEAN, is_cut_by_subset
from geomatch.core.errors import counted, for_window
from geomatch.core.formatting import decimals, sums_of_squares
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.results.runs import RunsResult
from geomatch.steps.cluster import Cluster, runs_of

SIZES = "sizes"
LOADINGS = "loadings"


class RunDetails(NamedTuple):
    """`shown` has a table for each of the `run_kinds`, and `codes` gives each row's place in that of the sizes."""

    summary: str
    shown: dict[str, Table]
    codes: np.ndarray
    result: RunsResult


def run_kinds(document: Document, indicator: ColumnId) -> dict[str, str]:
    """The titles of the tables that a clustering's run has. One that was made elsewhere has none."""
    run = run_of(document, indicator)
    if run is None:
        return {}
    return {SIZES: "Sizes and fit"} | ({LOADINGS: "Principal components"} if run.components else {})


def run_details(document: Document, indicator: ColumnId) -> RunDetails | None:
    """The run as it was recorded, under the names that its columns have now."""
    entry = document.origin(indicator)
    run = run_of(document, indicator)
    if entry is None or run is None or not isinstance(entry.step, Cluster):
        return None
    step = entry.step
    method_runs = runs_of(replace(entry, names={column: document.label(column) for column in entry.names}), document)

    k = len(run.sizes)
    made = f"{step.method.title}, {counted(k, 'cluster')} of {counted(sum(run.sizes), 'row')}"
    on_what = " on the components" if run.components else ""
    fit = f" BSS/TSS {decimals(run.fit['bss_tss'])}{on_what}." if "bss_tss" in run.fit else ""
    lines = [f"{made}{step.scope(document.label)}.{fit}", *entry.caveats(document.name)]
    if is_cut_by_subset(document, indicator):
        lines.append("That is the whole run. The profiles are those of the subset.")

    basis = f"On {step.recipe.describe(document.label):.300}. " if step.variables else ""
    key = [FROM_THE_MEAN] if run.sums else []
    note = " ".join([f"{basis}{sums_of_squares(run.fit)}.", *key, *map(for_window, run.notes)])
    shown = {SIZES: Table(SIZES, method_runs.size_fields(run), "Sizes and fit", note)}
    for table in method_runs.loadings_tables():
        variance_first = table.take([len(table) - 1, *range(len(table) - 1)])
        shown[LOADINGS] = replace(variance_first, title="The components' shares of the variance, and their loadings")

    labels = document.all_labels(indicator)
    places = {str(label): place for place, label in enumerate(run.cluster_labels)}
    codes = np.array([*(places.get(text, k) for text in labels.texts), k], np.int32)[labels.codes]
    return RunDetails("\n".join(lines), shown, codes, RunsResult([method_runs]))
