"""Cutting, locating and dissolving, against GEOS's plain operations."""

import geopandas as gpd
import numpy as np
import pytest
import shapely
from shapely import affinity, box

from geomatch.core.progress import SILENT
from geomatch.geometry import cutting, repair
from geomatch.geometry.crossings import traced
from geomatch.geometry.overlay import Overlapping, locate, overlay
from geomatch.geometry.simple_rings import plainly_valid
from tests.support import shapes_of, squares


def blobs(seed, n=25):
    """Valid polygons of either orientation, with bays, holes and several parts."""
    rng = np.random.default_rng(seed)
    found = []
    for centre in rng.random((n, 2)) * 10:
        discs = shapely.buffer(shapely.points(centre + rng.normal(0, 1, (7, 2))), rng.uniform(0.2, 1.2, 7), quad_segs=2)
        found.append(shapely.union_all(discs[:5]).difference(shapely.union_all(discs[5:]).buffer(-0.15)))
    return np.array([shape.reverse() if i % 2 else shape for i, shape in enumerate(found)])


def valid(geometries):
    return repair.valid_polygons(shapes_of(geometries))


def differs(a, b):
    return shapely.area(shapely.symmetric_difference(a, b)).max()


@pytest.mark.parametrize("seed", range(4))
def test_traced_intersections_are_those_of_geos(seed):
    a, b = blobs(seed), blobs(seed + 10)
    b[:3] = a[0], box(-5, -5, 15, 15).difference(a[1].centroid.buffer(0.3)), affinity.translate(a[2], 1e-12)
    b[3:6] = a[3].buffer(0.1), a[4].buffer(-0.1), a[5].convex_hull.buffer(1).difference(a[5].buffer(0.1))
    i, j = np.nonzero(shapely.intersects(shapely.envelope(a)[:, None], shapely.envelope(b)))
    settled, first_inside, second_inside, found = traced(valid(a).wkb, valid(b).wkb, i, j, 1e-9, SILENT)
    assert (settled.mean() > 0.8, first_inside.any(), second_inside.any()) == (True, True, True)
    found[first_inside], found[second_inside] = a[i[first_inside]], b[j[second_inside]]
    found[shapely.is_missing(found)] = shapely.Polygon()
    assert shapely.is_valid(found).all()
    assert differs(found[settled], shapely.intersection(a[i], b[j])[settled]) < 1e-10


@pytest.mark.parametrize("many", [0, 10**9])
def test_every_way_of_cutting_gives_every_intersection(monkeypatch, many):
    monkeypatch.setattr(cutting, "_MANY_PAIRS", many)
    monkeypatch.setattr(cutting, "_MANY_VERTICES", 8)
    monkeypatch.setattr(cutting, "_PAIRS_A_TASK", 50)
    a, b = np.append(squares(12, 12), [None, box(-9, -9, 20, 20)]), np.append(blobs(1), box(2, 2, 5, 5))
    cuts = cutting.cut(valid(a), valid(b), np.inf, 1e-9)
    table = np.zeros((len(a), len(b)))
    table[cuts.a, cuts.b] = shapely.area(cuts.geometries)
    np.testing.assert_allclose(table, np.nan_to_num(shapely.area(shapely.intersection(a[:, None], b))), atol=1e-10)


def test_pieces_shares_and_the_ground_of_one_layer_alone():
    bowtie = shapely.Polygon([(4, 0), (6, 2), (6, 0), (4, 2)])
    first = [box(0, 0, 2, 2), shapely.force_3d(box(2, 0, 4, 2)), None, bowtie]
    found = overlay(shapes_of(first), shapes_of([box(1, 0, 2.5, 2), box(2.5, 0, 9, 2)]))
    assert list(zip(found.first.rows, found.second.rows, strict=True)) == [(0, 0), (1, 0), (1, 1), (3, 1)]
    assert found.area.tolist() == [2, 1, 3, 2]
    assert found.first.shares.tolist() == [0.5, 0.25, 0.75, 1]
    assert (found.first.alone, found.second.alone, found.first.repaired) == (2, 8, 1)
    assert set(shapely.get_type_id(shapely.from_wkb(found.wkb.to_numpy()))) == {shapely.GeometryType.MULTIPOLYGON}


