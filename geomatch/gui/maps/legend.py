"""A map's legend. It paints only the entries in view, so any number of clusters is quick."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from geomatch.core.records import ColumnId
from geomatch.gui.selection import Mode, Tally
from geomatch.gui.session import Session
from geomatch.gui.widgets import ARROWS, PICKING_KEYS, broken, mode_of, paint_lines, tip
from geomatch.maps.colours import OUTSIDE, UNMATCHED
from geomatch.maps.themes import Theme
from geomatch.render.ink import mixed
from geomatch.render.maps.frame import Colouring

_MARGIN = 6
_SWATCH = 12
_MOST_ENTRIES = 16
_MOST_TEXT_LINES = 4
_MOST_CAPTION_LINES = 8
_NARROW = 260
_LONG = 2600  # pixels, with all entries in one line
_TEXT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class LegendList(QAbstractScrollArea):
    """Entries run across, in columns of equal width. The last, such as `unmatched`, may take several.

    Long names are wrapped where there is room for that, and shortened until `Show all` where there is not.
    That also brings the entries that a theme leaves unlisted.
    """

    edit_asked = Signal(int)
    unfolded = Signal()
    used = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Legend")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session = session
        self.theme: Theme | None = None
        self._tally: Tally | None = None
        self.entry_width = self._resting_width = self._last_width = 80
        self._line = self.fontMetrics().height() + 3
        self.is_unfolded = self._picking = self._is_shortened = False
        self._listed = self._order = self._places = np.arange(0)
        self._current = 0
        self._caption_lines = 1
        self._text_lines = 1
        self._longest: list[str] = []
        self._colours: Sequence[str] = ()
        self._by: Sequence[ColumnId] = ()
        session.selected.connect(self._follow_selection)
        session.reordered.connect(self._reorder)

    @property
    def is_long(self) -> bool:
        """Whether it must scroll, rather than take room from the maps. Unfolding it does not change that."""
        if self.theme and self.theme.unlisted:
            return True
        return len(self._order) > _MOST_ENTRIES or len(self._order) * self.entry_width > _LONG

    def present(self, colouring: Colouring, by: Sequence[ColumnId]) -> None:
        """Show the entries of a theme that was made from these columns."""
        theme = colouring.theme
        self._colours = colouring.colours
        self._by = by
        self.theme, self._tally = theme, Tally(theme.codes, len(theme.texts), self.session.selection.mask, theme.sizes)
        # As wide as when all is selected, so that entries stay put while the user brushes.
        measured = [*range(min(len(theme.texts) - 1, 200)), -1]
        texts = [theme.entry(i, theme.totals) for i in measured]
        widths = [self._width_of(text) for text in texts]
        self._resting_width = max(self._width_of(theme.entry(i)) for i in measured[:-1] or measured)
        self._longest = sorted(texts[:-1], key=len)[-3:]
        self.entry_width = min(max(widths[:-1] or widths), 240)
        self._last_width = widths[-1]
        self._list_entries()

    def _width_of(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + _SWATCH + 14

    def _list_entries(self) -> None:
        assert self.theme
        unlisted = () if self.is_unfolded else self.theme.unlisted
        self._listed = np.delete(np.arange(len(self.theme.texts)), np.fromiter(unlisted, int))
        self._put_in(self._listed)
        self._current = 0
        self._lay_out()
        self._reorder()

    def _put_in(self, order: np.ndarray) -> None:
        self._order = order
        self._places = np.zeros(order.max(initial=0) + 1, int)
        self._places[order] = np.arange(len(order))

    def text(self, i: int) -> str:
        assert self.theme and self._tally
        return self.theme.entry(i, self._tally.totals if self.session.selection.count else None)

    def _follow_selection(self, rows: np.ndarray) -> None:
        if self._tally:
            self._tally.update(rows, self.session.selection.mask)
            if not self._picking:
                self._reorder()
            self.viewport().update()

    def _reorder(self) -> None:
        """In a legend that scrolls, the entries with selected shapes come first. The last entry stays last."""
        if self._tally is None:
            return
        order = self._listed.copy()
        if self.session.selected_first and self.session.selection.count and self.verticalScrollBar().maximum():
            order[:-1] = order[np.argsort(self._tally.counts[order[:-1]] == 0, kind="stable")]
        if not np.array_equal(order, self._order):
            self._put_in(order)
            self.verticalScrollBar().setValue(0)
            self.viewport().update()

    def _columns(self, width: int) -> int:
        """One column would leave half the room empty, so two need only fit while nothing is selected."""
        room = width - 2 * _MARGIN
        return max(room // self.entry_width, 2 if room >= 2 * self._resting_width else 1)

    def _slot(self, i: int, width: int) -> int:
        """The last entry starts a new line if the rest of its own is too short."""
        columns = self._columns(width)
        cramped = (columns - i % columns) * (width - 2 * _MARGIN) // columns < self._last_width
        return math.ceil(i / columns) * columns if i == len(self._order) - 1 and cramped else i

    def _lines_to_wrap(self, width: int) -> int:
        """How many lines of text the longest entry takes."""
        room = (width - 2 * _MARGIN) // self._columns(width) - _SWATCH - 10
        return max((self._lines_of(text, room) for text in self._longest), default=1)

    def _lines_of(self, text: str, room: int, most: int = _MOST_TEXT_LINES) -> int:
        return min(len(broken(text, self.fontMetrics(), room)), most)

    def _more_caption_lines(self, width: int) -> int:
        if self.theme is None:
            return 0
        if self._is_link_under_caption(width):
            return self._lines_of(self.theme.caption, width - 2 * _MARGIN, _MOST_CAPTION_LINES)
        link = self.fontMetrics().horizontalAdvance("Show less") + 8 if self.theme.unlisted else 0
        return self._lines_of(self.theme.caption, width - 2 * _MARGIN - link, _MOST_CAPTION_LINES) - 1

    def _is_link_under_caption(self, width: int) -> bool:
        """Beside it, the link would leave the long caption of many regions a word or two a line."""
        return bool(self.theme and self.theme.unlisted) and width < _NARROW and not self.is_unfolded

    def _link_line(self) -> int:
        return self._caption_lines - 1 if self._is_link_under_caption(self.width()) else 0

    def _pitch(self, text_lines: int) -> int:
        return self._line + (text_lines - 1) * self.fontMetrics().lineSpacing()

    def height_for(self, width: int, text_lines: int = 1) -> int:
        """The height that shows every entry, each on so many lines of text."""
        lines = self._slot(len(self._order) - 1, width) // self._columns(width) + 1 if len(self._order) else 0
        return self.height_of_lines(0) + lines * self._pitch(text_lines)

    def whole_height(self, width: int) -> int:
        """The height at which neither an entry nor the note is shortened."""
        return self.height_for(width, self._lines_to_wrap(width)) + self._line * self._more_caption_lines(width)

    def height_of_lines(self, lines: int) -> int:
        """The height that shows the note and so many lines of entries."""
        return (lines + 1) * self._line + _MARGIN

    def entry_rect(self, i: int) -> QRect:
        full = self.viewport().width()
        columns = self._columns(full)
        width, (line, column) = (full - 2 * _MARGIN) // columns, divmod(self._slot(int(self._places[i]), full), columns)
        span = columns - column if i == self._order[-1] else 1
        pitch = self._pitch(self._text_lines)
        top = line * pitch + self._caption_lines * self._line + 2 - self.verticalScrollBar().value()
        return QRect(_MARGIN + column * width, top, min(span * width, max(width, self._last_width)) - 3, pitch - 1)

    def _in_view(self) -> list[int]:
        columns = self._columns(self.viewport().width())
        top = self.verticalScrollBar().value()
        pitch = self._pitch(self._text_lines)
        first = max(top // pitch - 2, 0)
        last = (top + self.viewport().height()) // pitch + 1
        return [int(i) for i in self._order[first * columns : last * columns]]

    def _entry_at(self, at: QPoint) -> int | None:
        return next((i for i in self._in_view() if self.entry_rect(i).contains(at)), None)

    def _lay_out(self) -> None:
        bar = self.verticalScrollBar()
        wrapped = self._lines_to_wrap(self.width())
        self._text_lines = wrapped if self.height_for(self.width(), wrapped) <= self.height() else 1
        if self.is_unfolded:
            self._text_lines = self._lines_to_wrap(self.viewport().width())
        spare = self.height() - self.height_for(self.width(), self._text_lines)
        self._caption_lines = 1 + min(self._more_caption_lines(self.width()), max(spare // self._line, 0))
        self._is_shortened = self._text_lines < wrapped
        bar.setRange(0, 0 if spare >= 0 else self.height_for(self.viewport().width(), self._text_lines) - self.height())
        bar.setPageStep(self.height())
        bar.setSingleStep(self._line)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _link(self) -> str:
        if self.is_unfolded:
            return "Show less"
        has_more = self.verticalScrollBar().maximum() or self._is_shortened or (self.theme and self.theme.unlisted)
        return "Show all" if has_more else ""

    def _link_rect(self) -> QRect:
        width = self.fontMetrics().horizontalAdvance(self._link())
        left = _MARGIN + 2 if self._link_line() else self.viewport().width() - width - _MARGIN
        return QRect(left, 2 + self._link_line() * self._line - self.verticalScrollBar().value(), width, self._line)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = self.session.ink
        theme = self.theme
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(ink.paper))
            if theme is None or self._tally is None:
                return
            top = QRect(
                _MARGIN + 2, 2 - self.verticalScrollBar().value(), self.viewport().width() - 2 * _MARGIN, self._line
            )
            muted = QColor(ink.muted)
            strong = QColor(ink.text)
            bar = QColor(mixed(ink.paper, ink.accent, 0.22))
            if link := self._link():
                painter.setPen(QColor(ink.accent))
                painter.drawText(self._link_rect(), _TEXT, link)
            if link and not self._link_line():
                top.setRight(self._link_rect().left() - 6)
            painter.setPen(muted)
            caption_lines = self._link_line() or self._caption_lines
            top.setHeight(caption_lines * self._line)
            paint_lines(painter, top, theme.caption, caption_lines)
            for i in self._in_view():
                rect = self.entry_rect(i)
                selected = self._tally.totals[i]
                if self.hasFocus() and i == self._order[self._current]:
                    painter.setPen(QColor(ink.accent))
                    painter.drawRect(rect.adjusted(0, 0, -1, -1))
                x, y = rect.x() + 2, rect.center().y() - _SWATCH // 2 + 1
                if selected:
                    share = max(int((rect.width() - _SWATCH - 4) * selected / theme.totals[i]), 2)
                    painter.fillRect(x + _SWATCH + 2, rect.y(), share, rect.height(), bar)
                swatch = QColor(self._colours[i])
                painter.fillRect(x, y, _SWATCH, _SWATCH, muted if theme.colours[i] in (UNMATCHED, OUTSIDE) else swatch)
                painter.fillRect(x + 1, y + 1, _SWATCH - 2, _SWATCH - 2, swatch)
                painter.setPen(strong if selected or not self.session.selection.count else muted)
                rect.setLeft(x + _SWATCH + 5)
                self._paint_text(painter, rect, i)

    def _paint_text(self, painter: QPainter, rect: QRect, i: int) -> None:
        """The last entry may run on into the room under it."""
        metrics = self.fontMetrics()
        lines = broken(self.text(i), metrics, rect.width())
        most = self._text_lines
        taller = rect.adjusted(0, 0, 0, metrics.lineSpacing())
        if i == self._order[-1] and len(lines) > most and taller.bottom() < self.viewport().height():
            rect = taller
            most += 1
        lines[most - 1 :] = [" ".join(lines[most - 1 :])]
        fitted = [metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, rect.width()) for line in lines if line]
        painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, "\n".join(fitted))

    def _pick(self, i: int, mode: Mode) -> None:
        """Entries stay where they are while the user picks among them."""
        assert self.theme
        self.used.emit()
        self._picking = True
        self.session.selection.apply(self.theme.codes == i, mode, by=self._by)
        self._picking = False

    def _toggle_unfolded(self) -> None:
        self.is_unfolded = not self.is_unfolded
        self._list_entries()
        self.unfolded.emit()
        self._lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        self.used.emit()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._link_rect().contains(at):
            self._toggle_unfolded()
        elif (i := self._entry_at(at)) is not None:
            self._pick(i, mode_of(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move among the entries, and Space or Enter selects."""
        key = Qt.Key(event.key())
        if len(self._order) and key in ARROWS:
            across, down = ARROWS[key]
            moved = self._current + across + down * self._columns(self.viewport().width())
            self._current = min(max(moved, 0), len(self._order) - 1)
            rect = self.entry_rect(int(self._order[self._current]))
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + min(rect.top() - self._line, 0) + max(rect.bottom() - self.height() + 2, 0))
            self.setAccessibleDescription(self.text(int(self._order[self._current])))
            self.viewport().update()
        elif key in PICKING_KEYS and self._link() and not len(self._order):
            self._toggle_unfolded()
        elif len(self._order) and key in PICKING_KEYS:
            self._pick(int(self._order[self._current]), mode_of(event))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.theme and self.theme.styled:
            self.edit_asked.emit(self._entry_at(event.pos()) or 0)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.theme:
            i = self._entry_at(event.pos())
            hint = "Click to select; Shift adds." + (" Right-click to name or recolour." if self.theme.styled else "")
            QToolTip.showText(
                event.globalPos(), tip(self.theme.caption if i is None else f"{self.text(i)}\n{hint}"), self
            )
            return True
        return super().viewportEvent(event)
