"""Positions and lengths on the ellipsoid, against PROJ."""

import numpy as np
import pytest
import shapely
from pyproj import CRS, Geod, Transformer

from geomatch.geometry.measures import in_space, measures
from tests.support import shapes_of

LON = np.array([-170.0, -60, 10, 120])
LAT = np.array([-75.0, 0, 45, 80])


def test_points_in_space_are_geocentric_coordinates():
    geocentric = Transformer.from_crs(4979, 4978, always_xy=True).transform(LON, LAT, np.zeros(4))
    points = shapes_of(shapely.points(LON, LAT), CRS(4326))
    assert in_space(points) == pytest.approx(np.column_stack(geocentric), abs=1e-3)


def test_perimeters_of_small_boxes_are_geodesic_at_any_latitude():
    boxes = shapely.box(LON, LAT, LON + 0.01, LAT + 0.05)
    expected = [Geod(ellps="WGS84").geometry_length(box) for box in boxes]
    assert measures(shapes_of(boxes, CRS(4326))).perimeter == pytest.approx(expected, rel=1e-6)
