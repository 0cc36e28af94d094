"""The list of the figures that a document keeps."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QListWidget, QWidget

from geomatch.core.errors import listed
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, row
from geomatch.render.kept import lacking, panels_in_words
from geomatch.steps.figures import RemoveFigure, kept_figures

_ABOUT = "These figures are drawn from the document as it is now, so they follow a changed step."


class KeptFiguresDialog(Dialog):
    """`change` is given the name of the figure to open."""

    def __init__(
        self, parent: QWidget, session: Session, change: Callable[[str], object], save_all: Callable[[], object]
    ) -> None:
        super().__init__(parent, "Kept Figures", "&Save All…", _ABOUT, save_all)
        self._session = session
        self._change = change
        self._names: list[str] = []
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setAccessibleName("Figures")
        self.change = button("&Change…", "Open the figure, to change it or to save it alone", self._open)
        self.remove = button("&Remove", "Stop keeping the figure. No file is deleted.", self._remove)
        self.body.addWidget(self.list, 1)
        self.body.addLayout(row(self.change, self.remove, None))
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Close")
        self.list.doubleClicked.connect(self._open)
        session.changed.connect(self._present)
        self.resize(520, 340)
        self._present()
        self.list.setFocus()

    def _present(self) -> None:
        document = self._session.document
        kept = kept_figures(document.state.history)
        current = max(self.list.currentRow(), 0)
        self._names = list(kept)
        self.list.clear()
        for name, figure in kept.items():
            gone = lacking(figure, document)
            about = f"It needs {listed(gone)}, now deleted." if gone else panels_in_words(figure, document)
            self.list.addItem(f"{name}\n{about}")
        self.list.setCurrentRow(min(current, len(kept) - 1))
        for control in (self.change, self.remove, self.ok):
            control.setEnabled(bool(kept))

    def _open(self) -> None:
        name = self._names[self.list.currentRow()]
        self.close()
        self._change(name)

    def _remove(self) -> None:
        self._session.apply(RemoveFigure(self._names[self.list.currentRow()]))
