"""The rasters that the maps want, drawn one at a time in the background and shared between equal viewports."""

from typing import Protocol

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from geomatch.geometry.shapes import Shapes
from geomatch.gui.jobs import Jobs
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.hits import warm_up
from geomatch.render.maps.raster import Raster


class Canvas(Protocol):
    """What wants a raster: the view that it wants, and the one that it has."""

    camera: Camera | None
    raster: Raster | None

    def adopt(self, raster: Raster) -> None: ...


class Rasters:
    def __init__(self, owner: QWidget, jobs: Jobs, shapes: Shapes) -> None:
        self._owner, self._jobs, self.shapes = owner, jobs, shapes
        self._canvases: list[Canvas] = []
        self._busy = self._warm = False

    def add(self, canvas: Canvas) -> None:
        self._canvases.append(canvas)

    def remove(self, canvas: Canvas) -> None:
        self._canvases.remove(canvas)

    def serve(self) -> None:
        """Start on the viewport that has waited longest."""
        ready = {canvas.raster.camera: canvas.raster for canvas in self._canvases if canvas.raster}
        waiting: dict[Camera, list[Canvas]] = {}
        for canvas in self._canvases:
            if canvas.camera in ready:
                canvas.adopt(ready[canvas.camera])
            elif canvas.camera:
                waiting.setdefault(canvas.camera, []).append(canvas)
        if waiting and not self._busy:
            camera, canvases = next(iter(waiting.items()))
            self._busy, shapes, warm = True, self.shapes, self._warm or self.shapes.small
            self._jobs.run(
                self._owner, lambda _: _draw(shapes, camera, warm), lambda raster: self._done(raster, canvases)
            )

    def _done(self, raster: Raster, canvases: list[Canvas]) -> None:
        """A raster that the user has already moved on from is still nearer than the one before."""
        for canvas in (canvas for canvas in canvases if canvas in self._canvases):
            self._canvases.remove(canvas)
            self._canvases.append(canvas)
            canvas.adopt(raster)
        if not self._warm and self.shapes.small:
            QTimer.singleShot(400, self._owner, self._warm_up)
        self._busy, self._warm = False, True
        self.serve()

    def _warm_up(self) -> None:
        """A small layer is first drawn by the interpreter. The compiled loops take over when they are ready."""
        shapes = self.shapes
        self._jobs.run(self._owner, lambda _: warm_up(shapes), lambda _: None).unseen = True


def _draw(shapes: Shapes, camera: Camera, warm: bool) -> Raster:
    if not warm:
        warm_up(shapes)
    return Raster(shapes, camera)
