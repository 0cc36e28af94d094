"""A chart on screen. Its marks are painted once into a picture, so a brush step paints only the selection."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from geomatch.core.records import ColumnId
from geomatch.gui.appearance import colour
from geomatch.gui.selection import Mode, Tally
from geomatch.gui.session import Session
from geomatch.gui.widgets import ARROWS, PICKING_KEYS, mode_of, tip
from geomatch.render.charts.drawing import FONT_SIZE, Chart, Drawing, Hit, Mark, Rect, Room, Shape, dot

_ALIGN = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "center": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


def paint(painter: QPainter, marks: Iterable[Mark], clip: QRectF, font: QFont) -> None:
    """Paint those of a chart's marks that reach into `clip`."""
    left = clip.left()
    top = clip.top()
    right = clip.right()
    bottom = clip.bottom()
    fonts = {False: QFont(font), True: QFont(font)}
    fonts[True].setBold(True)
    for mark in marks:
        if isinstance(mark, Shape):
            _paint_shape(painter, mark)
        elif mark.x > right or mark.y > bottom or mark.x + mark.w < left or mark.y + mark.h < top:
            continue
        elif isinstance(mark, Rect):
            box = QRectF(mark.x, mark.y, mark.w, mark.h)
            if mark.fill:
                painter.fillRect(box, colour(mark.fill))
            if mark.stroke:
                painter.setPen(QPen(colour(mark.stroke), 2, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(box)
        else:
            painter.save()
            painter.setFont(fonts[mark.bold])
            painter.setPen(colour(mark.colour))
            box = QRectF(mark.x, mark.y, mark.w, mark.h)
            if mark.turned:
                painter.translate(box.bottomLeft())
                painter.rotate(-90)
                box = QRectF(0, 0, mark.h, mark.w)
            text = painter.fontMetrics().elidedText(mark.text, Qt.TextElideMode.ElideMiddle, int(box.width()) + 3)
            flags = (
                _ALIGN[mark.align]
                | Qt.AlignmentFlag.AlignVCenter
                | Qt.TextFlag.TextSingleLine
                | Qt.TextFlag.TextDontClip
            )
            painter.drawText(box, flags, text)
            painter.restore()


def _paint_shape(painter: QPainter, mark: Shape) -> None:
    outline = QPolygonF([QPointF(x, y) for x, y in mark.points.tolist()])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour(mark.stroke), mark.width) if mark.stroke else Qt.PenStyle.NoPen)
    if mark.fill:
        painter.setBrush(colour(mark.fill))
        painter.drawPolygon(outline)
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.drawPolyline(outline)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


