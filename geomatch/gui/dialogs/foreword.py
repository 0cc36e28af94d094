"""What the dialogs of the report and of the page share: the author's title and text."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.render.page.contents import default_title
from geomatch.steps.apply import apply
from geomatch.steps.foreword import Foreword, Publication, foreword_of


class ForewordDialog(Dialog):
    """What was typed goes into the document however the dialog is closed, so that Escape loses nothing."""

    def __init__(self, parent: QWidget, session: Session, publication: Publication, name: str, about: str) -> None:
        super().__init__(parent, name, "Save…", about)
        self._workspace = session.workspace
        self._publication = publication
        kept = foreword_of(session.document.state.history, publication)
        self.title = QLineEdit(kept.heading, placeholderText=default_title(session.document))
        self.text = QPlainTextEdit(placeholderText="What readers should know first", tabChangesFocus=True)
        self.text.setPlainText(kept.text)
        self._last_kept = self.foreword()
        self.form.addRow("&Title", self.title)
        self.form.addRow("Te&xt", self.text)

    def foreword(self) -> Foreword:
        """As it is typed now."""
        return Foreword(self._publication, self.title.text().strip(), self.text.toPlainText())

    def keep_foreword(self) -> None:
        """Add a step to the history, if the words have changed."""
        typed = self.foreword()
        if typed != self._last_kept:
            self._last_kept = typed
            document = self._workspace.document
            self._workspace.adopt(apply(document, typed), typed.title(document.name))

    def done(self, result: int) -> None:
        self.keep_foreword()
        super().done(result)
