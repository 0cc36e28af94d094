from itertools import combinations

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import KDTree
from scipy.special import entr
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from geomatch.core import progress
from geomatch.geometry.contiguity import contacts
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import in_space
from geomatch.geometry.nearest import nearest_neighbours
from geomatch.geometry.overlay import overlay
from geomatch.stats import redraw
from geomatch.stats.agreement import ari
from geomatch.stats.chance import NoChance, outcome_level, pair_levels
from geomatch.stats.crosstab import crosstab
from geomatch.stats.ground import ChanceSample, lattice_sample, map_sample
from geomatch.stats.labels import Labels
from tests.support import CEARA, cells, labels_of, shapes_of, squares

SHAPES = shapes_of(squares(15, 15))
GRAPH = contacts(SHAPES).graph(False)
XY = SHAPES.centroids


def compact(xy, k, rng):
    return labels_of(KDTree(xy[rng.choice(len(xy), k, replace=False)]).query(xy + rng.normal(0, 1e-6, xy.shape))[1])


def field(rng, noise):
    waves = np.cos(XY @ rng.normal(0, 0.3, (2, 20)) + rng.uniform(0, 7, 20)).sum(axis=1)
    return waves / waves.std() + rng.normal(0, noise, len(XY))


def scattered(rng):
    x = np.column_stack([field(rng, 0.5), field(rng, 0.5)])
    return compact(x, 6, rng)


def levels(ground, a, b, weights=None):
    return pair_levels(ground, a, b, crosstab(a, b, weights))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("make", [lambda rng: compact(XY, 10, rng), scattered])
def test_unrelated_clusterings_get_their_true_level_and_few_false_alarms(make, weighted):
    rng = np.random.default_rng(0)
    weights = rng.lognormal(0, 1, len(XY)) if weighted else None
    ground = map_sample(SHAPES, GRAPH, weights, draws=59)
    found = [levels(ground, a, b, weights) for a, b in combinations([make(rng) for _ in range(16)], 2)]
    for index in ("ari", "nid"):
        assert abs(np.mean([one[index].mean - one[index].observed for one in found])) < 0.02
        assert np.mean([not one[index].is_within for one in found]) <= 0.08


def test_the_textbook_pairs():
    frame = gpd.read_file(CEARA)
    table = pd.read_csv(CEARA.with_name("clusterings.csv"))
    frame = frame[[table.columns[0], "geometry"]].merge(table)
    shapes = shapes_of(frame.geometry.to_numpy(), frame.crs)
    ground = map_sample(shapes, contacts(shapes).graph(False))
    close, loose = (
        levels(ground, labels_of(frame[a]), labels_of(frame[b]))["ari"]
        for a, b in [("CLschc", "CLred"), ("CLskat", "CLazp")]
    )
    assert (close.mean, close.p) == (pytest.approx(0.18, abs=0.02), 1 / 200)
    assert loose.mean == pytest.approx(0.09, abs=0.02)
    assert 0.03 < loose.p < 0.2
    assert loose.is_within == (loose.observed <= loose.high)


@pytest.mark.parametrize("places", [redraw.PLACES, 100])
def test_neither_row_order_nor_threads_nor_the_order_of_the_pair_matter(monkeypatch, places):
    """On points that are stacked, with weights, missing labels and a row without geometry."""
    monkeypatch.setattr(redraw, "PLACES", places)
    rng = np.random.default_rng(1)
    xy = rng.random((150, 2))[rng.integers(150, size=240)]
    points = shapely.points(xy)
    points[7] = None
    a, b = (np.where(rng.random(240) < 0.1, 5, compact(xy + rng.normal(0, 0.1, xy.shape), 5, rng).codes) for _ in "ab")
    weights = rng.integers(0, 4, 240).astype(float)

    def found(order, a, b):
        shapes = shapes_of(points[order])
        ground = map_sample(shapes, nearest_neighbours(shapes, 6), weights[order], draws=99)
        pair = (Labels(codes[order], list(range(5))) for codes in (a, b))
        return [[one.mean, one.low, one.high, one.p] for one in levels(ground, *pair, weights[order]).values()]

    first = found(np.arange(240), a, b)
    monkeypatch.setattr(progress, "thread_count", lambda: 1)
    np.testing.assert_allclose(found(rng.permutation(240), b, a), first, rtol=1e-9)


def test_row_order_does_not_choose_among_equally_short_bridges():
    rng, all_squares = np.random.default_rng(4), np.asarray(squares(15, 15))
    kept = np.flatnonzero((np.floor(XY - XY.min(axis=0) + 0.5) % 4 != 3).all(axis=1))  # sixteen equal islands
    a, b = (compact(XY[kept], 5, rng).codes for _ in "ab")

    def draws(order):
        shapes = shapes_of(all_squares[kept][order])
        graph = contacts(shapes).graph(False)
        assert graph.component_count == 16
        return levels(map_sample(shapes, graph, draws=19), labels_of(a[order]), labels_of(b[order]))["ari"].draws

    np.testing.assert_allclose(draws(rng.permutation(len(kept))), draws(np.arange(len(kept))), atol=1e-12)


@pytest.mark.parametrize("k", [3, 60])
def test_overlaps_are_those_of_each_cross_table(k):
    rng = np.random.default_rng(5)
    codes, drawn, weights = rng.integers(4, size=90), rng.integers(k, size=(70, 90)), rng.integers(3, size=90) / 90
    tables = [np.bincount(codes * k + row, weights) for row in drawn]
    expected = [[table @ table for table in tables], [entr(table).sum() for table in tables]]
    np.testing.assert_allclose(redraw.overlaps(codes, drawn, weights), expected)


