"""File > Add Clusterings."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from geomatch.api.join import JoinPlan, joined, plan_join
from geomatch.api.source import as_table
from geomatch.errors import GeomatchError
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.jobs import Latest
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, button, label, row, tip
from geomatch.io.keys import propose_key
from geomatch.io.layer import Layer, SeveralLayers
from geomatch.io.text import COMMON_ENCODINGS
from geomatch.progress import Progress

MAX_KEYS = 3


class JoinDialog(Dialog):
    """It shows how the rows match before anything changes."""

    def __init__(self, parent: QWidget, session: Session, path: Path) -> None:
        super().__init__(parent, "Add Clusterings", "Add", f"From {path.name}")
        self.session, self._path, self._latest = session, path, Latest(session.jobs, self)
        self._table: Layer | None = None
        self.plan: JoinPlan | None = None
        self.sheet, self.encoding = Choice(hint="The sheet or layer"), Choice(hint="Change it if the text looks wrong")
        self.keys = [(Choice(hint="The layer's column"), Choice(hint="The table's column")) for _ in range(MAX_KEYS)]
        self._key_rows = [row(ours, label("="), theirs) for ours, theirs in self.keys]
        self._used = 1
        self.more = button("Add a Key Column", "For a key of several columns, such as state and county", self._add_key)
        self.in_order = QCheckBox("Match by row &order instead")
        self.in_order.setToolTip(
            tip("For labels saved without a key. Both must have the same rows, in the same order.")
        )
        self.outcome, self.columns = label(wrap=True), TickList()
        self.form.addRow("&Sheet", self.sheet)
        self.form.addRow("&Encoding", self.encoding)
        for i, layout in enumerate(self._key_rows):
            layout.setStretch(0, 1)
            layout.setStretch(2, 1)
            self.form.addRow("and" if i else "Layer's key = table's", layout)
            self.form.setRowVisible(layout, not i)
        self.form.addRow("", row(self.more, self.in_order, None))
        self.form.setRowVisible(self.sheet, False)
        self.form.setRowVisible(self.encoding, False)
        self.body.addWidget(self.outcome)
        self.body.addWidget(label("Columns to add", "title"))
        self.body.addWidget(self.columns, 1)
        self.resize(560, 440)
        self.keys[0][0].setFocus()
        for choice in (choice for pair in self.keys for choice in pair):
            choice.activated.connect(self._match)
        self.in_order.toggled.connect(self._match)
        self.sheet.activated.connect(self._read)
        self.encoding.activated.connect(self._read)
        self._read()

    def _read(self) -> None:
        path, sheet, encoding, document = self._path, self.sheet.value, self.encoding.value, self.session.document

        def work(progress: Progress) -> tuple[Layer, tuple[str, str] | None]:
            progress.update(0, f"Reading {path.name}")
            table = as_table(path, sheet, encoding)
            return table, propose_key(document.key_table(), table.with_ids(table.table))

        self._wait("Reading…")
        self._latest.run(work, self._propose, self._fail)

    def _propose(self, result: tuple[Layer, tuple[str, str] | None]) -> None:
        self._table, pair = result
        if self._table.encoding:
            self._offer_encodings(self._table.encoding)
        for ours, theirs in self.keys:
            ours.offer(self.session.document.key_table().column_names)
            theirs.offer(self._table.with_ids(self._table.table).column_names)
        if pair:
            self.keys[0][0].value, self.keys[0][1].value = pair
        self._match()

    def _offer_encodings(self, used: str) -> None:
        self.encoding.offer(dict.fromkeys([used, *COMMON_ENCODINGS]).keys(), used)
        self.form.setRowVisible(self.encoding, True)

    def _add_key(self) -> None:
        self.form.setRowVisible(self._key_rows[self._used], True)
        self._used += 1
        self.more.setVisible(self._used < MAX_KEYS)
        self._match()

    def _match(self) -> None:
        document, table, in_order = self.session.document, self._table, self.in_order.isChecked()
        for choice in (choice for pair in self.keys for choice in pair):
            choice.setEnabled(not in_order)
        if table is not None:
            on = None if in_order else {str(ours.value): str(theirs.value) for ours, theirs in self.keys[: self._used]}
            self._wait("Matching…")
            self._latest.run(lambda _: plan_join(document, table, on, in_order), self._present, self._fail)

    def _wait(self, text: str) -> None:
        self.plan = None
        self.outcome.setText(text)
        self.complain("")
        self.ok.setEnabled(False)

    def _present(self, plan: JoinPlan) -> None:
        self.plan = plan
        self.outcome.setText(plan.outcome())
        texts = {name: name + (" (cluster indicator)" if name in plan.indicators else "") for name in plan.variables}
        self.columns.offer(texts, texts)
        self.ok.setEnabled(True)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, SeveralLayers):
            self.sheet.offer(error.layers)
            self.form.setRowVisible(self.sheet, True)
            self._read()
            return
        self.outcome.clear()
        self.columns.offer([])
        self.complain(message_of(error) or repr(error))

    def apply(self) -> None:
        names = self.columns.value
        if self.plan is None or not names:
            raise GeomatchError("Tick at least one column.")
        variables, indicators = (
            {name: self.plan.variables[name] for name in names},
            [n for n in self.plan.indicators if n in names],
        )
        document = joined(self.session.document, replace(self.plan, variables=variables, indicators=indicators))
        self.session.categorical += [name for name in self.plan.categorical if name in names]
        self.session.workspace.adopt(document, f"Add {self._path.name}")
