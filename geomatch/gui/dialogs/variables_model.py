"""The cells of the Variables sheet. It looks at a column's values only once its row is in sight."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont

from geomatch.analysis.outcomes import is_used
from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.formatting import number
from geomatch.core.names import tidy_label
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui.dialogs.variables_draft import Codes, Draft, Part
from geomatch.gui.session import Session
from geomatch.gui.text_table import DISPLAY, ROOT, TOOLTIP, Index
from geomatch.gui.widgets import tip
from geomatch.io.storable import storable
from geomatch.stats.distribution import HEAVY_SKEW, glance
from geomatch.stats.missing import code_text, without_codes

PARTS = list(Part)
EDIT = Qt.ItemDataRole.EditRole
CHECK = Qt.ItemDataRole.CheckStateRole
_BARS = 20


class Look(NamedTuple):
    """The `counts` of a column's bars, a few `words` on it, and the values that are `suspected` to be codes."""

    counts: np.ndarray
    words: str
    suspected: tuple[float, ...] = ()


def _look_at(document: Document, column: ColumnId, codes: Codes, as_categories: bool) -> Look:
    """At the subset's rows, with the `codes` that the sheet holds."""
    record = document.column(column)
    inside = document.inside
    if record.values.is_numeric and not as_categories:
        with suppress(GeomatchError):  # text that only starts as numbers
            values = without_codes(document.stored_numbers(column), codes.numbers)
            shape = glance(values if inside is None else values[inside], _BARS)
            words = [f"{number(shape.low)} to {number(shape.high)}"] if shape.counts.any() else []
            words += ["skewed"] if abs(shape.skew) >= HEAVY_SKEW else []
            words += [f"{shape.missing:,} missing"] if shape.missing else []
            return Look(shape.counts, ", ".join(words), document.suspected_codes(column))
    array = storable(record.values.array if inside is None else record.values.array.filter(inside))
    sizes = np.sort(pc.value_counts(array.drop_null()).field("counts").to_numpy())[::-1]
    words = [counted(len(sizes), "value"), *([f"{array.null_count:,} missing"] if array.null_count else [])]
    return Look(sizes[:_BARS] if sizes.max(initial=0) > 1 else sizes[:0], ", ".join(words))


