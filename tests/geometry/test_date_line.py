import numpy as np
import pyarrow as pa
import pyproj
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from geomatch.geometry.bridges import bridges
from geomatch.geometry.contiguity import contacts
from geomatch.geometry.measures import true_area
from geomatch.geometry.nearest import nearest_neighbours
from geomatch.geometry.shapes import shapes_from_wkb
from geomatch.stats.compactness import isoperimetric_quotients
from tests.support import cells, labels_of, links, shapes_of, squares, turned

GEOD = pyproj.Geod(ellps="WGS84")
ISLANDS = shapely.box([-3, 11.2, 11.9], [51, 53, 58], [-2, 11.6, 13], [52, 54, 59])
LAYERS = {
    "cells": np.append(shapely.transform(cells(30), lambda xy: xy / 100 + (0, 50)), ISLANDS),
    "grid": shapely.transform(squares(6, 4), lambda xy: xy + np.array([0, 20])),
    "round the world": shapely.transform(squares(12, 3), lambda xy: xy * (30, 10) - (180, 5)),
}


def everything(polygons):
    shapes = shapes_of(polygons, "EPSG:4326")
    found = contacts(shapes)
    graph = found.graph(False)
    neighbours = [graph, found.graph(True), nearest_neighbours(shapes, 3), nearest_neighbours(shapes, 6)]
    compactness = isoperimetric_quotients(labels_of(np.arange(len(polygons)) // 12), shapes, found)
    joins = bridges(shapes, graph.components).tolist()
    return [*map(links, neighbours), joins], np.append(true_area(shapes), compactness), shapes.centroids


@pytest.mark.parametrize("cut", [False, True], ids=["edges jump", "cut at 180"])
@pytest.mark.parametrize("layer", LAYERS)
@settings(max_examples=8)
@given(degrees=st.sampled_from([177.0, 180.0, 168.5, -185.0]) | st.integers(1650, 1850).map(lambda x: x / 10 + 0.03))
def test_turning_a_layer_about_the_pole_changes_no_neighbour_or_area(layer, cut, degrees):
    neighbours, sizes, centroids = everything(LAYERS[layer])
    after = everything(turned(LAYERS[layer], degrees, cut))
    assert after[0] == neighbours
    assert after[1] == pytest.approx(sizes, rel=1e-4)
    assert (after[2] - centroids - (degrees, 0) + 180) % 360 - 180 == pytest.approx(0, abs=1e-9)


def test_a_layer_across_180_is_drawn_in_one_piece_and_a_world_map_keeps_its_edges():
    fiji = turned(shapely.box([-3, -1, 1], -18, [-1, 1, 1.5], -16), 180, cut=True)
    shapes = shapes_of(fiji, "EPSG:4326")
    assert shapes.extent == (177, -18, 181.5, -16)
    assert np.array_equal(shapely.bounds(shapes.geometries(np.arange(3))), shapes.bounds)
    assert shapes.wkb.to_pylist() == shapely.to_wkb(fiji).tolist()
    assert shapes_from_wkb(shapes.wkb, 4326, middle=-170).extent == (-183, -18, -178.5, -16)
    cities = shapely.points([-170, -150, -100, -60, -20, 10, 50, 90, 130, 175], 0)
    assert shapes_of(cities, "EPSG:4326").extent == (-170, 0, 175, 0)


def test_longitudes_from_0_to_360_meet_at_greenwich():
    shapes = shapes_of(shapely.box([359, 0], 50, [360, 1], 51), "EPSG:4326")
    assert (links(contacts(shapes).graph(True)), shapes.extent) == ({(0, 1), (1, 0)}, (-1, 50, 1, 51))


def test_web_mercator_wraps_too():
    project = pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform
    degrees = shapely.box([179, -180], 10, [180, -179], 11)
    shapes = shapes_of(shapely.transform(degrees, project, interleaved=False), "EPSG:3857")
    assert links(contacts(shapes).graph(True)) == {(0, 1), (1, 0)}
    assert shapes.extent[2] - shapes.extent[0] == pytest.approx(2 * 111_319.49)
    assert true_area(shapes) == pytest.approx(true_area(shapes_of(degrees, "EPSG:4326")))


def test_a_ring_about_a_pole_holds_the_cap():
    lon = np.arange(-175.0, 180, 5)
    cap = shapely.Polygon(np.column_stack([lon, np.full(len(lon), -80)]))
    expected = true_area(shapes_of([shapely.box(-180, -90, 180, -80)], "EPSG:4326"))
    assert expected == pytest.approx(abs(GEOD.polygon_area_perimeter(np.arange(360), [-80] * 360)[0]), rel=1e-3)
    rim = pyproj.Transformer.from_crs(4326, 3031, always_xy=True).transform(np.arange(3600) / 10, np.full(3600, -80))
    polar = shapely.Polygon(np.column_stack(rim))
    for shapes in (shapes_of([cap], "EPSG:4326"), shapes_of([polar], "EPSG:3031")):
        assert true_area(shapes) == pytest.approx(expected)


@pytest.mark.parametrize("others", [[], [shapely.box(-180, -90, 180, -80)]], ids=["alone", "on a world map"])
def test_an_island_is_linked_to_the_one_just_across_180(others):
    islands = shapely.box([179.7, -179.8, 172, 170], 52, [179.9, -179.6, 172.5, 171.9], 52.2)
    components = np.array([0, 1, 0, 0] + [-1] * len(others))
    assert bridges(shapes_of([*islands, *others], "EPSG:4326"), components).tolist() == [[1, 0]]


@pytest.mark.parametrize("crs", ["EPSG:4326", "OGC:CRS84", "EPSG:4269"])
def test_metres_labelled_as_degrees_are_planar_and_it_says_so(crs):
    metres = shapely.transform(squares(4, 4), lambda xy: xy * 1000 + (500_000, 4_000_000))
    shapes = shapes_from_wkb(pa.array(shapely.to_wkb(metres)), crs)
    assert true_area(shapes) == pytest.approx(1e6)
    assert isoperimetric_quotients(labels_of([1] * 16), shapes, contacts(shapes)) == pytest.approx(np.pi / 4)
    assert {b for a, b in links(nearest_neighbours(shapes, 2)) if a == 0} == {1, 4}
    assert "taken as planar" in shapes.notes[0]
    assert not shapes_of(squares(4, 4), crs).notes
