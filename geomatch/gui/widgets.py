"""Small widgets. All of them show users' text as plain text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Generic, TypeVar

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from geomatch.core.errors import GeomatchError
from geomatch.gui.selection import Mode

Value = TypeVar("Value")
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
    """How a click combines with the selection: Shift adds, Ctrl subtracts, and both intersect."""
    keys = Qt.KeyboardModifier
    add = event.modifiers() & keys.ShiftModifier
    take = event.modifiers() & (keys.ControlModifier | keys.AltModifier)
    if add:
        return "intersect" if take else "add"
    return "subtract" if take else "replace"


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Plain text. `role` is a style of resources/window.qss, such as `muted` or `title`."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def scrolling(inner: QWidget) -> QScrollArea:
    """A frameless area that fits the widget to its width, and scrolls where it is too tall."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setWidget(inner)
    return scroller


def search_field(hint: str) -> QLineEdit:
    """A field without a caption, which shows the hint while it is empty."""
    widget = QLineEdit(placeholderText=hint, clearButtonEnabled=True)
    widget.setAccessibleName(hint)
    return widget


def button(text: str, hint: str, action: Callable[[], object]) -> QPushButton:
    """A push button with a tooltip, which calls `action`."""
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tip(hint))
    widget.clicked.connect(lambda: action())
    return widget


def tool(picture: QIcon, hint: str, action: Callable[[], object] | None = None) -> QToolButton:
    """A button with only a picture. `hint` is its tooltip and its accessible name."""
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


