"""The open layer: its current state, its selection, and undo."""

from collections import deque
from dataclasses import fields, replace
from typing import Any

from psygnal import Signal

from geomatch.io.layer import Layer
from geomatch.workspace.document import Document
from geomatch.workspace.edits import repaired
from geomatch.workspace.selection import Selection
from geomatch.workspace.state import Box, State

_Step = tuple[str, dict[str, Any]]
_WORK = ("variables", "styles", "memberships")


class Workspace:
    changed = Signal()
    moved = Signal()
    """Only the viewports changed."""

    def __init__(self, snapshot: Document) -> None:
        self.document = snapshot
        self.selection = Selection(len(snapshot))
        self.undo_steps: deque[_Step] = deque(maxlen=200)
        self.redo_steps: list[_Step] = []
        self._saved = snapshot.state

    @property
    def state(self) -> State:
        return self.document.state

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose work. Looking around is not work."""
        return any(getattr(self.state, name) != getattr(self._saved, name) for name in _WORK)

    def unsaved_variables(self) -> list[str]:
        return [name for name, variable in self.state.variables.items() if self._saved.variables.get(name) != variable]

    def mark_saved(self, state: State, layer: Layer | None = None) -> None:
        """`layer` is the file as it now is, where it has become the document."""
        self._saved = state
        self.document = replace(self.document, layer=layer or self.document.layer)
        self.changed.emit()

    def show(self, **changes: Any) -> None:
        """Change how things are shown, which is no step of undo."""
        self.adopt(self.document.having(**changes))

    def adopt(self, snapshot: Document, title: str | None = None) -> None:
        """Take on an edited snapshot. With a title, it is a step of undo."""
        old, new = self.state, repaired(snapshot).state
        if old == new:
            return
        if title:
            before = {f.name: getattr(old, f.name) for f in fields(old) if getattr(old, f.name) != getattr(new, f.name)}
            before.pop("viewports", None)
            self.undo_steps.append((title, before))
            self.redo_steps.clear()
        self.document = replace(self.document, state=new)
        self.changed.emit()

    def undo(self) -> None:
        self._step(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._step(self.redo_steps, self.undo_steps)

    def _step(self, source: deque[_Step] | list[_Step], target: deque[_Step] | list[_Step]) -> None:
        if source:
            title, values = source.pop()
            target.append((title, {name: getattr(self.state, name) for name in values}))
            self.document = repaired(self.document.having(**values))
            self.changed.emit()

    def look_at(self, box: Box | None, index: int) -> None:
        """Move one map, and the others with it while they are linked."""
        state = self.state
        viewports = tuple(box if state.linked or i == index else old for i, old in enumerate(state.viewports))
        if viewports != state.viewports:
            self.document = self.document.having(viewports=viewports)
            self.moved.emit()
