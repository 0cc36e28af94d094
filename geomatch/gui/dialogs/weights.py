"""Choosing the spatial weights, and seeing their islands and components."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QSpinBox, QWidget

from geomatch.api.neighbours import describe, write_gal
from geomatch.api.source import with_weights
from geomatch.geometry.graph import Graph
from geomatch.gui import prompts
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, button, label, row
from geomatch.progress import Progress
from geomatch.workspace.document import Document
from geomatch.workspace.state import Weights

_KINDS = {"queen": "Queen: any touch", "rook": "Rook: a common border", "knn": "Nearest neighbours"}


class WeightsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(
            parent, "Spatial Weights", about="The neighbours that region methods and spatial measures use."
        )
        self.session, self._latest, document = session, Latest(session.jobs, self), session.document
        current = document.weights() if document.has_geometry else document.state.weights
        self._file = current if current and current.links is not None else None
        self._ready: tuple[Document, Graph] | None = None
        self.kind, self.k = Choice(), QSpinBox(minimum=1, maximum=200, value=6)
        self.k.setKeyboardTracking(False)
        self.key = Choice(
            {"": "Row numbers", **{name: name for name in document.originals}}, "The ids in a GAL file that is written"
        )
        self.facts = label(wrap=True)
        self._offer()
        if current and not self._file:
            self.kind.value, _, k = current.name.partition(":")
            self.k.setValue(int(k or 6))
        self.islands = button("Select Islands", "Select the shapes that have no neighbour", lambda: self._select(True))
        self.apart = button(
            "Select Smaller Components", "Select all outside the largest component", lambda: self._select(False)
        )
        self.writer = button("Save as GAL…", "Write these weights for GeoDa, PySAL or R", self._choose_destination)
        self.form.addRow(
            "Neighbours", row(self.kind, button("Load GAL or GWT…", "Read weights from a file", self._choose_file))
        )
        self.form.addRow("&k", self.k)
        self.form.addRow("Result", self.facts)
        self.form.addRow("", row(self.islands, self.apart))
        self.form.addRow("Key for GAL", row(self.remember("key", self.key), self.writer))
        self.kind.setFocus()
        self.kind.activated.connect(self._build)
        self.k.valueChanged.connect(self._build)
        self._build()

    def _offer(self) -> None:
        self.kind.offer(
            (_KINDS if self.session.document.has_geometry else {}) | ({"file": self._file.name} if self._file else {})
        )
        self.kind.value = "file"

    def _build(self, _: object = None, path: Path | None = None) -> None:
        document, kind = self.session.document, self.kind.value
        weights = self._file if kind == "file" else Weights(f"knn:{self.k.value()}" if kind == "knn" else str(kind))

        def work(progress: Progress) -> tuple[Document, Graph, str]:
            chosen = with_weights(document, path) if path else document.having(weights=weights)
            return chosen, (graph := chosen.graph(progress)), describe(graph)

        self.form.setRowVisible(self.k, kind == "knn")
        self._show(
            None, "Finding neighbours…" if kind or path else "This table has no geometry. Load its weights from a file."
        )
        if kind or path:
            self._latest.run(work, self._present, self._fail)

    def _show(self, ready: tuple[Document, Graph] | None, text: str) -> None:
        self._ready = ready
        self.facts.setText(text)
        self.complain("")
        for widget in (self.ok, self.writer):
            widget.setEnabled(ready is not None)
        self.islands.setEnabled(ready is not None and bool(ready[1].islands.any()))
        self.apart.setEnabled(ready is not None and ready[1].component_count > 1)

    def _present(self, result: tuple[Document, Graph, str]) -> None:
        if (weights := result[0].weights()).links is not None:
            self._file = weights
            self._offer()
            self.form.setRowVisible(self.k, False)
        self._show(result[:2], result[2])

    def _fail(self, error: BaseException) -> None:
        self.facts.clear()
        self.complain(prompts.message_of(error) or repr(error))

    def _select(self, islands: bool) -> None:
        if self._ready:
            graph = self._ready[1]
            self.session.selection.apply(
                graph.islands if islands else graph.components != np.bincount(graph.components).argmax()
            )

    def _choose_file(self) -> None:
        prompts.choose_file(self, "Load Weights", "Weights (*.gal *.gwt)", lambda path: self._build(path=path))

    def _choose_destination(self) -> None:
        def write(path: Path) -> None:
            document, key = self._ready[0] if self._ready else self.session.document, self.key.value or None
            self.session.jobs.run(
                self,
                lambda _: write_gal(document, path, key, True),
                lambda _: self.facts.setText(f"Saved {path.name}"),
                self._fail,
                True,
            )

        prompts.choose_destination(
            self, "Save Weights", self.session.document.layer.name, {"gal": "GAL weights"}, write
        )

    def apply(self) -> None:
        if self._ready:
            self.session.workspace.adopt(
                self.session.document.having(weights=self._ready[0].state.weights), "Change Weights"
            )
