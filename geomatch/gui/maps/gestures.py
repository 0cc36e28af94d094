"""A map that answers the mouse: selecting, brushing, panning and zooming."""

import time
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import (
    QEnterEvent,
    QFocusEvent,
    QHelpEvent,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QToolTip

from geomatch.gui.maps.canvas import Canvas
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.maps.tooltips import context_lines, row_lines
from geomatch.gui.selection import Mode
from geomatch.gui.session import Session
from geomatch.gui.widgets import ARROWS, mode_of, tip
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.hits import Region, row_at

_NOTCH = 120
_FINEST_STEP = 15
_SWIPE_PAUSE = 0.25  # seconds


def _is_swipe(event: QWheelEvent) -> bool:
    """Some systems call every wheel a touchpad, and Windows calls every touchpad a mouse.

    So the steps tell: a wheel turns by whole notches or, if it is a fine one, by eighths of them.
    """
    step = _NOTCH if event.deviceType() == QInputDevice.DeviceType.TouchPad else _FINEST_STEP
    turn = event.angleDelta()
    return event.phase() != Qt.ScrollPhase.NoScrollPhase or bool(turn.x() % step or turn.y() % step)


@dataclass
class _Drag:
    """`brush` is the outline as it was when the drag began inside it."""

    start: QPointF
    last: QPointF
    mode: Mode
    panning: bool
    brush: Region | None
    moved: bool = False


class MapView(Canvas):
    def __init__(self, session: Session, rasters: Rasters, index: int) -> None:
        super().__init__(session, rasters, index)
        self.setMouseTracking(True)
        self.setAccessibleName("Map")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._drag: _Drag | None = None
        self._space = self._selecting = False
        self._swiping_until = 0.0
        self._mode: Mode = "replace"
        self._base = session.selection.mask
        self._pending = QTimer(self, singleShot=True, interval=0)  # a burst of moves selects and paints once
        self._pending.timeout.connect(self._select_region)
        session.selected.connect(self._forget_region)

    def _forget_region(self) -> None:
        if not self._selecting and self.region:
            self.show_region(None)

    def _select_region(self) -> None:
        self._pending.stop()
        if self.region:
            self._selecting = True
            try:
                self.session.selection.apply(self.region.rows(self.shapes), self._mode, self._base)
            finally:
                self._selecting = False

    def _world(self, at: QPointF) -> np.ndarray:
        assert self.camera
        return np.array(self.camera.to_world(at.x() * self.camera.ratio, at.y() * self.camera.ratio))

    def _row_at(self, at: QPointF) -> int | None:
        if self.camera is None or self.frame is None:
            return None
        ratio = self.camera.ratio
        return row_at(self.shapes, self.camera, at.x() * ratio, at.y() * ratio, self.session.selection.mask)

    def _inside(self, at: QPointF) -> bool:
        return self.region is not None and bool(self.region.holds(self._world(at)[None], True)[0])

    def _look(self, camera: Camera) -> None:
        if viewport := camera.viewport(self.shapes):
            self.session.workspace.look_at(viewport, self.index)

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        if self.camera:
            at = (QPointF(self.rect().center()) if at is None else at) * self.camera.ratio
            self._look(self.camera.zoomed(factor, at.x(), at.y(), self.shapes))

    def _pan(self, by: QPointF) -> None:
        if self.camera:
            self._look(self.camera.panned(by.x() * self.camera.ratio, by.y() * self.camera.ratio))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.session.workspace.activate(self.index)
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton) and self.frame:
            at = event.position()
            mode = mode_of(event)
            panning = event.button() == Qt.MouseButton.MiddleButton or self._space or self.session.tool == "pan"
            self._drag = _Drag(at, at, mode, panning, self.region if mode == "replace" and self._inside(at) else None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        drag = self._drag
        if drag is None:
            self._show_cursor(at)
        elif drag.moved or (at - drag.start).manhattanLength() > 3:
            if drag.panning:
                self._pan(at - drag.last)
            else:
                if not drag.moved and drag.brush is None:
                    self._mode, self._base = drag.mode, self.session.selection.mask
                self.show_region(self._dragged(drag, at))
                self._pending.start()
            drag.last, drag.moved = at, True

    def _dragged(self, drag: _Drag, at: QPointF) -> Region:
        start = self._world(drag.start)
        end = self._world(at)
        if drag.brush is not None:
            return drag.brush.moved(*(end - start))
        if self.session.tool == "lasso":
            points = self.region.points if drag.moved and self.region else start[None]
            return Region("lasso", np.vstack([points if len(points) < 600 else points[::2], end]))
        if self.session.tool == "circle":
            radius = float(np.hypot(*(at - drag.start).toTuple()))
            corner = QPointF(radius, radius)
            return Region("circle", np.array([self._world(drag.start - corner), self._world(drag.start + corner)]))
        return Region("rectangle", np.array([start, end]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        self._drag = None
        if drag is None or drag.panning:
            return
        if drag.moved:
            self._select_region()
            return
        mask = np.zeros(len(self.shapes), bool)
        row = self._row_at(event.position())
        mask[[] if row is None else row] = True
        self.show_region(None)
        self.session.selection.apply(mask, "toggle" if drag.mode == "add" else drag.mode)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms and two fingers pan. Windows sends a pinch as a turn with Ctrl held."""
        if _is_swipe(event):
            self._swiping_until = time.monotonic() + _SWIPE_PAUSE
        fingers = time.monotonic() < self._swiping_until  # a swipe has some steps that look like a wheel's
        if fingers and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._pan(QPointF(event.angleDelta()) / 2 if event.pixelDelta().isNull() else QPointF(event.pixelDelta()))
        else:
            self.zoom(1.25 ** (event.angleDelta().y() / _NOTCH), event.position())

    def _show_cursor(self, at: QPointF | None = None) -> None:
        shapes = Qt.CursorShape
        if self._space or self.session.tool == "pan":
            self.setCursor(shapes.OpenHandCursor)
        else:
            self.setCursor(shapes.SizeAllCursor if at is not None and self._inside(at) else shapes.CrossCursor)

    def enterEvent(self, event: QEnterEvent) -> None:
        """So that Space reaches the map under the pointer."""
        if not isinstance(QApplication.focusWidget(), QLineEdit):
            self.setFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._space = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._space = True
            self._show_cursor()
        elif event.key() in ARROWS:
            self._pan(QPointF(*ARROWS[Qt.Key(event.key())]) * -40)
        elif event.key() == Qt.Key.Key_Escape:
            self.show_region(None)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._space = False
            self._show_cursor()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.zoom(max(1 + event.value(), 0.1), event.position())
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = self._describe(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), text and tip(text), self)
            return True
        return super().event(event)

    def _describe(self, at: QPointF) -> str:
        lines = []
        if self.camera and self.frame:
            if (row := self._row_at(at)) is not None:
                lines = row_lines(self.session.document, self.frame.colouring.theme, row)
            x, y = at.x() * self.camera.ratio, at.y() * self.camera.ratio
            lines[1:1] = context_lines(self._rasters.scene, self.camera, x, y)
        return "\n".join(lines)
