import geopandas as gpd
import numpy as np
import pytest
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

import geomatch
from tests.support import PUBLISHED, cells, squares


def by_cluster(polygons, labels, crs=32632):
    return geomatch.validate(
        gpd.GeoDataFrame({"CL": np.broadcast_to(labels, len(polygons))}, geometry=list(polygons), crs=crs), "CL"
    ).clusters


@pytest.mark.parametrize(("name", "printed"), PUBLISHED["overall"].items())
def test_published_overall_figures(name, printed):
    found = geomatch.validate(None, name, sample="ceara").overall
    for key, value in printed.items():
        assert found[key] == pytest.approx(value, abs=5e-4 if key == "join_count_ratio" else 5e-5)


@pytest.mark.parametrize("name", ["CLazpi", "CLhc"])
def test_published_figures_by_cluster(name):
    found = geomatch.validate(None, name, sample="ceara").clusters
    for key, values in PUBLISHED[f"{name}_by_cluster"].items():
        assert found[key].tolist() == pytest.approx(values, abs=5e-5)


def test_diameters_are_exact_and_only_for_connected_clusters():
    frame = gpd.GeoDataFrame({"x": np.random.default_rng(0).random(400)}, geometry=cells(400))
    frame["CL"] = geomatch.cluster(frame, "azp", "x", 6)["CL"]
    pairs = geomatch.neighbours(frame)
    graph = csr_array((np.ones(len(pairs)), (pairs.focal, pairs.neighbour)))
    for label, diameter in geomatch.validate(frame, "CL").clusters["diameter"].items():
        rows = np.flatnonzero(label == frame.CL)
        assert diameter == shortest_path(graph[rows][:, rows]).max()
    assert by_cluster(squares(3, 1), [1, 2, 1])["diameter"].tolist() == pytest.approx([np.nan, 0], nan_ok=True)


def test_compactness_is_that_of_the_dissolved_cluster():
    assert by_cluster(squares(4, 4), 1).ipq[1] == pytest.approx(0.785, abs=5e-4)
    assert by_cluster(squares(16, 1), 1).ipq[1] == pytest.approx(0.174, abs=5e-4)


def test_slivers_within_the_tolerance_do_not_count():
    rng = np.random.default_rng(0)
    shaken = [
        shapely.Polygon(np.array(p.exterior.coords[:-1]) / 100 + rng.uniform(0, 1e-12, (4, 2))) for p in squares(8, 8)
    ]
    assert by_cluster(shaken, 1, 4326).ipq[1] == pytest.approx(np.pi / 4, abs=1e-3)


@pytest.mark.parametrize("overlapping", [False, True])
def test_compactness_equals_a_true_union(overlapping):
    polygons, labels = cells(120), np.random.default_rng(0).integers(1, 4, 125)
    extra = [polygons[0], polygons[1].buffer(40), polygons[2].buffer(-3), polygons[3].envelope, polygons[3].envelope]
    labels[120:] = labels[[0, 1, 2, 3, 3]]
    polygons = np.append(polygons, extra) if overlapping else polygons
    labels = labels[: len(polygons)]
    for label, ipq in by_cluster(polygons, labels).ipq.items():
        union = shapely.union_all(shapely.buffer(polygons[labels == label], 1e-5, join_style="mitre"))
        assert ipq == pytest.approx(4 * np.pi * union.area / union.length**2, rel=1e-3)


def test_fit_uses_z_scores_with_n_minus_one(grid):
    found = geomatch.validate(grid, "CLa", "u,v").overall
    z = (grid[["u", "v"]] - grid[["u", "v"]].mean()) / grid[["u", "v"]].std()
    within = ((z - z.groupby(grid.CLa).transform("mean")) ** 2).to_numpy().sum()
    assert (found["tss"], found["bss_tss"]) == pytest.approx((70, 1 - within / 70))
