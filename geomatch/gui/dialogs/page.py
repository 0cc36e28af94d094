"""Choosing what goes into a page to explore."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from geomatch.core.errors import GeomatchError, for_window
from geomatch.gui.dialogs.foreword import ForewordDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import TickList, label
from geomatch.render.page.contents import LOCATIONS, PageContents, page_contents, suggested_field


class PageDialog(ForewordDialog):
    """It stays open while `save` asks where, and writes. No field is ever ticked for the user."""

    def __init__(self, parent: QWidget, session: Session, save: Callable[[PageContents], object]) -> None:
        about = "One file with linked maps. It works offline, and whoever has it can read all that goes in."
        super().__init__(parent, session, "page", "Share as Web Page", about)
        self.setMinimumWidth(720)
        self._document = document = session.document
        self._save = save
        naming = suggested_field(document)
        offered = {naming: f"{document.label(naming)} (suggested, to name the places)"} if naming else {}
        others = [*document.state.geographies, *document.columns]
        offered |= {column: document.label(column) for column in others if column != naming}
        indicators = document.state.indicators
        self.text.setFixedHeight(64)
        self.indicators = TickList({column: document.label(column) for column in indicators}, indicators)
        self.fields = TickList(offered)
        self.indicators.list.setMaximumHeight(104)
        self.fields.list.setFixedHeight(124)
        self.listing = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.listing.setMinimumHeight(8 * self.fontMetrics().lineSpacing())
        self.warning = label(role="error", wrap=True)
        self.form.addRow("&Indicators", self.indicators)
        self.form.addRow("&Fields", self.fields)
        self.form.addRow("What goes in", self.listing)
        self.body.addWidget(self.warning)
        self.warning.hide()
        self.indicators.changed.connect(self._list_contents)
        self.fields.changed.connect(self._list_contents)
        self._list_contents()
        self.title.setFocus()

    def _contents(self) -> PageContents:
        if not self.indicators.value:
            raise GeomatchError("Tick at least one indicator.")
        document = self._document
        title = self.title.text().strip()
        text = self.text.toPlainText()
        return page_contents(document, self.indicators.value, self.fields.value, document.state.weight_by, title, text)

    def _list_contents(self) -> None:
        try:
            contents = self._contents()
        except GeomatchError as error:
            self.listing.setPlainText(for_window(error))
            return
        parts, held = (field.texts for field in contents.tables()[0].fields)
        lines = [f"{part}: {names}" for part, names in zip(parts, held, strict=True)]
        self.listing.setPlainText("\n".join(lines))
        self.warning.setText(LOCATIONS)
        self.warning.setVisible(contents.has_points)

    def accept(self) -> None:
        self.keep_foreword()
        try:
            self._save(self._contents())
        except GeomatchError as error:
            self.complain(str(error))
