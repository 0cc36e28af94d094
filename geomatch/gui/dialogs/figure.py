"""Setting a figure up for paper, with a preview."""

from collections.abc import Callable
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, QSizeF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QPlainTextEdit, QSpinBox, QVBoxLayout, QWidget

from geomatch.core.progress import Progress
from geomatch.gui import settings
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.jobs import Latest
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, button, label, row
from geomatch.render.ink import Ink
from geomatch.render.layout import AUTOMATIC, LIMITS, MM_PER_INCH, WIDTHS, Layout

if TYPE_CHECKING:
    from geomatch.render.figures import Panel

# Makes a figure's panels on a thread, given the rows to mark as selected.
Panels = Callable[[np.ndarray | None, Progress], "list[Panel]"]
Send = Callable[[Layout, np.ndarray | None], None]
_LARGEST = 1.5  # times its size on paper
_FINER = 2


def figure_bytes(panels: Panels, layout: Layout, selected: np.ndarray | None, suffix: str, progress: Progress) -> bytes:
    """The figure as a file with this ending."""
    from geomatch.render.figures import figure_of, to_bytes

    return to_bytes(figure_of(panels(selected, progress), layout), suffix)


def image_of(png: bytes) -> QImage:
    """A PNG as an image, on any thread."""
    from PIL import Image  # Qt would hold the GIL while it decodes

    picture = Image.open(BytesIO(png)).convert("RGBA")
    return QImage(picture.tobytes(), *picture.size, QImage.Format.Format_RGBA8888).copy()


