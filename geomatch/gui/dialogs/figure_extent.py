"""The figure dialog's choice of the ground that its maps show."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document
from geomatch.document.extent import Extent
from geomatch.document.figures import FigureSpec
from geomatch.gui.widgets import Choice

_HINTS = {
    "places": "Names, with commas between",
    "where": 'Such as region == "London"',
    "bounds": "West, south, east, north",
}


class ExtentField(QWidget):
    """`view` is what the window shows, and `selected` the mask of its selection."""

    changed = Signal()

    def __init__(self, document: Document, figure: FigureSpec, view: Extent | None, selected: np.ndarray) -> None:
        super().__init__()
        self._document = document
        self._view = view
        self._selected = selected
        self._texts = dict.fromkeys(_HINTS, "")
        ways = {"whole": "The whole layer"}
        if any(panel.extent for panel in figure.panels):
            ways = {"own": "Each map's own view"} | ways
        if view:
            ways["view"] = "The current view"
            self._texts["bounds"] = self._as_text(view)
        if selected.any():
            ways["selection"] = "The selection"
        self.way = Choice(ways | {"places": "Named places", "where": "A condition", "bounds": "Bounds"}, "Extent")
        self.text = QLineEdit()
        self.text.setAccessibleName("Places, condition or bounds")
        if (extent := figure.extent) and "own" not in ways:
            way = "bounds" if extent.bounds else "where" if extent.where else "places"
            self._texts[way] = self._as_text(extent)
            self.way.value = "view" if extent == view else way
        self._given = self.way.value, self._texts.get(self.way.chosen, ""), figure.extent
        lines = QVBoxLayout(self)
        lines.setContentsMargins(0, 0, 0, 0)
        lines.addWidget(self.way)
        lines.addWidget(self.text)
        self.setFocusProxy(self.way)
        self.way.activated.connect(self._follow_way)
        self.text.textEdited.connect(self._typed)
        self._follow_way()

    def _as_text(self, extent: Extent) -> str:
        if extent.bounds:
            return ", ".join(f"{side:.9g}" for side in extent.bounds)
        return str(extent.where.to_plain(self._document.name)) if extent.where else ", ".join(extent.places)

    def _follow_way(self) -> None:
        way = self.way.chosen
        self.text.setVisible(way in _HINTS)
        self.text.setPlaceholderText(_HINTS.get(way, ""))
        self.text.setText(self._texts.get(way, ""))
        self.changed.emit()

    def _typed(self, text: str) -> None:
        self._texts[self.way.chosen] = text
        self.changed.emit()

    def applied_to(self, figure: FigureSpec) -> FigureSpec:
        """The figure with the chosen extent. Text that describes none is refused."""
        if self.way.value == "own":
            return figure
        panels = tuple(replace(panel, extent=None) for panel in figure.panels)
        return replace(figure, panels=panels, extent=self._extent() if figure.has_map else None)

    def _extent(self) -> Extent | None:
        from geomatch.render.extents import viewport_around

        way = self.way.chosen
        text = self.text.text()
        if (way, text) == self._given[:2]:  # its text may round a number, or split a name that holds a comma
            return self._given[2]
        if way == "view":
            return self._view
        if way == "selection":
            return Extent(viewport_around(self._document, self._selected))
        if way == "whole" or not text.strip():
            return None
        given = {"places": {"places": text}, "bounds": text.split(","), "where": text}[way]
        try:
            return Extent.from_plain(given, self._document.find)
        except GeomatchError:
            if way == "bounds":
                raise GeomatchError("Bounds are four numbers: west, south, east and north.") from None
            raise
