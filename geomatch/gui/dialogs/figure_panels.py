"""The figure dialog's list of panels, and what can be added to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QMenu, QPushButton, QVBoxLayout, QWidget

from geomatch.analysis.profiles import describing
from geomatch.core.records import ColumnId
from geomatch.document import charts
from geomatch.document.document import Document
from geomatch.document.figures import PanelSpec
from geomatch.document.state import MapSpec
from geomatch.gui.widgets import button, literal, row
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.render.charts.profile_kinds import KINDS
from geomatch.render.kept import in_words
from geomatch.steps.robustness import Rerun
from geomatch.steps.sweep import Sweep
from geomatch.steps.tradeoff import SweepCompactness

_Content = MapSpec | charts.ChartSpec


def _of_indicator(document: Document, indicator: ColumnId) -> dict[str, _Content]:
    offers: dict[str, _Content] = {"Map": ClusterMap(indicator)} if document.has_geometry else {}
    if describing(document, indicator):
        offers |= {f"Profile: {title}": charts.ProfileChart(indicator, show=kind) for kind, title in KINDS.items()}
    if document.recipe(indicator):
        offers["Scatter Plot"] = charts.ScatterChart(indicator)
        offers["Silhouettes"] = charts.SilhouetteChart(indicator)
    offers["Outcomes"] = charts.OutcomesChart(indicator)
    if any(isinstance(entry.step, Rerun) and entry.step.indicator is indicator for entry in document.state.history):
        offers["Robustness"] = charts.RobustnessChart(indicator)
    return offers


def _of_several(document: Document, pair: Sequence[ColumnId]) -> dict[str, _Content]:
    offers: dict[str, _Content] = {}
    if len(pair) == 2:
        both = " and ".join(map(document.label, pair))
        offers[f"Cross-Table of {both}"] = charts.CrosstabChart(pair[0], pair[1])
        offers[f"Flow of {both}"] = charts.FlowChart(tuple(pair))
        offers[f"Chance Level of {both}"] = charts.ChanceChart(pair[0], pair[1])
        if document.has_geometry:
            offers[f"Disagreement Map of {both}"] = DisagreementMap(pair[0], pair[1])
    if len(document.state.indicators) > 1:
        offers["Agreement"] = charts.AgreementChart(chance=True)
    if document.state.indicators:
        offers["Validity"] = charts.ValidityChart()
    if any(isinstance(entry.step, Sweep | SweepCompactness) for entry in document.state.history):
        offers["Last Sweep"] = charts.SweepChart()
    return offers


class PanelList(QWidget):
    """Panels are added, ordered, titled and removed. The comparisons on offer are those of the `pair`."""

    changed = Signal()

    def __init__(self, document: Document, pair: Sequence[ColumnId], panels: Sequence[PanelSpec]) -> None:
        super().__init__()
        self._document = document
        self._own_titles: dict[_Content, str] = {}
        self.panels = list(panels)
        self.list = QListWidget()
        self.list.setAccessibleName("Panels")
        self.title = QLineEdit()
        self.title.setToolTip("Leave it empty for a panel without a title.")
        self.add = QPushButton("A&dd", autoDefault=False)
        self.add.setMenu(self._offers(pair))
        self.earlier = button("Up", "Move the panel earlier", partial(self._move, -1))
        self.later = button("Down", "Move the panel later", partial(self._move, 1))
        self.remove = button("Remove", "Take the panel out of the figure", self._remove)
        self.form = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        self.form.addRow("&Panel title", self.title)
        lines = QVBoxLayout(self)
        lines.addWidget(self.list, 1)
        lines.addLayout(row(self.add, self.earlier, self.later, self.remove))
        lines.addLayout(self.form)
        self.list.currentRowChanged.connect(self._follow_row)
        self.title.textEdited.connect(self._retitle)
        self._show(0)

    def _offers(self, pair: Sequence[ColumnId]) -> QMenu:
        document = self._document
        menu = QMenu(self)

        def offer(within: QMenu, offers: dict[str, _Content]) -> None:
            for text, content in offers.items():
                within.addAction(literal(text), partial(self._add, content))

        def fill(within: QMenu, indicator: ColumnId) -> None:
            if within.isEmpty():
                offer(within, _of_indicator(document, indicator))

        for indicator in document.state.indicators:
            submenu = menu.addMenu(literal(document.label(indicator)))
            submenu.aboutToShow.connect(partial(fill, submenu, indicator))
        if document.has_geometry:
            shown = {in_words(spec, document): spec for spec in document.state.maps}
            offer(menu.addMenu("Map in the Window"), dict(shown))
        menu.addSeparator()
        offer(menu, _of_several(document, pair))
        return menu

    def tell_titles(self, panels: Sequence[PanelSpec], own_titles: Sequence[str]) -> None:
        """Hear the titles that these panels have of themselves, once they have been drawn."""
        self._own_titles |= {panel.content: title for panel, title in zip(panels, own_titles, strict=True)}
        for i, panel in enumerate(self.panels):
            self.list.item(i).setText(self._text(panel))
        if not self.title.isModified():
            self._follow_row()

    def _text(self, panel: PanelSpec) -> str:
        own_title = self._own_titles.get(panel.content)
        if own_title is None:
            return in_words(panel.content, self._document)
        return f"Map: {own_title}" if panel.is_map else own_title

    def _show(self, current: int) -> None:
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([self._text(panel) for panel in self.panels])
            self.list.setCurrentRow(min(current, len(self.panels) - 1))
        self._follow_row()
        self.changed.emit()

    def _follow_row(self) -> None:
        current = self.list.currentRow()
        panel = self.panels[current]
        self.title.setText(self._own_titles.get(panel.content, "") if panel.title is None else panel.title)
        self.title.setCursorPosition(0)
        self.title.setEnabled(len(self.panels) > 1 or panel.title is not None)
        self.earlier.setEnabled(current > 0)
        self.later.setEnabled(current < len(self.panels) - 1)
        self.remove.setEnabled(len(self.panels) > 1)

    def _retitle(self, text: str) -> None:
        current = self.list.currentRow()
        panel = self.panels[current]
        self.panels[current] = replace(panel, title=None if text == self._own_titles.get(panel.content) else text)
        self.changed.emit()

    def _add(self, content: _Content) -> None:
        self.panels.append(PanelSpec(content))
        self._show(len(self.panels) - 1)

    def _move(self, by: int) -> None:
        current = self.list.currentRow()
        self.panels.insert(current + by, self.panels.pop(current))
        self._show(current + by)

    def _remove(self) -> None:
        current = self.list.currentRow()
        del self.panels[current]
        self._show(current)