class ChartView(QAbstractScrollArea):
    """`by` names the columns that a click selects by. Until a view says, they are taken to be all indicators."""

    picked = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session = session
        self.fit = False
        self.chart: Chart | None = None
        self.by: Sequence[ColumnId] | None = None
        self.drawing: Drawing | None = None
        self._picture: QPixmap | None = None
        self._tallies: list[Tally] | None = None
        self._drag: tuple[float, Mode, np.ndarray] | None = None
        self._room: Room | None = None
        self._cursor: QPointF | None = None
        self.setAccessibleName("Chart")
        self._font = QFont(self.font())
        self._font.setPixelSize(FONT_SIZE)
        session.selected.connect(self._follow_selection)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 70)

    @property
    def scrolls(self) -> bool:
        """Whether some of the chart is out of sight."""
        return bool(self.horizontalScrollBar().maximum() or self.verticalScrollBar().maximum())

    def present(self, chart: Chart) -> None:
        self.chart = chart
        self._tallies = None
        self._room = None
        self.setAccessibleName(chart.title)
        self._lay_out()

    def set_fit(self, fit: bool) -> None:
        self.fit = fit
        self._lay_out()

    def _lay_out(self) -> None:
        if self.chart is None:
            self._picture = None
            return
        # From the size without scroll bars, or their coming and going would lay it out again without end.
        size = self.maximumViewportSize()
        room = Room(size.width(), size.height(), self.session.ink, self.fit)
        if room != self._room:
            self._room, self.drawing, bar = room, self.chart.draw(room), self.verticalScrollBar().sizeHint().width()
            wide, tall = self.drawing.width > room.width + 1, self.drawing.height > room.height + 1
            if wide != tall:
                self.drawing = self.chart.draw(
                    Room(room.width - bar * tall, room.height - bar * wide, room.ink, room.fit)
                )
        assert self.drawing
        # Scroll bars that are no longer needed would otherwise keep each other in place.
        fits = self.drawing.width <= size.width() + 1 and self.drawing.height <= size.height() + 1
        self._picture, view = None, size if fits else self.viewport().size()
        for scroll, whole, shown in (
            (self.horizontalScrollBar(), self.drawing.width, view.width()),
            (self.verticalScrollBar(), self.drawing.height, view.height()),
        ):
            scroll.setRange(0, max(int(whole - shown - 1), 0))
            scroll.setPageStep(shown)
            scroll.setSingleStep(20)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._picture = None
        self.viewport().update()

    def _follow_selection(self, rows: np.ndarray) -> None:
        if self.viewport().visibleRegion().isEmpty():
            self._tallies = None
        elif self.drawing and self.drawing.groups:
            for tally in self._tallies or []:
                tally.update(rows, self.session.selection.mask)
            self.viewport().update()

    def selected_counts(self) -> list[np.ndarray]:
        assert self.drawing
        if self._tallies is None:
            mask = self.session.selection.mask
            sizes = self.drawing.sizes
            self._tallies = [Tally(codes, count, mask, sizes) for codes, count in self.drawing.groups]
        return [tally.totals for tally in self._tallies]

    def _paint_panes(self, painter: QPainter, marks: list[Mark]) -> None:
        """The headings stay where they are while the rest scrolls."""
        assert self.drawing
        (left, top), size = self.drawing.frozen, self.viewport().size()
        dx, dy = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        for x0, x1, shift_x in [(0, left, 0), (left, size.width(), dx)] if dx else [(0, size.width(), 0)]:
            for y0, y1, shift_y in [(0, top, 0), (top, size.height(), dy)] if dy else [(0, size.height(), 0)]:
                clip = QRectF(x0 + shift_x, y0 + shift_y, x1 - x0, y1 - y0)
                painter.save()
                painter.translate(-shift_x, -shift_y)
                painter.setClipRect(clip.toAlignedRect())
                paint(painter, marks, clip, self._font)
                painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture is None or self._picture.devicePixelRatio() != self.devicePixelRatioF():
            self._picture = QPixmap(self.viewport().size() * self.devicePixelRatioF())
            self._picture.setDevicePixelRatio(self.devicePixelRatioF())
            self._picture.fill(colour(self.session.ink.paper))
            if self.drawing:
                with QPainter(self._picture) as painter:
                    self._paint_panes(painter, self.drawing.marks)
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._picture)
            if self.drawing and self.drawing.groups and self.session.selection.count:
                self._paint_panes(painter, self.drawing.highlight(self.selected_counts()))
            if self._cursor is not None and self.hasFocus():
                ink = self.session.ink
                self._paint_panes(painter, [dot(self._cursor.x(), self._cursor.y(), 3.5, ink.accent, ink.paper)])

    def _hit(self, at: QPointF) -> Hit | None:
        if self.drawing is None:
            return None
        left, top = self.drawing.frozen
        x, y = (
            at.x() + self.horizontalScrollBar().value() * (at.x() >= left),
            at.y() + self.verticalScrollBar().value() * (at.y() >= top),
        )
        return self.drawing.hit(x, y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._cursor, self._drag = None, (event.position().y(), mode_of(event), self.session.selection.mask)
        self._pick(self._hit(event.position()), mode_of(event))

    def _columns(self) -> Sequence[ColumnId]:
        return self.session.document.state.indicators if self.by is None else self.by

    def _pick(self, hit: Hit | None, mode: Mode) -> None:
        if hit and hit.rows:
            self.session.selection.apply(hit.rows(), mode, by=self._columns())
        if hit:
            self.picked.emit(hit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move from one thing that can be clicked to the next, and Space or Enter clicks it."""
        key = Qt.Key(event.key())
        drawing = self.drawing
        if drawing and key in ARROWS:
            self._move_cursor(drawing, QPointF(*ARROWS[key]) * 2)
        elif drawing and self._cursor is not None and key in PICKING_KEYS:
            self._pick(drawing.hit(self._cursor.x(), self._cursor.y()), mode_of(event))
        else:
            super().keyPressEvent(event)

    def _move_cursor(self, drawing: Drawing, step: QPointF) -> None:
        def words(at: QPointF) -> str:
            hit = drawing.hit(at.x(), at.y())
            return hit.tip if hit else ""

        at = QPointF(*drawing.frozen) + QPointF(6, 6) if self._cursor is None else self._cursor
        left = "" if self._cursor is None else words(at)
        whole = QRectF(0, 0, drawing.width, drawing.height)
        while whole.contains(at + step) and words(at) in (left, ""):
            at = at + step
        self._cursor = at + step * 2 if words(at + step * 2) == words(at) else at
        size = self.viewport().size()
        across = self.horizontalScrollBar()
        down = self.verticalScrollBar()
        across.setValue(int(at.x() - size.width() * 0.7))
        down.setValue(int(at.y() - size.height() * 0.7))
        place = at.toPoint() - QPoint(across.value(), down.value())
        QToolTip.showText(self.viewport().mapToGlobal(place), tip(words(at)), self)
        self.setAccessibleDescription(words(at))
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag and self.drawing and self.drawing.between and abs(event.position().y() - self._drag[0]) > 1:
            start, mode, base = self._drag
            self.session.selection.apply(self.drawing.between(start, event.position().y()), mode, base, self._columns())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag = None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            hit = self._hit(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(hit.tip) if hit else "", self)
            return True
        return super().viewportEvent(event)
