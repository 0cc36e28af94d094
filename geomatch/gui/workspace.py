"""The open document, its selection, and undo."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from psygnal import Signal

from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.state import Box, State
from geomatch.gui.selection import Selection
from geomatch.io.layer import Layer
from geomatch.maps.arranging import repaired


class Change(NamedTuple):
    """A step of undo or redo: what it is called, and the state that it leads to."""

    title: str
    state: State


class Workspace:
    """Every change is a step of undo, but for looking around: panning, zooming and making a map the active one."""

    changed = Signal()
    moved = Signal()
    """Only the viewports changed."""

    def __init__(self, document: Document, saved: bool = True) -> None:
        """`saved` is false for a document that no file holds, such as one that was recovered."""
        self.document = document
        self.selection = Selection(len(document))
        self.undo_steps: deque[Change] = deque(maxlen=200)
        self.redo_steps: deque[Change] = deque()
        self._saved = document.state if saved else State()

    @property
    def state(self) -> State:
        return self.document.state

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose work. Arranging maps counts as work once there is a file to keep it in."""
        if self.document.layer.in_geopackage:
            return _without_looking(self.state) != _without_looking(self._saved)
        return self.state.history != self._saved.history

    def unsaved_variables(self) -> list[str]:
        """The names of the variables that the file lacks."""
        return [self.document.name(column) for column in self.document.variables if column not in self._saved.columns]

    def mark_saved(self, state: State, layer: Layer | None = None) -> None:
        """Note that the document's own file holds `state`. `layer` is that file as it now is."""
        self._saved = state
        self.document = replace(self.document, layer=layer or self.document.layer)
        self.changed.emit()

    def adopt(self, document: Document, title: str) -> None:
        """Take on an edited document, as a step of undo with this title."""
        state = repaired(document).state
        if _without_looking(state) != _without_looking(self.state):
            self.undo_steps.append(Change(title, self.state))
            self.redo_steps.clear()
        self._become(state)

    def change(self, title: str, **changes: object) -> None:
        """Replace fields of the state that affect no number, such as the palette. All else is a step."""
        self.adopt(self.document.having(**changes), title)

    def amend(self, old: Entry, new: Entry) -> None:
        """Put a better result, such as exact silhouettes for estimates, in the place of an entry of the history."""

        def amended(state: State) -> State:
            return replace(state, history=tuple(new if entry is old else entry for entry in state.history))

        for steps in (self.undo_steps, self.redo_steps):
            for i, step in enumerate(list(steps)):
                steps[i] = Change(step.title, amended(step.state))
        self._become(amended(self.state))

    def undo(self) -> None:
        """Take back the last change."""
        self._step(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        """Make the last change that was taken back again."""
        self._step(self.redo_steps, self.undo_steps)

    def _step(self, source: deque[Change], target: deque[Change]) -> None:
        if not source:
            return
        (title, state), current = source.pop(), self.state
        target.append(Change(title, current))
        if state.linked and current.linked:
            state = replace(state, viewports=current.viewports[:1] * len(state.maps))
        elif (state.maps, state.linked) == (current.maps, current.linked):
            state = replace(state, viewports=current.viewports)
        self._become(state)

    def _become(self, state: State) -> None:
        if state != self.state:
            self.document = replace(self.document, state=state)
            self.changed.emit()

    def activate(self, index: int) -> None:
        """Make the map at `index` the one that commands act on."""
        self._become(replace(self.state, active=index))

    def look_at(self, box: Box | None, index: int) -> None:
        """Move one map, and the others with it while they are linked."""
        state = self.state
        viewports = tuple(box if state.linked or i == index else old for i, old in enumerate(state.viewports))
        if viewports != state.viewports:
            self.document = self.document.having(viewports=viewports)
            self.moved.emit()


def _without_looking(state: State) -> State:
    return replace(state, viewports=(), active=0)
