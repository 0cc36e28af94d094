import numpy as np
import pyarrow as pa
import pyproj
import pytest
import shapely

from geomatch import GeomatchError
from geomatch.core import limits
from geomatch.geometry.measures import measures, true_area
from geomatch.geometry.shapes import shapes_from_wkb
from tests.support import cells, shapes_of

KINDS = shapely.from_wkt(
    [
        "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 8 1, 8 8, 1 8, 1 1))",
        "POLYGON ((0 0, 9 0, 9 1, 1 1, 1 8, 9 8, 9 9, 0 9, 0 0))",
        "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 8 5, 8 8, 5 5)))",
        "POLYGON ZM ((0 0 1 2, 4 0 1 2, 4 4 1 2, 0 0 1 2))",
        "POINT Z (3 4 5)",
        "MULTIPOINT (1 1, 2 5)",
        "LINESTRING (0 0, 2 2, 4 0, 9 9)",
        "GEOMETRYCOLLECTION (POINT (9 9), POLYGON ((0 0, 2 0, 2 2, 0 0)))",
    ]
)


@pytest.mark.parametrize("flavor", ["iso", "extended"])
@pytest.mark.parametrize("copies", [1, 200])
def test_vertices_bounds_and_centres_equal_shapely(flavor, copies):
    geometries = np.tile(KINDS, copies)
    shapes = shapes_from_wkb(pa.array(shapely.to_wkb(geometries, flavor=flavor, output_dimension=4)))
    assert np.array_equal(shapes.xy, shapely.get_coordinates(geometries))
    assert np.array_equal(shapes.bounds, shapely.bounds(geometries))
    assert shapely.dwithin(geometries, shapely.points(shapes.centres), 1e-12).all()


def test_the_centre_is_the_centroid_where_that_lies_inside():
    polygons = cells(50)
    assert shapes_of(polygons).centres == pytest.approx(shapely.get_coordinates(shapely.centroid(polygons)))


def test_missing_and_empty_geometry_has_no_place():
    shapes = shapes_of([None, shapely.Point(), shapely.Polygon(), shapely.Point(1, 2)])
    assert np.isnan(shapes.centres[:3]).all()
    assert shapes.extent == (1, 2, 1, 2)


def test_damaged_geometry_and_too_many_vertices_are_refused(monkeypatch):
    good = KINDS[0].wkb
    with pytest.raises(GeomatchError, match="row 2 is damaged"):
        shapes_from_wkb(pa.array([good, good[:-9]]))
    monkeypatch.setattr(limits, "MAX_VERTICES", 9)
    with pytest.raises(GeomatchError, match="10 vertices"):
        shapes_from_wkb(pa.array([good]))


def test_area_and_perimeter_are_true_on_the_ellipsoid():
    polygons = np.array([shapely.Point(10, lat).buffer(0.3) for lat in (-40, 0, 70)])
    area, perimeter = np.abs([pyproj.Geod(ellps="WGS84").geometry_area_perimeter(p) for p in polygons]).T
    found = measures(shapes_of(polygons, "EPSG:4326"))
    assert (found.area, found.perimeter) == (pytest.approx(area, rel=1e-5), pytest.approx(perimeter, rel=1e-5))
    mercator = shapely.transform(
        polygons, pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform, interleaved=False
    )
    assert true_area(shapes_of(mercator, "EPSG:3857")) == pytest.approx(area, rel=1e-5)
