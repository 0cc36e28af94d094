"""The summary of a clustering's run, from the document: sizes, centres, sums of squares and components."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geomatch.analysis.runs import Run, Runs
from geomatch.core.errors import GeomatchError, counted, for_window
from geomatch.core.formatting import sums_of_squares
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.gui.actions import clustering, publishing
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Question, View, table_entries
from geomatch.gui.widgets import Choice, label
from geomatch.gui.window import Window
from geomatch.results.runs import MethodRuns, RunsResult
from geomatch.steps.cluster import Cluster, runs_of

_MEANS_ACROSS = 2
_CLUSTERS_ACROSS = 6


class _Summary(NamedTuple):
    """`codes` gives each row's place among the run's clusters."""

    what: str
    lines: list[str]
    method_runs: MethodRuns
    run: Run
    indicator: ColumnId
    codes: np.ndarray


def _work(document: Document, entry: Entry, run: Run, indicator: ColumnId) -> _Summary:
    step = entry.step
    assert isinstance(step, Cluster)
    k = len(run.sizes)
    labels = document.all_labels(indicator)
    numbers = {str(label): code for code, label in enumerate(run.cluster_labels)}
    places = [numbers.get(text, k) for text in labels.texts]
    codes = np.array([*places, k], np.int32)[labels.codes]
    what = (
        f"{step.method.title}, {counted(k, 'cluster')} of {counted(sum(run.sizes), 'row')}{step.scope(document.label)}"
    )
    lines = entry.caveats(document.name)
    if step.variables:
        lines.append(f"On {step.recipe.describe(document.label):.300}.")
    if "tss" in run.fit:
        lines.append(sums_of_squares(run.fit))
    lines += map(for_window, run.notes)
    present_names = {column: document.label(column) for column in entry.names}
    return _Summary(what, lines, runs_of(replace(entry, names=present_names), document), run, indicator, codes)


class RunView(View[_Summary]):
    listing = Listing(
        "Run Summary",
        "Sizes, centres, sums of squares and components of a clustering made here",
        Question.DESCRIBE,
        2,
        "Ctrl+8",
        follows=(Cluster,),
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.choice: Choice[ColumnId] = Choice(hint="The clustering", characters=12)
        self.what = label(role="title", wrap=True)
        self.summary = label(wrap=True)
        self.table, self.loadings = TextTable(self.session), TextTable(self.session)
        self.centres = TextTable(self.session)
        self.centres.setAccessibleName("The clusters' means")
        self.loadings.setAccessibleName("The components' loadings")
        self.explained = label("Principal components: share of the variance, and loadings", "title", wrap=True)
        self._method_runs: MethodRuns | None = None
        self._followed: ColumnId | None = None
        self.choice.activated.connect(self.refresh)
        self.controls.addWidget(self.choice, 1)
        entries = table_entries(self)
        entries.append(("Copy Loadings", self._copy_loadings))
        self.controls.addWidget(self.more(entries))
        for widget in (self.what, self.summary, self.table, self.centres, self.explained, self.loadings):
            self.content.addWidget(widget)
        self.content.setStretchFactor(self.centres, 2)
        for table in (self.table, self.loadings):
            self.content.setStretchFactor(table, 1)

    def _copy_loadings(self) -> None:
        loadings = self._method_runs.loadings_tables() if self._method_runs else []
        if not loadings:
            raise GeomatchError("This clustering was not made on principal components.")
        publishing.copy_table(self.main, loadings[0])

    def tables(self) -> list[Table]:
        return RunsResult([self._method_runs]).tables() if self._method_runs else []

    def plan(self) -> Work[_Summary]:
        document = self.session.document
        runs = {
            indicator: (entry, run)
            for entry in document.state.history
            if isinstance(entry.outcome, Runs) and isinstance(entry.step, Cluster)
            for run in entry.outcome.runs
            for indicator in run.indicators
            if document.has(indicator)
        }
        self.choice.offer(self.session.named(runs), next(reversed(runs), None))
        if self.session.current() != self._followed:
            self.choice.value = self._followed = self.session.current()
        if not runs:
            raise Lacking(
                "The sizes, centres and sums of squares of a new clustering appear here.", [clustering.cluster]
            )
        chosen = self.choice.chosen
        entry, run = runs[chosen]
        return lambda _: _work(document, entry, run, chosen)

    def present(self, result: _Summary) -> None:
        self._method_runs = result.method_runs
        self.what.setText(result.what)
        self.summary.setText("\n".join(result.lines))
        self._show_clusters(result)
        self._show_loadings(result.method_runs.loadings_tables())

    def _show_clusters(self, summary: _Summary) -> None:
        labels, *fields = summary.method_runs.cluster_table(summary.run).fields
        first_mean = len(fields) - len(summary.method_runs.variables)
        columns = [(field.heading, field.texts) for field in fields[:first_mean]]
        means = [(f"Mean {field.heading}", field.texts) for field in fields[first_mean:]]
        # Many means of few clusters read down the view, where across it most would be out of sight.
        is_tall = len(means) > _MEANS_ACROSS and len(labels.values) <= _CLUSTERS_ACROSS
        if is_tall:
            by_cluster = [(text, [cells[i] for _, cells in means]) for i, text in enumerate(labels.texts)]
            self.centres.present([heading for heading, _ in means], by_cluster)
        else:
            columns += means
        self.centres.setVisible(is_tall)
        self.table.present(labels.texts, columns, codes=summary.codes, by=[summary.indicator])

    def _show_loadings(self, tables: list[Table]) -> None:
        """The share of the variance, which ends the table, comes first here."""
        self.explained.setVisible(bool(tables))
        self.loadings.setVisible(bool(tables))
        if tables:
            variables, *components = tables[0].fields
            columns = [(field.heading, [field.texts[-1], *field.texts[:-1]]) for field in components]
            self.loadings.present(["Variance", *variables.texts[:-1]], columns)
