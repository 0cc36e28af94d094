"""Finding any action by its name or by what it does."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QHeaderView, QTreeWidget, QTreeWidgetItem

from geomatch.core.errors import GeomatchError
from geomatch.gui.action import Action
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.widgets import label, search_field
from geomatch.gui.window import Window

_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def _place(action: Action) -> str:
    return " > ".join(filter(None, [action.section.menu, action.section.submenu]))


def matching(actions: Sequence[Action], text: str) -> list[Action]:
    """Those whose title, place or tip holds every word of `text`, with the best titles and then topics first."""
    wanted = text.casefold().strip()
    words = wanted.split()

    def distance(action: Action) -> tuple[bool, int, bool]:
        title = action.title.casefold()
        is_topic = action.section.name.casefold() in words
        return not title.startswith(wanted), sum(word not in title for word in words), not is_topic

    found = [a for a in actions if all(word in f"{a.title} {_place(a)} {a.tip}".casefold() for word in words)]
    return sorted(found, key=distance)


class SearchDialog(Dialog):
    def __init__(self, window: Window, actions: Sequence[Action]) -> None:
        super().__init__(window, "Find an Action", "Run")
        self._window = window
        self._actions = actions
        self._ready_first = sorted(actions, key=lambda action: bool(action.unmet(window)))
        self.found: list[Action] = []
        self.field = search_field("What do you want to do?")
        self.list = QTreeWidget(columnCount=3)
        self.about = label(role="muted", wrap=True)
        self.list.setAccessibleName("Actions")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.about.setMinimumHeight(2 * self.fontMetrics().height())
        for widget in (self.field, self.list, self.about):
            self.body.addWidget(widget)
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Close")
        self.field.textChanged.connect(self._narrow)
        self.list.currentItemChanged.connect(self._describe)
        self.list.itemDoubleClicked.connect(self.accept)
        self.resize(620, 440)
        self._narrow("")
        self.field.setFocus()

    def _narrow(self, text: str) -> None:
        self.list.clear()
        self.found = matching(self._ready_first if text else self._actions, text)
        muted = self.palette().placeholderText()
        for action in self.found:
            keys = QKeySequence(action.shortcut).toString(QKeySequence.SequenceFormat.NativeText)
            item = QTreeWidgetItem(self.list, [action.title, _place(action), keys])
            for column in (0, 1, 2) if action.unmet(self._window) else (1, 2):
                item.setForeground(column, muted)
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._describe()

    def _current(self) -> Action | None:
        row = self.list.currentIndex().row()
        return self.found[row] if 0 <= row < len(self.found) else None

    def _describe(self) -> None:
        action = self._current()
        self.complain("")
        self.ok.setEnabled(action is not None)
        self.about.setText(f"{action.tip}. {action.unmet(self._window)}" if action else "No action has these words.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES and self.field.hasFocus():
            QApplication.sendEvent(self.list, event)
        else:
            super().keyPressEvent(event)

    def apply(self) -> None:
        if action := self._current():
            if reason := action.unmet(self._window):
                raise GeomatchError(reason)
            self.hide()
            action.run(self._window)
