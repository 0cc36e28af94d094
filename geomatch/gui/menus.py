"""The menus and the toolbar, built from the action records."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from geomatch.gui import settings
from geomatch.gui.actions import INDIRECT, LABELLED, MAP_MENU, MENUS, RECENT, TOOLBAR, Action
from geomatch.gui.appearance import icon
from geomatch.gui.widgets import literal, tip

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self.records: dict[str, Action] = {}
        self.actions: dict[str, QAction] = {}
        for title, entries in MENUS.items():
            menu = self._with_tips(window.menuBar().addMenu(title))
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Action):
                    menu.addAction(self._action(entry))
                else:
                    submenu = self._with_tips(menu.addMenu(entry[0]))
                    submenu.addActions([self._action(record) for record in entry[1]])
                    if entry[0] == RECENT:
                        submenu.aboutToShow.connect(partial(self._list_recent, submenu))
        self.toolbar = window.addToolBar("Tools")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(20, 20))
        self.toolbar.toggleViewAction().setVisible(False)
        self.map_menu = self._with_tips(QMenu(window))
        for names, holder in ((TOOLBAR, self.toolbar), (MAP_MENU, self.map_menu)):
            for name in names:
                holder.addSeparator() if name is None else holder.addAction(self.actions[name])
        for name in LABELLED:
            if isinstance(widget := self.toolbar.widgetForAction(self.actions[name]), QToolButton):
                widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.tint()

    @staticmethod
    def _with_tips(menu: QMenu) -> QMenu:
        menu.setToolTipsVisible(True)
        return menu

    def _action(self, record: Action) -> QAction:
        action = QAction(record.title, self._window, checkable=record.checked is not None)
        action.setIconText(record.title.replace("&", "").rstrip("…"))
        action.setShortcut(QKeySequence(record.shortcut))
        action.setIconVisibleInMenu(record.checked is None)
        action.triggered.connect(lambda: self.trigger(record.id))
        self.records[record.id], self.actions[record.id] = record, action
        return action

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in settings.recent_files():
            menu.addAction(literal(path)).triggered.connect(lambda _=False, path=path: self.trigger("open_path", path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def trigger(self, name: str, *arguments: object) -> None:
        """Commands are imported when first used, which keeps the start quick."""
        record, window = self.records.get(name), self._window
        try:
            if record and record.need and (reason := record.need.unmet(window)):
                window.status.showMessage(reason, 6000)
                return
            module, function = (record.command if record else INDIRECT[name]).split(".")
            getattr(import_module(f"geomatch.gui.commands.{module}"), function)(
                window, *(record.arguments if record else ()), *arguments
            )
        except Exception as error:
            window.complain(error)
        self.refresh()

    def tint(self) -> None:
        for name, record in self.records.items():
            if record.icon:
                self.actions[name].setIcon(icon(record.icon, self._window.ink))

    def refresh(self) -> None:
        window = self._window
        for name, record in self.records.items():
            action, reason = self.actions[name], record.need.unmet(window) if record.need else ""
            if record.checked:
                action.setChecked(record.checked(window))
            if action.statusTip() != (reason or record.tip):
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                lines = [
                    action.iconText() + (f" ({keys})" if keys else ""),
                    record.tip,
                    reason and f"Not available: {reason}",
                ]
                action.setEnabled(not reason)
                action.setStatusTip(reason or record.tip)
                action.setToolTip(tip("\n".join(filter(None, lines))))
        for name in ("undo", "redo"):
            steps = getattr(window.session.workspace, f"{name}_steps") if window.is_open else ()
            self.actions[name].setText(self.records[name].title + (f" {literal(steps[-1][0])}" if steps else ""))
