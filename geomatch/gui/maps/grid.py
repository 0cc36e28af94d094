"""The maps side by side. All get the same size, so that linked maps share one raster."""

import math

from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from geomatch.geometry.shapes import Shapes
from geomatch.gui.jobs import discard
from geomatch.gui.maps.panel import HEADER, TITLE, MapPanel
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.session import Session
from geomatch.render.maps.camera import Camera


class MapGrid(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.panels: list[MapPanel] = []
        self._rasters: Rasters | None = None
        document = session.document
        session.jobs.run(self, lambda progress: document.shapes(progress), self._start)

    def _start(self, shapes: Shapes) -> None:
        self._rasters = Rasters(self, self.session.jobs, shapes)
        self.session.changed.connect(self._follow)
        self.session.moved.connect(self._aim)
        self._follow()

    @property
    def active(self) -> MapPanel:
        return self.panels[self.session.document.state.active]

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 200)

    def _follow(self) -> None:
        assert self._rasters
        count = len(self.session.document.state.maps)
        while len(self.panels) > count:
            self._rasters.remove(self.panels[-1].canvas)
            discard(self.panels.pop(), self.session.jobs)
        while len(self.panels) < count:
            self.panels.append(MapPanel(self, self.session, self._rasters, len(self.panels)))
            self.panels[-1].presented.connect(self._arrange)
        for panel in self.panels:
            panel.follow()
        self._arrange()
        for panel in self.panels:
            panel.show()

    def _aim(self) -> None:
        # Legends set the maps' size, so a raster drawn before the first of them would be wasted.
        if self._rasters and all(panel.legend.theme for panel in self.panels):
            for panel in self.panels:
                panel.canvas.aim()
            self._rasters.serve()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """Of all numbers of columns, with legends beside or below, take that which shows the layer largest."""
        # A dock that hears of a change first may resize the grid before its panels have followed.
        if not self._rasters or len(self.panels) != len(self.session.document.state.maps):
            return
        count, shapes, options = len(self.panels), self._rasters.shapes, []
        legends = [panel.legend for panel in self.panels]
        for columns in range(min(count, 2), count + 1):
            width, height = (self.width() + 1) // columns - 1, (self.height() + 1) // math.ceil(count / columns) - 1
            top = HEADER + TITLE * (not all(panel.title_fits(width) for panel in self.panels))
            below = min(max(legend.height_for(width) for legend in legends), height // 3)
            entry = max(legend.entry_width for legend in legends)
            besides = [min(wanted, width * 3 // 5) for wanted in (max(160, entry + 28), 2 * entry + 14)]
            for side, room in [((0, below), (width, below)), *(((w, 0), (w, height - top)) for w in besides)]:
                scale = Camera.showing(shapes, None, width - side[0], height - top - side[1]).scale_y
                shown = min(
                    min(room[1] / legend.height_for(room[0]), room[0] / legend.entry_width) for legend in legends
                )
                options.append(
                    (
                        scale * min(width / 240, 1) * min(max(shown, 0.2), 1) ** 0.5,
                        -columns,
                        -sum(side),
                        width,
                        height,
                        top,
                        side,
                    )
                )
        _, columns, _, width, height, top, side = max(options)
        for i, panel in enumerate(self.panels):
            line, column = divmod(i, -columns)
            panel.arrange(QRect(column * (width + 1), line * (height + 1), width, height), top, *side)
        self._aim()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.session.ink.canvas))
            for panel in self.panels:
                painter.fillRect(panel.geometry().adjusted(0, 0, 1, 1), QColor(self.session.ink.rule))
