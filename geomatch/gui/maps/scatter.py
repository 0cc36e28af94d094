"""A scatter plot on screen: a map's canvas, with its brush and its speed, between two axes."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from geomatch.analysis.scatter import Scatter
from geomatch.core.formatting import number
from geomatch.gui.chart_view import paint
from geomatch.gui.maps.gestures import MapView
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.session import Session
from geomatch.render.charts.drawing import FONT_SIZE, moved
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Colouring
from geomatch.render.maps.scene import Scene
from geomatch.render.scatter import BELOW, WHOLE, Box, axes, margin, stretched

_TOP = 6
_RIGHT = 4


class PointCanvas(MapView):
    """It has a `box` in place of a map's viewport, and keeps up with the selection only while it is shown."""

    looked = Signal()

    def __init__(self, session: Session, rasters: Rasters, scatter: Scatter) -> None:
        super().__init__(session, rasters, 0)
        self.scatter = scatter
        self.box = WHOLE

    def aim(self) -> None:
        ratio = self.devicePixelRatioF()
        self.camera = stretched(self.box, round(self.width() * ratio), round(self.height() * ratio), ratio)
        self.update()

    def look_at(self, box: Box) -> None:
        """Show this part of the unit square."""
        self.box = box
        self.looked.emit()

    def _look(self, camera: Camera) -> None:
        self.look_at(camera.box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.index = self.session.document.state.active  # so that the active map stays so
        super().mousePressEvent(event)

    def _follow_selection(self, rows: np.ndarray) -> None:
        if not self.visibleRegion().isEmpty():
            super()._follow_selection(rows)

    def showEvent(self, event: QShowEvent) -> None:
        self.recolour()

    def _describe(self, at: QPointF) -> str:
        if (row := self._row_at(at)) is None:
            return ""
        name, *labels = super()._describe(at).splitlines()
        x, y = self.shapes.centres[row]
        values = self.scatter.values(x, y)
        values[np.abs(values) < 1e-12 * self.scatter.span] = 0  # rounding error from the unit square
        places = [f"{title}: {number(value)}" for title, value in zip(self.scatter.titles, values, strict=True)]
        return "\n".join([name, *places, *labels])


class ScatterPlot(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setMinimumSize(160, 120)
        self._session = session
        self._shown: tuple[PointCanvas, Rasters] | None = None

    @property
    def canvas(self) -> PointCanvas | None:
        return self._shown[0] if self._shown else None

    def present(self, scatter: Scatter, colouring: Colouring) -> None:
        """Show these points in these colours. The view stays where only the colours change."""
        if self._shown is None:
            rasters = Rasters(self, self._session.jobs, scatter.points)
            canvas = PointCanvas(self._session, rasters, scatter)
            self._shown = canvas, rasters
            canvas.setParent(self)
            canvas.looked.connect(self._arrange)
            canvas.show()
        canvas, rasters = self._shown
        if scatter is not canvas.scatter:
            canvas.scatter, canvas.box = scatter, WHOLE
            rasters.show(Scene(scatter.points))
        canvas.setAccessibleName(f"Scatter plot of {scatter.titles[1]} against {scatter.titles[0]}")
        self._arrange()
        canvas.colour(colouring)

    def _arrange(self) -> None:
        if self._shown:
            canvas, rasters = self._shown
            height = max(self.height() - _TOP - BELOW, 1)
            # In steps, so that the picture does not twitch as the labels change in a pan.
            left = -int(-margin(canvas.scatter, canvas.box, height) // 24) * 24
            canvas.setGeometry(left, _TOP, max(self.width() - left - _RIGHT, 1), height)
            canvas.aim()
            rasters.serve()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = self._session.ink
        canvas = self.canvas
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(ink.paper))
            if canvas:
                font = QFont(self.font())
                font.setPixelSize(FONT_SIZE)
                marks = axes(canvas.scatter, canvas.box, canvas.x(), canvas.width(), canvas.height(), ink)
                paint(painter, moved(marks, 0, _TOP), QRectF(self.rect()), font)
