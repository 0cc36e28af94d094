"""What the dialogs share: a form, errors shown in place, and last values remembered."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLabel, QVBoxLayout, QWidget
from shiboken6 import isValid

from geomatch.core.errors import Cancelled, GeomatchError, for_window
from geomatch.gui.jobs import Jobs, Value, Work
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList, label

Remembered = TypeVar("Remembered", bound=QWidget)


def _value_of(field: QWidget) -> object:
    if isinstance(field, Choice | TickList):
        return field.value
    return field.isChecked() if isinstance(field, QCheckBox) else field.property("text")


def _set(field: QWidget, value: object) -> None:
    if isinstance(field, Choice):
        field.value = value
    elif isinstance(field, TickList) and isinstance(value, list):
        field.value = [option for option in value if option in field.options] or field.value
    else:
        field.setProperty("checked" if isinstance(field, QCheckBox) else "text", value)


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
        self._remembered: dict[QWidget, tuple[dict[object, object], object]] = {}
        self.waiting = False
        self.form = QFormLayout(horizontalSpacing=10)
        self.error = label(role="error", wrap=True)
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

    def remember(self, session: Session, key: str, field: Remembered, context: object = None) -> Remembered:
        """Start a field from its last value on this layer, where that still fits and was chosen in this `context`."""
        self._remembered[field] = session.remembered, (self.windowTitle(), key, context)
        if (self.windowTitle(), key, context) in session.remembered:
            _set(field, session.remembered[self.windowTitle(), key, context])
        return field

    def apply(self) -> None:
        """Do what OK stands for."""
        if self.on_apply:
            self.on_apply()

    def _confirm(self) -> None:
        self.apply()

    def complain(self, text: str) -> None:
        """Show what is wrong under the fields, or nothing."""
        self.error.setText(for_window(text))
        self.error.setVisible(bool(text))

    def event(self, event: QEvent) -> bool:
        """Qt keeps no room for wrapped text that comes later, such as an error, and would let it overprint."""
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible() and (layout := self.layout()):
            needed = min(layout.totalMinimumHeightForWidth(self.width()), self.screen().availableGeometry().height())
            if needed > self.height():
                self.resize(self.width(), needed)
        return super().event(event)

    def go_on(self) -> None:
        """Carry on with what was refused, now that the user has settled its cause."""
        self.accept()

    def accept(self) -> None:
        try:
            self._confirm()
        except GeomatchError as error:
            self.complain(str(error))
            return
        for field, (store, key) in self._remembered.items():
            store[key] = _value_of(field)
        if self.waiting:
            self.hide()
        else:
            super().accept()

    def in_background(self, jobs: Jobs, work: Work[Value], done: Callable[[Value], object]) -> None:
        """From `apply`. The dialog steps aside meanwhile, and comes back with the message if the work is refused."""

        def finish(result: Value) -> None:
            try:
                done(result)
            except GeomatchError as error:
                self.come_back(error)
            else:
                self.deleteLater()

        self.waiting = True
        jobs.run(self, work, finish, self.come_back)

    def come_back(self, error: BaseException) -> None:
        """Open again, with the reason why the work was refused. After Cancel, the dialog is done."""
        text = message_of(error)
        if text and not isinstance(error, Cancelled) and isValid(self):
            self.waiting = False
            self.complain(text)
            self.open()
            return
        if isValid(self):
            self.deleteLater()
        if text is None:
            raise error

    def _name_fields(self) -> None:
        """A screen reader calls a field by its caption."""
        for caption in self.findChildren(QLabel):
            if field := caption.buddy():
                while proxy := field.focusProxy():
                    field = proxy
                field.setAccessibleName(caption.text().replace("&", ""))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._name_fields()
        if parent := self.parentWidget():  # a window manager would do this, but there may be none
            self.move(parent.window().geometry().center() - self.rect().center())
        self.activateWindow()


def ask_for(
    parent: QWidget, title: str, about: str, fields: Mapping[str, QWidget], use: Callable[[], object]
) -> Dialog:
    """Open a dialog of these fields under their captions, which calls `use` on OK."""
    dialog = Dialog(parent, title, about=about, apply=use)
    for caption, field in fields.items():
        dialog.form.addRow(caption, field)
    next(iter(fields.values())).setFocus()
    dialog.open()
    return dialog
