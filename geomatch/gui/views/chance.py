"""What chance looks like for the mapped pair: the draws' histogram, and a few of the redrawn maps."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from geomatch.analysis.chance import Pair, chances
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.charts import ChanceChart, ChartSpec
from geomatch.document.document import Document
from geomatch.geometry.shapes import bounds_around
from geomatch.gui.jobs import Work
from geomatch.gui.views.base import Listing, Question, SingleChart
from geomatch.gui.views.population import PopulationOffer
from geomatch.gui.widgets import Choice, label
from geomatch.gui.window import Window
from geomatch.maps.draws import redrawn_maps
from geomatch.render.charts.chance import pair_chart
from geomatch.render.charts.drawing import LINE, Chart
from geomatch.render.ink import Ink
from geomatch.render.maps.camera import Camera, padded
from geomatch.render.maps.frame import Colouring, Frame
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scene import scene_of
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES

_DRAWS_SHOWN = 3
_SIDE = 280
_OF_PATCHES = "In each draw, one clustering's patches are regrown from random places."
_OF_DISTRICTS = "In each draw, the map is cut at random into districts with one clustering's populations."
_COMPARED = "The result is compared with the other, real clustering."


class _Picture(NamedTuple):
    caption: str
    pixels: np.ndarray


class _Draws(NamedTuple):
    chart: Chart
    pictures: list[list[_Picture]]
    likely_population: ColumnId | None
    how: str = ""


def _work(document: Document, pair: Pair, index: str, ink: Ink, progress: Progress) -> _Draws:
    weight_by = document.state.weight_by
    chart = pair_chart(document, pair, index, weight_by, progress)
    likely_population = chances(document, pair, weight_by, pairs=[]).likely_population
    if not document.has_geometry:
        return _Draws(chart, [], likely_population)
    shapes = scene_of(document).shapes
    box = None if document.inside is None else bounds_around(document.shapes().bounds[document.inside])
    box = box and padded(box, document.shapes(), 0.025)
    raster = document.memos.results.get(
        ("thumbnail", shapes, box), lambda: Raster(shapes, Camera.showing(shapes, box, _SIDE, _SIDE))
    )
    redrawn = redrawn_maps(document, pair, weight_by, _DRAWS_SHOWN, progress)
    pictures = []
    for themes in redrawn.themes:
        captions = [themes[0].title, *(f"Draw {i + 1}" for i in range(_DRAWS_SHOWN))]
        pixels = [Frame(raster, Colouring(theme, ink, ink.paper)).pixels for theme in themes]
        pictures.append(list(map(_Picture, captions, pixels)))
    drawn = _OF_DISTRICTS if redrawn.as_districts else _OF_PATCHES
    return _Draws(chart, pictures, likely_population, f"{drawn} {_COMPARED}")


class _Gallery(QWidget):
    """Rows of small maps under their captions."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Redrawn maps")
        self.setMinimumHeight(120)
        self.rows: list[list[_Picture]] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for i, pictures in enumerate(self.rows):
                width = self.width() / len(pictures)
                side = min(width - 4, self.height() / len(self.rows) - LINE - 4)
                for j, (caption, pixels) in enumerate(pictures):
                    left, top = j * width, i * (side + LINE + 4)
                    text = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideMiddle, int(width))
                    painter.drawText(QRectF(left, top, width, LINE), Qt.AlignmentFlag.AlignCenter, text)
                    image = QImage(pixels.data, _SIDE, _SIDE, QImage.Format.Format_RGB32)
                    painter.drawImage(QRectF(left + (width - side) / 2, top + LINE, side, side), image)


class ChanceView(SingleChart[_Draws]):
    listing = Listing(
        "Chance", "The null distribution of the mapped pair: what unrelated clusterings would score", Question.AGREE, 2
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.index = Choice({key: INDICES[key].title for key in CHANCE_INDICES}, "The index")
        self.index.activated.connect(self.refresh)
        self.controls.addWidget(self.index)
        self.population = PopulationOffer(self.session)
        self.controls.addWidget(self.population)
        self.controls.addStretch(1)
        self.controls.addWidget(self.more(self.chart_entries()))
        self.gallery = _Gallery()
        self.how = label(role="muted", wrap=True)
        self.chart.setMaximumHeight(220)
        self.content.addSpacing(8)
        self.content.addWidget(self.gallery, 1)
        self.content.addWidget(self.how)

    def chart_specs(self) -> list[ChartSpec]:
        first, second = self.session.pair()
        return [ChanceChart(first, second, self.index.chosen)]

    def plan(self) -> Work[_Draws]:
        self.need_indicators(2)
        document = self.session.document
        first, second = self.session.pair()
        pair = first, second
        ink = self.session.ink
        return partial(_work, document, pair, self.index.chosen, ink)

    def present(self, result: _Draws) -> None:
        self.show_chart(result.chart)
        self.population.offer(result.likely_population)
        self.how.setText(result.how)
        self.how.setVisible(bool(result.how))
        self.gallery.rows = result.pictures
        self.gallery.update()
