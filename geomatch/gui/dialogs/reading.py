"""How a file is read: the window's form of `Reading`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QLineEdit, QSizePolicy, QSpinBox, QWidget

from geomatch.core.errors import GeomatchError, NeedsChoice
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.widgets import Choice, label, row, tip
from geomatch.io.layer import Layer
from geomatch.io.placing import checked_crs
from geomatch.io.read import is_table_of_cells
from geomatch.io.reading import MAX_HEADER_LINE, Reading
from geomatch.io.text import ENCODINGS

_AUTOMATIC = "Automatic"
_SEPARATORS = {None: _AUTOMATIC, ",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Space", "|": "Bar"}
_DECIMALS = {None: _AUTOMATIC, ".": "Point: 0.5", ",": "Comma: 0,5"}


class _HeaderLine(QSpinBox):
    """A line's number, with words for 0 and for the -1 that leaves it open."""

    def textFromValue(self, line: int) -> str:
        return {-1: _AUTOMATIC, 0: "None"}.get(line, f"Line {line}")

    def valueFromText(self, text: str) -> int:
        if digits := "".join(filter(str.isdecimal, text)):
            return int(digits[:9])
        return 0 if text.lower().startswith("n") else -1

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        fits = self.valueFromText(text) <= self.maximum()
        return (QValidator.State.Acceptable if fits else QValidator.State.Invalid), text, position


class TextFields(QObject):
    """The encoding and, for a table, its header line, separator and decimal mark. `changed` follows the user."""

    changed = Signal()

    def __init__(self, parent: QWidget, start: Reading) -> None:
        super().__init__(parent)
        self.encoding: Choice[str | None] = Choice(hint="Change it if the text looks wrong", characters=14)
        self.separator = Choice(_SEPARATORS, "The character that separates the cells")
        self.decimal = Choice(_DECIMALS, "What marks decimals")
        self.header = _HeaderLine(minimum=-1, maximum=MAX_HEADER_LINE)
        self.header.setKeyboardTracking(False)
        self.header.setToolTip(tip("The line that names the columns"))
        self.header.setValue(-1 if start.header is None else start.header)
        if start.delimiter not in _SEPARATORS:
            self.separator.offer(_SEPARATORS | {start.delimiter: str(start.separator)})
        self.separator.value, self.decimal.value = start.delimiter, start.decimal
        self.partial = QCheckBox("Accept a &partial download", parent)
        self.partial.setToolTip(tip("Use the rows that the file has, though the server holds more"))
        self.partial.setChecked(bool(start.partial))
        self.partial.setVisible(bool(start.partial))
        self.partial.clicked.connect(self.changed)
        self._start = start
        self.show_detected(None)
        self.encoding.value = start.encoding
        for choice in (self.encoding, self.separator, self.decimal):
            choice.activated.connect(self.changed)
        self.header.valueChanged.connect(self.changed)

    def show_detected(self, encoding: str | None) -> None:
        """Say which encoding was found, where none was chosen."""
        automatic = f"{_AUTOMATIC}: {encoding}" if encoding and not self.encoding.value else _AUTOMATIC
        names = filter(None, [self._start.encoding, *ENCODINGS])
        self.encoding.offer({None: automatic} | {name: name for name in names})

    def offer_for(self, error: BaseException) -> None:
        """Show the choice that only this error calls for."""
        if isinstance(error, NeedsChoice) and error.option.endswith("partial"):
            self.partial.show()

    def add_to(self, form: QFormLayout, is_table: bool) -> None:
        """Put those that apply on a form, two to a row."""
        form.addRow(self.partial)
        if not is_table:
            form.addRow("&Encoding", self.encoding)
            return
        form.addRow("Encoding", _pair(self.encoding, "&Header", self.header))
        form.addRow("Separator", _pair(self.separator, "&Decimals", self.decimal))

    def applied_to(self, reading: Reading) -> Reading:
        """The reading with what these fields say."""
        header = None if self.header.value() < 0 else self.header.value()
        return replace(
            reading,
            encoding=self.encoding.value,
            header=header,
            separator=self.separator.value,
            decimal=self.decimal.value,
            partial=self.partial.isChecked() or None,
        )


def _pair(first: QWidget, caption: str, second: QWidget) -> QHBoxLayout:
    between = label(caption)
    between.setBuddy(second)
    between.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    between.setFixedWidth(between.fontMetrics().horizontalAdvance("Decimals") + 12)
    for field in (first, second):
        field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    layout = row(first, between, second)
    layout.setStretch(0, 3)
    layout.setStretch(2, 2)
    return layout


class WidenChoice(Choice[str | None]):
    """The column of times, in data that has a row for each place and time."""

    def __init__(self, start: str | None) -> None:
        super().__init__(
            hint="If the table has a row for each place and year, choose the column of years. "
            "You get columns such as income_2020"
        )
        self.offer_columns([start] if start else [])
        self.value = start

    def offer_columns(self, names: Sequence[str]) -> None:
        """Offer these beside leaving the rows as they are."""
        self.offer({None: "Nothing: keep the rows as they are"} | {name: name for name in names})


class ReadingDialog(Dialog):
    """Calls `use` with the new reading. `layer` is the file as it was last read, if it could be."""

    def __init__(
        self, parent: QWidget, path: Path, start: Reading, layer: Layer | None, use: Callable[[Reading], object]
    ) -> None:
        super().__init__(parent, f"Open {path.name}", "Open", "How the file is read.")
        self.setMinimumWidth(600)
        self._start = start
        self._use = use
        self.text = TextFields(self, start)
        self.text.show_detected(layer.encoding if layer else None)
        self.text.add_to(self.form, is_table_of_cells(path))
        names = layer.table.column_names if layer else ()
        self.east, self.north = (
            _column_choice(names, f"The column of {axis}") for axis in ("X or longitude", "Y or latitude")
        )
        if layer and (layer.geometry is None or is_table_of_cells(path) or start.points):
            self.form.addRow("Points from X", _pair(self.east, "and &Y", self.north))
            if start.points:
                self.east.value, self.north.value = start.points
        self.crs = QLineEdit(start.crs or "", placeholderText="As the file says; or a code such as EPSG:27700")
        self.crs.setToolTip(
            tip("The coordinate reference system that the file uses. The coordinates are not reprojected")
        )
        if layer:
            self.form.addRow("&Coordinate system", self.crs)
        self.widen = WidenChoice(start.widen)
        if start.widen is None:
            self.widen.offer_columns(names)
        if names or start.widen:
            self.form.addRow("&Widen by", self.widen)

    def apply(self) -> None:
        x = self.east.value
        y = self.north.value
        crs = self.crs.text().strip()
        if bool(x) != bool(y):
            raise GeomatchError("Choose a column for both X and Y, or for neither.")
        points = (x, y) if x and y else None
        reading = replace(self.text.applied_to(self._start), points=points, widen=self.widen.value)
        self._use(replace(reading, crs=checked_crs(crs) if crs else None))


def _column_choice(names: Sequence[str], hint: str) -> Choice[str | None]:
    return Choice({None: _AUTOMATIC} | {name: name for name in names}, hint)
