"""The History view: every step with its settings."""

import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QListView, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from geomatch.core.errors import for_window, listed
from geomatch.core.records import NameOf
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.gui.actions import saving
from geomatch.gui.dialogs.earlier_step import EarlierStepDialog
from geomatch.gui.dialogs.plain import editor_of
from geomatch.gui.dialogs.revising import Planner, confirm, position_of
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import Index
from geomatch.gui.views.base import Listing, Question, View, table_entries
from geomatch.gui.widgets import button, tip
from geomatch.gui.window import Window
from geomatch.gui.workspace import Workspace
from geomatch.render.ink import Ink, mixed
from geomatch.replay import plan
from geomatch.replay.listing import HistoryResult
from geomatch.steps import catalogue
from geomatch.steps.apply import Prepared
from geomatch.steps.base import Made, Step

_MARGIN = 5


def _in_words(number: int, entry: Entry, replayable: bool, name_of: NameOf) -> str:
    """The title on the first line, and under it the settings, what it made and its notes."""
    title = f"{catalogue.title(entry):.1000}".replace("\n", " ")
    notes = [for_window(note)[:300] for note in catalogue.further_notes(entry)[:3]]
    lines = [f"{number}. {title}", catalogue.further_sentences(entry, notes)[:1000]]
    if made := catalogue.further_names(entry, notes):
        lines.append(f"Made {listed(made, 6)}.")
    lines += notes
    lines += entry.caveats(name_of)
    if not replayable:
        lines.append("A script cannot do this again.")
    return "\n".join(filter(None, lines))


def _work(document: Document) -> dict[Entry, str]:
    history = document.state.history
    pairs = zip(history, catalogue.replayable(history), strict=True)
    return {entry: _in_words(number, entry, can, document.name) for number, (entry, can) in enumerate(pairs, 1)}


class _Steps(QStyledItemDelegate):
    """Paints each step's title in bold, above the rest."""

    def __init__(self, steps: QListWidget, ink: Ink) -> None:
        super().__init__(steps)
        self._steps = steps
        self._ink = ink

    def _laid_out(self, index: Index) -> QTextDocument:
        """As wide as the list. A formula without spaces is broken too."""
        title, line_break, rest = str(index.data()).partition("\n")
        page = QTextDocument()
        page.setDefaultFont(self._steps.font())
        page.setDocumentMargin(_MARGIN)
        page.setTextWidth(self._steps.viewport().width())
        cursor = QTextCursor(page)
        for text, colour, weight in (
            (title, self._ink.text, QFont.Weight.DemiBold),
            (line_break + rest, self._ink.muted, QFont.Weight.Normal),
        ):
            look = QTextCharFormat()
            look.setForeground(QColor(colour))
            look.setFontWeight(weight)
            cursor.insertText(text, look)
        return page

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, math.ceil(self._laid_out(index).size().height()))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(mixed(self._ink.paper, self._ink.accent, 0.14)))
        painter.translate(option.rect.topLeft())
        self._laid_out(index).drawContents(painter)
        painter.restore()


class HistoryView(View[dict[Entry, str]]):
    listing = Listing("History", "Every step with its settings. Change one, or remove it", Question.RECORD, 1, "Ctrl+9")

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._entries: list[Entry] = []
        self._texts: list[str] = []
        self.list = QListWidget()
        self.list.setAccessibleName("Steps")
        self.list.setItemDelegate(_Steps(self.list, self.session.ink))
        self.list.setWordWrap(True)  # or the steps keep their heights when only the width changes
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.again = button("Change…", "", self._reopen)
        self.remove = button("Remove…", "Remove this step, and those that use its variables.", self._remove)
        self.update_all = button(
            "Update…", "Run again what another program has made out of date.", self._bring_up_to_date
        )
        for control in (self.again, self.remove, self.update_all):
            self.controls.addWidget(control)
        self.controls.addStretch(1)
        self.controls.addWidget(self.button_for(saving.script, "Script…"))
        self.controls.addWidget(self.more(table_entries(self)))
        self.content.addWidget(self.list)
        self.list.currentRowChanged.connect(self._follow_row)
        self.list.activated.connect(self._reopen)

    def plan(self) -> Work[dict[Entry, str]]:
        document = self.session.document
        return lambda _: _work(document)

    def tables(self) -> list[Table]:
        return HistoryResult(self.session.document).tables()

    def present(self, result: dict[Entry, str]) -> None:
        if (list(result), list(result.values())) == (self._entries, self._texts):
            return
        row = self.list.currentRow() if len(result) == len(self._entries) else len(result) - 1
        self._entries = list(result)
        self._texts = list(result.values())
        self.list.clear()
        self.list.addItems(self._texts)
        self.list.setCurrentRow(row)
        self._follow_row()

    def _current(self) -> Step | None:
        """The chosen step, if it makes sense to do it again."""
        row = self.list.currentRow()
        if not 0 <= row < len(self._entries):
            return None
        step = catalogue.step_of(self._entries[row])
        return (
            step
            if step.replayable and (self._entries[row].made or step.is_verb or type(step) in StepDialog.editors)
            else None
        )

    def _follow_row(self) -> None:
        step = self._current()
        self.again.setEnabled(step is not None)
        self.again.setText("Run Again" if step and not editor_of(step) else "Change…")
        self.remove.setEnabled(self.list.currentRow() > 0)
        self.update_all.setVisible(any(entry.outdated for entry in self._entries))
        hint = "It becomes a new step, and this one stays." if step else "This step cannot be run again."
        if step and editor_of(step):
            hint = "Give it other settings. The steps that depend on it run again."
        if self._is_earlier():
            self.again.setEnabled(True)
            self.again.setText("Change…")
            hint = "Give it other settings, and run every step again on the source."
        self.again.setToolTip(tip(hint))

    def _reopen(self) -> None:
        if self._is_earlier():
            EarlierStepDialog(self.main, self.session, self.list.currentRow(), self._replace_document).open()
        elif step := self._current():
            self.main.attempt(lambda: self._do_again(step))

    def _is_earlier(self) -> bool:
        """Whether the chosen step ran on the rows of an earlier layer."""
        return 0 < self.list.currentRow() < catalogue.first_on_these_rows(self._entries)

    def _replace_document(self, document: Document, notes: str) -> None:
        window = self.main

        def show() -> None:
            window.adopt(Workspace(document, saved=False))
            window.notice.say(notes)

        saving.when_safe(window, show)

    def _remove(self) -> None:
        if self._is_earlier():
            self._reopen()
            return
        entry = self._entries[self.list.currentRow()]
        self._confirm(lambda document: plan.to_remove(document, position_of(document, entry)), "Remove Step")

    def _bring_up_to_date(self) -> None:
        self._confirm(plan.to_update, "Update Results")

    def _confirm(self, planner: Planner, title: str) -> None:
        self.main.attempt(lambda: confirm(self.main, self.session, planner, title))

    def _do_again(self, step: Step) -> None:
        if editor := editor_of(step):
            editor.reopen(self.main, self.session, step, self._entries[self.list.currentRow()])
        else:
            self.session.run(Prepared(step, Made(), None).again(self.session.document))
