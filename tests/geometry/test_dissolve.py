"""Dissolving against GEOS's plain union, and queen weights against its predicates and libpysal, on awkward shapes."""

import geopandas as gpd
import numpy as np
import pytest
import shapely
from libpysal.graph import Graph as Oracle
from shapely import MultiPolygon, Polygon, box

from geomatch.geometry import dissolve as dissolving
from geomatch.geometry import repair
from geomatch.geometry.contiguity import contacts, queen
from geomatch.geometry.measures import tolerance
from tests.geometry.test_overlay import blobs
from tests.support import cells, links, shapes_of, squares

METRES = "EPSG:32632"


def dissolved(polygons, groups=None, count=1, crs=METRES):
    shapes = shapes_of(polygons, crs)
    groups = np.zeros(len(polygons), int) if groups is None else groups
    return dissolving.dissolve(repair.valid_outlines(shapes), groups, count, tolerance(shapes))


def assert_same(union, exact):
    assert union.is_valid
    assert union.symmetric_difference(exact).area <= 1e-7 * exact.area
    assert rings(union) == rings(exact)


def rings(geometry):
    return sorted(shapely.get_num_interior_rings(shapely.get_parts(geometry)).tolist())


def triangles(side):
    corners = shapely.get_coordinates(squares(side, side)).reshape(-1, 5, 2)
    return shapely.polygons(np.concatenate([corners[:, [0, 1, 2]], corners[:, [0, 3, 2]]]))


def bricks():
    return np.array(
        [box(x + y % 2 * 50, y * 30, x + y % 2 * 50 + 100, y * 30 + 30) for y in range(7) for x in range(0, 600, 100)]
    )


def frames(count):
    """Each lies in the hole of the next."""
    boxes = [box(-size, -size, size, size) for size in range(1, count + 1)]
    return np.array([boxes[0], *shapely.difference(boxes[1:], boxes[:-1])])


def detailed():
    """Rings of hundreds of vertices."""
    return shapely.segmentize(squares(5, 5), 1 / 64)


def in_parts():
    return shapely.multipolygons(squares(12, 12).reshape(2, -1).T)


@pytest.fixture
def without_geos(monkeypatch):
    monkeypatch.delattr(dissolving, "_cut_faces")


COVERAGES = {
    "squares": squares(14, 14),
    "triangles": triangles(10),
    "cells": cells(200),
    "frames": frames(12),
    "detailed": detailed(),
    "parts": in_parts(),
}


@pytest.mark.parametrize("name", [*COVERAGES, "bricks"])
def test_any_part_of_a_coverage_is_traced_as_its_union(name, without_geos):
    """Random cells leave holes that touch each other and their shell, and islands in those."""
    polygons = COVERAGES.get(name, bricks())
    rng = np.random.default_rng(0)
    for share in (0.3, 0.5, 0.65, 0.8, 0.9) * 3:
        some = rng.permutation(polygons)[: int(share * len(polygons))]
        some[::2] = shapely.reverse(some[::2])
        assert_same(dissolved(some)[0], shapely.union_all(some))


@pytest.mark.parametrize(
    "polygons",
    [
        [box(0, 0, 9, 9), box(2, 2, 3, 3)],
        [box(0, 0, 9, 9), box(0, 0, 9, 9)],
        [box(0, 0, 9, 9), Polygon([(0, 0), (3, 1), (1, 3)])],
        [box(0, 0, 9, 1), box(4, -4, 5, 4)],
        [box(0, 0, 2, 2), Polygon([(0, 0), (2, 2), (5, -3)])],
        [box(0, 0, 9, 9) - box(1, 1, 8, 8), box(3, 3, 6, 6), box(4, 4, 5, 5)],
        [box(0, 0, 9, 9) - box(4, 4, 5, 5), box(2, 2, 7, 7) - box(3, 3, 6, 6)],
        [box(0, 0, 2, 2), Polygon([(2, 1), (3, 0), (3, 2)])],
    ],
    ids=["inside", "twice", "in a corner", "cross", "through corners", "on an island", "round a hole", "tip on a side"],
)
def test_shapes_that_are_no_coverage_give_their_union(polygons):
    assert_same(dissolved(polygons)[0], shapely.union_all(polygons))


@pytest.mark.parametrize("seed", range(3))
def test_groups_of_polygons_that_overlap_give_their_unions(seed):
    polygons = shapely.transform(blobs(seed), lambda xy: xy * 10_000)
    groups = np.random.default_rng(seed).integers(0, 3, len(polygons))
    for group, union in enumerate(dissolved(polygons, groups, 2)):
        assert_same(union, shapely.union_all(polygons[groups == group]))


