"""One open layer, as the window's views see it."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from geomatch.gui.jobs import Jobs, Latest
from geomatch.render.ink import Ink
from geomatch.workspace import edits
from geomatch.workspace.document import Document
from geomatch.workspace.selection import Selection
from geomatch.workspace.state import MapSpec
from geomatch.workspace.workspace import Workspace

if TYPE_CHECKING:
    from geomatch.api.sweep import Sweep

Tool = Literal["rectangle", "circle", "lasso", "pan"]


class Session(QObject):
    """Relays the workspace's events as Qt signals, which let go of a view when it is deleted.

    It also holds the choices that views share and the document does not keep.
    """

    changed = Signal()
    moved = Signal()
    selected = Signal(object)
    applied = Signal(object)
    reordered = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, jobs: Jobs, ink: Ink) -> None:
        super().__init__(parent)
        self.workspace: Workspace = workspace
        self.selection: Selection = workspace.selection
        self.jobs, self.ink = jobs, ink
        self.tool: Tool = "rectangle"
        self.selected_first = True
        self.categorical: list[str] = []
        self.standardize = "z"
        self.runs: list[dict[str, object]] = []
        self.sweep: tuple[Sweep, Document] | None = None
        self.exact_sweep = Latest(jobs, self)
        self._variables: list[str] = []
        jobs.run(self, lambda _: workspace.document.categorical_names(), self._offer)
        workspace.changed.connect(self._changed)
        workspace.moved.connect(self._moved)
        workspace.selection.changed.connect(self._selected)

    def _offer(self, names: list[str]) -> None:
        self.categorical = names
        self.changed.emit()

    def _changed(self) -> None:
        self.changed.emit()

    def _moved(self) -> None:
        self.moved.emit()

    def _selected(self, rows: np.ndarray) -> None:
        self.selected.emit(rows)

    def end(self) -> None:
        self.workspace.changed.disconnect(self._changed)
        self.workspace.moved.disconnect(self._moved)
        self.selection.changed.disconnect(self._selected)
        self.deleteLater()

    @property
    def document(self) -> Document:
        return self.workspace.document

    @property
    def active(self) -> MapSpec:
        return self.document.state.maps[self.document.state.active]

    def activate(self, index: int) -> None:
        self.workspace.show(active=index)

    def close_map(self, index: int) -> None:
        self.workspace.adopt(edits.without_map(self.document, index))

    def swap_direction(self) -> None:
        spec = replace(self.active, column=self.active.others[0], others=(str(self.active.column),))
        self.workspace.adopt(edits.with_map(self.document, spec, self.document.state.active))

    def swap_maps(self, first: int, second: int) -> None:
        state = self.document.state
        order = list(range(len(state.maps)))
        order[first], order[second] = second, first
        self.workspace.show(
            maps=tuple(state.maps[i] for i in order), viewports=tuple(state.viewports[i] for i in order), active=second
        )

    def offered(self) -> list[str]:
        """The indicators, and then the other columns that could be."""
        document = self.document
        made = [name for name in document.state.variables if document.role(name) == "clustering"]
        return [
            name for name in dict.fromkeys([*document.state.indicators, *made, *self.categorical]) if document.has(name)
        ]

    def measured(self) -> list[str]:
        """The numeric columns that are neither clusterings nor derived from them."""
        document = self.document
        return [
            n
            for n in document.numeric_names()
            if n not in document.state.indicators and document.role(n) in (None, "joined", "measure")
        ]

    def mapped(self) -> list[str]:
        """The indicators, with those on the maps first."""
        state = self.document.state
        shown = [spec.column for spec in state.maps if spec.column in state.indicators and spec.kind == "clusters"]
        return list(dict.fromkeys([*map(str, shown), *state.indicators]))

    def current(self) -> str | None:
        """The indicator that the user is most likely looking at."""
        return (
            self.active.column
            if self.active.column in self.document.state.indicators
            else next(iter(self.mapped()), None)
        )

    def variables(self) -> tuple[list[str], str]:
        """What clusterings are judged on, and its standardisation: the user's choice, or the latest clustering's."""
        document = self.document
        if chosen := [name for name in self._variables if document.has(name)]:
            return chosen, self.standardize
        for variable in reversed(document.state.variables.values()):
            names = variable.made.get("variables")
            if (
                variable.role == "clustering"
                and isinstance(names, list)
                and all(document.has(str(name)) for name in names)
            ):
                return [str(name) for name in names], str(variable.made.get("standardize", "z"))
        return [], self.standardize

    def choose_variables(self, names: list[str], standardize: str) -> None:
        self._variables, self.standardize = names, standardize
        self.changed.emit()