def test_a_sample_of_a_large_map_gives_the_level_of_the_whole(monkeypatch):
    shapes, rng = shapes_of(squares(40, 40)), np.random.default_rng(2)
    graph, (a, b) = contacts(shapes).graph(False), (compact(shapes.centroids, 8, rng) for _ in "ab")
    whole = levels(map_sample(shapes, graph, draws=99), a, b)
    monkeypatch.setattr(redraw, "PLACES", 500)
    sampled = levels(map_sample(shapes, graph, draws=99), a, b)
    assert [sampled[index].mean for index in whole] == pytest.approx([one.mean for one in whole.values()], abs=0.025)


def test_draws_keep_regions_whole_and_cover_islands():
    rng = np.random.default_rng(3)
    regions, everywhere = compact(XY, 6, rng), np.ones(len(XY), bool)
    ground = map_sample(SHAPES, GRAPH, draws=19)
    laid = ground.laid_out(regions.codes, everywhere)
    graph, drawn = ground.sample(laid).graph, ground.redrawn(laid, progress.SILENT).codes
    assert {graph.within(codes).component_count for codes in drawn} == {6}
    assert len({codes.tobytes() for codes in drawn}) == 20
    apart = ChanceSample(len(XY), in_space(SHAPES), GRAPH.within(np.arange(len(XY)) // 30), draws=19)
    drawn = apart.redrawn(apart.laid_out(np.arange(len(XY)) // 120, everywhere), progress.SILENT).codes
    assert set(np.unique(drawn)) == {0, 1}


def test_shapes_that_do_not_touch_still_make_patches():
    rng, none = np.random.default_rng(4), Graph.from_pairs(len(XY), [], [])
    a, b = compact(XY, 6, rng), compact(XY, 6, rng)
    touching, loose = (levels(map_sample(SHAPES, graph, draws=99), a, b)["ari"] for graph in (GRAPH, none))
    assert (loose.mean, loose.high) == pytest.approx((touching.mean, touching.high), abs=0.05)


@pytest.mark.parametrize("k", [4, 30])
def test_a_table_is_shuffled(k):
    rng = np.random.default_rng(5)
    a, b = rng.integers(k, size=(2, 200))
    found = levels(ChanceSample(200, draws=999), labels_of(a), labels_of(b))
    shuffles = [rng.permutation(b) for _ in range(150)]
    aris = [adjusted_rand_score(a, one) for one in shuffles]
    nids = [1 - normalized_mutual_info_score(a, one, average_method="max") for one in shuffles]
    for level, values in (found["ari"], aris), (found["nid"], nids):
        assert level.mean == pytest.approx(np.mean(values), abs=0.003)
        assert level.draws.std() == pytest.approx(np.std(values), rel=0.25)


def test_a_weighted_table_does_not_shuffle_to_zero():
    rng = np.random.default_rng(6)
    a, b, weights = labels_of(rng.integers(8, size=100)), labels_of(rng.integers(8, size=100)), rng.lognormal(size=100)
    level = levels(ChanceSample(100, weights=weights), a, b, weights)["ari"]
    by_hand = np.mean([ari(crosstab(a, Labels(rng.permutation(b.codes), b.values), weights)) for _ in range(300)])
    assert level.mean == pytest.approx(by_hand, abs=0.015)
    assert level.mean > 0.1


def test_an_overlay_is_redrawn_on_a_lattice_and_not_on_its_pieces():
    zones = cells(12)
    frame = shapely.box(0, 0, 1000, 1000)
    nearly = shapely.intersection(shapely.transform(zones, lambda xy: xy + 8), frame)
    pieces = overlay(shapes_of(zones), shapes_of(nearly))
    ground = lattice_sample(shapes_of(shapely.from_wkb(pieces.wkb.to_numpy())), pieces.area, draws=19)
    level = levels(ground, labels_of(pieces.first.rows), labels_of(pieces.second.rows), pieces.area)["ari"]
    assert level.observed > 0.85
    assert 0.3 < level.mean < 0.45
    assert not level.is_within


def test_outcomes_are_calibrated_where_an_analysis_of_variance_is_not():
    from scipy.stats import f_oneway

    rng, ground = np.random.default_rng(7), map_sample(SHAPES, GRAPH, draws=59)

    def level(labels, y):
        means = pd.Series(y).groupby(labels.codes).transform("mean")
        return outcome_level(ground, labels, y, means.var() / y.var(ddof=1))

    trials = [(labels, field(rng, 0.5)) for labels in [compact(XY, 8, rng) for _ in range(10)] for _ in range(12)]
    found = [level(*trial) for trial in trials]
    assert np.mean([not one.is_within for one in found]) <= 0.08
    assert abs(np.mean([one.mean - one.observed for one in found])) < 0.02
    assert np.mean([f_oneway(*(y[one.codes == c] for c in range(8))).pvalue < 0.05 for one, y in trials]) > 0.8
    labels = trials[0][0]
    assert not level(labels, rng.normal(size=8)[labels.codes] + field(rng, 0.2) / 4).is_within


def test_what_cannot_be_drawn_says_why():
    ground, halves = map_sample(SHAPES, GRAPH), labels_of(np.arange(len(XY)) // 120)
    with pytest.raises(NoChance, match="only one cluster"):
        levels(ground, halves, labels_of(np.zeros(len(XY), int)))
    with pytest.raises(NoChance, match="Fewer than three"):
        levels(ground, halves, labels_of([1, 2] + [None] * (len(XY) - 2)))
    with pytest.raises(NoChance, match="constant"):
        outcome_level(ground, halves, np.ones(len(XY)), 0.0)