class VariablesModel(QAbstractTableModel):
    """A row for each of the `shown` columns. An edit goes to the `draft`, for all the `selected` ones that can take it.

    Only the `editable` parts can be changed.
    """

    refused = Signal(str)

    def __init__(self, parent: QObject, session: Session, draft: Draft) -> None:
        super().__init__(parent)
        self._session = session
        self._document = session.document
        self.draft = draft
        self.shown = list(draft.names)
        self.selected: Sequence[ColumnId] = ()
        self.editable = set(Part) - {Part.VALUES}
        self._looks: dict[tuple[ColumnId, Codes], Look | None] = {}
        self._wanted: list[tuple[ColumnId, Codes]] = []
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._look)
        self._offered: set[ColumnId] = set()
        self._follow()
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        """Which columns can be indicators is found in the background, and may come late."""
        self._offered = {*self._session.offered(), *self._document.state.geographies}
        self.repaint()

    def repaint(self) -> None:
        """Tell the view that any cell may have changed."""
        if self.shown:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.shown) - 1, len(PARTS) - 1))

    def narrow(self, text: str) -> None:
        """Show the columns that have this text in their name or their label."""
        draft = self.draft
        wanted = text.strip().casefold()
        self.beginResetModel()
        self.shown = [key for key, name in draft.names.items() if wanted in f"{name}\n{draft.labels[key]}".casefold()]
        self.selected = ()
        self.endResetModel()

    def can_take(self, column: ColumnId, part: Part) -> bool:
        """Whether this part of a column can be set."""
        record = self._document.column(column)
        if column in self.draft.deleted:
            return False
        if column in self.draft.roles.get(part, ()):
            return True
        match part:
            case Part.NAME:
                return record.role is not None
            case Part.CODES:
                return record.values.is_numeric
            case Part.INDICATOR | Part.GEOGRAPHY:
                return column in self._offered
            case Part.OUTCOME | Part.POPULATION:
                is_measure = record.role in (None, "joined", "measure", "derived")
                return is_measure and record.values.is_numeric and column not in self.draft.roles[Part.INDICATOR]
            case Part.PER_ROW:
                return bool(record.repetition or record.per_row)
        return part is Part.LABEL

    def look(self, column: ColumnId) -> Look | None:
        """None until it has been worked out, which asking starts."""
        key = column, self.draft.codes[column]
        if key not in self._looks:
            self._looks[key] = None
            self._wanted.append(key)
            self._soon.start()
        return self._looks[key]

    def _look(self) -> None:
        document = self._document
        wanted = self._wanted
        self._wanted = []
        clusterings = {*document.state.indicators, *document.state.geographies}

        def work(progress: Progress) -> list[Look]:
            looks = []
            for column, codes in wanted:
                progress.check()
                looks.append(_look_at(document, column, codes, column in clusterings))
            return looks

        def done(looks: list[Look]) -> None:
            self._looks.update(zip(wanted, looks, strict=True))
            self.repaint()

        self._session.jobs.run(self, work, done)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(PARTS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation != Qt.Orientation.Horizontal:
            return None
        heading, hint = PARTS[section].value
        if role == TOOLTIP:
            return tip(hint)
        return heading if role == DISPLAY else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        part = PARTS[index.column()]
        if index.isValid() and part in self.editable and self.can_take(self.shown[index.row()], part):
            flags |= Qt.ItemFlag.ItemIsUserCheckable if part in self.draft.roles else Qt.ItemFlag.ItemIsEditable
        return flags

    def data(self, index: Index, role: int = DISPLAY) -> object:
        column = self.shown[index.row()]
        part = PARTS[index.column()]
        if role == CHECK and part in self.draft.roles and self.can_take(column, part):
            return Qt.CheckState.Checked if column in self.draft.roles[part] else Qt.CheckState.Unchecked
        if role == EDIT:
            return self._text(column, part)
        if role == DISPLAY:
            return self._text(column, part) or self._prompt(column, part)
        if role == TOOLTIP:
            return tip(self._text(column, part) or self._hint(column, part))
        if role == Qt.ItemDataRole.FontRole and column in self.draft.deleted:
            font = QFont()
            font.setStrikeOut(True)
            return font
        if role == Qt.ItemDataRole.ForegroundRole:
            if part is Part.VALUES or column in self.draft.deleted or self._prompt(column, part):
                return QColor(self._session.ink.muted)
            if part is Part.NAME and self._document.role(column):
                return QColor(self._session.ink.accent)
        return None

    def _text(self, column: ColumnId, part: Part) -> str:
        match part:
            case Part.NAME:
                return self.draft.names[column]
            case Part.LABEL:
                return self.draft.labels[column]
            case Part.CODES:
                return self.draft.codes[column].text
            case Part.VALUES if look := self.look(column):
                return look.words
        return ""

    def _prompt(self, column: ColumnId, part: Part) -> str:
        """What an empty cell shows in grey."""
        if part is Part.CODES and not self._text(column, part) and (look := self.look(column)) and look.suspected:
            return f"{listed(map(code_text, look.suspected))}?"
        return "used" if part is Part.OUTCOME and self._users(column) else ""

    def _hint(self, column: ColumnId, part: Part) -> str:
        if part is Part.OUTCOME and (users := self._users(column)):
            return f"Used in {listed(map(self._document.label, users), 4)}, so it gets no chance level there"
        return part.value[1] if self.can_take(column, part) else ""

    def _users(self, column: ColumnId) -> list[ColumnId]:
        """The clusterings of which a variable is no outcome."""
        document = self._document
        if not self.can_take(column, Part.OUTCOME):
            return []
        made = [indicator for indicator in document.state.indicators if document.column(indicator).recipe]
        return [indicator for indicator in made if is_used(document, indicator, column)]

    def setData(self, index: Index, value: object, role: int = EDIT) -> bool:
        column = self.shown[index.row()]
        part = PARTS[index.column()]
        is_shared = column in self.selected and part not in (Part.NAME, Part.LABEL, Part.POPULATION)
        columns = [key for key in self.selected if self.can_take(key, part)] if is_shared else [column]
        self.refused.emit("")
        if role == CHECK:
            for key in columns:
                self.draft.tick(part, key, Qt.CheckState(value) == Qt.CheckState.Checked)
        elif value != self._text(column, part) or len(columns) > 1:
            try:
                self.write(columns, part, str(value))
            except GeomatchError as error:
                self.refused.emit(str(error))
                return False
        self.repaint()
        return True

    def write(self, columns: Sequence[ColumnId], part: Part, text: str) -> None:
        """Put text into one part of these columns."""
        if part is Part.CODES:
            self.draft.codes |= dict.fromkeys(columns, Codes.parsed(text))
        elif part is Part.LABEL:
            self.draft.labels |= dict.fromkeys(columns, tidy_label(text))
        else:
            self.draft.names |= dict.fromkeys(columns, text.strip())
