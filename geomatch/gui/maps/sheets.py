"""Pictures that lie under or over a map's shapes. A selection never changes them, so a brush only copies them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from geomatch.maps.themes import Theme
from geomatch.render.ink import Ink
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Frame
from geomatch.render.maps.labels import Label, Lettering, place_labels
from geomatch.render.maps.scene import Scene, context_images

_TEXT = 10
_MARGIN = 8
_STRIP = 22


@dataclass(frozen=True, eq=False)
class MapSheet:
    """Premultiplied ARGB, as `camera` saw it."""

    camera: Camera
    pixels: np.ndarray
    opaque: bool = False

    def paint(self, painter: QPainter, camera: Camera) -> None:
        """Stretched to fit, if the view has moved on."""
        image = _image(self.pixels, self.camera.ratio, self.opaque)
        if camera == self.camera:
            painter.drawImage(QPointF(0, 0), image)
            return
        left, bottom, right, top = self.camera.box
        corners = [QPointF(*camera.to_pixels(x, y)) / camera.ratio for x, y in ((left, top), (right, bottom))]
        target = QRectF(*corners)
        if 1 < target.width() < 200 * camera.width:
            painter.drawImage(target, image)


class Wish(NamedTuple):
    """What a map's top sheet depends on. `theme` is None where that does not matter, so that maps share one."""

    camera: Camera
    scene: Scene
    theme: Theme | None


class Top(NamedTuple):
    """Borders, context layers and labels in one picture, and those labels."""

    sheet: MapSheet
    labels: list[Label]


def _image(pixels: np.ndarray, ratio: float, opaque: bool = False) -> QImage:
    kind = QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32_Premultiplied
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], kind)
    image.setDevicePixelRatio(ratio)
    return image


def _font(bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(_TEXT + 1 if bold else _TEXT)
    font.setBold(bold)
    return font


def top_sheet(scene: Scene, frame: Frame) -> Top:
    """Draw what lies over a frame's shapes. It may run on any thread."""
    camera = frame.raster.camera
    theme = frame.colouring.theme
    ink = frame.colouring.ink
    pixels = np.zeros(frame.pixels.shape, np.uint32) if frame.borders is None else frame.borders.copy()
    metrics = {bold: QFontMetricsF(_font(bold)) for bold in (False, True)}
    lettering = Lettering(_TEXT + 1, lambda line, bold: metrics[bold].horizontalAdvance(line))
    width, height = camera.width / camera.ratio, camera.height / camera.ratio
    labels = place_labels(scene, theme, camera, lettering, [(0, height - _STRIP, width, height)])
    image = _image(pixels, camera.ratio)
    with QPainter(image) as painter:
        for context in scene.context:
            for layer in context_images(context, camera, ink):
                painter.drawImage(QPointF(0, 0), _image(layer, camera.ratio))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for label in labels:
            _paint_label(painter, label, ink)
    return Top(MapSheet(camera, pixels), labels)


def _paint_label(painter: QPainter, label: Label, ink: Ink) -> None:
    font = _font(label.badge is not None)
    metrics = QFontMetricsF(font)
    if label.badge:
        painter.setPen(QPen(QColor(ink.paper), 1.2))
        painter.setBrush(QColor(label.badge))
        painter.drawRoundedRect(QRectF(*label.room[:2], label.width, label.height), 5, 5)
    for line, middle in label.rows():
        at = QPointF(label.x - metrics.horizontalAdvance(line) / 2, middle + metrics.capHeight() / 2)
        _write(painter, at, line, font, label.colour or ink.text, None if label.badge else ink.paper)


def _halo(colour: str) -> QPen:
    tint = QColor(colour)
    tint.setAlpha(215)
    return QPen(tint, 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _write(painter: QPainter, at: QPointF, text: str, font: QFont, colour: str, halo: str | None) -> None:
    path = QPainterPath()
    path.addText(at, font, text)
    if halo:
        painter.strokePath(path, _halo(halo))
    painter.fillPath(path, QColor(colour))


@lru_cache(maxsize=1)  # linked maps ask for the same one in turn
def foot(camera: Camera, bar: tuple[float, str] | None, credit: str, ink: Ink) -> QImage:
    """The strip along a map's lower edge: the scale bar's length and text on the left, and a credit on the right."""
    width = camera.width / camera.ratio
    font = _font()
    metrics = QFontMetricsF(font)
    image = QImage(camera.width, round(_STRIP * camera.ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(camera.ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if credit:
            credit = metrics.elidedText(credit, Qt.TextElideMode.ElideRight, width - 8)
            width -= metrics.horizontalAdvance(credit) + 8
            painter.fillRect(QRectF(width, _STRIP - 15, camera.width, 15), QColor(ink.paper))
            painter.setFont(font)
            painter.setPen(QColor(ink.text))
            painter.drawText(QPointF(width + 4, _STRIP - 4), credit)
        if bar is not None and _MARGIN + bar[0] + 8 + metrics.horizontalAdvance(bar[1]) < width:
            left = _MARGIN + 0.5
            right = _MARGIN + 0.5 + bar[0]
            base = _STRIP - 7.5
            path = QPainterPath(QPointF(left, base - 4))
            for x, y in ((left, base), (right, base), (right, base - 4)):
                path.lineTo(x, y)
            painter.strokePath(path, _halo(ink.canvas))
            painter.strokePath(path, QPen(QColor(ink.muted), 1))
            _write(painter, QPointF(right + 5, base + 1), bar[1], font, ink.text, ink.canvas)
    return image
