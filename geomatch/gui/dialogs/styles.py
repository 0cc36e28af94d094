"""Naming and recolouring clusters, and marking labels as not clustered."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QHeaderView, QTableView, QWidget

from geomatch.analysis.profiles import describing, needed_variables, profile
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.columns import Style
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.legends import sharing
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.text_table import DISPLAY, ROOT, Index
from geomatch.gui.widgets import button, label, row, tip
from geomatch.maps.colours import colours
from geomatch.steps.apply import apply
from geomatch.steps.style import Restyle

NAME, DESCRIPTION, COLOUR, IGNORED = range(4)
_HEADINGS = "Name", "Description", "Colour", "Not clustered"
_Role = Qt.ItemDataRole
_Flag = Qt.ItemFlag


def _descriptions(document: Document, column: ColumnId, progress: Progress) -> dict[str, str]:
    """By label, as Profiles gives them. There are none where nothing describes the clusters."""
    try:
        clusters = profile(document, column, needed_variables(document, column), document.state.weight_by, progress)
    except GeomatchError:
        return {}
    return dict(zip(clusters.labels.texts, clusters.descriptions, strict=True))


def _unplaced(document: Document, column: ColumnId) -> list[str]:
    """The names and colours that lost their cluster when a step was changed, and have not been given again."""
    style = document.style(column)
    in_use = {*style.names.values(), *style.colours.values()}
    steps = [entry.step for entry in document.state.history]
    sharers = sharing(document.columns, column)
    edits = [step for step in steps if isinstance(step, Restyle) and step.indicator in sharers]
    return list(dict.fromkeys(text for step in edits for text in step.unplaced or () if text not in in_use))


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject, document: Document, column: ColumnId) -> None:
        super().__init__(parent)
        style = document.style(column)
        self.labels = document.all_labels(column).texts
        self.shown = colours(document, column)
        self.names = dict(style.names)
        self.descriptions: dict[str, str] = {}
        self.colours = dict(style.colours)
        self.ignored = set(style.ignored)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.labels)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        texts = _HEADINGS if orientation == Qt.Orientation.Horizontal else self.labels
        return texts[section][:30] if role == DISPLAY else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        extra = {NAME: _Flag.ItemIsEditable, IGNORED: _Flag.ItemIsUserCheckable}.get(index.column(), _Flag.NoItemFlags)
        return _Flag.ItemIsEnabled | _Flag.ItemIsSelectable | extra

    def data(self, index: Index, role: int = DISPLAY) -> object:
        label = self.labels[index.row()]
        column = index.column()
        if column == NAME and role in (DISPLAY, _Role.EditRole):
            return self.names.get(label, "")
        if column == DESCRIPTION and role in (DISPLAY, _Role.ToolTipRole):
            text = self.descriptions.get(label, "")
            return text if role == DISPLAY else tip(text)
        if column == COLOUR and role in (DISPLAY, _Role.DecorationRole):
            colour = self.colours.get(label, self.shown[index.row()])
            return colour if role == DISPLAY else QColor(colour)
        if column == IGNORED and role == _Role.CheckStateRole:
            return Qt.CheckState.Checked if label in self.ignored else Qt.CheckState.Unchecked
        return None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        label = self.labels[index.row()]
        if index.column() == IGNORED:
            (self.ignored.add if Qt.CheckState(value) == Qt.CheckState.Checked else self.ignored.discard)(label)
        else:
            (self.names if index.column() == NAME else self.colours)[label] = value.strip()
        self.dataChanged.emit(index, index)
        return True


class StylesDialog(StepDialog[Restyle]):
    edits = Restyle

    def __init__(self, parent: QWidget, session: Session, column: ColumnId, entry: int = 0) -> None:
        super().__init__(
            parent,
            session,
            f"Clusters of {session.document.label(column)}",
            about="The labels never change. One that is not clustered is grey, and counts as missing.",
        )
        self._column = column
        self.model = _Model(self, session.document, column)
        self.table = QTableView()
        self.table.setAccessibleName("Clusters")
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self.model)
        self.table.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.setCurrentIndex(self.model.index(min(entry, len(self.model.labels) - 1), NAME))
        self.table.clicked.connect(self._clicked)
        self.body.addWidget(self.table, 1)
        if unplaced := _unplaced(session.document, column):
            left_over = label(f"Left over from before a change: {'; '.join(unplaced):.300}", "muted", wrap=True)
            left_over.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self.body.addWidget(left_over)
        recolour = button("Co&lour…", "Choose the current cluster's colour", self._recolour)
        self.body.addLayout(
            row(recolour, button("&Automatic Colours", "Forget the colours that were chosen", self._reset), None)
        )
        self.resize(min(1000, parent.window().width()), 480)
        self.table.setFocus()
        document = session.document.narrowed()
        self.table.setColumnWidth(DESCRIPTION, self.width() // 2)
        self.table.setColumnHidden(DESCRIPTION, not describing(document, column))
        session.jobs.run(self, partial(_descriptions, document, column), self._describe)

    def _describe(self, descriptions: dict[str, str]) -> None:
        self.model.descriptions = descriptions
        metrics = self.table.fontMetrics()
        room = self.table.columnWidth(DESCRIPTION) - 12
        if any(metrics.horizontalAdvance(text) > room for text in descriptions.values()):
            self.table.verticalHeader().setDefaultSectionSize(2 * metrics.lineSpacing() + 8)
        self.table.viewport().update()

    def _clicked(self, index: QModelIndex) -> None:
        if index.column() == COLOUR:
            self._recolour()

    def _recolour(self) -> None:
        index = self.model.index(self.table.currentIndex().row(), COLOUR)
        if index.isValid():
            chooser = QColorDialog(QColor(index.data()), self)
            chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            chooser.colorSelected.connect(lambda colour: self.model.setData(index, colour.name()))
            chooser.open()

    def _reset(self) -> None:
        self.model.colours.clear()
        self.model.shown = colours(apply(self.session.document, Restyle(self._column, colours={})), self._column)
        self.table.viewport().update()

    def steps(self) -> list[Restyle]:
        self.table.setCurrentIndex(ROOT)  # takes in a name that is still being typed
        model = self.model
        style = Style(
            {label: text for label, text in model.names.items() if text}, dict(model.colours), frozenset(model.ignored)
        )
        if style == self.session.document.style(self._column):
            return []
        return [Restyle(self._column, style.names, style.colours, style.ignored)]

    @classmethod
    def reopen(cls, parent: QWidget, session: Session, step: Restyle, entry: Entry | None = None) -> None:
        """Names and colours are changed where they stand, by a new step."""
        dialog = cls(parent, session, step.indicator)
        style = apply(session.document, step).style(step.indicator)
        dialog.model.names, dialog.model.colours, dialog.model.ignored = (
            dict(style.names),
            dict(style.colours),
            set(style.ignored),
        )
        dialog.open()
