import numpy as np
import pytest
import shapely
from pyproj import CRS, Geod, Transformer

from geomatch.geometry.equal_area import equal_area_crs
from geomatch.geometry.projection import project
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scale import scale_bar
from tests.support import shapes_of


def graticule(west, south, east, north, count=8):
    """Longitudes past 180 are written from -180, as files have them."""
    x, y = np.meshgrid(np.linspace(west, east, count + 1), np.linspace(south, north, count + 1))
    left = (x[:-1, :-1].ravel() + 180) % 360 - 180
    return shapely.box(left, y[:-1, :-1].ravel(), left + (east - west) / count, y[1:, 1:].ravel())


def areas(shapes):
    crosses = [
        np.diff(ring[:, 0]) @ (ring[1:, 1] + ring[:-1, 1]) / 2 for ring in np.split(shapes.xy, shapes.ring_start[1:-1])
    ]
    return np.add.reduceat(np.abs(crosses), shapes.part_start[shapes.row_start[:-1]])


@pytest.mark.parametrize(
    ("box", "method", "meridian"),
    [
        ((-125, 25, -67, 49), "Albers", -96),
        ((-6, 50, 2, 56), "Lambert", -2),
        ((-76, -56, -66, -17), "Lambert", -71),
        ((176, -20, 184, -15), "Lambert", 180),
        ((20, 42, 180, 78), "Albers", 100),
        ((-180, -60, 180, 80), "Equal Earth", 0),
        ((-180, 55, 180, 85), "Lambert", 0),
    ],
    ids=["US", "England", "Chile", "Fiji", "Russia", "world", "Arctic"],
)
def test_the_default_suits_the_layer_and_keeps_areas(box, method, meridian):
    cells = graticule(*box)
    shapes = shapes_of(cells, "EPSG:4326")
    shown = project(shapes, equal_area_crs(shapes))
    assert shown.crs.name.startswith(method)
    assert (shown.projection.meridian - meridian + 180) % 360 == pytest.approx(180, abs=0.1)
    true = [abs(Geod(ellps="WGS84").geometry_area_perimeter(cell.segmentize(0.1))[0]) for cell in cells]
    assert areas(shown) == pytest.approx(true, rel=2e-3)
    x0, y0, x1, y1 = shown.extent
    assert sum(true) > 0.3 * (x1 - x0) * (y1 - y0), "the layer is in one piece"


@pytest.mark.parametrize("source", [4326, 3857])
def test_a_shape_on_the_edge_of_the_map_is_cut_and_not_smeared(source):
    to_source = Transformer.from_crs(4326, source, always_xy=True).transform
    boxes = shapely.transform(
        [shapely.box(-40, 0, -20, 20), shapely.box(140, 0, 160, 20)], to_source, interleaved=False
    )
    shown = project(shapes_of(boxes, f"EPSG:{source}"), CRS("EPSG:8859"))  # its edge is at 30° W
    assert areas(shown)[0] == pytest.approx(areas(shown)[1], rel=1e-3)
    rows = Raster(shown, Camera.showing(shown, None, 200, 40)).rows
    assert (rows[:, :20] == 0).any() and (rows[:, -20:] == 0).any() and not (rows[:, 20:-20] == 0).any()


def test_what_a_projection_cannot_show_is_left_out():
    boxes = [shapely.box(0, 0, 10, 10), shapely.box(80, 0, 100, 10), shapely.box(160, 0, 170, 10), None]
    shown = project(shapes_of(boxes, "EPSG:4326"), CRS("+proj=ortho"))
    assert np.isfinite(shown.bounds).all(axis=1).tolist() == [True, True, False, False]
    assert set(np.unique(Raster(shown, Camera.showing(shown, None, 400, 100)).rows)) == {-1, 0, 1}


@pytest.mark.parametrize(("box", "crs"), [((-125, 25, -67, 49), "EPSG:5070"), ((-170, -80, 170, 80), "EPSG:8857")])
def test_many_vertices_land_where_proj_puts_them(box, crs):
    xy = np.random.default_rng(0).uniform(box[:2], box[2:], (210_000, 2))
    shapes = shapes_of([shapely.multipoints(xy)], "EPSG:4326")
    true = np.column_stack(Transformer.from_crs(4326, crs, always_xy=True).transform(*shapes.xy.T))
    assert np.abs(project(shapes, CRS(crs)).xy - true).max() < 1e-6


@pytest.mark.parametrize("crs", [None, "EPSG:3857", "EPSG:2163"])
def test_a_viewport_is_in_the_layers_coordinates_whatever_the_projection(crs):
    shapes = shapes_of(graticule(-125, 25, -67, 49), "EPSG:4326")
    shown = project(shapes, CRS(crs) if crs else equal_area_crs(shapes))
    camera = Camera.showing(shown, (-89, 41, -87, 43), 400, 400)
    to_map = Transformer.from_crs(4326, shown.crs, always_xy=True).transform
    assert camera.to_pixels(*to_map(-88, 42)) == pytest.approx((200, 200), abs=0.01)
    assert camera.to_pixels(*to_map(-88, 43))[1] == pytest.approx(0, abs=4)
    moved = camera.panned(130, -70).zoomed(1.7, 20, 30, shown)
    assert Camera.showing(shown, moved.viewport(shown), 400, 400).box == pytest.approx(moved.box, abs=0.1)
    pixels, text = scale_bar(shown, camera)
    assert (text, pixels) == ("50 km", pytest.approx(400 * 50 / 222.1, rel=0.02))


def test_a_view_whose_middle_is_off_the_globe_has_no_viewport():
    shown = project(shapes_of(graticule(-180, -60, 180, 80), "EPSG:4326"), CRS("EPSG:8857"))
    assert Camera.showing(shown, None, 400, 200).panned(260, 0).viewport(shown) is None
