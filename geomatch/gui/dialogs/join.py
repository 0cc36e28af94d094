"""File > Add Clusterings."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, NeedsChoice, for_window
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.gui import prompts
from geomatch.gui.dialogs.boundaries import CrsField
from geomatch.gui.dialogs.reading import TextFields, WidenChoice
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, button, label, row, tip
from geomatch.io.keys import propose_key
from geomatch.io.layer import Layer
from geomatch.io.read import is_table_of_cells
from geomatch.io.reading import Reading
from geomatch.steps.join import (
    Join,
    JoinPlan,
    LongTable,
    as_table,
    plan_by_location,
    plan_in_order,
    plan_on_keys,
    zone_columns,
    zoning_names,
)
from geomatch.steps.join_keys import Keys
from geomatch.steps.second_layer import other_document

MAX_KEYS = 3


class _Read(NamedTuple):
    """The file as a table, as `zones` if it has polygons, and the pair of columns that could be the `key`."""

    table: Layer
    zones: Document | None
    key: tuple[str, str] | None


def _proposed(
    document: Document, zones: Document, reading: Reading, progress: Progress
) -> tuple[JoinPlan, Document, list[ColumnId]]:
    """The join by location with the columns that are ticked at first, its zones, and the columns that make them."""
    if reading.widen is not None:
        zones = other_document(zones, Reading(widen=reading.widen), "join", progress)
    ticked = zoning_names(zones)
    return plan_by_location(document, zones, ticked, progress), zones, zone_columns(zones, ticked)


def _key_field(hint: str) -> Choice[str]:
    """A column is chosen, or an expression is typed."""
    field: Choice[str] = Choice(hint=f"{hint}, or an expression such as left(code, 6)")
    field.setEditable(True)
    field.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    field.setCompleter(None)  # type: ignore[arg-type]
    return field


class JoinDialog(StepDialog[Join]):
    """It shows how the rows match before anything changes."""

    edits = Join

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        path: Path,
        start: Join | None = None,
        overlay: Callable[[Reading], object] | None = None,
    ) -> None:
        """`start` is an earlier step, whose settings it takes on. `overlay` is offered where many rows are split."""
        super().__init__(parent, session, "Add Clusterings", "Add", f"From {path.name}")
        self._path, self._start, self._latest = path, start, Latest(session.jobs, self)
        self._reading = start.reading if start else Reading()
        self._table: Layer | None = None
        self._zones: Document | None = None
        self._placed_in: Document | None = None
        self._own_names: dict[str, str] = {}
        self._proposed_indicators: list[str] = []
        self._overlay = overlay
        self._zoned_by: list[ColumnId] | None = None
        self.plan: JoinPlan | None = None
        self.sheet: Choice[str] = Choice(hint="The sheet or layer")
        self.text = TextFields(self, self._reading)
        self.keys: list[tuple[Choice[str], Choice[str]]] = [
            (_key_field("The layer's column"), _key_field("The table's column")) for _ in range(MAX_KEYS)
        ]
        self._key_rows = [row(ours, label("="), theirs) for ours, theirs in self.keys]
        self._used = 1
        self.more = button("Add a Key Column", "For a key of several columns, such as state and county", self._add_key)
        self.in_order = QCheckBox("Match by row &order instead")
        self.in_order.setToolTip(
            tip("For labels saved without a key. Both must have the same rows, in the same order.")
        )
        self.by_location = QCheckBox("Match by &location")
        self.by_location.setToolTip(tip("Each row gets the values of the zone that covers most of it."))
        self.overlay = button(
            "Compare by Overlay Instead…", "Cut both layers into common pieces", self._turn_to_overlay
        )
        self.overlay.hide()
        self.outcome = label(wrap=True)
        self.columns: TickList[str] = TickList()
        self.columns.list.setAccessibleName("Compared as clusterings")
        self.taken: TickList[str] = TickList()
        self.taken.list.setAccessibleName("Columns to add")
        self.widen = WidenChoice(self._reading.widen)
        self._time_column: str | None = None
        self.widen_offer = button("", "Make one row of each place, with a column for each time", self._accept_widening)
        self._key_hint = label("Choose a column, or type an expression such as concat(state, county).", "muted")
        self._pause = QTimer(self, singleShot=True, interval=250)
        self.form.addRow("&Sheet", self.sheet)
        self.text.add_to(self.form, is_table_of_cells(path))
        self.form.addRow("", self.by_location)
        self.form.setRowVisible(self.by_location, False)
        self.crs = CrsField(self.form, self._reading, self._read)
        for i, layout in enumerate(self._key_rows):
            layout.setStretch(0, 1)
            layout.setStretch(2, 1)
            self.form.addRow("and" if i else "Layer's key = table's", layout)
            self.form.setRowVisible(layout, not i)
        self.form.addRow("", self._key_hint)
        self._other_ways = row(self.more, self.in_order, None)
        self.form.addRow("", self._other_ways)
        self.form.addRow("&Widen by", self.widen)
        self.form.setRowVisible(self.sheet, False)
        self.body.addWidget(self.outcome)
        self.body.addLayout(row(self.overlay, self.widen_offer, None))
        lists = QGridLayout()
        for place, (title, ticks) in enumerate(
            {"Columns to add": self.taken, "Compared as clusterings": self.columns}.items()
        ):
            lists.addWidget(label(title, "title"), 0, place)
            lists.addWidget(ticks, 1, place)
            lists.setColumnStretch(place, 1)
        self.body.addLayout(lists, 1)
        self.resize(660, 560)
        self.keys[0][0].setFocus()
        for choice in (choice for pair in self.keys for choice in pair):
            choice.activated.connect(self._match)
            if typed := choice.lineEdit():
                typed.textEdited.connect(self._match_after_typing)
        self._pause.timeout.connect(self._match)
        self.widen.activated.connect(self._match)
        self.taken.changed.connect(self._follow_taken)
        self.in_order.toggled.connect(self._match)
        self.by_location.clicked.connect(self._match)
        self.columns.changed.connect(self._follow_ticks)
        self.sheet.activated.connect(self._read)
        self.text.changed.connect(self._read)
        self._read()

    def _read(self) -> None:
        layer = self.sheet.value or self._reading.layer
        self._reading = reading = replace(
            self.text.applied_to(self._reading), layer=layer, crs=self.crs.value, widen=None
        )
        path = self._path
        document = self.session.document

        def work(progress: Progress) -> _Read:
            progress.update(0, f"Reading {path.name}")
            zones = None
            if document.has_geometry and not is_table_of_cells(path):
                zones = other_document(path, reading, "join", progress)
            table = zones.layer if zones is not None else as_table(path, reading, progress)
            if zones is not None and not (zones.has_geometry and zones.shapes(progress).kind == POLYGON):
                zones = None
            return _Read(table, zones, propose_key(document.key_table(), table.with_ids(table.table)))

        self._table = None
        self._zoned_by = None
        self._wait("Reading…")
        self._latest.run(work, self._propose, self._fail)

    def _propose(self, result: _Read) -> None:
        self._table, self._zones, pair = result
        # Two layers often both number their rows, so a key is trusted only where they have as many.
        same_rows = pair is not None and len(self._table) == len(self.session.document)
        wanted = self._start.by_location if self._start else not same_rows
        self.by_location.setChecked(self._zones is not None and (wanted or self.by_location.isChecked()))
        self.form.setRowVisible(self.by_location, self._zones is not None)
        self.text.show_detected(self._table.encoding)
        for ours, theirs in self.keys:
            ours.offer(self.session.document.key_table().column_names)
            theirs.offer(self._table.with_ids(self._table.table).column_names)
        self.widen.offer_columns(self._table.table.column_names)
        if pair:
            self.keys[0][0].value, self.keys[0][1].value = pair
        if self._start:
            self.in_order.setChecked(self._start.by_row_order)
            self._show_keys(self._start.on, self._table)
        self._match()

    def _show_keys(self, on: tuple[str, ...] | Keys, table: Layer) -> None:
        document = self.session.document
        with suppress(GeomatchError):  # a key that was stored by name may be gone, and the proposed one then stays
            parts = (on if isinstance(on, Keys) else Keys.typed(on, document, table)).parts
            for i, part in enumerate(parts[:MAX_KEYS]):
                if i == self._used:
                    self._add_key()
                for field, text in zip(self.keys[i], (part.layer_text(document.name), part.table), strict=True):
                    field.value = text
                    field.setEditText(text)

    def _add_key(self) -> None:
        self.form.setRowVisible(self._key_rows[self._used], True)
        self._used += 1
        self._match()

    def _accept_widening(self) -> None:
        self.widen.value = self._time_column
        self._match()

    def _match_after_typing(self) -> None:
        if self._table is not None:
            self._latest.drop()
            self._wait("Matching…")
            self._pause.start()

    def _match(self) -> None:
        self._pause.stop()
        document = self.session.document.whole
        reading = self._widened_reading()
        table = self._table
        in_order = self.in_order.isChecked()
        for choice in (choice for pair in self.keys for choice in pair):
            choice.setEnabled(not in_order)
        zones = self._zones if self.by_location.isChecked() else None
        for layout in [*self._key_rows[: self._used], self._other_ways]:
            self.form.setRowVisible(layout, zones is None)
        self.form.setRowVisible(self._key_hint, zones is None)
        self.more.setVisible(zones is None and self._used < MAX_KEYS)
        self._zoned_by = None
        if table is not None and zones is not None:
            self._wait("Finding each row's zone…")
            self._latest.run(partial(_proposed, document, zones, reading), self._present_zones, self._fail)
        elif table is not None:
            pairs = [(ours.currentText(), theirs.currentText()) for ours, theirs in self.keys[: self._used]]
            path = self._path

            def work(progress: Progress) -> JoinPlan:
                if in_order:
                    return plan_in_order(document, as_table(path, reading, progress) if reading.widen else table)
                return plan_on_keys(document, table, Keys.paired(pairs, document, table), reading.widen)

            self._wait("Matching…")
            self._latest.run(work, self._present, self._fail)

    def _widened_reading(self) -> Reading:
        return replace(self._reading, widen=self.widen.value)

    def _follow_taken(self) -> None:
        """Only a column that is added can be compared."""
        offered = self.columns.options
        returning = [name for name in self._proposed_indicators if name not in offered]
        self.columns.offer(self.taken.value, [*self.columns.value, *returning])

    def _follow_ticks(self) -> None:
        """By location, the ticked columns say what a zone is, and so which rows lie wholly in one."""
        if self._placed_in is None or self._zoned_by is None:
            return
        ticked = self.columns.value
        zoned_by = zone_columns(self._placed_in, ticked)
        if zoned_by != self._zoned_by:
            self._zoned_by = zoned_by
            self._wait("Finding each row's zone…")
            work = partial(plan_by_location, self.session.document.whole, self._placed_in, ticked)
            self._latest.run(work, self._show_outcome, self._refuse_ticks)

    def _refuse_ticks(self, error: BaseException) -> None:
        self.outcome.clear()
        self.complain(self.crs.message(error))

    def _wait(self, text: str) -> None:
        """What is above the lists keeps its height, so that they do not move under the pointer."""
        self.plan = None
        if self.taken.options:
            self.outcome.setMinimumHeight(self.outcome.height())
        self.outcome.setText(text)
        self.overlay.setEnabled(False)
        self.widen_offer.hide()
        self.complain("")
        self.ok.setEnabled(False)

    def _present(self, plan: JoinPlan) -> None:
        """What the user has unticked stays so when the key changes."""
        names = list(dict.fromkeys([*plan.indicators, *plan.own_names]))
        taken = [name for name in names if name in self.taken.value or name not in self.taken.options]
        self._proposed_indicators = plan.indicators
        if self._start and not self._own_names:
            if self._start.columns is not None:
                taken = [name for name in names if plan.own_names[name] in self._start.columns]
            if self._start.indicators is not None:
                given = {name: self._start.names.get(plan.own_names[name], plan.own_names[name]) for name in names}
                self._proposed_indicators = [name for name in names if given[name] in self._start.indicators]
        self._own_names = plan.own_names
        with QSignalBlocker(self.taken):
            self.taken.offer(names, taken)
        self.columns.offer(taken, self._proposed_indicators)
        self._show_outcome(plan)

    def _present_zones(self, proposal: tuple[JoinPlan, Document, list[ColumnId]]) -> None:
        plan, self._placed_in, zoned_by = proposal
        self._present(plan)
        self._zoned_by = zoned_by
        self._follow_ticks()

    def _show_outcome(self, plan: JoinPlan) -> None:
        self.plan = plan
        self.outcome.setText(for_window(plan.outcome()))
        self.ok.setEnabled(True)
        self.overlay.setEnabled(True)
        self.overlay.setVisible(self._overlay is not None and getattr(plan.matching, "needs_overlay", False))

    def _turn_to_overlay(self) -> None:
        self.reject()
        if self._overlay:
            self._overlay(self._reading)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, NeedsChoice) and error.option == "join_layer":
            self.sheet.offer(error.candidates)
            self.form.setRowVisible(self.sheet, True)
            self._read()
            return
        self.text.offer_for(error)
        self.overlay.hide()
        self.outcome.clear()
        self.columns.offer([])
        with QSignalBlocker(self.taken):
            self.taken.offer([])
        if isinstance(error, LongTable):
            self._time_column = error.candidates[0]
            self.widen_offer.setText(f"Widen by {self._time_column:.40}".replace("&", "&&"))
            self.widen_offer.show()
            self.outcome.setText(error.fact)
            return
        self.complain(self.crs.message(error))

    def step(self) -> Join:
        if self.plan is None:
            raise GeomatchError("The rows have not been matched yet.")
        taken = self.taken.value
        if not taken:
            raise GeomatchError("Tick at least one column to add.")
        by_location = self.by_location.isChecked()
        return Join(
            Attachment.of(self._path),
            self.plan.on or (),
            self.in_order.isChecked() and not by_location,
            tuple(self.columns.value),
            self._widened_reading(),
            by_location,
            columns=None if taken == self.taken.options else tuple(self._own_names[name] for name in taken),
        )

    def in_place_of(self, old: Join) -> Join:
        """The names that the earlier join has taken are free for this one."""
        step = self.step()
        own_names = [self._own_names.get(name, name) for name in step.indicators or ()]
        indicators = tuple(old.names.get(name, name) for name in own_names)
        return replace(step, names=old.names, indicators=None if step.indicators is None else indicators)

    @classmethod
    def reopen(cls, parent: QWidget, session: Session, step: Join, entry: Entry | None = None) -> None:
        """A saved document keeps only the table's name, so the user may have to find it again."""

        def start(path: Path) -> None:
            dialog = cls(parent, session, path, step)
            if entry:
                dialog.offer_change(entry, step)
            dialog.open()

        if step.table.path and step.table.path.exists():
            start(step.table.path)
        else:
            prompts.choose_file(parent, f"Find {step.table.name}", "Layers and tables (*)", start)
