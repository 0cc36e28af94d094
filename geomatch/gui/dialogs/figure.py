"""Setting a figure up for paper, with a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.document.extent import Extent
from geomatch.document.figures import FigureSpec
from geomatch.document.layout import LIMITS, MM_PER_INCH
from geomatch.document.packed import Rows
from geomatch.document.state import Palette
from geomatch.gui import settings
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.figure_extent import ExtentField
from geomatch.gui.dialogs.figure_panels import PanelList
from geomatch.gui.jobs import Latest
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, button, label, row
from geomatch.render.ink import Ink
from geomatch.steps.apply import commit, prepare
from geomatch.steps.base import Step
from geomatch.steps.figures import KeepFigure, RemoveFigure, kept_figures

_LARGEST = 1.5  # times its size on paper
_FINER = 2
_WIDTHS = {85.0: "One column, 85 mm", 170.0: "Two columns, 170 mm", None: "Other"}
_PALETTES: dict[Palette, str] = {"standard": "Standard", "colour_blind": "Safe for colour blindness"}
# What a new figure takes from the last one, and from these at first.
_LASTING = {"width": 170.0, "dpi": 300.0, "text_size": 8.0, "letters": False, "legend": True, "notes": True}


def as_last_time(figure: FigureSpec) -> FigureSpec:
    """With the size and the switches that the dialog was last left with."""
    try:
        return replace(figure, **{name: settings.get(f"figure/{name}", first) for name, first in _LASTING.items()})  # type: ignore[arg-type]
    except GeomatchError:
        return replace(figure, width=170)


def image_of(png: bytes) -> QImage:
    """A PNG as an image, on any thread."""
    from PIL import Image  # Qt would hold the GIL while it decodes

    picture = Image.open(BytesIO(png)).convert("RGBA")
    return QImage(picture.tobytes(), *picture.size, QImage.Format.Format_RGBA8888).copy()


class Proof(NamedTuple):
    """A preview of a figure, its size in inches, and the titles that its panels have of themselves."""

    figure: FigureSpec
    image: QImage
    size: tuple[float, float]
    titles: list[str]


class FigurePreview(QWidget):
    def __init__(self, ink: Ink) -> None:
        super().__init__()
        self.setMinimumSize(420, 320)
        self.setAccessibleName("Preview")
        self.ink = ink
        self.image: QImage | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.ink.canvas))
            if self.image:
                size = QSizeF(self.image.size()) / _FINER / self.devicePixelRatioF()
                room = QSizeF(self.size()) - QSizeF(16, 16)
                place = QRectF(0, 0, 0, 0)
                place.setSize(size.scaled(room.boundedTo(size), Qt.AspectRatioMode.KeepAspectRatio))
                place.moveCenter(QRectF(self.rect()).center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(place.toRect(), self.image)


class FigureDialog(Dialog):
    """It starts from a `figure`, and is on a kept one if that has the `name`. `view` is what the window shows.

    `save` is given the figure and a name to suggest, and `copy` the figure.
    """

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        figure: FigureSpec,
        name: str,
        view: Extent | None,
        save: Callable[[FigureSpec, str], None],
        copy: Callable[[FigureSpec], None],
    ) -> None:
        super().__init__(parent, "Save as Figure", "&Save…")
        document = session.document
        self._session = session
        self._first = figure
        self._kept_as = name if name in kept_figures(document.state.history) else None
        self._save = save
        self._marked = figure.selected or (Rows.of(session.selection.mask) if session.selection.count else None)
        self._latest = Latest(session.jobs, self)
        self._drawing = False
        self._stale = False
        self.preview = FigurePreview(session.ink)
        self.measures = label(role="muted")
        self.panels = PanelList(document, session.pair(), figure.panels)
        self.extent = ExtentField(document, figure, view, session.selection.mask)
        self.preset: Choice[float | None] = Choice(_WIDTHS)
        self.numbers = {
            "width": _spin(figure, "width", "As needed"),
            "height": _spin(figure, "height", "As needed"),
            "dpi": _spin(figure, "dpi"),
            "text_size": _spin(figure, "text_size"),
            "line_weight": _spin(figure, "line_weight"),
            "label_size": _spin(figure, "label_size", "To suit the text"),
        }
        self.columns = QSpinBox(minimum=0, maximum=max(figure.ncols or 0, 8), value=figure.ncols or 0)
        self.columns.setSpecialValueText("As many as fit")
        self.title = QLineEdit(figure.title or "", placeholderText="None")
        self.name = QLineEdit(name)
        self.colours = Choice(_PALETTES)
        self.colours.value = figure.palette or document.state.palette
        self.switches = {
            "letters": QCheckBox("Panel &letters"),
            "legend": QCheckBox("Le&gends"),
            "notes": QCheckBox("&Notes on how to read it"),
            "editable_text": QCheckBox("Leave text editable in S&VG"),
            "label_clusters": QCheckBox("Name the cl&usters on the maps"),
            "as_image": QCheckBox("Draw the shapes as an &image"),
        }
        for switch, box in self.switches.items():
            is_on = getattr(figure, switch)
            box.setChecked(document.state.display.cluster_labels if is_on is None else is_on)
        self.switches["as_image"].setToolTip("A PDF or SVG of many shapes is then smaller, and opens more quickly.")
        self.selection = QCheckBox("&Mark the selection")
        self.selection.setChecked(figure.selected is not None)
        self.keep = button("&Keep", "Keep the figure in the document, to save it again after a change", self._keep)
        self.tabs = QTabWidget()
        self._arrange()
        copier = button("&Copy", "Copy it as a picture", partial(self._send, copy))
        self._senders = [self.ok, copier]
        self.buttons.addButton(copier, QDialogButtonBox.ButtonRole.ActionRole)
        self._timer = QTimer(self, singleShot=True, interval=150)
        self._timer.timeout.connect(self._draw)
        self._listen()
        self.resize(1100, 620)
        self.panels.list.setFocus()
        self._changed()

    def _arrange(self) -> None:
        numbers = self.numbers
        switches = self.switches
        self.panels.form.addRow("Figure &title", self.title)
        self.panels.form.addRow("Panels &across", self.columns)
        for box in (switches["letters"], switches["legend"], switches["notes"], self.selection):
            self.panels.form.addRow("", box)
        self.panels.form.setRowVisible(self.selection, self._marked is not None)
        self.tabs.addTab(self.panels, "Panels")
        page = {
            "Si&ze": self.preset,
            "&Width": numbers["width"],
            "&Height": numbers["height"],
            "&Resolution": numbers["dpi"],
            "Te&xt size": numbers["text_size"],
            "C&olours": self.colours,
        }
        self.tabs.addTab(_page(page, switches["editable_text"]), "Page")
        maps = {"&Extent": self.extent, "Line &weight": numbers["line_weight"], "La&bel size": numbers["label_size"]}
        self.tabs.addTab(_page(maps, switches["label_clusters"], switches["as_image"]), "Maps")
        self.tabs.setFixedWidth(370)
        self.body.removeItem(self.form)
        caption = label("&File name")
        caption.setBuddy(self.name)
        shown = QVBoxLayout()
        shown.addWidget(self.preview, 1)
        shown.addWidget(self.measures)
        fields = QVBoxLayout()
        fields.addWidget(self.tabs, 1)
        fields.addLayout(row(caption, self.name, self.keep))
        sides = row(shown, fields)
        sides.setStretch(0, 1)
        sides.setSpacing(14)
        self.body.addLayout(sides, 1)

    def _listen(self) -> None:
        self.preset.activated.connect(self._use_preset)
        self.columns.valueChanged.connect(self._changed)
        for spin in self.numbers.values():
            spin.valueChanged.connect(self._changed)
        for box in (*self.switches.values(), self.selection):
            box.toggled.connect(self._changed)
        for signal in (self.title.textChanged, self.colours.activated, self.panels.changed, self.extent.changed):
            signal.connect(self._changed)

    def figure(self) -> FigureSpec:
        """The figure that the fields describe. Raise a `GeomatchError` if they describe none."""
        first = self._first
        state = self._session.document.state
        chosen: dict[str, object] = {name: _number_in(spin) for name, spin in self.numbers.items()}
        chosen |= {name: box.isChecked() for name, box in self.switches.items()}
        if first.label_clusters is None and chosen["label_clusters"] == state.display.cluster_labels:
            chosen["label_clusters"] = None
        figure = replace(
            first,
            **chosen,  # type: ignore[arg-type]
            panels=tuple(self.panels.panels),
            title=self.title.text().strip() or (None if first.title else first.title),
            ncols=self.columns.value() or None,
            selected=self._marked if self.selection.isChecked() else None,
            palette=None if first.palette is None and self.colours.value == state.palette else self.colours.value,
        )
        return self.extent.applied_to(figure)

    @property
    def is_current(self) -> bool:
        """Whether the preview shows what the fields say."""
        return not (self._timer.isActive() or self._drawing)

    def _use_preset(self) -> None:
        if self.preset.value is not None:
            self.numbers["width"].setValue(self.preset.value)

    def _changed(self) -> None:
        width = self.numbers["width"].value()
        self.preset.value = width if width in _WIDTHS else None
        self.tabs.setTabEnabled(2, any(panel.is_map for panel in self.panels.panels))
        self._timer.start()

    def _draw(self) -> None:
        """One preview at a time, since matplotlib cannot be stopped."""
        self._stale = self._drawing
        if self._drawing:
            return
        try:
            figure = self.figure()
        except GeomatchError as error:
            self._fail(error)
            return
        document = self._session.document
        ratio = self.devicePixelRatioF()
        room = (self.preview.width() - 16, self.preview.height() - 16)

        def work(progress: Progress) -> Proof:
            from geomatch.render.figures import figure_of, to_bytes
            from geomatch.render.panels import contents_of

            contents = contents_of(document, figure, progress)
            drawn = figure_of(contents.panels, figure)
            width, height = drawn.get_size_inches()
            # Twice as fine as it is shown, or small text would be a smear.
            dpi = _FINER * ratio * max(min(room[0] / width, room[1] / height, 96 * _LARGEST), 30)
            return Proof(figure, image_of(to_bytes(drawn, "png", dpi)), (width, height), contents.own_titles)

        self._drawing = True
        self._latest.run(work, self._present, self._fail)

    def _present(self, proof: Proof) -> None:
        self.panels.tell_titles(proof.figure.panels, proof.titles)
        mm = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in proof.size)
        pixels = " × ".join(f"{int(side * proof.figure.dpi):,}" for side in proof.size)
        self.measures.setText(f"{mm} mm; as a PNG, {pixels} pixels")
        self._show(proof.image, "")

    def _fail(self, error: BaseException) -> None:
        self.measures.clear()
        self._show(None, message_of(error) or "This figure could not be made.")
        if message_of(error) is None:
            raise error

    def _show(self, image: QImage | None, complaint: str) -> None:
        self.preview.image = image
        self._drawing = False
        self.preview.update()
        self.complain(complaint)
        for control in (*self._senders, self.keep):
            control.setEnabled(image is not None)
        if self._stale:
            self._draw()

    def _finished(self) -> FigureSpec:
        """The figure, whose size and switches the next new one starts from."""
        figure = self.figure()
        for name in _LASTING:
            if getattr(figure, name) is not None:
                settings.put(f"figure/{name}", getattr(figure, name))
        return figure

    def _keep(self) -> None:
        try:
            steps = self._keeping(self.name.text().strip())
            document = self._session.document
            for step in steps:
                document = commit(document, prepare(document, step))
        except GeomatchError as error:
            self.complain(str(error))
            return
        self._session.workspace.adopt(document, steps[-1].title(document.name))
        self.done(self.DialogCode.Accepted)

    def _keeping(self, name: str) -> list[Step]:
        """A kept figure that is given another name is renamed."""
        others = kept_figures(self._session.document.state.history).keys() - {self._kept_as}
        if name.casefold() in map(str.casefold, others):
            raise GeomatchError(f"Another figure is kept as {name}. Choose another name.")
        keeping = KeepFigure(name, self._finished())
        return [RemoveFigure(self._kept_as), keeping] if self._kept_as and self._kept_as != name else [keeping]

    def accept(self) -> None:
        """It stays open, with its titles, until the file has been written."""
        self._send(lambda figure: self._save(figure, self.name.text().strip()))

    def _send(self, to: Callable[[FigureSpec], None]) -> None:
        try:
            to(self._finished())
        except GeomatchError as error:
            self.complain(str(error))


def _page(fields: dict[str, QWidget], *switches: QCheckBox) -> QWidget:
    page = QWidget()
    form = QFormLayout(page, horizontalSpacing=10, verticalSpacing=6)
    for caption, field in fields.items():
        form.addRow(caption, field)
    for box in switches:
        form.addRow("", box)
    return page


def _spin(figure: FigureSpec, name: str, automatic: str = "") -> QDoubleSpinBox:
    """A field for one of the layout's numbers. Below its least, it reads `automatic`."""
    least, most, unit = LIMITS[name]
    spin = QDoubleSpinBox(decimals={"dpi": 0, "line_weight": 2}.get(name, 1))
    spin.setKeyboardTracking(False)
    spin.setRange(least - 1 if automatic else least, most)
    spin.setSuffix({"dpi": " dpi", "line_weight": " times"}.get(name, unit))
    spin.setSingleStep(0.25 if name == "line_weight" else 1)
    spin.setSpecialValueText(automatic)
    spin.setValue(spin.minimum() if getattr(figure, name) is None else getattr(figure, name))
    return spin


def _number_in(spin: QDoubleSpinBox) -> float | None:
    return None if spin.specialValueText() and spin.value() == spin.minimum() else spin.value()
