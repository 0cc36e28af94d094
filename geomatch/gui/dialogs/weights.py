"""Choosing the spatial weights, and seeing their islands and components."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSpinBox, QWidget

from geomatch.core.attachments import Attachment
from geomatch.core.errors import for_window
from geomatch.core.progress import Progress
from geomatch.document.document import Document
from geomatch.gui import prompts
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, button, label, row
from geomatch.io import files
from geomatch.io.weights_keys import ROW_NUMBERS, in_words
from geomatch.results.neighbours import gal_bytes, links_in_words
from geomatch.steps.apply import apply
from geomatch.steps.weights import UseWeights

_RULES = {"queen": "Queen: any touch", "rook": "Rook: a common border", "knn": "Nearest neighbours"}


class _Trial(NamedTuple):
    """The document as it would be after the `step`, which is None for the weights that it has."""

    step: UseWeights | None
    document: Document
    facts: str


class WeightsDialog(StepDialog[UseWeights]):
    edits = UseWeights

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "The neighbours that region methods and spatial measures use."
        super().__init__(parent, session, "Spatial Weights", about=about)
        self._latest = Latest(session.jobs, self)
        document = session.document
        self._trial: _Trial | None = None
        self._file: UseWeights | None = None
        self.kind: Choice[str] = Choice(hint="The neighbours", characters=18)
        self.k = QSpinBox(minimum=1, maximum=200, value=6)
        self.k.setKeyboardTracking(False)
        self.key = Choice(
            {"": "Row numbers"} | {name: name for name in document.layer.table.column_names},
            "The ids in a GAL file that is written",
        )
        ids: dict[str | None, str] = {None: "Automatic"} | {key: in_words(key).capitalize() for key in ROW_NUMBERS}
        self.ids = Choice(ids | {name: name for name in document.key_table().column_names}, "What the file's ids are")
        self.facts = label(wrap=True)
        self.facts.setMinimumSize(360, 3 * self.fontMetrics().lineSpacing())
        self.facts.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.islands = button("Select Islands", "Select the shapes that have no neighbour", self._select_islands)
        self.apart = button("Select Smaller Components", "Select all outside the largest component", self._select_apart)
        self.writer = button("Save as GAL…", "Write these weights for GeoDa, PySAL or R", self._choose_destination)
        self.form.addRow(
            "Neighbours", row(self.kind, button("Load a File…", "Read GAL, GWT or KWT weights", self._choose_file))
        )
        self.form.addRow("How &many", self.k)
        self.form.addRow("Its &ids are", self.ids)
        self.form.addRow("Result", self.facts)
        self.form.addRow("", row(self.islands, self.apart))
        self.form.addRow("Key for GAL", row(self.remember(session, "key", self.key), self.writer))
        current = document.weights() if document.has_geometry else document.state.weights
        self._offer(current.name if current and current.links is not None else None)
        if current and current.links is None:
            self._show_rule(current.name)
        self.kind.setFocus()
        self.kind.activated.connect(self._try)
        self.ids.activated.connect(self._try)
        self.k.valueChanged.connect(self._try)
        self._try()

    def _offer(self, file: str | None) -> None:
        self.kind.offer((_RULES if self.session.document.has_geometry else {}) | ({"file": file} if file else {}))
        self.kind.value = "file"

    def _show_rule(self, rule: str) -> None:
        self.kind.value, _, k = rule.partition(":")
        self.k.setValue(int(k or 6))

    def show_step(self, step: UseWeights) -> None:
        if step.file and step.file.source is None:
            self._choose_file()
        elif step.file:
            self._file, self.ids.value = step, step.key
            self._offer(step.file.name)
        else:
            self._show_rule(str(step.rule))
        self._try()

    def _try(self) -> None:
        document = self.session.document
        kind = self.kind.value
        if kind == "file":
            step = self._file and replace(self._file, key=self.ids.value)
        else:
            step = UseWeights(f"knn:{self.k.value()}" if kind == "knn" else kind)

        def work(progress: Progress) -> _Trial:
            tried = apply(document, step, progress) if step else document
            notes = tried.state.history[-1].notes if step else ()
            facts = links_in_words(tried.narrowed().graph(progress))
            return _Trial(step, tried, "\n".join([facts, *map(for_window, notes)]))

        self.form.setRowVisible(self.k, kind == "knn")
        self.form.setRowVisible(self.ids, kind == "file" and self._file is not None)
        self._present(None)
        self.facts.setText(
            "Finding neighbours…" if kind else "This table has no geometry. Load its weights from a file."
        )
        if kind:
            self._latest.run(work, self._present, self._fail)

    def _present(self, trial: _Trial | None) -> None:
        self._trial = trial
        self.facts.setText(trial.facts if trial else "")
        self.complain("")
        for widget in (self.ok, self.writer):
            widget.setEnabled(trial is not None)
        inner = trial.document.narrowed().graph() if trial else None
        self.islands.setEnabled(inner is not None and bool(inner.islands.any()))
        self.apart.setEnabled(inner is not None and inner.component_count > 1)

    def _fail(self, error: BaseException) -> None:
        self.facts.clear()
        self.complain(prompts.message_of(error) or repr(error))

    def _select_islands(self) -> None:
        if self._trial:
            document = self._trial.document
            self.session.selection.apply(document.spread(document.narrowed().graph().islands, False))

    def _select_apart(self) -> None:
        if self._trial:
            document = self._trial.document
            parts = document.narrowed().graph().components
            self.session.selection.apply(document.spread(parts != np.bincount(parts).argmax(), False))

    def _choose_file(self) -> None:
        prompts.choose_file(
            self,
            "Load Weights",
            "Weights (*.gal *.gwt *.kwt)",
            lambda path: self.show_step(UseWeights(file=Attachment.of(path))),
        )

    def _choose_destination(self) -> None:
        def write(path: Path) -> None:
            document = self._trial.document if self._trial else self.session.document
            key = self.key.value or None
            self.session.jobs.run(
                self,
                lambda progress: files.publish(gal_bytes(document, key, progress), path, True, document.input_paths),
                lambda _: self.facts.setText(f"Saved {path.name}"),
                self._fail,
                True,
            )

        prompts.choose_destination(
            self, "Save Weights", self.session.document.layer.name, {"gal": "GAL weights"}, write
        )

    def steps(self) -> list[UseWeights]:
        return [self._trial.step] if self._trial and self._trial.step else []
