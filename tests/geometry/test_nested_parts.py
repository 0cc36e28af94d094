"""Shapes whose outlines never meet are neighbours where one part lies on another."""

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pytest
import shapely
from shapely import MultiPolygon, box

import geomatch
from geomatch.geometry.contiguity import contacts
from geomatch.geometry.shapes import shapes_from_wkb

HOLED = box(0, 0, 10, 10) - box(4, 4, 6, 6)


@pytest.mark.parametrize(
    ("other", "overlaps"),
    [
        (MultiPolygon([box(1, 1, 2, 2), box(20, 20, 30, 30)]), [True]),
        (MultiPolygon([box(4.5, 4.5, 5.5, 5.5), box(20, 20, 30, 30)]), []),
        (box(3, 3, 7, 7), [True]),
        (box(4, 4, 6, 6), [False]),
        (shapely.reverse(box(4, 4, 6, 6)), [False]),
        (shapely.from_wkt("MULTIPOLYGON (EMPTY, ((1 1, 2 1, 2 2, 1 1)))"), [True]),
    ],
    ids=["part inside", "part in the hole", "covers the hole", "fills the hole", "fills it clockwise", "empty part"],
)
def test_a_shape_beside_one_with_a_hole(other, overlaps):
    shapes = shapes_from_wkb(pa.array([HOLED.wkb, None, other.wkb]))
    assert contacts(shapes).overlap.tolist() == overlaps


@pytest.mark.parametrize("rule", ["queen", "rook"])
def test_overlapping_multipolygons_with_holes_have_the_neighbours_that_shapely_finds(rule):
    random = np.random.default_rng(0)
    places = shapely.points(random.integers(0, 12, (80, 3, 2)) * 100 + random.random((80, 3, 2)) * 5)
    radii = random.uniform(5, 90, (80, 3))
    rings = shapely.difference(shapely.buffer(places, radii), shapely.buffer(places, radii * random.random((80, 3))))
    shapes = shapely.union_all(rings, axis=1)
    expected = {(a, b) for a, b in shapely.STRtree(shapes).query(shapes, "intersects").T.tolist() if a != b}
    links = geomatch.neighbours(gpd.GeoDataFrame(geometry=shapes), weights=rule)
    assert set(map(tuple, links.to_numpy()[:, :2].tolist())) == expected
