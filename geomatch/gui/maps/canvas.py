"""The picture of one map."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.gui.maps.rasters import QUICK, Rasters
from geomatch.gui.maps.sheets import MapSheet, Top, Wish, foot
from geomatch.gui.preparing import is_preparing
from geomatch.gui.session import Session
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Colouring, Frame
from geomatch.render.maps.hits import Region
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scale import scale_bar

_OPACITY = 0.62
_LONGEST_BAR = 90
_PREPARING = "Preparing to draw…\nOnly the first start takes this long."


class Canvas(QWidget):
    """`camera` is the view that is wanted. Until its raster is ready, the last one is stretched to fit."""

    def __init__(self, session: Session, rasters: Rasters, index: int) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session = session
        self.index = index
        self._rasters = rasters
        self.camera: Camera | None = None
        self.raster: Raster | None = None
        self.frame: Frame | None = None
        self.region: Region | None = None
        self._colouring: Colouring | None = None
        self.top: Top | None = None
        self.top_wish: Wish | None = None
        self._under: list[MapSheet] = []
        self._foot: tuple[object, QImage] | None = None
        # Stretching the last picture is wasted, and slows the next, where that comes within a frame.
        self._late = QTimer(self, singleShot=True, interval=round(1000 * QUICK))
        self._late.timeout.connect(self.update)
        rasters.add(self)
        session.selected.connect(self._follow_selection)

    @property
    def shapes(self) -> Shapes:
        """In the map's projection."""
        return self._rasters.shapes

    @property
    def sharp(self) -> bool:
        return self.frame is not None and self.frame.raster.camera == self.camera

    def aim(self) -> None:
        ratio = self.devicePixelRatioF()
        size = round(self.width() * ratio), round(self.height() * ratio)
        camera = Camera.showing(self.shapes, self.session.document.state.viewports[self.index], *size, ratio)
        if camera != self.camera:
            self.camera = camera
            if not self._rasters.is_quick:
                self.update()
            elif not self._late.isActive():
                self._late.start()

    def start_afresh(self) -> None:
        """Forget all that was drawn in another projection."""
        self.raster = self.frame = self.region = self.top = self.top_wish = None
        self._under = []
        if self.camera:
            self.aim()
        self.update()

    def adopt(self, raster: Raster) -> None:
        if raster is not self.raster:
            self.raster = raster
            self._late.stop()
            self._compose()

    def colour(self, colouring: Colouring) -> None:
        """Show a theme. Over a basemap, polygons let it through."""
        if (self._rasters.basemap is None) != colouring.opaque:
            colouring = self._restyled(colouring)
        self._colouring = colouring
        colouring.select(self.session.selection.mask)
        self._compose()
        self._rasters.serve()

    def _restyled(self, colouring: Colouring) -> Colouring:
        theme = colouring.theme
        ink = colouring.ink
        if self._rasters.basemap is None:
            return Colouring(theme, ink, ink.canvas)
        return Colouring(theme, ink, None, _OPACITY if self.shapes.kind == POLYGON else 1)

    def recolour(self) -> None:
        """The basemap has come or gone."""
        self._under = []
        if self._colouring:
            self.colour(self._colouring)

    def follow_basemap(self) -> None:
        """While tiles are on their way, the last view's show through the gaps."""
        basemap = self._rasters.basemap
        if basemap and self.camera and self.camera in basemap.sheets:
            earlier = [] if basemap.settled else [sheet for sheet in self._under if sheet.camera != self.camera]
            self._under = [*earlier[:1], basemap.sheets[self.camera]]
            self.update()

    def top_wanted(self) -> Wish | None:
        """None where nothing lies over the shapes."""
        if self.frame is None:
            return None
        scene = self._rasters.scene
        theme = self.frame.colouring.theme
        if theme.borders is not None or theme.lasting or (scene.cluster_labels and theme.labels):
            return Wish(self.frame.raster.camera, scene, theme)
        return Wish(self.frame.raster.camera, scene, None) if scene.context else None

    def cover(self, wish: Wish | None, top: Top | None) -> None:
        """Lay borders, context and labels over the shapes."""
        if top is not self.top:
            self.top_wish = wish
            self.top = top
            self.update()

    def _compose(self) -> None:
        if self.raster and self._colouring:
            self.raster.lift(self.session.selection.mask)
            self.frame = Frame(self.raster, self._colouring)
            self.update()

    def _follow_selection(self, rows: np.ndarray) -> None:
        mask = self.session.selection.mask
        everything = self._colouring is not None and self._colouring.select(mask, rows)
        if self.raster is None:
            return
        x0, y0, x1, y1 = clip = self.raster.lift(mask, rows)
        if self.frame is not None:
            self.frame.repaint(self.raster.whole if everything else clip)
            ratio = self.raster.camera.ratio
            changed = QRectF(x0 / ratio, y0 / ratio, (x1 - x0) / ratio, (y1 - y0) / ratio).toAlignedRect()
            self.update(changed if self.sharp and not everything else self.rect())

    def show_region(self, region: Region | None) -> None:
        before = self._region_rect()
        self.region = region
        self.update(before.united(self._region_rect()))

    def _region_path(self) -> QPainterPath:
        path = QPainterPath()
        if self.region and self.camera:
            pixels = np.column_stack(self.camera.to_pixels(*self.region.points.T)) / self.camera.ratio
            outline = QPolygonF([QPointF(x, y) for x, y in pixels.clip(-1e6, 1e6).tolist()])
            if self.region.tool == "lasso":
                path.addPolygon(outline)
                path.closeSubpath()
            else:
                (path.addEllipse if self.region.tool == "circle" else path.addRect)(outline.boundingRect())
        return path

    def _region_rect(self) -> QRect:
        return self._region_path().boundingRect().toAlignedRect().adjusted(-3, -3, 3, 3) if self.region else QRect()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange and self.camera:
            self.aim()
            self._rasters.serve()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = self.session.ink
        with QPainter(self) as painter:
            if not (self.frame and self.sharp and self.frame.colouring.opaque):
                painter.fillRect(event.rect(), QColor(ink.canvas))
            if self.frame and self.camera:
                for sheet in self._sheets(self.frame):
                    sheet.paint(painter, self.camera)
                self._paint_foot(painter, self.camera)
                self.session.maps_shown.set()
            elif is_preparing():
                painter.setPen(QColor(ink.muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, _PREPARING)
            if self.region:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.region.tool != "rectangle")
                path = self._region_path()
                painter.strokePath(path, QPen(QColor(ink.paper), 3))
                painter.strokePath(path, QPen(QColor(ink.text), 1))

    def _sheets(self, frame: Frame) -> list[MapSheet]:
        camera = frame.raster.camera
        sheets = [
            *self._under,
            MapSheet(camera, frame.pixels, frame.colouring.opaque),
            MapSheet(camera, frame.outlines),
        ]
        return [*sheets, self.top.sheet] if self.top else sheets

    def _paint_foot(self, painter: QPainter, camera: Camera) -> None:
        if not self._rasters.scene.scale_bar:
            return
        credit = self._rasters.basemap.credit if self._rasters.basemap else ""
        if self._foot is None or self._foot[0] != (camera, credit):
            bar = scale_bar(self.shapes, camera, min(_LONGEST_BAR, self.width() / 4 + 1))
            self._foot = (camera, credit), foot(camera, bar, credit, self.session.ink)
        image = self._foot[1]
        painter.drawImage(QPointF(0, (camera.height - image.height()) / camera.ratio), image)
