"""The docks. Each builds its view when it is first shown."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget

from geomatch.gui.jobs import discard

if TYPE_CHECKING:
    from geomatch.gui.docks.base import View
    from geomatch.gui.session import Session
    from geomatch.gui.window import MainWindow


class Kind(NamedTuple):
    """Its view is the class `view` in the module of its name, in this package."""

    title: str
    view: str
    tip: str
    shortcut: str = ""
    icon: str = ""
    place: Literal["side", "under side", "bottom"] = "side"


DOCKS = {
    "agreement": Kind("Agreement", "AgreementView", "ARI and NID of every pair of indicators", "Ctrl+1", "agreement"),
    "crosstab": Kind("Cross-table", "CrosstabView", "How the clusters of a pair overlap", "Ctrl+2", "crosstab"),
    "flow": Kind("Flow", "FlowView", "How clusters split and merge across indicators", "Ctrl+3", "flow"),
    "profiles": Kind("Profiles", "ProfilesView", "Each cluster's means", "Ctrl+4"),
    "validity": Kind("Validity", "ValidityView", "Spatial measures and validity indices", "Ctrl+5", "validity"),
    "silhouettes": Kind("Silhouettes", "SilhouettesView", "How well each row fits its cluster", "Ctrl+6"),
    "sweep": Kind("Sweep", "SweepView", "The last sweep's indices against k", "Ctrl+7"),
    "table": Kind("Table", "TableView", "The attribute table", "Ctrl+T", "table", "bottom"),
    "run": Kind(
        "Last Run", "RunView", "Sizes, centres and sums of squares of the last clusterings made", place="under side"
    ),
}


class Dock(QDockWidget):
    def __init__(self, window: MainWindow, name: str) -> None:
        super().__init__(DOCKS[name].title, window)
        self.setObjectName(name)
        self._window, self._name = window, name
        self._session: Session | None = None
        self.view: View | None = None
        self.in_front = False
        self.hide()
        self.visibilityChanged.connect(self._follow_visibility)

    def follow(self, session: Session | None) -> None:
        if self.view is not None:
            discard(self.view, self._window.jobs)
        self._session, self.view = session, None
        self._show_view()

    def reveal(self) -> None:
        """As a tab beside the others, so that the maps keep their room."""
        window, place, areas = self._window, DOCKS[self._name].place, Qt.DockWidgetArea
        area = areas.BottomDockWidgetArea if place == "bottom" else areas.RightDockWidgetArea
        if window.dockWidgetArea(self) == areas.NoDockWidgetArea or (self.isHidden() and not self.isFloating()):
            beside = {
                name: dock
                for name, dock in window.docks.items()
                if not dock.isHidden() and not dock.isFloating() and window.dockWidgetArea(dock) == area
            }
            tabs = [dock for name, dock in beside.items() if DOCKS[name].place == place]
            window.addDockWidget(area, self)
            if tabs:
                window.tabifyDockWidget(tabs[0], self)
            self.show()
            if place != "side":
                window.resizeDocks([self], [window.height() * 2 // 7], Qt.Orientation.Vertical)
            if place != "bottom" and not beside:
                window.resizeDocks([self], [max(window.width() * 2 // 7, 380)], Qt.Orientation.Horizontal)
        self.show()
        self.raise_()
        self._follow_visibility(True)

    def _follow_visibility(self, visible: bool) -> None:
        self.in_front = visible
        self._show_view()
        self._window.menus.refresh()

    def _show_view(self) -> None:
        if self.view is None and self.in_front and self._session is not None:
            self.view = getattr(import_module(f"geomatch.gui.docks.{self._name}"), DOCKS[self._name].view)(
                self._session
            )
            self.setWidget(self.view)
        if self.view is not None:
            self.view.set_in_front(self.in_front, not self.isHidden())
