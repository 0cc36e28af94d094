"""The summary of a clustering's run, from the document: sizes, centres, sums of squares and components."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geomatch.analysis.runs import Run, Runs
from geomatch.core.errors import GeomatchError, counted, for_window
from geomatch.core.formatting import decimals, number, sums_of_squares
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.gui.actions import clustering, publishing
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.base import Lacking, Listing, Numbers, Plan, Question, View, table_entries
from geomatch.gui.widgets import Choice, label
from geomatch.gui.window import Window
from geomatch.steps.cluster import Cluster

_MEANS_ACROSS, _CLUSTERS_ACROSS = 2, 6


class _Found(NamedTuple):
    """`codes` gives each row's place among the run's clusters."""

    document: Document
    step: Cluster
    run: Run
    codes: np.ndarray


def _work(document: Document, step: Cluster, run: Run) -> _Found:
    labels, k = document.all_labels(run.indicator), len(run.sizes)
    numbers = {str(code + 1): code for code in range(k)}
    places = [numbers.get(text, k) for text in labels.texts]
    return _Found(document, step, run, np.array([*places, k], np.int32)[labels.codes])


class RunView(View[_Found]):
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
        self.what, self.summary = label(role="title", wrap=True), label(wrap=True)
        self.table, self.loadings = TextTable(self.session), TextTable(self.session)
        self.centres = TextTable(self.session)
        self.centres.setAccessibleName("The clusters' means")
        self.loadings.setAccessibleName("The components' loadings")
        self.explained = label("Principal components: share of the variance, and loadings", "title", wrap=True)
        self._numbers: Numbers = {}
        self._loadings: Numbers = {}
        self._followed: ColumnId | None = None
        self.choice.activated.connect(self.refresh)
        self.controls.addWidget(self.choice, 1)
        entries = table_entries(self, "clusters", lambda: self._numbers)
        entries.append(("Copy Loadings", self._copy_loadings))
        self.controls.addWidget(self.more(entries))
        for widget in (self.what, self.summary, self.table, self.centres, self.explained, self.loadings):
            self.content.addWidget(widget)
        self.content.setStretchFactor(self.centres, 2)
        for table in (self.table, self.loadings):
            self.content.setStretchFactor(table, 1)

    def _copy_loadings(self) -> None:
        if not self._loadings:
            raise GeomatchError("This clustering was not made on principal components.")
        publishing.copy_table(self.main, "loadings", self._loadings)

    def plan(self) -> Plan[_Found]:
        document = self.session.document
        runs = {
            run.indicator: (entry.step, run)
            for entry in document.state.history
            if isinstance(entry.outcome, Runs) and isinstance(entry.step, Cluster)
            for run in entry.outcome.runs
            if document.has(run.indicator)
        }
        self.choice.offer(self.session.named(runs), next(reversed(runs), None))
        if self.session.current() != self._followed:
            self.choice.value = self._followed = self.session.current()
        if not runs:
            raise Lacking(
                "The sizes, centres and sums of squares of a new clustering appear here.", [clustering.cluster]
            )
        step, run = runs[self.choice.chosen]
        return Plan(document.inputs([run.indicator, *columns_in(step)]), lambda _: _work(document, step, run))

    def present(self, result: _Found) -> None:
        document, step, run, codes = result
        self.what.setText(
            f"{step.method.title}, {counted(len(run.sizes), 'cluster')} of {counted(sum(run.sizes), 'row')}"
        )
        lines = [f"On {step.recipe.describe(document.name):.300}."] if step.variables else []
        if entry := document.origin(run.indicator):
            lines[:0] = entry.caveats(document.name)
        if "tss" in run.fit:
            lines.append(sums_of_squares(run.fit))
        self.summary.setText("\n".join([*lines, *map(for_window, run.notes)]))

        names, labels = [document.name(variable) for variable in step.variables], range(1, len(run.sizes) + 1)
        columns: dict[str, Sequence[float]] = {"WSS": run.within} if names else {}
        columns |= {f"Mean {name}": [centre[j] for centre in run.centres] for j, name in enumerate(names)}
        self._numbers = {"Cluster": list(labels), "Size": run.sizes, **columns}
        self._numbers |= {f"Sum of {one.name(document.name)}": one.values for one in run.sums}
        texts = [
            ("Size", list(map(number, run.sizes))),
            *((one.heading(document.name), one.cells()) for one in run.sums),
        ]
        # Many means of few clusters read down the view, where across it most would be out of sight.
        is_tall = len(names) > _MEANS_ACROSS and len(labels) <= _CLUSTERS_ACROSS
        across = {"WSS": run.within} if is_tall else columns
        texts += [(heading, list(map(number, values))) for heading, values in across.items()]
        if is_tall:
            means = [(str(i), list(map(number, centre))) for i, centre in enumerate(run.centres, 1)]
            self.centres.present([f"Mean {name}" for name in names], means)
        self.centres.setVisible(is_tall)
        self.table.present(list(map(str, labels)), texts, codes=codes, by=[run.indicator])

        components = {f"PC{i}": [one.share, *one.loadings] for i, one in enumerate(run.components, 1)}
        self._loadings = {"Variable": ["Share of the variance", *names], **components} if components else {}
        cells = [
            (title, [f"{share:.1%}", *map(decimals, loadings)]) for title, (share, *loadings) in components.items()
        ]
        self.loadings.present(["Variance", *names], cells)
        self.explained.setVisible(bool(components))
        self.loadings.setVisible(bool(components))