def test_vertices_that_differ_leave_no_sliver_and_true_holes_stay():
    wall = np.delete(bricks(), 20)
    corners = shapely.get_coordinates(wall).reshape(-1, 5, 2)[:, :4]
    (part,) = dissolved(shapely.polygons(corners + np.random.default_rng(0).uniform(-3e-4, 3e-4, corners.shape)))[
        0
    ].geoms
    exact = shapely.union_all(wall)
    assert len(part.interiors) == 1
    assert (part.area, part.length) == pytest.approx((exact.area, exact.length), rel=1e-5)


def test_rounding_errors_on_the_edge_of_a_cell_need_no_welding(monkeypatch):
    monkeypatch.delattr(dissolving, "_welded")
    corners = shapely.get_coordinates(squares(9, 9)).reshape(-1, 5, 2)[:, :4] + 0.00025
    shaken = shapely.polygons(corners + np.random.default_rng(0).uniform(-1e-9, 1e-9, corners.shape))
    assert_same(dissolved(shaken)[0], box(0.00025, 0.00025, 9.00025, 9.00025))


@pytest.mark.parametrize(("gap", "parts"), [(0.01, [0]), (1, [0, 1])])
def test_a_narrow_gap_round_an_island_is_filled(gap, parts, without_geos):
    shore = box(0, 0, 1000, 1000) - box(400, 400, 600, 600)
    (union,) = dissolved([shore, box(400 + gap, 400 + gap, 600 - gap, 600 - gap)])
    assert union.is_valid and rings(union) == parts


def test_a_narrow_gap_between_two_shapes_is_filled(without_geos):
    left = Polygon([(0, 0), (100, 0), (99.99, 50), (100, 100), (0, 100)])
    assert_same(dissolved([left, box(100, 0, 200, 100)])[0], box(0, 0, 200, 100))


@pytest.mark.parametrize("many", [0, 1500], ids=["proved", "checked by GEOS"])
def test_empty_invalid_and_lone_rows(many, monkeypatch):
    monkeypatch.setattr(repair, "_MANY_ROWS", many)
    bow = Polygon([(1, 0), (3, 2), (3, 0), (1, 2)])
    raised = shapely.force_3d(box(5, 5, 6, 6), 7)
    line = shapely.LineString([(0, 0), (9, 9)])
    mixed = shapely.GeometryCollection([box(7, 7, 8, 8), line])
    rows = [None, box(0, 0, 1, 2), Polygon(), bow, line, raised, MultiPolygon(), None, mixed]
    unions = dissolved(rows, np.array([0, 0, 0, 0, 0, 1, 1, 2, 3]), 4)
    assert_same(unions[0], box(0, 0, 1, 2) | shapely.make_valid(bow))
    assert unions[1:].tolist() == [box(5, 5, 6, 6), None, box(7, 7, 8, 8)]
    assert repair.valid_outlines(shapes_of(rows, METRES)).repaired == 1


@pytest.mark.parametrize("edge", [180, 360])
def test_the_proof_changes_nothing_where_longitudes_jump(edge, monkeypatch):
    polygons = shapely.transform(
        squares(6, 2), lambda xy: (xy + np.array([356.5, 0])) % 360 + np.array([edge - 360, 0])
    )
    (checked,) = dissolved(polygons, crs="EPSG:4326")
    monkeypatch.setattr(repair, "_MANY_ROWS", 0)
    assert checked.area == 12
    assert_same(dissolved(polygons, crs="EPSG:4326")[0], checked)


@pytest.mark.parametrize("name", COVERAGES)
def test_queen_weights_of_a_coverage_equal_libpysal(name):
    oracle = Oracle.build_contiguity(gpd.GeoSeries(COVERAGES[name]), rook=False)
    assert links(queen(shapes_of(COVERAGES[name], METRES))) == set(oracle.adjacency.index)


@pytest.mark.parametrize("seed", range(3))
def test_queen_weights_link_all_shapes_that_meet(seed):
    overlapping = shapely.segmentize(shapely.transform(shapely.get_parts(blobs(seed)), lambda xy: xy * 100), 2)
    inside = shapely.buffer(shapely.point_on_surface(overlapping), 0.5)
    polygons = np.array([*overlapping, None, *bricks(), Polygon(), *inside, *inside[:3], *frames(3)])
    shapes = shapes_of(polygons, METRES)
    meeting = {(a, b) for a, b in shapely.STRtree(polygons).query(polygons, "dwithin", 1e-3).T.tolist() if a != b}
    assert links(queen(shapes)) == links(contacts(shapes).graph(False)) == meeting


def test_a_border_of_many_stretches_is_measured_whole():
    touching = contacts(shapes_of(detailed(), METRES))
    shared = shapely.intersection(detailed()[touching.a], detailed()[touching.b])
    assert touching.border == pytest.approx(shapely.length(shared))
