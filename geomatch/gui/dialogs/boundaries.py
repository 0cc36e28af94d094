"""File > Compare with Another Layer, and File > Export Regions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QVBoxLayout, QWidget

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, NeedsChoice, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.columns import SuspectedCodes
from geomatch.document.document import Document
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.jobs import Latest
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, label, row
from geomatch.io.reading import Reading
from geomatch.steps.apply import apply
from geomatch.steps.dissolve import Dissolve
from geomatch.steps.overlay import Overlay, column_names, row_names
from geomatch.steps.second_layer import other_document

Use = Callable[[Document], object]
Zones = str | tuple[str, ...]


class CrsField(QLineEdit):
    """The other layer's CRS. It shows only once that layer turns out to lack one, or has been given one."""

    def __init__(self, form: QFormLayout, reading: Reading, changed: Callable[[], object]) -> None:
        super().__init__(reading.crs or "")
        self._form = form
        self._changed = changed
        self.setPlaceholderText("Such as EPSG:4326, for longitude and latitude")
        form.addRow("Its &CRS", self)
        form.setRowVisible(self, bool(reading.crs))
        self.editingFinished.connect(self._finished)

    def _finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._changed()

    @property
    def value(self) -> str | None:
        return self.text().strip() or None

    def message(self, error: BaseException) -> str:
        """The text of an error. Where it is about a CRS, the field shows or the text says where to give it."""
        text = message_of(error) or repr(error)
        if isinstance(error, NeedsChoice) and error.option == "crs":
            return f"{text} Give it with File > Reopen with Options."
        if "_crs=" in str(error):
            self._form.setRowVisible(self, True)
        return text


class OverlayDialog(Dialog):
    """It passes the document of the pieces to `use`."""

    def __init__(self, parent: QWidget, session: Session, path: Path, reading: Reading, use: Use) -> None:
        about = f"Cuts this layer and {path.name} into their common pieces, as a new document weighted by area."
        super().__init__(parent, "Compare with Another Layer", "Compare", about)
        self._session = session
        self._path = path
        self._reading = reading
        self._use = use
        self._latest = Latest(session.jobs, self)
        self._missing: list[str] = []
        self.layer: Choice[str] = Choice(hint="The other file's layer")
        self.zones: list[Choice[Zones]] = [Choice(characters=28), Choice(characters=28)]
        self.form.addRow("&Layer", self.layer)
        self.form.setRowVisible(self.layer, False)
        self.crs = CrsField(self.form, reading, self._read)
        self.form.addRow("&This layer's zones", self.zones[0])
        self.form.addRow("The &other's zones", self.zones[1])
        self.spread: TickList[str] = TickList()
        self.spread.list.setAccessibleName("Counts to spread")
        self.body.addWidget(label("Counts to spread over the pieces, such as population", "title"))
        self.body.addWidget(
            label(
                "Each count is divided among a polygon's pieces by area. These estimates can weight the pieces.",
                "muted",
                True,
            )
        )
        self.body.addWidget(self.spread, 1)
        self.resize(520, 460)
        self.layer.activated.connect(self._read)
        self._read()

    def _read(self) -> None:
        self._reading = replace(self._reading, layer=self.layer.value or self._reading.layer, crs=self.crs.value)
        self.ok.setEnabled(False)
        self.complain("")
        self._latest.run(partial(_choices, self._session.document, self._path, self._reading), self._offer, self._fail)

    def _offer(self, found: tuple[list[dict[Zones, str]], list[str]]) -> None:
        zones, counts = found
        for choice, options in zip(self.zones, zones, strict=True):
            choice.offer(options)
        self.spread.offer(counts, self.spread.value)
        self.ok.setEnabled(True)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, NeedsChoice) and error.option == "other_layer":
            self.layer.offer(error.candidates)
            self.form.setRowVisible(self.layer, True)
            self._read()
        else:
            self.complain(self.crs.message(error))

    def apply(self) -> None:
        indicators: tuple[str, ...] = ()
        for zones in (choice.chosen for choice in self.zones):
            indicators += (zones,) if isinstance(zones, str) else zones
        reading = replace(self._reading, crs=self.crs.value)
        step = Overlay(Attachment.of(self._path), tuple(self.spread.value), indicators, tuple(self._missing), reading)
        self.in_background(self._session.jobs, partial(_ready, self._session.document, step), self._use)

    def come_back(self, error: BaseException) -> None:
        if isinstance(error, SuspectedCodes) and not self._session.document.has(error.column):
            self._missing += error.candidates
            error = GeomatchError(f"{error.fact} Press Compare again to take it as missing.")
        elif isinstance(error, GeomatchError) and not isinstance(error, SuspectedCodes):
            error = GeomatchError(self.crs.message(error))
        super().come_back(error)


def _choices(
    document: Document, path: Path, reading: Reading, progress: Progress
) -> tuple[list[dict[Zones, str]], list[str]]:
    """What each layer's zones could be, and the columns that could be counts, by their names on the pieces."""
    layers = document, other_document(path, reading, "other", progress)
    names = {source.column: name for name, source in column_names(layers).items()}
    zones: list[dict[Zones, str]] = []
    counts: list[str] = []
    for layer, numbering in zip(layers, row_names(layers), strict=True):
        own = layer.state.indicators
        categories = layer.categorical_columns()
        clusterings = tuple(names[column] for column in own)
        zones.append({clusterings: f"Its clusterings: {listed(map(layer.name, own), 4)}"} if own else {})
        zones[-1][numbering] = "Each polygon"
        zones[-1].update((names[column], names[column]) for column in categories)
        counts += [names[column] for column in layer.numeric_columns() if column not in own]
    return zones, counts


def _ready(document: Document, step: Overlay, progress: Progress) -> Document:
    pieces = apply(document, step, progress.part(0, 0.9))
    pieces.row_weights(pieces.ground, progress.part(0.9, 1))
    return pieces


class RegionsDialog(Dialog):
    """It passes the document of the regions to `use`."""

    def __init__(self, parent: QWidget, session: Session, use: Use) -> None:
        about = "One shape for each cluster, with its label, name and size, and the map's colours for QGIS."
        super().__init__(parent, "Export Regions", "Export…", about)
        self._session = session
        self._use = use
        self.indicator = Choice(session.named(session.offered()))
        self.indicator.value = session.current()
        self.form.addRow("&Clustering", self.indicator)
        self.sums: TickList[ColumnId] = TickList(session.named(session.measured()))
        self.means: TickList[ColumnId] = TickList(session.named(session.measured()))
        sides = []
        for title, ticks in (("Sums", self.sums), ("Means", self.means)):
            ticks.list.setAccessibleName(title)
            sides.append(QVBoxLayout())
            sides[-1].addWidget(label(title, "title"))
            sides[-1].addWidget(ticks, 1)
        both = row()
        for side in sides:
            both.addLayout(side)
        self.body.addLayout(both, 1)
        self.resize(560, 420)

    def apply(self) -> None:
        step = Dissolve(self.indicator.chosen, tuple(self.sums.value), tuple(self.means.value))
        self.in_background(self._session.jobs, partial(apply, self._session.document, step), self._use)
