"""Naming and recolouring clusters, and marking labels as not clustered."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QHeaderView, QTableView, QWidget

from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.text_table import DISPLAY, ROOT, Index
from geomatch.gui.widgets import button, row
from geomatch.workspace import edits
from geomatch.workspace.colours import colours
from geomatch.workspace.document import Document

NAME, COLOUR, IGNORED = range(3)
_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject, document: Document, name: str) -> None:
        super().__init__(parent)
        style = document.style(name)
        self.labels, self.shown = document.all_labels(name).texts, colours(document, name)
        self.names, self.colours, self.ignored = dict(style.names), dict(style.colours), set(style.ignored)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.labels)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 3

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        texts = ["Name", "Colour", "Not clustered"] if orientation == Qt.Orientation.Horizontal else self.labels
        return texts[section][:30] if role == DISPLAY else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        extra = (_Flag.ItemIsEditable, _Flag.NoItemFlags, _Flag.ItemIsUserCheckable)[index.column()]
        return _Flag.ItemIsEnabled | _Flag.ItemIsSelectable | extra

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        label, column = self.labels[index.row()], index.column()
        if column == NAME and role in (DISPLAY, _Role.EditRole):
            return self.names.get(label, "")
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


class StylesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, name: str, entry: int) -> None:
        super().__init__(
            parent,
            f"Clusters of {name}",
            about="The labels never change. One that is not clustered is grey, and counts as null.",
        )
        self.session, self._name = session, name
        self.model, self.table = _Model(self, session.document, name), QTableView()
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self.model)
        self.table.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.setCurrentIndex(self.model.index(min(entry, len(self.model.labels) - 1), NAME))
        self.table.clicked.connect(self._clicked)
        self.body.addWidget(self.table, 1)
        recolour = button("Co&lour…", "Choose the current cluster's colour", self._recolour)
        self.body.addLayout(
            row(recolour, button("&Automatic Colours", "Forget the colours that were chosen", self._reset), None)
        )
        self.resize(480, 460)
        self.table.setFocus()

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
        self.model.shown = colours(edits.styled(self.session.document, self._name, colours={}), self._name)
        self.table.viewport().update()

    def apply(self) -> None:
        self.table.setCurrentIndex(ROOT)  # takes in a name that is still being typed
        model, names = self.model, {label: text for label, text in self.model.names.items() if text}
        document = edits.styled(
            self.session.document, self._name, names=names, colours=model.colours, ignored=frozenset(model.ignored)
        )
        if document.style(self._name) != self.session.document.style(self._name):
            self.session.workspace.adopt(document, f"Edit Clusters of {self._name}")
