"""What the dialogs share: a form, errors shown in place, and last values remembered."""

import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from geomatch.errors import Cancelled, GeomatchError
from geomatch.gui import settings
from geomatch.gui.jobs import Jobs, Work
from geomatch.gui.prompts import message_of
from geomatch.gui.widgets import Choice, TickList, label

Field = TypeVar("Field", QLineEdit, QCheckBox, Choice, TickList)


def value_of(field: QWidget) -> Any:
    if isinstance(field, Choice | TickList):
        return field.value
    return field.isChecked() if isinstance(field, QCheckBox) else field.property("text")


class Dialog(QDialog):
    """`apply` does the work on OK. If it raises, the dialog stays open with the message."""

    def __init__(
        self, parent: QWidget, title: str, ok: str = "OK", about: str = "", apply: Callable[[], object] | None = None
    ) -> None:
        super().__init__(parent)
        self.setObjectName("layer dialog")
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self.on_apply = apply
        self._remembered: dict[str, QWidget] = {}
        self._waiting = False
        self.form, self.error = QFormLayout(horizontalSpacing=10), label(role="error", wrap=True)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.error.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.ok.setText(ok)
        cancel = self.buttons.button(QDialogButtonBox.StandardButton.Cancel)
        cancel.setAutoDefault(False)
        cancel.setText("Cancel")  # with no mnemonic that could shadow a field's
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.body = QVBoxLayout()
        if about:
            self.body.addWidget(label(about, "muted", wrap=True))
        self.body.addLayout(self.form)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(14, 12, 14, 12)
        outer.addLayout(self.body, 1)
        outer.addWidget(self.error)
        outer.addWidget(self.buttons)
        self.ok.setDefault(True)

    def remember(self, key: str, field: Field, context: object = "") -> Field:
        """It starts from its last value, where that still fits and was chosen in the same context."""
        key += f"-{zlib.crc32(ascii(context).encode()):x}" * bool(context)
        self._remembered = {old: other for old, other in self._remembered.items() if other is not field} | {key: field}
        value = settings.get(f"{self.windowTitle()}/{key}", value_of(field) if value_of(field) is not None else "")
        if isinstance(field, QLineEdit):
            field.setText(value)
        elif isinstance(field, QCheckBox):
            field.setChecked(bool(value))
        else:
            before, field.value = field.value, value
            field.value = field.value or before
        return field

    def apply(self) -> None:
        if self.on_apply:
            self.on_apply()

    def complain(self, text: str) -> None:
        self.error.setText(text)
        self.error.setVisible(bool(text))

    def accept(self) -> None:
        try:
            self.apply()
        except GeomatchError as error:
            self.complain(str(error))
            return
        for key, field in self._remembered.items():
            settings.put(f"{self.windowTitle()}/{key}", value_of(field))
        self.hide() if self._waiting else super().accept()

    def in_background(self, jobs: Jobs, work: Work, done: Callable[[Any], None]) -> None:
        """From `apply`. The dialog steps aside meanwhile, and comes back with the message if the work is refused."""

        def finish(result: Any) -> None:
            try:
                done(result)
            except GeomatchError as error:
                fail(error)
            else:
                self.deleteLater()

        def fail(error: BaseException) -> None:
            self._waiting, text = False, message_of(error)
            if isinstance(error, Cancelled) or text is None:
                self.deleteLater()
                if text is None:
                    raise error
            else:
                self.complain(text)
                self.open()

        self._waiting = True
        jobs.run(self, work, finish, fail)

    def _name_fields(self) -> None:
        """A screen reader calls a field by its caption."""
        for caption in self.findChildren(QLabel):
            if field := caption.buddy():
                (field.focusProxy() or field).setAccessibleName(caption.text().replace("&", ""))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._name_fields()
        if parent := self.parentWidget():  # a window manager would do this, but there may be none
            self.move(parent.window().geometry().center() - self.rect().center())
        self.activateWindow()
