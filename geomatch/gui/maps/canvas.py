"""The picture of one map."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.session import Session
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Colouring, Frame
from geomatch.render.maps.hits import Region
from geomatch.render.maps.raster import Raster


class Canvas(QWidget):
    """`camera` is the view that is wanted. Until its raster is ready, the last one is stretched to fit."""

    def __init__(self, session: Session, rasters: Rasters, index: int) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.session, self.shapes, self.index, self._rasters = session, rasters.shapes, index, rasters
        self.camera: Camera | None = None
        self.raster: Raster | None = None
        self.frame: Frame | None = None
        self.region: Region | None = None
        self._colouring: Colouring | None = None
        rasters.add(self)
        session.selected.connect(self._follow_selection)

    @property
    def sharp(self) -> bool:
        return self.frame is not None and self.frame.raster.camera == self.camera

    def aim(self) -> None:
        ratio = self.devicePixelRatioF()
        size = round(self.width() * ratio), round(self.height() * ratio)
        camera = Camera.showing(self.shapes, self.session.document.state.viewports[self.index], *size, ratio)
        if camera != self.camera:
            self.camera = camera
            self.update()

    def adopt(self, raster: Raster) -> None:
        if raster is not self.raster:
            self.raster = raster
            self._compose()

    def colour(self, colouring: Colouring) -> None:
        self._colouring = colouring
        colouring.select(self.session.selection.mask)
        self._compose()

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
        before, self.region = self._region_rect(), region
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
            if not self.sharp:
                painter.fillRect(event.rect(), QColor(ink.canvas))
            if self.frame and self.camera:
                self._paint_frame(painter, self.frame, self.camera)
            if self.region:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.region.tool != "rectangle")
                path = self._region_path()
                painter.strokePath(path, QPen(QColor(ink.paper), 3))
                painter.strokePath(path, QPen(QColor(ink.text), 1))

    def _paint_frame(self, painter: QPainter, frame: Frame, camera: Camera) -> None:
        left, bottom, right, top = frame.raster.camera.box
        corners = [QPointF(*camera.to_pixels(x, y)) / camera.ratio for x, y in ((left, top), (right, bottom))]
        target = QRectF(*corners)
        if not 1 < target.width() < 200 * self.width():
            return
        layers = (frame.pixels, QImage.Format.Format_RGB32), (frame.raster.outlines, None), (frame.borders, None)
        for pixels, kind in layers:
            if pixels is not None:
                height, width = pixels.shape
                image = QImage(pixels.data, width, height, kind or QImage.Format.Format_ARGB32_Premultiplied)
                image.setDevicePixelRatio(camera.ratio)
                painter.drawImage(QPointF(0, 0), image) if self.sharp else painter.drawImage(target, image)
