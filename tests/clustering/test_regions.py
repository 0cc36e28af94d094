import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch import GeomatchError
from tests.support import GEORGIA, cells, grid_frame, squares

EXACT = ["schc", "skater", "redcap"]


def layer(n, seed):
    rng = np.random.default_rng(seed)
    columns = {"x": rng.normal(size=n), "y": rng.normal(size=n), "pop": rng.integers(0, 100, n)}
    return gpd.GeoDataFrame(columns, geometry=cells(n, seed), crs=32632)


def regions(frame, method, k=None, **options):
    return geomatch.cluster(frame, method, ["x", "y"], k, **options)["CL"]


def parts(frame, labels):
    return [shapely.get_num_geometries(shape.buffer(1e-6)) for shape in frame.dissolve(labels.to_numpy()).geometry]


@pytest.mark.parametrize(("n", "k", "seed"), [(150, 5, 0), (400, 12, 1), (400, 30, 2)])
def test_partitions_equal_pygeoda(n, k, seed, tmp_path):
    pygeoda = pytest.importorskip("pygeoda")
    frame = layer(n, seed)
    frame.to_file(tmp_path / "a.shp")
    weights, data = pygeoda.queen_weights(pygeoda.open(str(tmp_path / "a.shp"))), [frame.x.tolist(), frame.y.tolist()]
    for method, theirs in {
        "schc": pygeoda.schc(k, weights, data, "ward"),
        "skater": pygeoda.skater(k, weights, data),
        "redcap": pygeoda.redcap(k, weights, data, "fullorder-wardlinkage"),
    }.items():
        assert adjusted_rand_score(regions(frame, method, k), theirs["Clusters"]) == 1


def test_schc_equals_scikit_learns_ward_with_connectivity():
    frame = layer(500, 4)
    pairs = geomatch.neighbours(frame)
    connectivity = np.zeros((500, 500))
    connectivity[pairs.focal, pairs.neighbour] = 1
    theirs = AgglomerativeClustering(9, connectivity=connectivity).fit_predict(frame[["x", "y"]].to_numpy())
    assert adjusted_rand_score(regions(frame, "schc", 9, standardize="none"), theirs) == 1


@given(st.integers(0, 999), st.sampled_from([*EXACT, "azp"]), st.integers(2, 9))
def test_k_connected_regions_numbered_by_falling_size(seed, method, k):
    frame = layer(40, seed)
    labels = regions(frame, method, k)
    assert parts(frame, labels) == [1] * k
    assert labels.value_counts().sort_index().is_monotonic_decreasing


@given(st.integers(0, 999), st.sampled_from(["skater", "redcap", "maxp"]), st.sampled_from(["pop=8%", "4"]))
def test_floors_hold(seed, method, floor):
    frame = layer(70, seed)
    labels = regions(frame, method, None if method == "maxp" else 3, floor=floor)
    sums = frame.groupby(labels)["pop"]
    assert sums.size().min() >= 4 if floor == "4" else sums.sum().min() >= 0.08 * frame["pop"].sum()
    assert set(parts(frame, labels)) == {1}


@given(st.integers(0, 999), st.sampled_from([*EXACT, "hierarchical"]))
def test_row_order_does_not_matter_even_with_ties(seed, method):
    rng = np.random.default_rng(seed)
    frame = gpd.GeoDataFrame({"x": rng.integers(0, 3, 49), "y": rng.integers(0, 3, 49)}, geometry=squares(7, 7))
    assert regions(frame.sample(frac=1, random_state=seed), method, 5).sort_index().equals(regions(frame, method, 5))


def test_azp_improves_on_its_start_and_maxp_finds_the_most_regions():
    frame = geomatch.read(sample="georgia")
    start = geomatch.cluster(frame, "skater", GEORGIA, 8, name="start")
    better = geomatch.cluster(frame.join(start), "azp", GEORGIA, start="start")
    assert better.CL.max() == 8
    assert better.attrs["runs"][0]["bss_tss"] > start.attrs["runs"][0]["bss_tss"] + 0.05
    assert geomatch.cluster(grid_frame(), "maxp", "u,v", floor=4).CL.value_counts().tolist() == [4] * 9


@pytest.fixture
def archipelago():
    frame = layer(43, 0)
    frame.loc[40:, "geometry"] = [shapely.box(x, 0, x + 9, 9) for x in (2000, 2009, 3000)]
    return frame


@pytest.mark.parametrize("method", [*EXACT, "azp"])
def test_islands_do_not_use_up_k(archipelago, method):
    notes = []
    linked = regions(archipelago, method, 4, notify=notes.append)
    assert (linked.max(), linked.isna().sum()) == (4, 0)
    assert "linked by their nearest shapes" in notes[0]
    apart = regions(archipelago, method, 4, islands="separate")
    assert apart.max() == 6
    assert not set(apart[40:]) & set(apart[:40])
    dropped = regions(archipelago, method, 4, islands="drop")
    assert (dropped.max(), dropped.isna().tolist()) == (4, [False] * 40 + [True] * 3)


def test_rows_without_a_value_or_a_shape_get_no_label_and_are_counted():
    frame, notes = layer(40, 0), []
    frame.loc[[3, 4], "x"], frame.loc[7, "geometry"] = np.nan, None
    assert regions(frame, "skater", 3, notify=notes.append).isna().to_numpy().nonzero()[0].tolist() == [3, 4, 7]
    assert "2 rows with a missing value" in notes[0] and "1 row without geometry" in notes[1]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("skater", {"k": 3, "floor": "pop=40%"}, "impossible for k = 3: pop"),
        ("maxp", {"floor": "pop=1e9"}, "impossible: pop totals"),
        ("maxp", {"floor": "x=5%"}, "x cannot be used for a floor"),
        ("maxp", {}, "needs a floor"),
        ("maxp", {"floor": 5, "islands": "separate"}, "2 components kept apart"),
        ("skater", {"k": 3, "floor": 14}, "only [12] region"),
        ("schc", {"k": 44}, "k = 44 is impossible"),
        ("schc", {"k": 3, "floor": 2}, "takes no floor"),
        ("azp", {"start": "pop"}, "contiguous regions"),
    ],
)
def test_what_is_impossible_is_refused_by_name(archipelago, method, options, message):
    with pytest.raises(GeomatchError, match=message):
        regions(archipelago, method, **options)
