"""Whether the user has gone on working, or has only waited."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent

_POINTING = (QEvent.Type.MouseButtonPress, QEvent.Type.Wheel, QEvent.Type.NativeGesture, QEvent.Type.TouchBegin)
_TYPING = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride)  # a shortcut never arrives as a key press
_MODIFIERS = (Qt.Key.Key_Alt, Qt.Key.Key_Control, Qt.Key.Key_Meta, Qt.Key.Key_Shift)


class Activity(QObject):
    """`count` rises with each click, key and turn of the wheel. Moving the pointer is no work, nor is Alt+Tab."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.count = 0

    def watch(self) -> None:
        """Listen to the windows that there are. To open another takes a click or a key in one of these."""
        for window in QGuiApplication.topLevelWindows():
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _POINTING or _is_typing(event):
            self.count += 1
        return False


def _is_typing(event: QEvent) -> bool:
    if event.type() not in _TYPING or not isinstance(event, QKeyEvent):
        return False
    return event.key() not in _MODIFIERS and not event.isAutoRepeat()
