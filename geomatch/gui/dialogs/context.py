"""The dialogs that say where things are: context layers, the projection and the basemap."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError
from geomatch.document.display import AS_STORED
from geomatch.gui import settings, tile_source
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.tile_source import TileSource
from geomatch.gui.widgets import Choice
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.stats import detect
from geomatch.steps.context import NO_LABELS, AddContext
from geomatch.steps.project import Project

_COLOURS = {None: "As text: black or white", "#c2302a": "Red", "#2468d6": "Blue", "#1d8a4a": "Green", "#7b828c": "Grey"}
_OTHER = "other"


class ContextDialog(StepDialog[AddContext]):
    def __init__(self, parent: QWidget, session: Session, layer: Layer, reading: Reading) -> None:
        about = f"{layer.name} is drawn over every map and kept in the document. It takes no part in the numbers."
        super().__init__(parent, session, "Add Context Layer", about=about)
        self._step = AddContext(Attachment.of(layer), reading=reading)
        self.labels = Choice({NO_LABELS: "No labels"} | {name: name for name in layer.table.column_names})
        self.labels.value = detect.name_column(layer.table) or NO_LABELS
        self.colour = Choice(_COLOURS)
        self.form.addRow("&Labels", self.labels)
        self.form.addRow("&Colour", self.colour)
        self.labels.setFocus()

    def step(self) -> AddContext:
        return replace(self._step, labels=self.labels.value, colour=self.colour.value)


class ProjectionDialog(StepDialog[Project]):
    edits = Project

    def __init__(self, parent: QWidget, session: Session) -> None:
        about = "For maps and figures. The saved geometry and all numbers stay as they are."
        super().__init__(parent, session, "Projection", about=about)
        shapes = session.document.shapes()
        options = dict[str | None, str]()
        if shapes.geographic:
            options[None] = "Equal-area, to suit the layer"
            options[AS_STORED] = "None: longitude and latitude"
        else:
            options[None] = f"The layer's own: {shapes.crs.name if shapes.crs else 'none'}"
        options |= {"EPSG:3857": "Web Mercator, as online maps", "EPSG:8857": "Equal Earth, for the world"}
        self.choice = Choice(options | {_OTHER: "Another"})
        self.other = QLineEdit()
        self.other.setPlaceholderText("Such as EPSG:5070, a PROJ string or WKT")
        self.form.addRow("&Projection", self.choice)
        self.form.addRow("&CRS", self.other)
        self.choice.currentIndexChanged.connect(self._follow)
        self.show_step(Project(session.document.state.display.projection))
        self.choice.setFocus()

    def _follow(self) -> None:
        self.form.setRowVisible(self.other, self.choice.value == _OTHER)

    def step(self) -> Project:
        if self.choice.value != _OTHER:
            return Project(self.choice.value)
        if not self.other.text().strip():
            raise GeomatchError("Give the CRS, by a code such as EPSG:5070.")
        return Project(self.other.text().strip())

    def show_step(self, step: Project) -> None:
        self.choice.value = step.projection
        if self.choice.value != step.projection and step.projection != AS_STORED:
            self.choice.value = _OTHER
            self.other.setText(step.projection)
        self._follow()


class BasemapDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        about = (
            "Tiles are fetched from this server, which learns what places you look at. The basemap stays on until "
            "this layer is closed, and is left out of figures."
        )
        super().__init__(parent, "Basemap", "Show", about)
        self._session = session
        self.address = QLineEdit(settings.get("tile address", "") or tile_source.DEFAULT_ADDRESS)
        self.credit = QLineEdit(settings.get("tile credit", ""))
        self.address.setPlaceholderText("https://server/{z}/{x}/{y}.png")
        self.credit.setPlaceholderText("As the server's terms ask")
        self.form.addRow("&Address", self.address)
        self.form.addRow("&Credit", self.credit)
        self.setMinimumWidth(520)

    def apply(self) -> None:
        if self._session.document.shapes().crs is None:
            raise GeomatchError("The layer's coordinates do not fit its CRS, so its place is unknown.")
        source = TileSource(self.address.text().strip() or tile_source.DEFAULT_ADDRESS, self.credit.text().strip())
        settings.put("tile address", source.address)
        settings.put("tile credit", source.credit)
        self._session.use_basemap(source)
