import geopandas as gpd
import numpy as np
import pytest
import shapely
from scipy.stats import zscore

import geomatch
from geomatch import GeomatchError
from tests.support import grid_frame, squares, turned


@pytest.mark.parametrize("method", ["schc", "skater", "azp"])
@pytest.mark.parametrize("width", [1, 45], ids=["with islands", "round the world"])
def test_turning_a_layer_about_the_pole_changes_no_region(method, width):
    rows = np.flatnonzero(np.arange(64) // 8 != 5)
    polygons = shapely.transform(squares(8, 8)[rows], lambda xy: (xy - (4, 0)) * (width, 1.1))
    frame = grid_frame(8).iloc[rows].set_geometry(polygons, crs=4326).round(0)
    before = geomatch.cluster(frame, method, "pop,u,v", 5)
    for degrees, cut in ((180, True), (178.3, True), (181.7, False)):
        after = frame.set_geometry(turned(polygons, degrees, cut), crs=4326)
        assert geomatch.cluster(after, method, "pop,u,v", 5).equals(before)


def test_moving_a_projected_grid_along_or_across_the_date_line_changes_no_compact_region():
    edge, rng = 20037508.342789244, np.random.default_rng(1)
    xs, ys = (np.arange(-4, 5) * (1e5 + rng.uniform(-5e3, 5e3, 9)) for _ in "xy")
    x, y = np.arange(64) % 8, np.arange(64) // 8

    def regions(east):
        east = np.where(xs[x] + east < edge, east, east - 2 * edge)
        frame = grid_frame(8).set_geometry(shapely.box(xs[x] + east, ys[y], xs[x + 1] + east, ys[y + 1]), crs=3857)
        return geomatch.cluster(frame, "azp", [], 5, compactness=1)

    assert regions(0).equals(regions(edge)) and regions(0).equals(regions(1234567.89))


@pytest.mark.parametrize("method", ["schc", "skater", "azp"])
@pytest.mark.parametrize("each", [4, 10])
def test_stacked_points_give_the_same_regions_in_any_order(method, each):
    rng = np.random.default_rng(0)
    points = shapely.points(np.repeat(rng.integers(0, 30, (20, 2)), each, axis=0))
    frame = gpd.GeoDataFrame({name: rng.normal(size=len(points)) for name in "uv"}, geometry=points)
    shuffled = frame.sample(frac=1, random_state=1)
    found = geomatch.cluster(shuffled, method, "u,v", 6).sort_index()
    assert found.equals(geomatch.cluster(frame, method, "u,v", 6))


@pytest.mark.parametrize("standardize", ["z", "mad", "range"])
def test_a_variable_of_tiny_numbers_counts_like_any_other(grid, standardize):
    tiny = grid.assign(u=grid.u * 1e-170)
    found, expected = (geomatch.cluster(frame, "schc", "u,v", 4, standardize=standardize) for frame in (tiny, grid))
    assert found.equals(expected)
    assert found.attrs["runs"][0]["bss_tss"] == pytest.approx(expected.attrs["runs"][0]["bss_tss"])
    assert geomatch.read(tiny, derive="score=z(u)").score.tolist() == pytest.approx(zscore(grid.u, ddof=1).tolist())
    with pytest.raises(GeomatchError, match="differ too little"):
        geomatch.cluster(tiny, "kmeans", "u", 4, standardize="none")


def test_a_verb_that_measures_says_once_that_metres_were_not_taken_as_degrees(grid):
    metres, notes = grid.set_geometry(grid.scale(1000, 1000, origin=(0, 0))).set_crs(4326, allow_override=True), []
    found = geomatch.validate(metres, "CLa", "u,v", notify=notes.append)
    assert found.clusters.ipq.tolist() == pytest.approx([4 * np.pi * 18 / 18**2] * 2)
    assert sum("taken as planar" in note for note in notes) == 1
