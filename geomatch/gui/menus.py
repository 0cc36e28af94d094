"""The menus and the toolbar, built from the action records."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from geomatch.gui import settings
from geomatch.gui.action import Action, Section
from geomatch.gui.actions import clustering, editing, mapping, navigating, opening, saving, selecting
from geomatch.gui.appearance import icon
from geomatch.gui.widgets import literal, tip
from geomatch.gui.window import Window

_TOOLS = (
    (opening.open_file, saving.save),
    (editing.undo, editing.redo),
    (*selecting.TOOLS, selecting.subset),
    (navigating.zoom_layer, navigating.zoom_selection, mapping.add_map),
)
_LABELLED = (clustering.cluster, clustering.match)


class Menus(QObject):
    """`records` and `actions` are by the actions' names."""

    def __init__(self, window: Window, records: Sequence[Action]) -> None:
        super().__init__(window)
        self._window = window
        self._labelled: list[QToolButton] = []
        self.records = {record.name: record for record in records}
        self.actions = {record.name: self._entry(record) for record in records}
        for title, sections in groupby(Section, lambda section: section.menu):
            self._fill(window.menuBar().addMenu(f"&{title}"), list(sections))
        window.map_menu.setToolTipsVisible(True)
        window.map_menu.aboutToShow.connect(self._fill_map_menu)
        self.toolbar = window.addToolBar("Tools")
        self.toolbar.setObjectName("tools")
        self.toolbar.setMovable(False)
        self.toolbar.installEventFilter(self)
        self.toolbar.setIconSize(QSize(20, 20))
        self.toolbar.toggleViewAction().setVisible(False)
        for group in _TOOLS:
            self.toolbar.addActions([self.actions[record.name] for record in group])
            self.toolbar.addSeparator()
        self.add_buttons(_LABELLED)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(gap)
        window.restyled.connect(self.tint)
        window.acted.connect(self.refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A button has its tooltip. In the status bar, the same words would wipe out a message and then go stale."""
        return event.type() == QEvent.Type.StatusTip

    def add_buttons(self, records: Sequence[Action], labelled: bool = True) -> None:
        """Put these at the end of the toolbar. They need not be in a menu."""
        for record in records:
            if record.name not in self.actions:
                self.records[record.name], self.actions[record.name] = record, self._entry(record)
            self.toolbar.addAction(self.actions[record.name])
            if labelled and isinstance(button := self.toolbar.widgetForAction(self.actions[record.name]), QToolButton):
                self._labelled.append(button)

    def fit_toolbar(self, width: int) -> None:
        """Label as many buttons as this width has room for. The first lose their labels first."""
        for button in self._labelled:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for button in self._labelled:
            if layout := self.toolbar.layout():
                layout.invalidate()
            if self.toolbar.sizeHint().width() > width:
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _entry(self, record: Action) -> QAction:
        entry = QAction(literal(record.title), self._window, checkable=record.checked is not None)
        entry.setIconText(record.title.rstrip("…"))
        entry.setShortcut(QKeySequence(record.shortcut))
        entry.setIconVisibleInMenu(record.checked is None)
        if record.icon:
            entry.setIcon(icon(record.icon, self._window.ink))
        entry.triggered.connect(lambda: record.run(self._window))
        return entry

    def _fill(self, menu: QMenu, sections: Sequence[Section]) -> None:
        """A submenu joins the section before it."""
        menu.setToolTipsVisible(True)
        for title, stretches in groupby(sections, lambda section: section.submenu):
            target = menu.addMenu(title) if title else menu
            target.setToolTipsVisible(True)
            for section in stretches:
                if not target.isEmpty():
                    target.addSeparator()
                target.addActions([self.actions[name] for name, one in self.records.items() if one.section is section])
                if section is Section.RECENT:
                    target.aboutToShow.connect(partial(self._list_recent, target))
            if title:
                _give_mnemonics(target)
        _give_mnemonics(menu)

    def _fill_map_menu(self) -> None:
        """What can be done to the active map, with the Map menu's own entries first."""
        menu = self._window.map_menu
        menu.clear()
        offered = [record for record in self.records.values() if record.on_map and not record.unmet(self._window)]
        offered.sort(key=lambda record: (record.section.menu != "Map", list(Section).index(record.section)))
        for _, records in groupby(offered, lambda record: record.section.menu):
            menu.addSeparator()
            menu.addActions([self.actions[record.name] for record in records])

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in settings.recent_files():
            menu.addAction(literal(path), partial(opening.open_path, self._window, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def tint(self) -> None:
        """Draw the icons in the window's ink."""
        for name, record in self.records.items():
            if record.icon:
                self.actions[name].setIcon(icon(record.icon, self._window.ink))

    def refresh(self) -> None:
        """Enable and tick the entries, and say in a disabled one's tooltip what it needs."""
        window = self._window
        for name, record in self.records.items():
            entry = self.actions[name]
            reason = record.unmet(window)
            if record.checked:
                entry.setChecked(not reason and record.checked(window))
            if entry.statusTip() != (reason or record.tip):
                keys = entry.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                lines = [f"{entry.iconText()} ({keys})" if keys else entry.iconText(), record.tip]
                if reason:
                    lines.append(f"Not available: {reason}")
                entry.setEnabled(not reason)
                entry.setStatusTip(reason or record.tip)
                entry.setToolTip(tip("\n".join(lines)))
        undone, redone = editing.next_titles(window)
        self.actions[editing.undo.name].setText(f"&Undo {literal(undone)}".strip())
        self.actions[editing.redo.name].setText(f"&Redo {literal(redone)}".strip())


def _give_mnemonics(menu: QMenu) -> None:
    """Underline a letter of each entry that no earlier one has, the first of a word if possible."""
    taken: set[str] = set()
    for entry in menu.actions():
        text = entry.text()
        free = [
            i for i, letter in enumerate(text) if letter.isascii() and letter.isalpha() and letter.lower() not in taken
        ]
        if free:
            i = next((i for i in free if text[i].isupper()), free[0])
            taken.add(text[i].lower())
            entry.setText(f"{text[:i]}&{text[i:]}")
