import geopandas
import numpy as np
import pyproj
import pytest
import shapely
from libpysal.graph import Graph as Oracle
from scipy.sparse.csgraph import minimum_spanning_tree

from geomatch.geometry.bridges import bridges
from geomatch.geometry.contiguity import contacts
from geomatch.geometry.nearest import nearest_neighbours
from tests.support import cells, links, shapes_of, squares


def neighbours(geometries, rook=False, crs="EPSG:32632"):
    return {(a, b) for a, b in links(contacts(shapes_of(geometries, crs)).graph(rook)) if a < b}


@pytest.mark.parametrize("rook", [False, True])
@pytest.mark.parametrize("polygons", [squares(7, 5), cells(300)], ids=["squares", "cells"])
def test_weights_equal_libpysal_where_vertices_are_shared(polygons, rook):
    oracle = Oracle.build_contiguity(geopandas.GeoSeries(polygons), rook=rook, strict=True)
    assert neighbours(polygons, rook) == {(a, b) for a, b in oracle.adjacency.index if a < b}


@pytest.mark.parametrize(
    ("crs", "scale", "noise"), [("EPSG:4326", 1e-3, 1e-12), ("EPSG:32632", 1, 1e-4), (None, 1e4, 1e-4)]
)
@pytest.mark.parametrize("rook", [False, True])
def test_vertices_that_differ_within_the_tolerance_change_nothing(crs, scale, noise, rook):
    rng = np.random.default_rng(0)
    clean = shapely.transform(squares(9, 9), lambda xy: xy * 100 * scale)
    shaken = [shapely.Polygon(p.exterior.coords[:-1] + rng.uniform(-noise, noise, (4, 2))) for p in clean]
    assert neighbours(shaken, rook, crs) == neighbours(clean, rook, crs)
    assert len(neighbours(clean, rook, crs)) == (144 if rook else 272)


@pytest.mark.parametrize(
    ("other", "queen", "rook"),
    [
        (shapely.box(10, 3, 12, 5), True, True),
        (shapely.box(10.0005, 3, 12, 5), True, True),
        (shapely.box(10.003, 3, 12, 5), False, False),
        (shapely.Polygon([(10, 5), (12, 4), (12, 6)]), True, False),
        (shapely.box(8, 8, 12, 12), True, True),
        (shapely.box(4, 4, 5, 5), True, True),
        (None, False, False),
    ],
    ids=["T-junction", "half a mm", "3 mm", "point on edge", "overlap", "inside", "no geometry"],
)
def test_shapes_need_share_no_vertex(other, queen, rook):
    pair = [shapely.box(0, 0, 10, 10), other]
    assert (bool(neighbours(pair)), bool(neighbours(pair, True))) == (queen, rook)


def test_an_island_in_a_lake_touches_nothing():
    assert not neighbours([shapely.box(0, 0, 9, 9) - shapely.box(2, 2, 7, 7), shapely.box(4, 4, 5, 5)])


def test_nearest_neighbours_use_true_distances_across_the_date_line():
    rng = np.random.default_rng(1)
    lon, lat = (rng.uniform(170, 190, 80) + 180) % 360 - 180, rng.uniform(70, 80, 80)
    i, j = np.indices((80, 80))
    nearest = np.argsort(pyproj.Geod(ellps="WGS84").inv(lon[i], lat[i], lon[j], lat[j])[2], axis=1)[:, 1:4]
    expected = {pair for a in range(80) for b in nearest[a].tolist() for pair in ((a, b), (b, a))}
    assert links(nearest_neighbours(shapes_of(shapely.points(lon, lat), "EPSG:4326"), 3)) == expected


def test_coincident_points_each_get_k_neighbours():
    assert np.diff(nearest_neighbours(shapes_of(shapely.points(np.zeros((20, 2)))), 3).indptr).min() == 3


def test_islands_are_linked_by_the_shortest_gaps_between_shapes():
    polygons = shapely.buffer(cells(40, 3), -np.random.default_rng(0).uniform(1, 12, 40))
    gaps = shapely.distance(polygons[:, None].copy(), polygons)
    found = bridges(shapes_of(polygons), np.arange(40))
    assert len(found) == 39
    assert gaps[tuple(found.T)].sum() == pytest.approx(minimum_spanning_tree(gaps).sum())
