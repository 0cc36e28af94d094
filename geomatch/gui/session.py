"""One open layer, as the window's views see it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from threading import Event
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui.jobs import Job, Jobs, Latest, Value, Work
from geomatch.gui.selection import Selection
from geomatch.gui.tile_source import TileSource
from geomatch.gui.workspace import Workspace
from geomatch.maps import arranging
from geomatch.maps.base import Map, as_map
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.render.ink import Ink
from geomatch.steps import catalogue
from geomatch.steps.apply import Prepared, commit, prepare
from geomatch.steps.base import Step

Tool = Literal["rectangle", "circle", "lasso", "pan"]


class Session(QObject):
    """Runs steps, and relays the workspace's events as Qt signals, which let go of a view when it is deleted.

    What it holds itself, such as the tool and the dialogs' last values, affects no number.
    """

    changed = Signal()
    moved = Signal()
    selected = Signal(object)
    reordered = Signal()
    basemap_changed = Signal()
    applied = Signal(object)
    """Carries the entries that the user's steps have just added to the history."""
    revised = Signal(str)
    """Carries what there is to say about a change to the history."""

    def __init__(self, parent: QObject, workspace: Workspace, jobs: Jobs, ink: Ink) -> None:
        super().__init__(parent)
        self.workspace: Workspace = workspace
        self.selection: Selection = workspace.selection
        self.jobs = jobs
        self.ink = ink
        self.tool: Tool = "rectangle"
        self.selected_first = True
        self.maps_shown = Event()
        self.basemap: TileSource | None = None
        self.remembered: dict[object, object] = {}
        self._categorical: list[ColumnId] = []
        self._stepping: dict[Job, list[str]] = {}
        self._columns: list[ColumnId] = []
        self._sorting, self.refining = Latest(jobs, self), Latest(jobs, self)
        workspace.changed.connect(self._changed)
        workspace.moved.connect(self._moved)
        workspace.selection.changed.connect(self._selected)
        self._find_categorical()

    def _find_categorical(self) -> None:
        document = self.document
        if list(document.columns) != self._columns:
            self._columns = list(document.columns)
            self._sorting.run(lambda _: document.whole.categorical_columns(), self._offer)

    def _offer(self, columns: list[ColumnId]) -> None:
        self._categorical = columns
        self.changed.emit()

    def _changed(self) -> None:
        self._find_categorical()
        self.changed.emit()

    def _moved(self) -> None:
        self.moved.emit()

    def _selected(self, rows: np.ndarray) -> None:
        self.selected.emit(rows)

    def end(self) -> None:
        """Stop listening to the workspace, which may live on in a notebook."""
        self.use_basemap(None)
        self.maps_shown.set()
        self.workspace.changed.disconnect(self._changed)
        self.workspace.moved.disconnect(self._moved)
        self.selection.changed.disconnect(self._selected)
        self.deleteLater()

    @property
    def document(self) -> Document:
        """As it is now. A job takes it before it starts, and never reads the session."""
        return self.workspace.document

    def run(
        self,
        *steps: Step,
        done: Callable[[], object] | None = None,
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """Do steps in the background, as one step of undo. If their inputs change meanwhile, they are done again."""
        document = self.document

        def work(progress: Progress) -> list[Prepared]:
            return [prepare(document, step, progress.step(i, len(steps))) for i, step in enumerate(steps)]

        def finish(prepared: list[Prepared]) -> None:
            try:
                if any(each.is_stale(self.document) for each in prepared):
                    self.run(*(each.again(self.document) for each in prepared), done=done, failed=failed)
                    return
                self.commit(prepared)
            except GeomatchError as error:
                if failed is None:
                    raise
                failed(error)
                return
            if done:
                done()

        self.start([step.title(document.name) for step in steps], work, finish, failed)

    def start(
        self,
        titles: list[str],
        work: Work[Value],
        done: Callable[[Value], None],
        failed: Callable[[BaseException], None] | None,
    ) -> None:
        """Start work that will change the document, and is `unfinished` under these titles until then."""
        self._stepping = {job: known for job, known in self._stepping.items() if job in self.jobs.running}
        self._stepping[self.jobs.run(self, work, done, failed)] = titles

    def unfinished(self) -> list[str]:
        """The titles of the steps that are still running."""
        return [title for job, titles in self._stepping.items() if job in self.jobs.running for title in titles]

    def apply(self, step: Step) -> None:
        """Do a step that takes no time, such as a renaming, at once."""
        self.commit([prepare(self.document, step)])

    def commit(self, prepared: Sequence[Prepared]) -> None:
        """Take on work that has been prepared on the document as it is now."""
        document = self.document
        titles = [each.step.title(document.name) for each in prepared]
        for each in prepared:
            document = commit(document, each)
        self.workspace.adopt(document, titles[0] if len(titles) == 1 else f"{len(titles)} Runs")
        self.applied.emit(document.state.history[-len(prepared) :])

    def after_maps(self, work: Work[Value]) -> Work[Value]:
        """The same work, which leaves the cores to the maps until a layer that has just been opened is in sight."""
        shown = self.maps_shown
        patience = 1.0 if self.document.has_geometry else 0.0

        def waiting(progress: Progress) -> Value:
            shown.wait(patience)
            shown.set()
            return work(progress)

        return waiting

    def use_basemap(self, source: TileSource | None) -> None:
        """Turn the basemap on or off. Only the user does, so no document keeps it."""
        self.basemap = source
        self.basemap_changed.emit()

    def how_made(self, column: ColumnId) -> tuple[str, str]:
        """A variable's step in a few words, and with all its settings. Both are empty for a column of the layer."""
        entry = self.document.origin(column)
        if entry is None:
            return "", ""
        return catalogue.step_of(entry).title(self.document.name), catalogue.how_made(self.document, column)

    @property
    def active(self) -> Map:
        """The map that the Map menu acts on."""
        return as_map(self.document.state.maps[self.document.state.active])

    def show_map(self, spec: Map, index: int | None = None) -> None:
        """Add a map, or put it in the place of the one at `index`."""
        self.workspace.adopt(
            arranging.with_map(self.document, spec, index), "Add Map" if index is None else "Change Map"
        )

    def change_map(self, spec: Map) -> None:
        """Put a map in the place of the active one."""
        self.show_map(spec, self.document.state.active)

    def close_map(self, index: int) -> None:
        """Close the map at `index`."""
        self.workspace.adopt(arranging.without_map(self.document, index), "Close Map")

    def swap_direction(self) -> None:
        """Run the active disagreement map the other way."""
        if isinstance(spec := self.active, DisagreementMap):
            self.change_map(replace(spec, origin=spec.target, target=spec.origin))

    def swap_maps(self, first: int, second: int) -> None:
        """Exchange two maps. The first stays active in its new place."""
        state = self.document.state
        order = list(range(len(state.maps)))
        order[first], order[second] = second, first
        maps = tuple(state.maps[i] for i in order)
        viewports = tuple(state.viewports[i] for i in order)
        self.workspace.change("Move Map", maps=maps, viewports=viewports, active=second)

    def named(self, columns: Iterable[ColumnId]) -> dict[ColumnId, str]:
        """Columns as people read them, as options of a `Choice` or a `TickList`."""
        return {column: self.document.label(column) for column in columns}

    def offered(self) -> list[ColumnId]:
        """The indicators, and then the other columns that could be."""
        document = self.document
        made = [column for column in document.variables if document.role(column) == "clustering"]
        return list(filter(document.has, dict.fromkeys([*document.state.indicators, *made, *self._categorical])))

    def measured(self) -> list[ColumnId]:
        """The numeric columns that are neither clusterings nor made from them."""
        document = self.document
        return [
            column
            for column in document.numeric_columns()
            if column not in document.state.indicators
            and document.role(column) in (None, "joined", "measure", "derived")
        ]

    def mapped(self) -> list[ColumnId]:
        """The indicators, with those on the maps first."""
        state = self.document.state
        shown = [spec.indicator for spec in state.maps if isinstance(spec, ClusterMap)]
        return [column for column in dict.fromkeys([*shown, *state.indicators]) if column in state.indicators]

    def pair(self) -> list[ColumnId]:
        """The two to hold against each other, as far as there are two: `mapped`, and then the reference geographies."""
        return list(dict.fromkeys([*self.mapped(), *self.document.state.geographies]))[:2]

    def current(self) -> ColumnId | None:
        """The indicator that the user is most likely looking at."""
        if self.active.column in self.document.state.indicators:
            return self.active.column
        return next(iter(self.mapped()), None)