def broken(text: str, metrics: QFontMetrics, width: int) -> list[str]:
    """The lines of a text that is broken between its words to fit this width."""
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        if metrics.horizontalAdvance(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def paint_lines(painter: QPainter, box: QRect, text: str, lines: int) -> None:
    """Paint text on at most so many lines, and shorten the last if need be."""
    metrics = painter.fontMetrics()
    parts = broken(text, metrics, box.width())
    parts[lines - 1 :] = [" ".join(parts[lines - 1 :])]
    for i, part in enumerate(parts):
        line = QRect(box.x(), box.y() + i * box.height() // lines, box.width(), box.height() // lines)
        # One more pixel, since `broken` measures in whole ones and Qt in fractions.
        shown = metrics.elidedText(part, Qt.TextElideMode.ElideRight, box.width() + 1)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)


class Elided(QLabel):
    """One line, or two `lines`, that take what room there is, with the whole text as its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.lines = 1
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def ask_for_room(self, most: int) -> None:
        """Be as wide as the text, up to `most` pixels, where a layout can spare that."""
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(1)
        self.setMaximumWidth(most)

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
            paint_lines(painter, self.rect(), self.text(), self.lines)


def _with_texts(options: Iterable[Value]) -> dict[Value, str]:
    return dict(options) if isinstance(options, Mapping) else {value: str(value) for value in options}


class Choice(QComboBox, Generic[Value]):
    """One of some values, which a mapping gives texts. `activated` is sent only for the user's own choice."""

    def __init__(self, options: Iterable[Value] = (), hint: str = "", characters: int = 8) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(24)
        self.setToolTip(tip(hint))
        self.setAccessibleName(hint)
        self._options: dict[Value, str] = {}
        self.setEnabled(False)
        self.offer(options)

    def offer(self, options: Iterable[Value], fallback: Value | None = None) -> None:
        """Offer these instead. The choice stays if it is still on offer."""
        texts = _with_texts(options)
        if list(texts.items()) != list(self._options.items()):
            if bool(texts) != bool(self._options):
                self.setEnabled(bool(texts))
            before = self.value
            self._options = texts
            with QSignalBlocker(self):
                self.clear()
                self.addItems(list(texts.values()))
                self.setCurrentIndex(0)
                self.value = before if before in texts else fallback

    @property
    def value(self) -> Value | None:
        """None while nothing is on offer. A value that is not on offer cannot be set."""
        return list(self._options)[self.currentIndex()] if 0 <= self.currentIndex() < len(self._options) else None

    @value.setter
    def value(self, value: Value | None) -> None:
        for index, option in enumerate(self._options):
            if option == value:
                self.setCurrentIndex(index)

    @property
    def chosen(self) -> Value:
        """The value, where there must be one."""
        if not self._options:
            raise GeomatchError("There is nothing to choose from.")
        return list(self._options)[max(self.currentIndex(), 0)]

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        super().showPopup()


class _Ticks(QListWidget):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The whole row is the target, not only its box."""
        item = self.itemAt(event.position().toPoint())
        if item is not None:
            self.setAutoScroll(False)  # or a row that is cut off would move from under the pointer
            self.setCurrentItem(item)
            self.setAutoScroll(True)
            ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()


class TickList(QWidget, Generic[Value]):
    """Some of many values, which a mapping gives texts. A long one gets a filter, which never hides a tick."""

    changed = Signal()

    def __init__(self, options: Iterable[Value] = (), ticked: Iterable[Value] = (), buttons: bool = True) -> None:
        super().__init__()
        self.list = _Ticks()
        self.filter = search_field("Filter")
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(1)
        self.options: list[Value] = []
        self.lines = QVBoxLayout(self)
        self.lines.setContentsMargins(0, 0, 0, 0)
        self.lines.addWidget(self.list, 1)
        if buttons:
            every = button("All", "Tick all that are shown", self._tick_shown)
            self.lines.addLayout(row(self.filter, None, every, button("None", "Untick all", self._untick)))
        else:
            self.filter.setParent(self)
        self._buttons = buttons
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocusProxy(self.list)
        self.list.itemChanged.connect(self.changed)
        self.filter.textChanged.connect(self._narrow)
        self.offer(options, ticked)

    def offer(self, options: Iterable[Value], ticked: Iterable[Value] = ()) -> None:
        """Offer these instead."""
        texts = _with_texts(options)
        self.options = list(texts)
        self.filter.clear()
        self.filter.setVisible(self._buttons and len(texts) > 14)
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems(list(texts.values()))
        self.value = list(ticked)

    def items(self) -> list[QListWidgetItem]:
        """One for each of the `options`."""
        return [self.list.item(i) for i in range(self.list.count())]

    @property
    def value(self) -> list[Value]:
        """The options that are ticked."""
        pairs = zip(self.options, self.items(), strict=True)
        return [option for option, item in pairs if item.checkState() == Qt.CheckState.Checked]

    @value.setter
    def value(self, ticked: Iterable[Value]) -> None:
        wanted = set(ticked)
        with QSignalBlocker(self.list):
            for option, item in zip(self.options, self.items(), strict=True):
                item.setCheckState(Qt.CheckState.Checked if option in wanted else Qt.CheckState.Unchecked)
        self._narrow()
        self.changed.emit()

    def _tick_shown(self) -> None:
        self.value = [option for option, item in zip(self.options, self.items(), strict=True) if not item.isHidden()]

    def _untick(self) -> None:
        self.value = []

    def words_of(self, option: Value) -> str:
        """What the filter finds an option by, beside its text."""
        return ""

    def _narrow(self) -> None:
        text = self.filter.text().casefold()
        for option, item in zip(self.options, self.items(), strict=False):
            is_found = not text or text in f"{item.text()}\n{self.words_of(option)}".casefold()
            item.setHidden(not is_found and item.checkState() != Qt.CheckState.Checked)


class Folded(QWidget):
    """A form of rare settings, behind a button that unfolds it."""

    def __init__(self, title: str = "More settings") -> None:
        super().__init__()
        self.opener = QToolButton()
        inner = QWidget()
        self.opener.setText(title)
        self.opener.setCheckable(True)
        self.opener.setObjectName("opener")
        self.opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.opener.setIconSize(QSize(9, 9))
        self.form = QFormLayout(inner, horizontalSpacing=10, verticalSpacing=6)
        self.form.setContentsMargins(0, 0, 0, 0)
        lines = QVBoxLayout(self)
        lines.setContentsMargins(0, 0, 0, 0)
        lines.addWidget(self.opener)
        lines.addWidget(inner)

        def follow(unfolded: bool) -> None:
            self.opener.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
            inner.setVisible(unfolded)

        self.opener.toggled.connect(follow)
        follow(False)
