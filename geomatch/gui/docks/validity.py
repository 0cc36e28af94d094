"""The validity dock: all indicators side by side, and one by cluster."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QTabWidget

from geomatch.gui.commands import clustering
from geomatch.gui.docks.base import Entry, Listing, Question, View, table_entries
from geomatch.gui.docks.following import Subject
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.widgets import label
from geomatch.gui.window import Window
from geomatch.progress import Progress
from geomatch.workspace import scoring
from geomatch.workspace.document import Document
from geomatch.workspace.validation import MEASURES, Validation, overall_keys, validation

_Request = tuple[Document, str, list[str], str]


def _work(request: _Request, sample: int | None, progress: Progress) -> tuple[_Request, list[Validation]]:
    document, _, variables, standardize = request
    names = document.state.indicators
    progress.update(0, "Judging the clusterings")
    return request, [
        validation(document, name, variables, standardize, sample, progress=progress.step(i, len(names)))
        for i, name in enumerate(names)
    ]


class ValidityView(View):
    listing = Listing("Validity", "Spatial measures and validity indices", Question.TRUST, 1, "Ctrl+5")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.subject = Subject(self)
        self.results: list[Validation] = []
        self.overall, self.clusters, self.tabs = TextTable(session), TextTable(session), QTabWidget(documentMode=True)
        self.tabs.addTab(self.overall, "All indicators")
        self.tabs.addTab(self.clusters, "By cluster")
        self.note = label(role="muted", wrap=True)
        self.content.addWidget(self.tabs, 1)
        self.content.addWidget(self.note)
        entries: list[Entry] = [*table_entries(self, "validity", self._numbers), clustering.weights]
        self.controls.addWidget(self.more(entries))
        self.subject.choice.activated.connect(lambda: self.tabs.setCurrentWidget(self.clusters))

    def plan(self) -> tuple[object, Work]:
        document, name = self.session.document, self.subject.name()
        variables, standardize = self.session.variables()
        sample = scoring.first_sample(document, document.state.indicators, variables, standardize)
        inputs = (
            document.inputs([*document.state.indicators, *variables]),
            name,
            standardize,
            document.state.weights,
            document.state.styles,
        )
        return inputs, partial(_work, (document, name, variables, standardize), sample)

    def present(self, result: tuple[_Request, list[Validation]]) -> None:
        request, self.results = result
        document, name, variables, _ = request
        keys = overall_keys(self.results)
        tips: dict[object, str] = {m.heading: f"{m.help} {m.direction.capitalize()}".strip() for m in MEASURES.values()}
        remarks: dict[object, str] = {
            (i, j): found.remark(key) for i, key in enumerate(keys) for j, found in enumerate(self.results)
        }
        columns = [(found.name, [found.text(key) for key in keys]) for found in self.results]
        self.overall.present([MEASURES[key].heading for key in keys], columns, {**tips, **remarks})

        found, labels, given = (
            self.results[document.state.indicators.index(name)],
            document.labels(name),
            document.style(name).names,
        )
        place = {str(value): i for i, value in enumerate(found.labels)}
        codes = np.array([place.get(text, len(place)) for text in [*labels.texts, None]], np.int32)[labels.codes]  # type: ignore[arg-type]
        columns = [(MEASURES[key].heading, cells) for key, cells in found.cluster_columns().items()]
        self.clusters.present([f"{text} {given.get(text, '')}".strip() for text in place], columns, tips, codes)

        estimated = any(each.scores.errors for each in self.results)
        reasons = dict.fromkeys(
            f"{MEASURES[k].title} of {r.name} is undefined: {why}."
            for r in self.results
            for k, why in r.scores.undefined.items()
        )
        notes = ["↑ higher is better; ↓ lower is better.", *list(reasons)[:3]]
        notes += [f"Weights: {document.weights().name}."] if "join_count_ratio" in keys else []
        notes += ["≈ marks an estimate from a sample, with its standard error."] * estimated
        self.note.setText(" ".join(notes + ["Choose variables for BSS/TSS and the seven indices."] * (not variables)))
        if estimated:
            self.refine(partial(_work, request, None))

    def _numbers(self) -> dict[str, list[Any]]:
        if self.tabs.currentWidget() is self.overall:
            keys = overall_keys(self.results)
            columns = {key: [float(found.scores.overall.get(key, np.nan)) for found in self.results] for key in keys}
            errors = {f"{key}_se": [found.scores.errors.get(key) for found in self.results] for key in keys}
            return {
                "indicator": [found.name for found in self.results],
                **columns,
                **{k: v for k, v in errors.items() if any(v)},
            }
        records = [
            r for found in self.results if found.name == self.subject.choice.value for r in found.cluster_records()
        ]
        return {key: [record[key] for record in records] for key in (records[0] if records else ())}
