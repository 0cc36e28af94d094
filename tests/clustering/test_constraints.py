"""Floors, ceilings, balance and compactness, as users ask for them."""

import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import geomatch
from geomatch import GeomatchError
from geomatch.core import progress
from tests.support import GEORGIA, cells, grid_frame, squares


@pytest.fixture(scope="module")
def georgia():
    return geomatch.read(sample="georgia")


def pieces(frame, labels):
    """By GEOS, for which polygons that touch at a corner are two."""
    return shapely.get_num_geometries(frame.dissolve(labels.to_numpy()).geometry.to_numpy()).tolist()


@pytest.mark.parametrize(
    ("method", "options", "sizes", "wss"),
    [
        ("schc", {"k": 7}, [52, 37, 29, 29, 8, 2, 2], 503.769156),
        ("skater", {"k": 7, "floor": "TotPop90=5%"}, [43, 31, 28, 25, 21, 7, 4], 552.927528),
        ("redcap", {"k": 7, "floor": 10}, [57, 29, 21, 19, 13, 10, 10], 567.157025),
        ("azp", {"k": 7}, [72, 34, 23, 21, 6, 2, 1], 440.18945),
        ("maxp", {"floor": "TotPop90=10%"}, [48, 38, 32, 14, 12, 7, 4, 3, 1], 498.172769),
        ("maxp", {"floor": 20}, [31, 28, 20, 20, 20, 20, 20], 507.149139),
    ],
)
def test_the_default_seed_keeps_the_regions_of_the_first_release(georgia, method, options, sizes, wss):
    found = geomatch.cluster(georgia, method, GEORGIA, **options)
    assert found.CL.value_counts().tolist() == sizes
    assert found.attrs["runs"][0]["wss"] == pytest.approx(wss)


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(2, 7), st.sampled_from([0, 0.3, 1]))
def test_all_constraints_hold_at_once_on_any_number_of_threads_and_in_any_row_order(seed, k, compactness):
    rng = np.random.default_rng(seed)
    columns = {"x": rng.normal(size=90), "pop": rng.integers(0, 100, 90), "jobs": rng.random(90)}
    frame = gpd.GeoDataFrame(columns, geometry=cells(90, seed), crs=32632)
    options = {"balance": "pop=4%", "floor": [60 // k, f"jobs={70 / k}%"], "ceiling": 120 // k, "seed": seed}
    labels = geomatch.cluster(frame, "azp", "x", k, compactness=compactness, **options).CL
    sums = frame.assign(rows=1).groupby(labels)[["pop", "jobs", "rows"]].sum()
    assert (abs(sums["pop"] / sums["pop"].mean() - 1) <= 0.04 + 1e-9).all()
    assert sums.jobs.min() >= 0.7 * sums.jobs.mean() and sums.rows.between(60 // k, 120 // k).all()
    assert pieces(frame.set_geometry(frame.buffer(1e-6)), labels) == [1] * k
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(progress, "thread_count", lambda: 1 + seed % 5)
        shuffled = frame.sample(frac=1, random_state=seed)
        assert (
            geomatch.cluster(shuffled, "azp", "x", k, compactness=compactness, **options).CL.sort_index().equals(labels)
        )


def test_corners_hold_a_region_together_only_at_compactness_zero():
    board = gpd.GeoDataFrame({"x": np.indices((6, 6)).sum(axis=0).ravel() % 2}, geometry=squares(6, 6))
    assert pieces(board, geomatch.cluster(board, "azp", "x", 2).CL) == [18, 18]
    assert pieces(board, geomatch.cluster(board, "azp", "x", 2, compactness=0.01).CL) == [1, 1]
    assert set(pieces(board, geomatch.cluster(board, "maxp", "x", floor=6, compactness=0.01).CL)) == {1}


def test_shape_alone_needs_no_variables_and_cuts_a_square_into_quarters():
    found = geomatch.cluster(grid_frame(8), "azp", k=4, balance="0%", compactness=1)
    assert grid_frame(8).dissolve(found.CL.to_numpy()).length.tolist() == [16] * 4
    run = found.attrs["runs"][0]
    assert run["bounds"] == [{"sum_of": "rows", "low": 16, "high": 16, "met": True}]
    assert run["clusters"][0]["sums"] == {"rows": 16} and "bss_tss" not in run


def test_points_and_each_of_several_k_are_balanced(georgia):
    found = geomatch.cluster(
        georgia.set_geometry(georgia.centroid), "azp", GEORGIA, "3,5", balance="5%", compactness=0.5
    )
    for k in (3, 5):
        assert (abs(found[f"CL_k{k}"].value_counts() * k / 159 - 1) <= 0.05).all()


def test_islands_kept_apart_share_the_regions_by_what_they_hold():
    frame = gpd.GeoDataFrame(geometry=[*squares(6, 4), *(shapely.transform(squares(4, 4), lambda xy: xy + 20))])
    labels = geomatch.cluster(frame, "azp", k=4, balance="0%", compactness=1, islands="separate").CL
    assert labels.value_counts().tolist() == [8] * 5 and labels[24:].nunique() == 2


def test_maxp_keeps_floors_and_ceilings(georgia):
    labels = geomatch.cluster(georgia, "maxp", GEORGIA, floor=[8, "TotPop90=2%"], ceiling=12).CL
    assert labels.value_counts().between(8, 12).all() and labels.max() >= 16
    assert georgia.TotPop90.groupby(labels).sum().min() >= 0.02 * georgia.TotPop90.sum()


def test_a_start_is_brought_within_bounds(georgia):
    start = geomatch.cluster(georgia, "schc", GEORGIA, 5, name="start")
    labels = geomatch.cluster(georgia.join(start), "azp", GEORGIA, start="start", balance="10%").CL
    assert labels.value_counts().between(29, 34).all()


@pytest.mark.parametrize("method", ["skater", "redcap"])
def test_a_path_of_nine_is_cut_into_three_threes(method):
    path = gpd.GeoDataFrame({"x": [0, 0, 0, 0, 9, 9, 9, 9, 9]}, geometry=squares(9, 1))
    assert geomatch.cluster(path, method, "x", 3, floor=3).CL.value_counts().tolist() == [3, 3, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 12, "balance": "TotPop90=5%"}, "impossible: one row alone has 648,951"),
        ({"k": 45, "floor": "TotPop90=2%"}, "pass it alone .* at most 36 regions"),
        ({"k": 2, "balance": "0%"}, "no whole number"),
        ({"k": 5, "ceiling": 30}, "ceiling is impossible for k = 5"),
        ({"k": 5, "floor": 31, "ceiling": 30}, "above the ceiling"),
        ({"k": 5, "balance": 5}, "percentage of the mean"),
        ({"k": 5, "compactness": 2}, "from 0 to 1"),
        ({"k": 5, "variables": (), "compactness": 0.9}, "at least one variable"),
        ({"k": 5, "method": "skater", "floor": [5, "TotPop90=1%"]}, "only one column"),
    ],
)
def test_what_cannot_be_is_refused_by_name(georgia, options, message):
    with pytest.raises(GeomatchError, match=message):
        geomatch.cluster(georgia, **{"method": "azp", "variables": GEORGIA, **options})


def test_a_search_that_fails_says_how_near_it_came_and_does_not_say_impossible():
    path = gpd.GeoDataFrame({"pop": [30, 40, 30]}, geometry=squares(3, 1))
    with pytest.raises(
        GeomatchError, match=r"2 of 2 regions missed pop from 45 to 55: loosen the balance to 40%"
    ) as error:
        geomatch.cluster(path, "azp", k=2, balance="pop=10%", compactness=1)
    assert "impossible" not in str(error.value)
    assert geomatch.cluster(path, "azp", k=2, balance="pop=40%", compactness=1).CL.max() == 2
