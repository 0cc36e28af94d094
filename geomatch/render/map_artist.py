"""A map inside a matplotlib figure: pixels from the rasteriser for PNG, and paths for SVG and PDF."""

from collections.abc import Callable

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform

from geomatch.document.layout import AUTOMATIC, Layout
from geomatch.geometry.shapes import Shapes
from geomatch.geometry.wkb_kernels import LINE, POINT, POLYGON
from geomatch.maps.colours import UNMATCHED
from geomatch.maps.themes import Theme
from geomatch.render.ink import LIGHT
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Colouring, Frame, layer_image
from geomatch.render.maps.raster import Raster, point_radius, premultiplied
from geomatch.render.maps.scene import widened

Aim = Callable[[int, int, float], Camera]
MAX_VECTOR_VERTICES = 3_000_000
MAX_VECTOR_SHAPES = 50_000
_PRINT_SCALE = 4
_OUTLINE = (44, 50, 60)


def background_of(theme: Theme) -> str:
    """White shapes that are too small for outlines would vanish on white paper."""
    return LIGHT.canvas if UNMATCHED in theme.colours and len(theme.codes) > 2000 else LIGHT.paper


class MapArtist(Artist):
    """`place` is (x, y, width, height) in the pixels of `page`. Maps of one figure share the last of their `rasters`.

    `aim` gives the camera for a width, a height and the number of device pixels to one of the page's.
    """

    def __init__(
        self,
        shapes: Shapes,
        theme: Theme,
        aim: Aim,
        selected: np.ndarray,
        place: tuple[float, float, int, int],
        page: Transform,
        rasters: dict[Camera, Raster],
        layout: Layout = AUTOMATIC,
    ) -> None:
        super().__init__()
        self.set_zorder(3)
        self.set_in_layout(False)
        self._shapes = shapes
        self._aim = aim
        self._selected = selected
        self._place = place
        self._page = page
        self._rasters = rasters
        self._layout = layout
        self._colouring = Colouring(theme, LIGHT, background_of(theme))
        self._colouring.select(selected)

    def _raster(self, width: float, height: float) -> Raster:
        camera = self._aim(round(width), round(height), width / self._place[2])
        if camera not in self._rasters:
            self._rasters.clear()
            self._rasters[camera] = Raster(self._shapes, camera, compiled=True)
            self._rasters[camera].lift(self._selected)
        return self._rasters[camera]

    def _printed(self) -> Frame:
        return Frame(self._raster(*(side * _PRINT_SCALE for side in self._place[2:])), self._colouring)

    def _outlines(self, frame: Frame) -> np.ndarray:
        """At the layout's weight. They are a pixel wide, so a finer line is a fainter one."""
        weight = self._layout.line_weight
        if weight == 1:
            return frame.outlines
        cover = (frame.outlines >> 24).astype(np.uint8)
        cover = (cover * weight).astype(np.uint8) if weight < 1 else widened(cover, (weight - 1) / 2)
        return premultiplied(_OUTLINE).take(cover)

    def _image(self, frame: Frame) -> np.ndarray:
        return frame.image(self._outlines(frame))

    def draw(self, renderer: RendererBase) -> None:
        x, y, width, height = self._place
        box = Bbox(self._page.transform([(x, y + height), (x + width, y)]))
        gc = renderer.new_gc()
        if isinstance(renderer, RendererAgg):
            image = self._image(Frame(self._raster(box.width, box.height), self._colouring))
            renderer.draw_image(gc, round(box.x0), round(box.y0), image[::-1])
        else:
            image = None
            theme = self._colouring.theme
            is_too_dense = len(self._shapes.xy) > MAX_VECTOR_VERTICES or len(self._shapes) > MAX_VECTOR_SHAPES
            if self._layout.as_image or is_too_dense:
                image = self._image(self._printed())
            else:
                self._draw_paths(renderer, box)
                if any(lines is not None for lines in (theme.borders, theme.lasting, theme.outlines)):
                    image = self._lines()
            if image is not None:
                renderer.draw_image(gc, box.x0, box.y0, image[::-1], Affine2D().scale(box.width, box.height))
        gc.restore()

    def _lines(self) -> np.ndarray:
        """Borders, and the outlines of the shapes that an overlay's pieces were cut from: no row's path has these."""
        frame = self._printed()
        layers = [frame.borders, None if self._colouring.theme.outlines is None else self._outlines(frame)]
        return np.array(layer_image(np.maximum.reduce([layer for layer in layers if layer is not None])))

    def _draw_paths(self, renderer: RendererBase, box: Bbox) -> None:
        shapes = self._shapes
        _, _, width, height = self._place
        camera = self._aim(width, height, 1)
        x0, y0, x1, y1 = camera.box
        left, bottom, right, top = shapes.bounds.T
        rows = np.flatnonzero((right >= x0) & (left <= x1) & (top >= y0) & (bottom <= y1))
        rows = rows[np.argsort(self._selected[rows], kind="stable")]
        xy = np.column_stack(camera.to_pixels(*shapes.xy.T))
        radius = point_radius(shapes, camera) or 2
        point = box.width / width
        paths = [_path(shapes, xy, row, radius) for row in rows.tolist()]
        kinds = shapes.part_kind[shapes.row_start[rows], None]
        colours = self._colouring.table[rows, None] >> np.array([16, 8, 0, 24]) & 255
        sizes = np.maximum((right - left)[rows] * camera.scale_x, (top - bottom)[rows] * camera.scale_y)
        widths = np.select(
            [kinds[:, 0] == LINE, kinds[:, 0] == POINT], [1.4, 0.1 * radius], np.clip(sizes / 60, 0.03, 0.5)
        )
        widths[kinds[:, 0] != LINE] *= self._layout.line_weight
        is_seamless = self._colouring.theme.outlines is not None or self._layout.line_weight == 0
        if is_seamless:
            widths[kinds[:, 0] != LINE] = 0.6  # in the shapes' own colours, which closes the seams between them
        self_coloured = (kinds == LINE) | is_seamless
        collection = PathCollection(
            paths,
            facecolors=np.where(kinds == LINE, 0, colours / 255),
            edgecolors=np.where(self_coloured, colours / 255, [*np.divide(_OUTLINE, 255), 0.7]),
            linewidths=widths * point,
            joinstyle="round",
            transform=Affine2D().scale(point, -box.height / height).translate(box.x0, box.y1),
        )
        collection.set_figure(self.figure)
        collection.set_clip_box(box)
        collection.draw(renderer)


def _path(shapes: Shapes, xy: np.ndarray, row: int, radius: float) -> Path:
    pieces = []
    for part in range(shapes.row_start[row], shapes.row_start[row + 1]):
        for ring in range(shapes.part_start[part], shapes.part_start[part + 1]):
            points = xy[shapes.ring_start[ring] : shapes.ring_start[ring + 1]]
            if shapes.part_kind[part] == POINT:
                pieces.append(Path.circle(points[0], radius))
                continue
            if shapes.part_kind[part] == POLYGON and shapes.part_start[part + 1] - shapes.part_start[part] > 1:
                # matplotlib fills by winding number, so a hole must turn against its shell.
                clockwise = np.diff(points[:, 0]) @ (points[1:, 1] + points[:-1, 1]) > 0
                points = points if clockwise == (ring == shapes.part_start[part]) else points[::-1]
            pieces.append(Path(points))
    return pieces[0] if len(pieces) == 1 else Path.make_compound_path(*pieces)
