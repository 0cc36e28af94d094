"""One open layer, as the window's views see it."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from threading import Event
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from geomatch.analysis.nesting import are_nested
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.state import MAX_MAPS, MapSpec
from geomatch.gui.activity import Activity
from geomatch.gui.jobs import Job, Jobs, Latest, Value, Work
from geomatch.gui.lent_maps import LentMaps
from geomatch.gui.selection import Selection
from geomatch.gui.tile_source import TileSource
from geomatch.gui.workspace import Workspace
from geomatch.maps import arranging
from geomatch.maps.base import Map, PlainMap, as_map
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.render.ink import Ink
from geomatch.steps import catalogue
from geomatch.steps.apply import Prepared, commit, prepare
from geomatch.steps.base import Step

Tool = Literal["rectangle", "circle", "lasso", "pan"]


class Finished(NamedTuple):
    """Long work that is in the document now, and the `maps` that would show it."""

    title: str
    entries: Sequence[Entry]
    maps: Sequence[MapSpec]


def _clusters_on(maps: Sequence[MapSpec]) -> list[ColumnId | None]:
    """For each map, the column whose clusters it shows."""
    return [spec.indicator if isinstance(spec, ClusterMap) else None for spec in maps]


class Session(QObject):
    """Runs steps, and relays the workspace's events as Qt signals, which let go of a view when it is deleted.

    What it holds itself, such as the tool and the dialogs' last values, affects no number.

    Work that ends within `longest_wait` seconds answers the click that began it, so its maps and its view come up.
    So does longer work that the user only waited for. If the user went on working, it is announced, and moves nothing.
    """

    longest_wait = 2.0

    changed = Signal()
    moved = Signal()
    selected = Signal(object)
    reordered = Signal()
    repicked = Signal()
    """Another `pair` was picked among the maps that there are."""
    crowded = Signal(str)
    """Carries what there is to say about maps that had no room."""
    basemap_changed = Signal()
    applied = Signal(object)
    """Carries the entries that the user's steps have just added to the history."""
    finished = Signal(object)
    """Sent in place of `applied` after long work that was not waited for, with its `Finished`."""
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
        self._picked_pair: list[ColumnId] = []
        self.pairs_picked = 0
        self.lent = LentMaps()
        self._categorical: list[ColumnId] = []
        self._stepping: dict[Job, list[str]] = {}
        self._activity = Activity(self)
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
        started = time.monotonic()
        self._activity.watch()
        inputs = self._activity.count

        def is_awaited() -> bool:
            return self._activity.count == inputs or time.monotonic() - started < self.longest_wait

        self._run(steps, done, failed, is_awaited)

    def _run(
        self,
        steps: Sequence[Step],
        done: Callable[[], object] | None,
        failed: Callable[[BaseException], None] | None,
        is_awaited: Callable[[], bool],
    ) -> None:
        document = self.document

        def work(progress: Progress) -> list[Prepared]:
            return [prepare(document, step, progress.step(i, len(steps))) for i, step in enumerate(steps)]

        def finish(prepared: list[Prepared]) -> None:
            try:
                if any(each.is_stale(self.document) for each in prepared):
                    self._run([each.again(self.document) for each in prepared], done, failed, is_awaited)
                    return
                self.commit(prepared, is_awaited())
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

    def commit(self, prepared: Sequence[Prepared], is_awaited: bool = True) -> None:
        """Take on work that has been prepared on the document as it is now.

        Only the clusters that it made are mapped. Its view offers any other maps.
        """
        document = self.document
        titles = [each.step.title(document.name) for each in prepared]
        title = titles[0] if len(titles) == 1 else f"{len(titles)} Runs"
        maps = [spec for each in prepared for spec in each.made.maps if isinstance(spec, ClusterMap)]
        for each in prepared:
            document = commit(document, replace(each, made=replace(each.made, maps=())))
        entries = document.state.history[-len(prepared) :]
        if is_awaited:
            spare = self.lent.outworn(document, columns_in(tuple(each.step for each in prepared)))
            self.lent.lend(maps)
            self._add_maps(document, maps, spare, title)
            self.applied.emit(entries)
        else:
            if document.state.maps == (PlainMap(),):  # an empty map has nothing to lose
                self.lent.lend(maps[:1])
                document = self.lent.placed(document, maps[:1], [])
            self.workspace.adopt(document, title)
            self.finished.emit(Finished(title, entries, maps))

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
        """Add a map of the user's, or put it in the place of the one at `index`.

        The views follow a disagreement map's pair.
        """
        if isinstance(spec, DisagreementMap):
            self._pick([spec.origin, spec.target])
        if index is None:
            self._add_maps(self.document, [spec], self.lent.outworn(self.document, columns_in(spec)), "Add Map")
        else:
            self.workspace.adopt(arranging.with_map(self.document, spec, index), "Change Map")

    def add_map(self, spec: Map) -> None:
        """Have one map more, even where there is no room for it."""
        self._add_maps(self.document, [spec], [], "Add Map")

    def show_maps(self, specs: Sequence[MapSpec]) -> None:
        """Lend those of a result's maps that are not in sight, and whose columns are still there."""
        document = self.document
        specs = [spec for spec in specs if spec not in document.state.maps and all(map(document.has, columns_in(spec)))]
        self.lent.lend(specs)
        self._add_maps(document, specs, self.lent.outworn(document, columns_in(tuple(specs))), "Add Map")

    def browse_map(self, spec: Map) -> None:
        """Lend a map in place of the last one of its kind, for a view in which each click maps something else."""
        maps = self.document.state.maps
        alike = [i for i in self.lent.indices(self.document) if type(maps[i]) is type(spec)]
        if spec in maps:
            self.workspace.activate(maps.index(spec))
        elif alike:
            self.lent.lend([spec])
            self.show_map(spec, alike[-1])
        else:
            self.show_maps([spec])

    def pick_pair(self, pair: Sequence[ColumnId]) -> None:
        """Make these two the `pair`, and lend a map to each that has none."""
        before = self.document
        specs = [ClusterMap(column) for column in pair if column not in _clusters_on(before.state.maps)]
        document = self.lent.placed(before, specs, self.lent.spare(before, pair))
        shown = _clusters_on(document.state.maps)
        if not set(pair).issubset(shown):
            raise GeomatchError(f"There are {MAX_MAPS} maps already. Close one to see this pair.")
        self.lent.lend(specs)
        self._pick(pair)
        self.workspace.adopt(document.having(active=shown.index(pair[0])), "Map a Pair")
        if not specs:
            self.repicked.emit()

    def _pick(self, pair: Sequence[ColumnId]) -> None:
        self._picked_pair = list(pair)
        self.pairs_picked += 1

    def _add_maps(self, document: Document, specs: Sequence[MapSpec], spare: Sequence[int], title: str) -> None:
        """Adopt the document with these maps, and say what they have displaced."""
        placed = self.lent.placed(document, specs, spare)
        self.workspace.adopt(placed, title)
        gone = [spec.column for spec in document.state.maps if spec not in placed.state.maps]
        if any(spec not in placed.state.maps for spec in specs):
            self.crowded.emit(f"There are {MAX_MAPS} maps already. Close one to see another.")
        elif names := [document.label(column) for column in gone if column and document.has(column)]:
            self.crowded.emit(f"Closed to make room: {listed(names, 3)}. Map > Add Map shows more maps at once.")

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
        self.lent.give(state.maps[first])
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
        """The indicators, with those on the maps first. A pair that was picked leads while both are on them.

        The first one's own groups and supergroups come last, as it makes no sense to ask where they differ from it.
        """
        state = self.document.state
        shown = _clusters_on(state.maps)
        picked = self._picked_pair if all(column in shown for column in self._picked_pair) else []
        order = [column for column in dict.fromkeys([*picked, *shown, *state.indicators]) if column in state.indicators]
        return sorted(order, key=lambda column: column not in picked and are_nested(self.document, order[0], column))

    def pair(self) -> list[ColumnId]:
        """The two to hold against each other, as far as there are two: `mapped`, and then the reference geographies."""
        return list(dict.fromkeys([*self.mapped(), *self.document.state.geographies]))[:2]

    def current(self) -> ColumnId | None:
        """The indicator that the user is most likely looking at."""
        if self.active.column in self.document.state.indicators:
            return self.active.column
        return next(iter(self.mapped()), None)
