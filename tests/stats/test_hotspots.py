"""Hot spots against enumeration, pygeoda and esda, and what must not change them."""

from itertools import combinations

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import false_discovery_control

import geomatch


def lattice(columns, values):
    rows = np.arange(len(values))
    x = rows % columns
    y = rows // columns
    return gpd.GeoDataFrame({"x": values}, geometry=shapely.box(x, y, x + 1, y + 1), crs=32632)


def hills(side=20, seed=0):
    rows = np.arange(side * side)
    waves = np.sin(rows % side / 3) * np.cos(rows // side / 3)
    return lattice(side, np.exp(0.6 * waves + np.random.default_rng(seed).normal(0, 0.3, len(rows))))


def spots(frame, **settings):
    return geomatch.hotspots(frame, "x", name="H", **settings)


@pytest.mark.parametrize(
    "tenths",
    [[3, 14, 15, 92, 65, 35, 89, 79, 32, 38, 46, 26], [1, 2, 3, 0, 3, 1, 2, 0, 0, -3, 1, 2], [0] * 9 + [1] * 3],
    ids=["distinct", "sums that tie in decimals", "binary"],
)
@pytest.mark.parametrize("columns", [3, 12])
def test_p_is_that_of_every_choice_of_neighbours(tenths, columns):
    tenths = np.array(tenths)
    frame = lattice(columns, tenths / 10)
    expected = []
    for row, shape in enumerate(frame.geometry):
        neighbours = tenths[frame.touches(shape)]
        sums = np.array([sum(drawn) for drawn in combinations(np.delete(tenths, row), len(neighbours))])
        expected.append(min(np.mean(sums >= neighbours.sum()), np.mean(sums <= neighbours.sum())))
    np.testing.assert_allclose(spots(frame, draws=400_000).H_p, expected, atol=0.004)


def test_a_row_that_touches_all_others_ties_with_every_draw():
    assert spots(lattice(3, np.arange(9.0) ** 2), draws=100).H_p[4] == 1


@pytest.mark.parametrize("draws", [99, 1000])
def test_every_row_has_all_its_draws(draws):
    counts = spots(hills(), draws=draws).H_p * (draws + 1)
    np.testing.assert_allclose(counts, counts.round())
    assert counts.min() == pytest.approx(1)


@pytest.mark.parametrize("statistic", ["moran", "gi"])
def test_labels_and_p_are_those_of_pygeoda(statistic, tmp_path):
    pygeoda = pytest.importorskip("pygeoda")
    frame = hills()
    frame.to_file(tmp_path / "a.shp")
    weights = pygeoda.queen_weights(pygeoda.open(str(tmp_path / "a.shp")))
    peer = pygeoda.local_moran if statistic == "moran" else pygeoda.local_gstar
    theirs = peer(weights, frame.x.tolist(), permutations=19_999, permutation_method="lookup")
    words = ["High-High", "Low-Low", "Low-High", "High-Low"] if statistic == "moran" else ["High", "Low"]
    labels = np.array(["Not significant", *words])[list(theirs.lisa_clusters())]
    ours = spots(frame, statistic=statistic, significance=0.05)
    np.testing.assert_allclose(ours.H_p, theirs.lisa_pvalues(), atol=0.02)
    is_clear = abs(ours.H_p - 0.05) > 0.006
    assert ours.H[is_clear].tolist() == labels[is_clear].tolist()
    assert ours.H.nunique() == len(words) + 1


def test_labels_and_p_are_those_of_esda():
    esda = pytest.importorskip("esda")
    from libpysal.weights import lat2W

    frame = hills()
    values = frame.x.to_numpy()
    ours = spots(frame, significance=0.05, weights="rook")
    is_marked = ours.H_p <= 0.05
    moran = esda.Moran_Local(values, lat2W(20, 20), permutations=0)
    quadrants = np.array(["", "High-High", "Low-High", "Low-Low", "High-Low"])[moran.q]
    assert ours.H[is_marked].tolist() == quadrants[is_marked].tolist()
    gi = esda.G_Local(values, lat2W(20, 20), transform="B", star=True, permutations=0)
    ours_gi = spots(frame, significance=0.05, weights="rook", statistic="gi")
    assert ours_gi.H[is_marked].tolist() == np.where(gi.Zs > 0, "High", "Low")[is_marked].tolist()


def test_the_default_is_benjamini_and_hochberg_on_twice_p():
    ours = spots(hills())
    expected = false_discovery_control(np.minimum(2 * ours.H_p, 1)) <= 0.05
    assert 0 < expected.sum() < (ours.H_p <= 0.05).sum()
    assert (ours.H != "Not significant").tolist() == expected.tolist()


@pytest.mark.parametrize("decimals", [0, 6], ids=["ties", "distinct"])
def test_chance_marks_as_many_as_is_said(decimals):
    rng = np.random.default_rng(0)
    values = (rng.random(900) ** 8).round(decimals)
    facts = [spots(lattice(30, rng.permutation(values)), draws=9999).attrs for _ in range(20)]
    marked = np.mean([each["rules"]["0.05"]["marked"] for each in facts])
    assert marked == pytest.approx(facts[0]["rules"]["0.05"]["by_chance"], rel=0.2)
    assert sum(each["rules"]["fdr"]["marked"] > 0 for each in facts) <= 3


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_the_order_of_the_rows_changes_nothing(decimals):
    frame = hills()
    frame["x"] = frame.x.round(decimals)
    shuffled = spots(frame.sample(frac=1, random_state=1), draws=999, significance=0.05)
    pd.testing.assert_frame_equal(shuffled.sort_index(), spots(frame, draws=999, significance=0.05), check_exact=True)


@pytest.mark.parametrize("factor", [1e-300, 1e300])
def test_the_unit_changes_nothing(factor):
    frame = hills()
    pd.testing.assert_frame_equal(spots(frame.assign(x=frame.x * factor)), spots(frame))


def test_rows_without_a_value_are_as_if_absent_and_islands_have_no_label():
    frame = hills()
    frame.loc[[1, 20, 21, 150], "x"] = np.nan
    ours = spots(frame)
    assert ours.index[ours.H.isna()].tolist() == ours.index[ours.H_p.isna()].tolist() == [0, 1, 20, 21, 150]
    pd.testing.assert_frame_equal(ours[frame.x.notna()], spots(frame.dropna()))


def test_a_row_at_the_mean_is_neither_high_nor_low():
    values = np.repeat([0.1, 0.3], 50)
    values[[11, 88]] = 0.2
    ours = spots(lattice(10, values), significance=0.05)
    assert ours.H_p[[11, 88]].max() < 0.05
    assert ours.H[[11, 12, 87, 88]].tolist() == ["Not significant", "Low-Low", "High-High", "Not significant"]


def test_batches_of_rows_change_nothing(monkeypatch):
    whole = spots(hills(), draws=999)
    monkeypatch.setattr("geomatch.stats.hotspots._BATCH", 37)
    pd.testing.assert_frame_equal(spots(hills(), draws=999), whole, check_exact=True)