class Proof(NamedTuple):
    """A preview, the figure's size in inches, and the titles that its panels have of themselves."""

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
    """`save` and `copy` are given the layout and the rows to mark. The size and the switches last between runs."""

    def __init__(self, parent: QWidget, session: Session, panels: Panels, save: Send, copy: Send) -> None:
        super().__init__(parent, "Save as Figure", "&Save…")
        self._panels = panels
        self._save = save
        self._mask = session.selection.mask
        self._latest = Latest(session.jobs, self)
        self._drawing = False
        self._stale = False
        self._own_titles: list[str] = []
        self.preview = FigurePreview(session.ink)
        self.extent = label(role="muted")
        self.preset: Choice[float | None] = Choice(
            {mm: f"{name}, {mm:g} mm" for name, mm in WIDTHS.items()} | {None: "Other"}
        )
        self.numbers = {
            "width": _spin("width", 170),
            "height": _spin("height", 0, "As needed"),
            "dpi": _spin("dpi", 300),
            "text_size": _spin("text_size", 8),
        }
        self.columns = QSpinBox(minimum=0, maximum=8)
        self.columns.setSpecialValueText("As many as fit")
        self.title = QLineEdit(placeholderText="None")
        self.titles = QPlainTextEdit(tabChangesFocus=True)
        self.titles.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.titles.setToolTip("One line for each panel. An empty line leaves it without a title.")
        self.titles.setFixedSize(230, 78)
        self.switches = {
            "letters": QCheckBox("Panel &letters"),
            "legend": QCheckBox("Le&gends"),
            "notes": QCheckBox("&Notes on how to read it"),
        }
        self.selection = QCheckBox("&Mark the selection")
        self.selection.setChecked(True)
        for name, box in self.switches.items():
            box.setChecked(settings.get(f"figure/{name}", getattr(AUTOMATIC, name)))
        self._arrange(bool(session.selection.count))
        self.buttons.addButton(
            button("&Copy", "Copy it as a picture", lambda: self._send(copy)), QDialogButtonBox.ButtonRole.ActionRole
        )
        self._timer = QTimer(self, singleShot=True, interval=150)
        self._timer.timeout.connect(self._draw)
        self.preset.activated.connect(self._use_preset)
        for spin in (*self.numbers.values(), self.columns):
            spin.valueChanged.connect(self._changed)
        for box in (*self.switches.values(), self.selection):
            box.toggled.connect(self._changed)
        self.title.textChanged.connect(self._changed)
        self.titles.textChanged.connect(self._changed)
        self.resize(1040, 620)
        self.preset.setFocus()
        self._changed()

    def _arrange(self, has_selection: bool) -> None:
        captions = "&Width", "&Height", "&Resolution", "Te&xt size"
        self.form.addRow("S&ize", self.preset)
        for caption, spin in zip(captions, self.numbers.values(), strict=True):
            self.form.addRow(caption, spin)
        self.form.addRow("Panels &across", self.columns)
        self.form.addRow("&Title", self.title)
        self.form.addRow("&Panel titles", self.titles)
        for box in (*self.switches.values(), self.selection):
            self.form.addRow("", box)
        self.form.setRowVisible(self.selection, has_selection)
        self.body.removeItem(self.form)
        shown = QVBoxLayout()
        shown.addWidget(self.preview, 1)
        shown.addWidget(self.extent)
        fields = QVBoxLayout()
        fields.addLayout(self.form)
        fields.addStretch(1)
        self.form.setVerticalSpacing(6)
        sides = row(shown, fields)
        sides.setStretch(0, 1)
        sides.setSpacing(14)
        self.body.addLayout(sides, 1)

    def chosen_layout(self) -> Layout:
        """The layout that the fields describe."""
        width, height, dpi, text_size = (spin.value() for spin in self.numbers.values())
        letters, legend, notes = (box.isChecked() for box in self.switches.values())
        count = len(self._own_titles)
        lines = self.titles.toPlainText().split("\n")
        return Layout(
            width,
            height if height > self.numbers["height"].minimum() else None,
            dpi,
            text_size,
            self.title.text().strip() or None,
            tuple([*lines, *[""] * count][:count]) or None,
            letters,
            legend,
            notes,
            self.columns.value() or None,
        )

    @property
    def _selected(self) -> np.ndarray | None:
        return self._mask if self.selection.isChecked() else None

    @property
    def is_current(self) -> bool:
        """Whether the preview shows what the fields say."""
        return not (self._timer.isActive() or self._drawing)

    def _use_preset(self) -> None:
        if self.preset.value is not None:
            self.numbers["width"].setValue(round(self.preset.value))

    def _changed(self) -> None:
        width = self.numbers["width"].value()
        self.preset.value = width if width in WIDTHS.values() else None
        self._timer.start()

    def _draw(self) -> None:
        """One preview at a time, since matplotlib cannot be stopped."""
        self._stale = self._drawing
        if self._drawing:
            return
        panels = self._panels
        layout = self.chosen_layout()
        selected = self._selected
        ratio = self.devicePixelRatioF()
        room = (self.preview.width() - 16, self.preview.height() - 16)

        def work(progress: Progress) -> Proof:
            from geomatch.render.figures import figure_of, to_bytes

            found = panels(selected, progress)
            figure = figure_of(found, layout)
            width, height = figure.get_size_inches()
            # Twice as fine as it is shown, or small text would be a smear.
            dpi = _FINER * ratio * max(min(room[0] / width, room[1] / height, 96 * _LARGEST), 30)
            return Proof(image_of(to_bytes(figure, "png", dpi)), (width, height), [panel.title for panel in found])

        self._drawing = True
        self._latest.run(work, self._present, self._fail)

    def _present(self, proof: Proof) -> None:
        if not self._own_titles:
            self._own_titles = proof.titles
            with QSignalBlocker(self.titles):
                self.titles.setPlainText("\n".join(" ".join(title.split()) for title in proof.titles))
            self.form.setRowVisible(self.columns, len(proof.titles) > 1)
        mm = " × ".join(f"{side * MM_PER_INCH:.0f}" for side in proof.size)
        pixels = " × ".join(f"{int(side * self.numbers['dpi'].value()):,}" for side in proof.size)
        self.extent.setText(f"{mm} mm; as a PNG, {pixels} pixels")
        self._show(proof.image, "")

    def _fail(self, error: BaseException) -> None:
        self.extent.clear()
        self._show(None, message_of(error) or "This figure could not be made.")
        if message_of(error) is None:
            raise error

    def _show(self, image: QImage | None, complaint: str) -> None:
        self.preview.image, self._drawing = image, False
        self.preview.update()
        self.complain(complaint)
        self.ok.setEnabled(image is not None)
        if self._stale:
            self._draw()

    def _send(self, to: Send) -> None:
        for name, spin in self.numbers.items():
            if name != "height":
                settings.put(f"figure/{name}", spin.value())
        for name, box in self.switches.items():
            settings.put(f"figure/{name}", box.isChecked())
        to(self.chosen_layout(), self._selected)

    def accept(self) -> None:
        """It stays open, with its titles, until the file has been written."""
        self._send(self._save)


def _spin(name: str, default: int, automatic: str = "") -> QSpinBox:
    """A field for one of the layout's numbers. Below its least, it reads `automatic`."""
    least, most, unit = LIMITS[name]
    spin = QSpinBox(minimum=least - 1 if automatic else least, maximum=most, suffix=unit or " dpi")
    spin.setSpecialValueText(automatic)
    spin.setKeyboardTracking(False)
    spin.setValue(settings.get(f"figure/{name}", default))
    return spin
