"""Changing a step that ran on the rows of an earlier layer, such as the one before an overlay."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from geomatch.api import revising
from geomatch.api.source import Source
from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import Plain, parts_of
from geomatch.document.document import Document
from geomatch.gui import prompts
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, literal, row
from geomatch.replay.plan import numbered
from geomatch.steps import catalogue

_ABOUT = (
    "This step ran on the rows of an earlier layer. Name the files again, and every step is run on them. "
    "The result is a new document, which takes the place of this one."
)


def _as_typed(value: Plain) -> str:
    if isinstance(value, list) and all(isinstance(item, str) and "," not in item for item in value):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class EarlierStepDialog(Dialog):
    """The earlier layer's columns are not at hand, so its `settings` are typed. `use` gets the result and its notes."""

    def __init__(self, parent: QWidget, session: Session, position: int, use: Callable[[Document, str], None]) -> None:
        history = session.document.state.history
        super().__init__(parent, numbered(history, position), "Change", _ABOUT)
        self._session = session
        self._position = position
        self._use = use
        self._given = {key: _as_typed(value) for key, value in catalogue.settings(history[position]).items()}
        self.settings = {key: QLineEdit(text) for key, text in self._given.items()}
        for key, field in self.settings.items():
            self.form.addRow(key.replace("_", " ").capitalize(), field)
        self.removing = QCheckBox("Remove this step, and those that use its variables")
        self.form.addRow("", self.removing)
        self.files: list[QLineEdit] = []
        for entry in history:
            for attachment in parts_of(entry.step, Attachment):
                self._ask_for(attachment)

    def _ask_for(self, attachment: Attachment) -> None:
        field = QLineEdit(str(attachment.path or ""))
        field.setAccessibleName(attachment.name)

        def browse() -> None:
            prompts.choose_file(self, f"Find {attachment.name}", "All files (*)", lambda path: field.setText(str(path)))

        line = row(field, button("Find…", "Choose the file", browse))
        line.setStretch(0, 1)
        self.form.addRow(literal(attachment.name), line)
        self.files.append(field)

    def apply(self) -> None:
        paths = [Path(field.text()) for field in self.files if field.text()]
        if not paths or len(paths) < len(self.files):
            raise GeomatchError("Name each of the files.")
        options = revising.RevisingOptions(source=paths[0], files=paths[1:])
        typed = [f"{key}={field.text()}" for key, field in self.settings.items() if field.text() != self._given[key]]
        is_removed = self.removing.isChecked()
        number = self._position + 1
        document = self._session.document
        notes: list[str] = []

        def work(progress: Progress) -> Document:
            source = Source(document, pd.RangeIndex(len(document)), notes.append, progress)
            if is_removed:
                revising.remove(source, number, options)
            else:
                revising.change(source, number, revising.typed_settings(typed), options)
            return source.document

        self.in_background(self._session.jobs, work, lambda changed: self._use(changed, " ".join(notes)))
