"""File > Add Clusterings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWidget

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, NeedsChoice, for_window
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.gui import prompts
from geomatch.gui.dialogs.boundaries import CrsField
from geomatch.gui.dialogs.reading import TextFields
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, button, label, row, tip
from geomatch.io.keys import propose_key
from geomatch.io.layer import Layer
from geomatch.io.read import is_table_of_cells
from geomatch.io.reading import Reading
from geomatch.steps.join import Join, JoinPlan, as_table, plan_by_location, plan_join, zone_columns, zoning_names
from geomatch.steps.second_layer import other_document

MAX_KEYS = 3


class _Read(NamedTuple):
    """The file as a table, as `zones` if it has polygons, and the pair of columns that could be the `key`."""

    table: Layer
    zones: Document | None
    key: tuple[str, str] | None


def _proposed(document: Document, zones: Document, progress: Progress) -> tuple[JoinPlan, list[ColumnId]]:
    """The join by location with the columns that are ticked at first, and those of them that make its zones."""
    ticked = zoning_names(zones)
    return plan_by_location(document, zones, ticked, progress), zone_columns(zones, ticked)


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
        self._overlay = overlay
        self._zoned_by: list[ColumnId] | None = None
        self.plan: JoinPlan | None = None
        self.sheet: Choice[str] = Choice(hint="The sheet or layer")
        self.text = TextFields(self, self._reading)
        self.keys: list[tuple[Choice[str], Choice[str]]] = [
            (Choice(hint="The layer's column"), Choice(hint="The table's column")) for _ in range(MAX_KEYS)
        ]
        self._key_rows = [row(ours, label("="), theirs) for ours, theirs in self.keys]
        self._used = 1
        self.more = button("Add a Key Column", "For a key of several columns, such as state and county", self._add_key)
        self.in_order = QCheckBox("Match by row &order instead")
        self.in_order.setToolTip(
            tip("For labels saved without a key. Both must have the same rows, in the same order.")
        )
        self.by_location = QCheckBox("Match by &location")
        self.by_location.setToolTip(tip("Each row gets the zone that holds most of it."))
        self.overlay = button(
            "Compare by Overlay Instead…", "Cut both layers into common pieces", self._turn_to_overlay
        )
        self.outcome = label(wrap=True)
        self.columns: TickList[str] = TickList()
        self.columns.list.setAccessibleName("New columns")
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
        self._other_ways = row(self.more, self.in_order, None)
        self.form.addRow("", self._other_ways)
        self.form.setRowVisible(self.sheet, False)
        self.body.addWidget(self.outcome)
        self.body.addLayout(row(self.overlay, None))
        self.body.addWidget(label("New columns. The ticked ones are compared as clusterings", "title"))
        self.body.addWidget(self.columns, 1)
        self.resize(600, 480)
        self.keys[0][0].setFocus()
        for choice in (choice for pair in self.keys for choice in pair):
            choice.activated.connect(self._match)
        self.in_order.toggled.connect(self._match)
        self.by_location.clicked.connect(self._match)
        self.columns.changed.connect(self._follow_ticks)
        self.sheet.activated.connect(self._read)
        self.text.changed.connect(self._read)
        self._read()

    def _read(self) -> None:
        layer = self.sheet.value or self._reading.layer
        self._reading = reading = replace(self.text.applied_to(self._reading), layer=layer, crs=self.crs.value)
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
        if pair:
            self.keys[0][0].value, self.keys[0][1].value = pair
        if self._start:
            self.in_order.setChecked(self._start.by_row_order)
            for i, key in enumerate(self._start.on[:MAX_KEYS]):
                if i == self._used:
                    self._add_key()
                ours_name, _, theirs_name = key.partition("=")
                self.keys[i][0].value, self.keys[i][1].value = ours_name, theirs_name or ours_name
        self._match()

    def _add_key(self) -> None:
        self.form.setRowVisible(self._key_rows[self._used], True)
        self._used += 1
        self._match()

    def _on(self) -> tuple[str, ...]:
        pairs = [] if self.in_order.isChecked() or self.by_location.isChecked() else self.keys[: self._used]
        return tuple(f"{ours.value}={theirs.value}" for ours, theirs in pairs)

    def _match(self) -> None:
        document = self.session.document
        table = self._table
        in_order = self.in_order.isChecked()
        for choice in (choice for pair in self.keys for choice in pair):
            choice.setEnabled(not in_order)
        zones = self._zones if self.by_location.isChecked() else None
        for layout in [*self._key_rows[: self._used], self._other_ways]:
            self.form.setRowVisible(layout, zones is None)
        self.more.setVisible(zones is None and self._used < MAX_KEYS)
        self._zoned_by = None
        if table is not None and zones is not None:
            self._wait("Finding each row's zone…")
            self._latest.run(partial(_proposed, document.whole, zones), self._present_zones, self._fail)
        elif table is not None:
            on = self._on()
            self._wait("Matching…")
            self._latest.run(lambda _: plan_join(document, table, on, in_order), self._present, self._fail)

    def _follow_ticks(self) -> None:
        """By location, the ticked columns say what a zone is, and so which rows lie wholly in one."""
        if self._zones is None or self._zoned_by is None:
            return
        ticked = self.columns.value
        zoned_by = zone_columns(self._zones, ticked)
        if zoned_by != self._zoned_by:
            self._zoned_by = zoned_by
            self._wait("Finding each row's zone…")
            work = partial(plan_by_location, self.session.document.whole, self._zones, ticked)
            self._latest.run(work, self._show_outcome, self._refuse_ticks)

    def _refuse_ticks(self, error: BaseException) -> None:
        self.outcome.clear()
        self.complain(self.crs.message(error))

    def _wait(self, text: str) -> None:
        self.plan = None
        self.outcome.setText(text)
        self.overlay.hide()
        self.complain("")
        self.ok.setEnabled(False)

    def _present(self, plan: JoinPlan) -> None:
        self.columns.offer(list(dict.fromkeys([*plan.indicators, *plan.values])), plan.indicators)
        self._show_outcome(plan)

    def _present_zones(self, proposal: tuple[JoinPlan, list[ColumnId]]) -> None:
        plan, zoned_by = proposal
        self._present(plan)
        self._zoned_by = zoned_by
        self._follow_ticks()

    def _show_outcome(self, plan: JoinPlan) -> None:
        self.plan = plan
        self.outcome.setText(for_window(plan.outcome()))
        self.ok.setEnabled(True)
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
        self.outcome.clear()
        self.columns.offer([])
        self.complain(self.crs.message(error))

    def step(self) -> Join:
        if self.plan is None:
            raise GeomatchError("The rows have not been matched yet.")
        table = Attachment.of(self._path)
        indicators = tuple(self.columns.value)
        by_location = self.by_location.isChecked()
        return Join(
            table, self._on(), self.in_order.isChecked() and not by_location, indicators, self._reading, by_location
        )

    @classmethod
    def reopen(cls, parent: QWidget, session: Session, step: Join) -> None:
        """A saved document keeps only the table's name, so the user may have to find it again."""

        def start(path: Path) -> None:
            cls(parent, session, path, step).open()

        if step.table.path and step.table.path.exists():
            start(step.table.path)
        else:
            prompts.choose_file(parent, f"Find {step.table.name}", "Layers and tables (*)", start)