@pytest.mark.parametrize("longitude", [10, 180])
@pytest.mark.parametrize("turned", [False, True])
def test_layers_in_two_crs_meet_also_across_the_date_line(longitude, turned):
    local = f"+proj=laea +lat_0=-17 +lon_0={longitude} +datum=WGS84"
    rows = gpd.GeoSeries(shapely.transform(squares(3, 1), lambda xy: (xy - [1.5, 0]) * 1e4), crs=local)
    zones = [box(longitude - 180, -90, longitude - 150, 90), box(longitude - 20, -80, longitude, 80)]
    zones.append(box(-180, -80, -160, 80) if longitude == 180 else box(10, -80, 30, 80))
    layers = [shapes_of(rows.values, local), shapes_of(zones[longitude == 180 :], 4326)]
    found = overlay(*layers[:: -1 if turned else 1])
    np.testing.assert_allclose(found.area, [1e8, 5e7, 5e7, 1e8], rtol=1e-4)


def test_a_zone_that_is_split_at_the_date_line_gives_one_piece():
    zone = shapely.multipolygons([box(179, 0, 180, 1), box(-180, 0, -179, 1)])
    found = overlay(shapes_of([box(179.5, 0, 180.5, 1)], 4326), shapes_of([zone], 4326))
    assert (found.first.shares.tolist(), found.second.shares.tolist()) == ([1], [pytest.approx(0.5)])


def test_a_row_takes_the_zone_that_holds_most_of_it():
    zones = shapes_of([box(0, 0, 4, 1), box(4, 0, 7, 1), box(7, 0, 10.5, 1)])
    rows = shapes_of([box(0, 0, 10, 1), box(3, 0, 5, 1), box(10, 0, 12, 1), box(0, 1, 1, 2), None])
    located, each = locate(rows, zones), np.arange(3)
    assert np.array(located.best(each)).tolist() == [[0, 0, 2, -1, -1], [0.4, 0.5, 0.25, 0, 0]]
    assert np.array(located.best(np.array([0, 1, 1])))[:, 0].tolist() == [1, 0.6]
    points = shapes_of(shapely.points([[5, 0.5], [4, 0.5], [20, 0]]))
    assert locate(points, zones).best(each)[0].tolist() == [1, 0, -1]
    line = shapes_of([shapely.LineString([(3, 0.5), (7, 0.5)])])
    assert np.array(locate(line, zones).best(each)).tolist() == [[1], [0.75]]


@pytest.mark.parametrize("other", [box(1, 0, 3, 2), box(0, 0, 2, 2), box(0.5, 0.5, 1, 1)])
def test_zones_that_overlap_are_refused_and_a_sliver_is_not(other):
    rows = shapes_of(squares(4, 2))
    with pytest.raises(Overlapping, match="Rows 1 and 2"):
        locate(rows, shapes_of([box(0, 0, 2, 2), other]))
    assert len(overlay(rows, shapes_of([box(0, 0, 2, 2), box(1.999, 0, 4, 2)])).area) == 10


def test_the_quick_proof_passes_most_valid_rings_and_no_invalid_one():
    rng = np.random.default_rng(0)
    on_a_grid = [shapely.Polygon(rng.integers(0, 4, (n, 2))) for n in rng.integers(3, 8, 1500)]  # touch, fold, repeat
    angles = np.sort(rng.random((300, 30)), axis=1) * 2 * np.pi + rng.normal(0, 0.01, (300, 30))
    stars = shapely.polygons(np.stack([np.cos(angles), np.sin(angles)], 2) * rng.uniform(0.5, 1, (300, 30, 1)))
    holed = shapely.Polygon(box(0, 0, 1, 1).exterior, [box(5, 5, 6, 6).exterior])
    layer = np.array([*on_a_grid, *stars, holed, shapely.MultiPolygon([box(0, 0, 2, 2), box(1, 1, 3, 3)])])
    proven, truth = plainly_valid(shapes_of(layer), slice(0, len(layer)), 1e-9), shapely.is_valid(layer)
    assert not proven[~truth].any()
    assert proven[1500:1800].tolist() == truth[1500:1800].tolist() != [True] * 300
    assert valid(layer).repaired == np.count_nonzero(~truth)
