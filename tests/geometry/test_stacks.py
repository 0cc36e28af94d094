import numpy as np
import pyarrow as pa
import pytest
import shapely

from geomatch import GeomatchError
from geomatch.core import limits
from geomatch.geometry import contiguity
from geomatch.geometry.boxtree import pack
from geomatch.geometry.contiguity import contacts
from geomatch.geometry.nearest import nearest_neighbours
from geomatch.geometry.stacks import shape_keys
from tests.support import cells, links, shapes_of, squares


def touching(geometries):
    a, b = shapely.STRtree(geometries).query(geometries, "dwithin", distance=1e-6)
    return {(i, j) for i, j in zip(a.tolist(), b.tolist(), strict=True) if i != j}


@pytest.mark.parametrize("kind", [lambda x: x, shapely.boundary, shapely.centroid], ids=["polygons", "lines", "points"])
def test_stacked_shapes_touch_each_other_and_all_that_their_shape_touches(kind):
    geometries = kind(cells(20))[np.random.default_rng(0).integers(0, 20, 70)]
    geometries[::3] = shapely.reverse(geometries[::3])
    assert links(contacts(shapes_of(geometries)).graph(False)) == touching(geometries)


def test_a_stack_is_worked_through_once(monkeypatch):
    compared, touch = [], contiguity._touch
    monkeypatch.setattr(contiguity, "_touch", lambda *given: (compared.append(len(given[4])), touch(*given)))
    assert contacts(shapes_of(np.repeat(squares(2, 1), 200))).graph(True).links == 400 * 399
    assert sum(compared) == 1
    monkeypatch.setattr(limits, "MAX_LINKS", 1000)
    with pytest.raises(GeomatchError, match="200 rows have the same shape"):
        contacts(shapes_of(np.repeat(squares(2, 1), 200)))


def test_nearly_the_same_shapes_are_not_held_once_for_each_run(monkeypatch):
    discs = shapely.buffer(shapely.points(np.random.default_rng(0).normal(0, 1e-10, (150, 2))), 20, quad_segs=16)
    whole, held, summed = contacts(shapes_of(discs)), [], contiguity._summed
    monkeypatch.setattr(contiguity, "_HELD", 1000)
    monkeypatch.setattr("geomatch.geometry.boxtree._BATCH", 1000)
    monkeypatch.setattr(
        contiguity, "_summed", lambda found: held.append(sum(len(f[0]) for f in found)) or summed(found)
    )
    folded = contacts(shapes_of(discs))
    assert folded.graph(True).links == 150 * 149 and np.array_equal(folded.border, whole.border)
    assert max(held) < 3 * len(folded.a)


def test_shapes_with_the_same_box_or_vertices_are_no_stack():
    texts = ["POLYGON ((0 0, 1 0, 1 1, 0 0))", "POLYGON ((0 0, 1 1, 0 1, 0 0))", "LINESTRING (0 0, 1 0, 1 1, 0 0)"]
    texts += ["LINESTRING (0 0, 1 0, 1 1)", "LINESTRING (1 0, 1 1, 0 0)", "MULTIPOINT (0 0, 1 1)"]
    texts += ["MULTIPOINT (0 1, 1 0)", "POLYGON ((1 1, 1 0, 0 0, 1 1))"]
    keys = shape_keys(shapes_of(shapely.from_wkt(texts)))
    assert len(set(keys)) == 7 and keys[0] == keys[-1]


def test_small_shapes_inside_a_large_one_are_its_neighbours_but_not_those_in_its_holes_or_bays():
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    star = np.column_stack([np.cos(angles), np.sin(angles)]) * (40 + 25 * np.sin(9 * angles))[:, None]
    large = shapely.MultiPolygon([shapely.Polygon(star) - shapely.box(-9, -9, 9, 9), shapely.box(50, 50, 70, 70)])
    geometries = np.append(shapely.transform(squares(20, 20), lambda xy: xy * 7 - 70), large)
    geometries[:-1] = shapely.buffer(geometries[:-1], -2.5, join_style="mitre")
    assert links(contacts(shapes_of(geometries)).graph(False)) == touching(geometries)


def test_pairs_of_boxes_come_in_bounded_batches():
    boxes = np.tile([0.0, 0, 1, 1], (700, 1))
    sizes = [len(pairs) for pairs in pack(boxes).batches(boxes, 0.0)]
    assert sum(sizes) == 700**2 and max(sizes) < 110_000


@pytest.mark.parametrize("most", [3, 12])
def test_stacked_points_get_their_nearest_and_the_same_links_in_any_order(most):
    rng = np.random.default_rng(most)
    xy = np.repeat(rng.random((25, 2)), rng.integers(1, most + 1, 25), axis=0)
    values = rng.random(len(xy))

    def linked(order):
        table = pa.table({"id": np.arange(len(xy)), "value": values[order]})
        graph = nearest_neighbours(shapes_of(shapely.points(xy[order])), 6, columns=table.columns)
        return {(order[a], order[b]) for a, b in links(graph)}

    found = linked(np.arange(len(xy)))
    assert linked(rng.permutation(len(xy))) == found
    distances = np.linalg.norm(xy[:, None] - xy, axis=2)
    nearest = np.sort(distances)[:, 1:7]
    for row in range(len(xy)):
        assert np.array_equal(np.sort([distances[a, b] for a, b in found if a == row])[:6], nearest[row])
    assert all(distances[a, b] <= max(nearest[a, -1], nearest[b, -1]) for a, b in found)
