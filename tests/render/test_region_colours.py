"""Many connected regions get a few colours, and borders among points end where the points do."""

import geopandas as gpd
import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist

import geomatch
from geomatch.api.loading import load
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import NOT_CLUSTERED, colours
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.patches import border_image
from geomatch.render.maps.raster import Raster
from geomatch.render.page.legends import page_legend
from geomatch.steps.apply import apply
from geomatch.steps.style import Restyle

SIDE = 30
CELLS = np.array([(x, y) for y in range(SIDE) for x in range(SIDE)])


def layer(seed, k=70):
    """CLa and CLb are the cells nearest to k seeds, which move a little between them. CLs is scattered."""
    rng = np.random.default_rng(seed)
    seeds = CELLS[rng.choice(len(CELLS), k, replace=False)] + rng.uniform(-0.2, 0.2, (k, 2))
    moved = rng.permutation(seeds + rng.normal(0, 0.6, (k, 2)))
    columns = {
        "CLa": cdist(CELLS, seeds).argmin(axis=1),
        "CLb": cdist(CELLS, moved).argmin(axis=1),
        "CLs": rng.integers(40, size=len(CELLS)),
    }
    return gpd.GeoDataFrame(columns, geometry=shapely.box(*CELLS.T, *(CELLS + 1).T), crs=3857)


def tints(document, name):
    column = document.find(name)
    return dict(zip(document.all_labels(column).values, colours(document, column), strict=True))


def touching(frame, name):
    first, second = frame[name].to_numpy()[frame.sindex.query(frame.geometry, "intersects")]
    return {(a, b) for a, b in zip(first.tolist(), second.tolist(), strict=True) if a != b}


@pytest.mark.parametrize("seed", range(6))
def test_neighbours_differ_and_counterparts_share_where_they_can(seed):
    frame = layer(seed, 40 + 30 * seed)
    document = load(frame).document
    first, second = tints(document, "CLa"), tints(document, "CLb")
    for name, tint in (("CLa", first), ("CLb", second)):
        assert len(set(tint.values())) <= 12
        assert all(tint[a] != tint[b] for a, b in touching(frame, name))
    shared = frame.groupby(["CLa", "CLb"]).size()
    sizes = frame.CLa.value_counts(), frame.CLb.value_counts()
    pairs = [(a, b) for (a, b), size in shared.items() if size > 2 / 3 * max(sizes[0][a], sizes[1][b])]
    borders = touching(frame, "CLb")
    for a, b in pairs:
        assert second[b] == first[a] or first[a] in {second[other] for one, other in borders if one == b}
    assert np.mean([second[b] == first[a] for a, b in pairs]) > 0.8


@pytest.mark.parametrize("seed", range(6))
def test_the_users_colours_win_and_move_only_a_neighbours(seed):
    frame = layer(seed)
    document = load(frame).document
    before = tints(document, "CLa")
    borders = sorted(touching(frame, "CLa"))
    picks = np.random.default_rng(seed).choice(len(borders), 6)
    given = {borders[i][0]: before[borders[i][1]] for i in picks} | {0: "#000000"}
    column = document.find("CLa")
    document = apply(document, Restyle(column, colours={str(label): tint for label, tint in given.items()}))
    after = tints(document, "CLa")
    assert after | given == after
    assert all(after[a] != after[b] or {a, b} <= set(given) for a, b in borders)
    for region in {region for region in after if after[region] != before[region]} - set(given):
        assert before[region] in {after[b] for a, b in borders if a == region}
    drawn = theme(document, ClusterMap(column))
    assert set(range(70)) - drawn.unlisted == set(given)


def test_only_many_connected_regions_share_colours():
    document = load(layer(0)).document
    assert len(set(tints(document, "CLs").values())) == 40
    assert len(set(tints(load(layer(0, 30)).document, "CLa").values())) == 30
    assert len(set(tints(load(layer(0, 31)).document, "CLa").values())) <= 12
    assert len(set(tints(load(layer(0).drop(columns="geometry")).document, "CLa").values())) == 70


def test_weights_and_a_subset_change_no_colour_and_few_regions_are_listed():
    frame = layer(1)
    usual = tints(load(frame, ignore="3").document, "CLa")
    document = load(frame, weights="knn:3", where="CLa < 9", ignore="3").document
    assert usual[3] == NOT_CLUSTERED
    assert tints(document, "CLa") == {label: usual[label] for label in range(9)}
    drawn = theme(document, ClusterMap(document.find("CLa")))
    assert not drawn.unlisted and drawn.note == "8 regions in the subset. Colour only tells neighbours apart"


def test_the_page_lists_no_region():
    document = load(layer(2)).document
    legend = page_legend(document, document.find("CLa"))
    assert "neighbours apart" in legend.note and not any(entry.is_listed for entry in legend.entries)
    assert [entry.colour for entry in legend.entries] == list(tints(document, "CLa").values())


def test_a_border_among_points_is_thin_and_ends_with_them():
    frame = gpd.GeoDataFrame(geometry=shapely.points(CELLS), crs=3857)
    shapes = load(frame).document.shapes()
    raster = Raster(shapes, Camera.showing(shapes, (-20, -20, 49, 49), 280, 280))
    line = border_image(raster, (CELLS[:, 0] < 15).astype(int)) >> 24 > 100
    points = np.flatnonzero((raster.plain_rows >= 0).any(axis=1))
    drawn = np.flatnonzero(line.any(axis=1))
    assert abs(drawn[0] - points[0]) <= 3 and abs(drawn[-1] - points[-1]) <= 3
    assert line.sum(axis=1)[drawn].mean() < 2


def test_a_subset_that_cuts_a_region_in_two_does_not_make_it_broken():
    strip = gpd.GeoDataFrame(
        {"id": range(12), "x": [0.0] * 6 + [9.0] * 6}, geometry=[shapely.box(i, 0, i + 1, 1) for i in range(12)]
    )
    strip.loc[11, "geometry"] = shapely.box(0, 1, 11, 2)
    document = geomatch.open(strip).cluster("azp", "x", 2, balance="5%").subset("id != 2")._source.document
    drawn = theme(document, ClusterMap(document.find("CL")))
    assert "Rows of whole clusters" in drawn.note
    assert "parts" not in drawn.note
