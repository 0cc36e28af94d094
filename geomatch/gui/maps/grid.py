"""The maps side by side. All get the same size, so that linked maps share one raster."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, QSize, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.document.display import Display
from geomatch.document.document import Document
from geomatch.geometry.shapes import Shapes
from geomatch.gui.jobs import Latest, discard
from geomatch.gui.maps.layout import LegendRoom, Places, legend_room, readable_maps
from geomatch.gui.maps.panel import HEADER, TITLE, MapPanel
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.session import Session
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.scene import Scene, scene_of

if TYPE_CHECKING:
    from geomatch.gui.maps.basemap import Basemap


def _scene(document: Document, progress: Progress) -> tuple[Scene, str]:
    """A stored projection or context layer that cannot be used costs a message, and not the maps."""
    shapes = document.shapes(progress)
    try:
        return scene_of(document, progress), ""
    except GeomatchError as error:
        return Scene(shapes, scale_bar=True), f"The maps are drawn without their projection and context. {error}"


class MapGrid(QWidget):
    """`panels` are in the order of the document's maps. With `alone`, only the active one is shown."""

    staged = Signal()

    def __init__(self, session: Session, menu: QMenu) -> None:
        super().__init__()
        self.session = session
        self._menu = menu
        self.panels: list[MapPanel] = []
        self.places = Places()
        self.alone = False
        self.legends_shown = True
        self._rasters: Rasters | None = None
        self._followed = session.document.state
        self._staging = Latest(session.jobs, self)
        self._staged: Display | None = None
        session.crowded.connect(self._remark)
        self._stage()

    @property
    def shapes(self) -> Shapes | None:
        """In the maps' projection, once they are known."""
        return self._rasters.shapes if self._rasters else None

    @property
    def basemap(self) -> "Basemap | None":
        """What fetches the tiles, while they are on."""
        return self._rasters.basemap if self._rasters else None

    def _stage(self) -> None:
        """Project the layer and its context, if what the document asks for has changed."""
        document = self.session.document
        wanted = replace(document.state.display, tooltip=None)
        if wanted != self._staged:
            self._staged = wanted
            self._staging.run(partial(_scene, document), self._show)

    def _show(self, staged: tuple[Scene, str]) -> None:
        scene, trouble = staged
        if trouble:
            self._remark(trouble)
        is_first = self._rasters is None
        if self._rasters is None:
            self._rasters = Rasters(self, self.session.jobs, scene.shapes)
            self.session.changed.connect(self._follow)
            self.session.moved.connect(self._aim)
            self.session.basemap_changed.connect(self._underlay)
            self._underlay()
        self._rasters.show(scene)
        self._follow()
        if is_first and self.window().focusWidget() is None:
            self.active.canvas.setFocus()
        self.staged.emit()

    def _remark(self, text: str) -> None:
        if isinstance(window := self.window(), QMainWindow):
            window.statusBar().showMessage(text, 15_000)

    def _underlay(self) -> None:
        assert self._rasters
        basemap = None
        if source := self.session.basemap:
            from geomatch.gui.maps.basemap import Basemap

            basemap = Basemap(self, self.session.jobs, source, self.session.ink)
            basemap.trouble.connect(self._remark)
        self._rasters.underlay(basemap)

    @property
    def active(self) -> MapPanel:
        """The map that the Map menu acts on."""
        return self.panels[self.session.document.state.active]

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 200)

    def toggle_alone(self, panel: MapPanel) -> None:
        """Show this map alone, or bring the others back."""
        self.alone = not self.alone and len(self.panels) > 1
        self.session.workspace.activate(panel.index)
        self._arrange()

    def toggle_legends(self) -> None:
        """Fold all legends away, or bring them back."""
        self.legends_shown = not self.legends_shown
        self._arrange()

    def neighbour(self, by: int) -> int:
        """The index of the map that comes so many places after the active one, going round."""
        order = self.places.reading_order()
        return order[(order.index(self.active.index) + by) % len(order)]

    def _drop(self, panel: MapPanel, at: QPoint) -> None:
        for other in self.panels:
            if other is not panel and other.isVisible() and other.geometry().contains(self.mapFromGlobal(at)):
                self.session.swap_maps(panel.index, other.index)

    def _follow(self) -> None:
        self._stage()
        before = self._followed
        state = self.session.document.state
        self._followed = state
        if len(self.panels) != len(state.maps):
            self.alone = False
            # The active map is the likeliest to have come or gone, which matters where several show the same.
            shorter, longer = sorted((before, state), key=lambda each: len(each.maps))
            places = [longer.active, *range(len(longer.maps))]
            odd = next((i for i in places if longer.maps[:i] + longer.maps[i + 1 :] == shorter.maps), None)
            afresh = len(self.panels) > len(state.maps) + 1
            while len(self.panels) > len(state.maps):
                self._remove(len(self.panels) - 1 if odd is None else odd)
            while len(self.panels) < len(state.maps):
                afresh |= not self._insert(len(self.panels) if odd is None else min(odd, len(self.panels)))
            self._fit(afresh)
        for index, panel in enumerate(self.panels):
            panel.canvas.index = index
            panel.follow()
        self._arrange()

    def _remove(self, index: int) -> None:
        assert self._rasters
        self._rasters.remove(self.panels[index].canvas)
        discard(self.panels.pop(index), self.session.jobs)
        self.places.remove(index)

    def _insert(self, index: int) -> bool:
        assert self._rasters
        panel = MapPanel(self, self.session, self._rasters, index, self._menu)
        panel.presented.connect(self._arrange)
        panel.enlarger.clicked.connect(lambda: self.toggle_alone(panel))
        panel.folder.clicked.connect(self.toggle_legends)
        panel.dropped.connect(lambda at: self._drop(panel, at))
        self.panels.insert(index, panel)
        return self.places.insert(index)

    def _aspect(self) -> float:
        assert self._rasters
        wide, tall = (
            Camera.showing(self._rasters.shapes, None, *size).scale_y for size in ((100, 10**6), (10**6, 100))
        )
        return min(max(tall / wide, 0.1), 10)

    def _fit(self, afresh: bool) -> None:
        if self.panels:
            self.places.fit(self.width(), self.height(), self._aspect(), afresh)

    def _shown(self) -> list[MapPanel]:
        return [self.active] if self.alone else self.panels

    def _in_step(self) -> bool:
        """A view that hears of a change first may resize the grid before its panels have followed."""
        return self._followed.maps == self.session.document.state.maps and len(self.panels) == len(self._followed.maps)

    def _aim(self) -> None:
        # Legends set the maps' size, so a raster drawn before the first of them would be wasted.
        if self._rasters and self._in_step() and all(panel.legend.theme for panel in self.panels):
            for panel in self._shown():
                panel.canvas.aim()
            self._rasters.serve()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.session.lent.room = readable_maps(self.width(), self.height())
        self._fit(False)
        self._arrange()

    def _arrange(self) -> None:
        if not self._rasters or not self._in_step():
            return
        shown = self._shown()
        lines, columns = (1, 1) if self.alone else (self.places.lines, self.places.columns)
        width, height = (self.width() + 1) // columns - 1, (self.height() + 1) // lines - 1
        for panel in shown:
            panel.enlarger.setChecked(self.alone)
        top = HEADER + TITLE * max(panel.title_lines(width) for panel in shown)
        room = LegendRoom()
        if self.legends_shown:
            room = legend_room([panel.legend for panel in shown], width, max(height - top, 3), self._aspect())
        for panel, cell in zip(self.panels, self.places.cells, strict=True):
            if panel in shown:
                line, column = (0, 0) if self.alone else cell
                panel.arrange(QRect(column * (width + 1), line * (height + 1), width, height), top, room)
            panel.setVisible(panel in shown)
        self.update()
        self._aim()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.session.ink.canvas))
            for panel in self.panels:
                if panel.isVisible():
                    painter.fillRect(panel.geometry().adjusted(0, 0, 1, 1), QColor(self.session.ink.rule))
