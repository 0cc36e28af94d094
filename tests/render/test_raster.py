import numpy as np
import pytest
import shapely

from geomatch.core.jit import Loop
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.hits import Region, row_at
from geomatch.render.maps.raster import Raster
from tests.support import cells, shapes_of

COMB = shapely.union_all([shapely.box(0, 0, 1000, 20), *(shapely.box(x, 0, x + 13, 900) for x in range(0, 990, 30))])
HOLED = shapely.box(100, 100, 600, 600) - shapely.Point(300, 300).buffer(120)
TWO_PARTS = shapely.multipolygons([shapely.box(0, 700, 90, 990), shapely.box(800, 10, 990, 90)])


def centres_of_pixels(camera):
    return camera.to_world(*np.meshgrid(np.arange(camera.width) + 0.5, np.arange(camera.height) + 0.5))


def mask_of(n, rows):
    return np.isin(np.arange(n), rows)


@pytest.mark.parametrize(
    "box", [None, (290.3, 170.7, 310.1, 190.2), (599.9999991, 599.9999992, 600.000001, 600.000001)]
)
@pytest.mark.parametrize("polygons", [cells(40), [COMB, HOLED, TWO_PARTS]], ids=["cells", "overlapping"])
@pytest.mark.parametrize("compiled", [False, True])
def test_each_pixel_holds_the_top_shape_under_its_centre(polygons, box, compiled, monkeypatch):
    monkeypatch.setattr(Loop, "is_loaded", False)
    shapes = shapes_of(polygons)
    camera = Camera.showing(shapes, box, 151, 121)
    expected = np.full((121, 151), -1)
    for row, polygon in enumerate(polygons):
        expected[shapely.contains_xy(polygon, *centres_of_pixels(camera))] = row
    assert np.array_equal(Raster(shapes, camera, compiled).rows, expected)


@pytest.mark.parametrize(
    "hidden",
    [
        shapely.box(3, 3, 6, 6),
        shapely.box(5, 5, 5.001, 5.001),
        shapely.box(2, 5, 8, 5.001),
        shapely.Point(5, 5),
        shapely.LineString([(2, 2), (8, 7)]),
    ],
)
def test_a_selected_shape_comes_to_the_top_however_small(hidden):
    shapes = shapes_of([hidden, shapely.box(0, 0, 10, 10)])
    raster = Raster(shapes, Camera.showing(shapes, None, 100, 100))
    assert not (raster.rows == 0).any()
    raster.lift(mask_of(2, [0]), np.array([0]))
    assert (raster.rows == 0).sum() >= 9
    raster.lift(mask_of(2, []), np.array([0]))
    assert not (raster.rows == 0).any()


@pytest.mark.parametrize(
    "geometries", [cells(3000), shapely.points(np.random.default_rng(0).random((3000, 2)))], ids=["cells", "points"]
)
def test_updating_only_what_changed_equals_drawing_afresh(geometries):
    shapes = shapes_of(geometries)
    camera = Camera.showing(shapes, None, 90, 90)
    raster, before, x = Raster(shapes, camera), np.zeros(3000, bool), shapes.centres[:, 0] / shapes.extent[2]
    for low, high in [(0.1, 0.2), (0.15, 0.25), (0.1, 0.7), (0.12, 0.72), (0.5, 0.51)]:
        mask = (low < x) & (x < high)
        raster.lift(mask, np.flatnonzero(mask != before))
        fresh, before = Raster(shapes, camera), mask
        fresh.lift(mask)
        assert np.array_equal(raster.rows, fresh.rows)
        assert np.array_equal(raster.outlines, fresh.outlines)


def test_outlines_fade_as_shapes_get_small():
    shapes = shapes_of(cells(400))
    darkest = [
        (Raster(shapes, Camera.showing(shapes, None, size, size)).outlines >> 24).max() for size in (10, 120, 900)
    ]
    assert darkest[0] == 0 < darkest[1] < darkest[2]


def test_longitude_is_narrowed_to_its_true_length():
    shapes = shapes_of([shapely.box(0, 59, 4, 61)], "EPSG:4326")
    lines, columns = np.nonzero(Raster(shapes, Camera.showing(shapes, None, 300, 200)).rows == 0)
    assert np.ptp(columns) == pytest.approx(np.ptp(lines), abs=1)


def test_outlines_take_the_shapes_whose_centre_lies_inside():
    shapes = shapes_of(cells(500))
    ring = np.array([[100.0, 100], [900, 200], [400, 400], [700, 900], [50, 600]])
    for region, outline in [
        (Region("lasso", ring), shapely.Polygon(ring)),
        (Region("rectangle", ring[[3, 0]]), shapely.box(100, 100, 700, 900)),
        (Region("circle", np.array([[200.0, 300], [600, 700]])), shapely.Point(400, 500).buffer(200, quad_segs=500)),
    ]:
        assert np.array_equal(region.rows(shapes), shapely.contains_xy(outline, *shapes.centres.T))


def test_a_click_is_tested_on_coordinates():
    shapes = shapes_of([HOLED, shapely.box(500, 500, 500.01, 500.01), shapely.Point(900, 900)])
    camera = Camera.showing(shapes, None, 200, 200)
    places = [(150, 150), (300, 300), (500.005, 500.005), (910, 905), (800, 800)]
    assert [row_at(shapes, camera, *camera.to_pixels(*place)) for place in places] == [0, None, 1, 2, None]


@pytest.mark.parametrize("compiled", [False, True])
def test_shapes_of_a_few_pixels_are_filled_as_exactly_as_large_ones(compiled, monkeypatch):
    monkeypatch.setattr(Loop, "is_loaded", False)
    polygons = [*cells(300), HOLED.buffer(0) & shapely.box(170, 170, 430, 430)]
    shapes = shapes_of(polygons)
    camera = Camera.showing(shapes, (30, 30, 970, 970), 83, 83, 4)
    expected = np.full((83, 83), -1)
    for row, polygon in enumerate(polygons):
        expected[shapely.contains_xy(polygon, *centres_of_pixels(camera))] = row
    assert np.array_equal(Raster(shapes, camera, compiled).rows, expected)


def test_a_crowd_of_selected_points_all_come_to_the_top():
    shapes = shapes_of(shapely.points(np.random.default_rng(0).random((20_000, 2))))
    camera = Camera.showing(shapes, None, 60, 60)
    raster, mask = Raster(shapes, camera), np.arange(20_000) < 1500
    raster.lift(mask)
    x, y = np.array(camera.to_pixels(*shapes.centres[mask].T)).astype(int)
    assert mask[raster.rows[y, x]].all()
