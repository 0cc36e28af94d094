"""What the maps want drawn, one job at a time in the background, and shared between maps that want the same."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from geomatch.geometry.shapes import Shapes
from geomatch.gui.jobs import Jobs
from geomatch.gui.maps.sheets import Top, Wish, top_sheet
from geomatch.gui.preparing import is_preparing, wait_for_drawing
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Frame
from geomatch.render.maps.hits import load_hits
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.raster_loading import load_drawing
from geomatch.render.maps.scene import Scene

if TYPE_CHECKING:
    from geomatch.gui.maps.basemap import Basemap

T = TypeVar("T")
QUICK = 0.02
_PLAIN_ROWS, _PLAIN_VERTICES = 5000, 150_000


class RasterUser(Protocol):
    """What is served. `geomatch.gui.maps.canvas` has the widget."""

    camera: Camera | None
    raster: Raster | None
    frame: Frame | None
    top_wish: Wish | None

    def adopt(self, raster: Raster) -> None: ...
    def start_afresh(self) -> None: ...
    def recolour(self) -> None: ...
    def follow_basemap(self) -> None: ...
    def top_wanted(self) -> Wish | None: ...
    def cover(self, wish: Wish | None, top: Top | None) -> None: ...
    def isVisible(self) -> bool: ...


class Rasters:
    """Plain shapes until `show` is given a scene. `is_quick` if the last raster took less than QUICK seconds."""

    def __init__(self, owner: QWidget, jobs: Jobs, shapes: Shapes) -> None:
        self._owner = owner
        self._jobs = jobs
        self.scene = Scene(shapes)
        self.basemap: Basemap | None = None
        self._canvases: list[RasterUser] = []
        self._busy = self._warm = False
        self._failed: object = None
        self.is_quick = False
        self._started = 0.0

    @property
    def shapes(self) -> Shapes:
        return self.scene.shapes

    def add(self, canvas: RasterUser) -> None:
        self._canvases.append(canvas)

    def remove(self, canvas: RasterUser) -> None:
        self._canvases.remove(canvas)

    def show(self, scene: Scene) -> None:
        """Change the projection, or what lies over the maps."""
        before = self.scene
        self.scene = scene
        if scene.shapes is not before.shapes:
            for canvas in self._canvases:
                canvas.start_afresh()
        self.serve()

    def underlay(self, basemap: Basemap | None) -> None:
        """Put a basemap under all maps, or take it away."""
        if self.basemap is not None:
            self.basemap.stop()
        self.basemap = basemap
        if basemap is not None:
            basemap.changed.connect(self._follow_basemap)
        for canvas in self._canvases:
            canvas.recolour()
        self.serve()

    def _follow_basemap(self) -> None:
        for canvas in self._canvases:
            canvas.follow_basemap()

    def serve(self) -> None:
        """Start on the viewport that has waited longest. Borders, context and labels come after all shapes."""
        ready = {canvas.raster.camera: canvas.raster for canvas in self._canvases if canvas.raster}
        waiting: dict[Camera, list[RasterUser]] = {}
        for canvas in self._canvases:
            if canvas.top_wanted() is None:
                canvas.cover(None, None)
            if canvas.camera in ready:
                canvas.adopt(ready[canvas.camera])
            elif canvas.camera and canvas.camera != self._failed:
                waiting.setdefault(canvas.camera, []).append(canvas)
        if self.basemap is not None and self.shapes.crs is not None:
            cameras = [canvas.camera for canvas in self._canvases if canvas.camera and canvas.isVisible()]
            self.basemap.follow(self.shapes.crs, cameras)
        if self._busy:
            return
        if waiting:
            camera, canvases = next(iter(waiting.items()))
            shapes = self.shapes
            warm = self._warm
            self._run(camera, lambda: _draw(shapes, camera, warm), lambda raster: self._drawn(raster, canvases))
        else:
            self._serve_top()

    def _serve_top(self) -> None:
        for canvas in self._canvases:
            wish = canvas.top_wanted()
            if canvas.frame and wish and wish not in (canvas.top_wish, self._failed):
                self._run(wish, partial(top_sheet, self.scene, canvas.frame), partial(self._topped, wish))
                return

    def _topped(self, wish: Wish, top: Top) -> None:
        for canvas in self._canvases:
            if canvas.top_wanted() == wish:
                canvas.cover(wish, top)

    def _run(self, wish: object, work: Callable[[], T], done: Callable[[T], None]) -> None:
        """After a failure, that one wish is passed over and the next is drawn."""

        def succeed(result: T) -> None:
            self._busy = False
            self._failed = None
            done(result)
            self.serve()

        def fail(error: BaseException) -> None:
            self._busy = False
            self._failed = wish
            raise error

        self._busy = True
        self._started = time.monotonic()
        self._jobs.run(self._owner, lambda _: work(), succeed, fail)

    def _drawn(self, raster: Raster, canvases: list[RasterUser]) -> None:
        """A raster that the user has already moved on from is still nearer than the one before."""
        for canvas in canvases:
            if canvas in self._canvases and raster.shapes is self.shapes:
                self._canvases.remove(canvas)
                self._canvases.append(canvas)
                canvas.adopt(raster)
        if not self._warm:
            QTimer.singleShot(400 if self.shapes.small else 50, self._owner, self._warm_up)
        self._warm, self.is_quick = True, time.monotonic() - self._started < QUICK

    def _warm_up(self) -> None:
        """Clicks, and a small layer's drawing, are first left to the interpreter. Compiled loops now take over."""
        shapes = self.shapes

        def load(_: object) -> None:
            load_hits(shapes)
            wait_for_drawing()
            load_drawing()

        self._jobs.run(self._owner, load, lambda _: None).unseen = True


def _draw(shapes: Shapes, camera: Camera, warm: bool) -> Raster:
    """On the first start, another process is compiling the loops. For many layers the interpreter is done sooner."""
    if not warm and not shapes.has_few_rows:
        load_hits(shapes)
    if is_preparing() and len(shapes) < _PLAIN_ROWS and len(shapes.xy) < _PLAIN_VERTICES:
        return Raster(shapes, camera, compiled=False)
    if not shapes.small:
        wait_for_drawing()
    return Raster(shapes, camera)
