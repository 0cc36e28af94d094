"""Small widgets. All of them show users' text as plain text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from geomatch.workspace.selection import Mode

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
PICKING_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so it always is, escaped."""
    wrap = "pre-wrap" if max(map(len, text.splitlines() or [""])) > 80 else "pre"
    return f"<p style='white-space:{wrap}'>{escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def mode_of(event: QMouseEvent | QKeyEvent) -> Mode:
    keys = Qt.KeyboardModifier
    add, take = event.modifiers() & keys.ShiftModifier, event.modifiers() & (keys.ControlModifier | keys.AltModifier)
    return "intersect" if add and take else "add" if add else "subtract" if take else "replace"


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def search_field(hint: str) -> QLineEdit:
    """A field without a caption, which shows the hint while it is empty."""
    widget = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
    widget.setAccessibleName(hint)
    return widget


def button(text: str, hint: str, action: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tip(hint))
    widget.clicked.connect(lambda: action())
    return widget


def tool(picture: QIcon, hint: str, action: Callable[[], object] | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(picture)
    widget.setIconSize(QSize(18, 18))
    widget.setToolTip(tip(hint))
    widget.setAccessibleName(hint)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def row(*items: QWidget | QLayout | None, margins: Sequence[int] = (0, 0, 0, 0)) -> QHBoxLayout:
    """None is a stretch."""
    layout = QHBoxLayout()
    layout.setContentsMargins(*margins)
    layout.setSpacing(6)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


class Elided(QLabel):
    """One line that takes what room there is, with the whole text as its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_role(self, role: str) -> None:
        if role != self.property("role"):
            self.setProperty("role", role)
            self.style().unpolish(self)
            self.style().polish(self)

    def show_text(self, text: str, hint: str = "") -> None:
        self.setText(text)
        self.setToolTip(tip(hint or text))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class Choice(QComboBox):
    """Values with their texts. `activated` is sent only for the user's own choice."""

    def __init__(self, options: Iterable[str] | Mapping[str, str] = (), hint: str = "", characters: int = 8) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(24)
        self.setToolTip(tip(hint))
        self.setAccessibleName(hint)
        self._options: dict[str, str] = {}
        self.offer(options)

    def offer(self, options: Iterable[str] | Mapping[str, str], fallback: str | None = None) -> None:
        """The choice stays if it is still on offer."""
        options = dict(options) if isinstance(options, Mapping) else {value: value for value in options}
        if list(options.items()) != list(self._options.items()):
            before, self._options = self.value, options
            with QSignalBlocker(self):
                self.clear()
                self.addItems(list(options.values()))
                self.setCurrentIndex(0)
                self.value = before if before in options else fallback

    @property
    def value(self) -> str | None:
        return list(self._options)[self.currentIndex()] if 0 <= self.currentIndex() < len(self._options) else None

    @value.setter
    def value(self, value: str | None) -> None:
        if value in self._options:
            self.setCurrentIndex(list(self._options).index(value))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        super().showPopup()


class _Ticks(QListWidget):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The whole row is the target, not only its box."""
        item = self.itemAt(event.position().toPoint())
        if item is not None:
            self.setCurrentItem(item)
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()


class TickList(QWidget):
    """A long one gets a filter."""

    changed = Signal()

    def __init__(
        self, options: Iterable[str] | Mapping[str, str] = (), ticked: Iterable[str] = (), buttons: bool = True
    ) -> None:
        super().__init__()
        self.list = _Ticks()
        self.list.setUniformItemSizes(True)
        self._filter = search_field("Filter")
        self._values: list[str] = []
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.list)
        if buttons:
            every = button("All", "Tick all that are shown", lambda: self._tick_shown(True))
            layout.addLayout(
                row(
                    self._filter,
                    None,
                    every,
                    button("None", "Untick all that are shown", lambda: self._tick_shown(False)),
                )
            )
        else:
            self._filter.setParent(self)
        self._buttons = buttons
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocusProxy(self.list)
        self.list.itemChanged.connect(self.changed)
        self._filter.textChanged.connect(self._narrow)
        self.offer(options, ticked)

    def offer(self, options: Iterable[str] | Mapping[str, str], ticked: Iterable[str] = ()) -> None:
        options = options if isinstance(options, Mapping) else {value: value for value in options}
        self._values = list(options)
        self._filter.clear()
        self._filter.setVisible(self._buttons and len(options) > 14)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(list(options.values()))
        self.value = list(ticked)

    def items(self) -> list[QListWidgetItem]:
        return [self.list.item(i) for i in range(self.list.count())]

    @property
    def value(self) -> list[str]:
        return [
            v for v, item in zip(self._values, self.items(), strict=True) if item.checkState() == Qt.CheckState.Checked
        ]

    @value.setter
    def value(self, ticked: Iterable[str]) -> None:
        wanted = set(ticked)
        with QSignalBlocker(self.list):
            for value, item in zip(self._values, self.items(), strict=True):
                item.setCheckState(Qt.CheckState.Checked if value in wanted else Qt.CheckState.Unchecked)
        self.changed.emit()

    def _tick_shown(self, on: bool) -> None:
        shown = {value for value, item in zip(self._values, self.items(), strict=True) if not item.isHidden()}
        self.value = list({*self.value, *shown} if on else set(self.value) - shown)

    def _narrow(self, text: str) -> None:
        for item in self.items():
            item.setHidden(text.casefold() not in item.text().casefold())
