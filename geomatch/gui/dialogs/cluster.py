"""The dialog that makes clusterings or a sweep. Its fields come from the method registry."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFormLayout, QGridLayout, QLineEdit, QWidget

from geomatch.api.cluster import DEFAULT_NAME
from geomatch.clustering.registry import METHODS, PARAMETERS, Method
from geomatch.errors import GeomatchError
from geomatch.gui.dialogs.base import Dialog, value_of
from geomatch.gui.dialogs.naming import NameField
from geomatch.gui.dialogs.weights import WeightsDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, button, label, literal, tip

_PLACEHOLDERS = {"k": "12, or a range: 2..9", "floor": "10, or COLUMN=5%"}


class ClusterDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, start: Callable[["ClusterDialog"], None], sweep: bool
    ) -> None:
        super().__init__(parent, "Sweep over k" if sweep else "Make Clusters", "Run", apply=lambda: start(self))
        self.session, self._sweep = session, sweep
        titles = {name: method.title for name, method in METHODS.items() if "k" in method.own or not sweep}
        self.method: Choice | TickList = (
            self.remember("method", Choice(titles))
            if sweep
            else self.remember("methods", TickList(titles, ["kmeans"], False))
        )
        self.variables = self.remember("variables", TickList(session.measured(), session.variables()[0]))
        self.fields = {key: self._field(key) for key in PARAMETERS if not (sweep and key == "start")}
        self.name, self.about = NameField(session, DEFAULT_NAME), label(role="muted", wrap=True)
        self.weights = button("", "Choose the neighbours", lambda: WeightsDialog(self, session).open())
        self.settings = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        if isinstance(self.method, Choice):
            self.settings.addRow("&Method", self.method)
        for key, field in self.fields.items():
            self.settings.addRow(PARAMETERS[key].title, field)
        self.settings.addRow("Weights", self.weights)
        self.settings.addRow("Variable &name", self.name)
        self.settings.setRowVisible(self.name, not sweep)
        self.settings.addRow(self.about)
        grid = QGridLayout()
        columns = (
            [("&Variables", self.variables)] if sweep else [("&Methods", self.method), ("&Variables", self.variables)]
        )
        for column, (text, widget) in enumerate(columns):
            heading = label(text, "title")
            heading.setBuddy(widget)
            grid.addWidget(heading, 0, column)
            grid.addWidget(widget, 1, column)
            grid.setColumnStretch(column, 4 if widget is self.variables else 2)
        grid.addWidget(label("Settings", "title"), 0, 2)
        grid.addLayout(self.settings, 1, 2)
        grid.setColumnStretch(2, 4)
        grid.setColumnMinimumWidth(2, 280)
        grid.setHorizontalSpacing(14)
        self.body.addLayout(grid, 1)
        self.resize(640 if sweep else 780, 420)
        (self.method.currentIndexChanged if isinstance(self.method, Choice) else self.method.changed).connect(
            self._follow
        )
        session.changed.connect(self._follow)
        self._follow()
        columns[0][1].setFocus()

    def _field(self, key: str) -> QWidget:
        parameter = PARAMETERS[key]
        if key == "start":
            return Choice(
                {"": "SCHC", **{name: name for name in self.session.document.state.indicators}}, parameter.help
            )
        if parameter.choices:
            return self.remember(key, Choice(parameter.choices, parameter.help))
        default = (
            ("2..9" if self._sweep else "5")
            if key == "k"
            else ""
            if parameter.default is None
            else str(parameter.default)
        )
        field = QLineEdit(default, placeholderText=_PLACEHOLDERS.get(key, ""))
        field.setToolTip(
            tip(parameter.help + (" Give several with commas." if self._sweep and key == "fuzzifier" else ""))
        )
        return self.remember(key, field)

    def methods(self) -> list[Method]:
        chosen = self.method.value
        return [METHODS[name] for name in (chosen if isinstance(chosen, list) else [str(chosen)])]

    def _follow(self) -> None:
        methods, document = self.methods(), self.session.document
        for key, field in self.fields.items():
            self.settings.setRowVisible(field, any(key in method.parameters for method in methods))
        self.settings.setRowVisible(self.weights, any(method.makes_regions for method in methods))
        self.weights.setText(
            literal(document.weights().name if document.has_geometry or document.state.weights else "Choose") + "…"
        )
        self.about.setText(
            methods[0].help if len(methods) == 1 else "Each method makes its own indicator." if methods else ""
        )

    def parameters(self) -> dict[str, Any]:
        methods = self.methods()
        if not methods or not self.variables.value:
            raise GeomatchError(f"Tick at least one {'variable' if methods else 'method'}.")
        given: dict[str, Any] = {
            key: value_of(field).strip() or None
            for key, field in self.fields.items()
            if any(key in m.parameters for m in methods)
        }
        if str(given.get("seed")).isdecimal():
            given["seed"] = int(given["seed"])
        if given.get("start") and len(methods) == 1:
            del given["k"]  # the start sets it
        return given
