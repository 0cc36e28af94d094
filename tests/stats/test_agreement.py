from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import geomatch
from geomatch.stats.agreement import INDICES, shuffled_ari
from geomatch.stats.all_pairs import crosstabs
from geomatch.stats.crosstab import crosstab
from tests.support import PUBLISHED, labels_of

ORACLES = {
    "ari": metrics.adjusted_rand_score,
    "nid": lambda a, b: 1 - metrics.normalized_mutual_info_score(a, b, average_method="max"),
    "v": metrics.v_measure_score,
    "homogeneity": metrics.homogeneity_score,
    "completeness": metrics.completeness_score,
    "ami": metrics.adjusted_mutual_info_score,
}
pairs = st.lists(
    st.tuples(st.sampled_from([None, -1, 0, 1, 7]), st.sampled_from([None, "0", "01", "1", "é"])),
    min_size=1,
    max_size=60,
)

OF_ARBITRARY_LABELS = {name: index for name, index in INDICES.items() if not index.needs_legend}


def score(index, a, b, weights=None):
    return INDICES[index].of(crosstab(labels_of(a), labels_of(b), weights))


def test_every_published_pair():
    found = geomatch.compare(sample="ceara")
    assert len(PUBLISHED["pairs"]) == 28
    for pair in PUBLISHED["pairs"]:
        a, b = pair["a"], pair["b"]
        assert found["ari"].loc[a, b] == pytest.approx(pair["ari"], abs=5e-4)
        # The book prints 0.421 for this pair's 0.4216.
        assert found["nid"].loc[b, a] == pytest.approx(pair["nid"], abs=7e-4 if (a, b) == ("CLred", "CLazp") else 5e-4)


@given(pairs)
def test_indices_equal_scikit_learn_on_the_rows_with_both_labels(rows):
    a, b = zip(*rows, strict=True)
    both = [row for row in rows if None not in row]
    assert crosstab(labels_of(a), labels_of(b)).n == len(both)
    for index, oracle in ORACLES.items():
        if not both:
            assert np.isnan(score(index, a, b))
        elif index != "ami" or len(both) > 4:
            assert score(index, a, b) == pytest.approx(oracle(*zip(*both, strict=True)), abs=1e-9)


@given(pairs, st.randoms())
def test_renaming_labels_and_shuffling_rows_changes_nothing(rows, random):
    shuffled = random.sample(rows, len(rows))
    renamed = [(None if a is None else f"x{-a}", b) for a, b in shuffled]
    for index in OF_ARBITRARY_LABELS:
        before, after = (score(index, *zip(*each, strict=True)) for each in (rows, renamed))
        assert before == pytest.approx(after, nan_ok=True, abs=1e-12)


def test_the_bracket_that_the_book_drops():
    assert score("ari", [1, 1, 2, 2], [1, 2, 1, 2]) == -0.5


@pytest.mark.parametrize("labels", [[5] * 4, [1, 2, 3, 4], [9]])
def test_equal_trivial_partitions_agree_fully(labels):
    assert [score(index, labels, labels) for index in ("ari", "nid", "ami")] == [1, 0, 1]


@pytest.mark.parametrize(("n", "k"), [(400_000, 2), (5000, 900)])
def test_many_rows_do_not_overflow_and_many_clusters_stay_exact(n, k):
    rng = np.random.default_rng(0)
    a = rng.integers(0, k, n)
    b = np.where(rng.random(n) < 0.4, rng.integers(0, k, n), a)
    for index, oracle in ORACLES.items():
        assert score(index, a, b) == pytest.approx(oracle(a, b), abs=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_weighted_indices_equal_brute_force_in_any_unit(seed):
    rng = np.random.default_rng(seed)
    a, b, w = rng.integers(0, 3, 30), rng.integers(0, 4, 30), rng.integers(0, 9, 30).astype(float)
    n = np.zeros((2, 2))
    for i, j in product(range(30), repeat=2):
        n[int(a[i] == a[j]), int(b[i] == b[j])] += w[i] * w[j]
    ari = 2 * (n[0, 0] * n[1, 1] - n[0, 1] * n[1, 0]) / (n[0].sum() * n[:, 1].sum() + n[:, 0].sum() * n[1].sum())
    nid = ORACLES["nid"](np.repeat(a, w.astype(int)), np.repeat(b, w.astype(int)))
    for unit in (1, 1e-6, 1e9, 1e300, 1e-300):
        assert (score("ari", a, b, w * unit), score("nid", a, b, w * unit)) == pytest.approx((ari, nid))
    people = (np.repeat(labels, 1000 * w.astype(int)) for labels in (a, b))
    assert score("ari", a, b, w) == pytest.approx(metrics.adjusted_rand_score(*people), abs=1e-4)


def test_zonings_that_share_nearly_all_their_ground_agree_however_it_is_cut():
    a, b, areas = [1, 1, 2], [1, 2, 2], [49, 1, 50]
    assert score("ari", a, b, np.array(areas, float)) == pytest.approx(0.9604, abs=1e-4)
    assert score("ari", np.repeat(a, areas), np.repeat(b, areas), np.ones(100)) == pytest.approx(0.9604, abs=1e-4)


@given(pairs, st.randoms(use_true_random=False), st.floats(0, 1))
def test_cutting_a_row_in_two_changes_no_weighted_index(rows, random, share):
    weights = np.array([random.uniform(0.1, 10) ** 3 for _ in rows])
    row = random.randrange(len(rows))
    cut = np.append(weights, weights[row] * share)
    cut[row] *= 1 - share
    for name, index in OF_ARBITRARY_LABELS.items():
        if index.takes_weights:
            before = score(name, *zip(*rows, strict=True), weights)
            assert score(name, *zip(*rows, rows[row], strict=True), cut) == pytest.approx(before, nan_ok=True, abs=1e-9)


def test_one_weight_that_outweighs_the_rest_is_not_lost_to_rounding():
    a, b = [1, 1, 2, 2, 2], [1, 2, 1, 2, 2]
    # In the limit only pairs with the heavy row count: two rows lie apart from it in both, and one in each alone.
    assert score("ari", a, b, np.array([1e300, 1, 1, 1, 1])) == pytest.approx(2 / 3)
    assert score("nid", a, b, np.array([1e300, 1, 1, 1, 1])) == pytest.approx(1 / 3, abs=0.01)
    with pytest.raises(geomatch.GeomatchError, match="too large to add up"):
        score("ari", a, b, np.full(5, 1e308))


@pytest.mark.parametrize("k", [5, 12, 40])
def test_the_shuffled_level_is_what_shuffling_gives(k):
    weights, rng = geomatch.read(sample="georgia").TotPop90.to_numpy(float), np.random.default_rng(k)
    a, b = rng.integers(0, k, (2, len(weights)))
    drawn = [score("ari", rng.permutation(a), b, weights) for _ in range(200)]
    drawn += [score("ari", a, rng.permutation(b), weights) for _ in range(200)]
    assert shuffled_ari(crosstab(labels_of(a), labels_of(b), weights)) == pytest.approx(np.mean(drawn), abs=0.015)
    assert np.mean(drawn) > 0.1
    assert shuffled_ari(crosstab(labels_of(a), labels_of(b))) == 0


def test_tables_that_are_counted_together_equal_those_of_pandas():
    rng = np.random.default_rng(0)
    columns = [rng.choice(values, 3000) for values in ([1, 2], [-1, 0, 200], [3], range(5), range(90), [1, 2, None])]
    columns += [rng.choice([2**62, 2**62 + 5], 3000), rng.integers(0, 4, 3000).astype(np.int8) * 40 - 100]
    labels = [labels_of(column) for column in columns]
    found = {(i, j): table for i, j, table in crosstabs(labels)}
    assert sorted(found) == [(i, j) for i in range(8) for j in range(i, 8)]
    for (i, j), table in found.items():
        expected = pd.crosstab(columns[i], columns[j])
        assert np.array_equal(table.dense(), expected) and labels[i].values == list(expected.index)


def test_a_weighted_ari_always_comes_with_its_shuffled_level():
    frame = pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 2, 2, 1], "w": [5, 1, 3, 1]})
    found = geomatch.compare(frame, "a,b", weight_by="w")
    level = shuffled_ari(crosstab(labels_of(frame.a), labels_of(frame.b), frame.w.to_numpy(float)))
    assert found["ari_shuffled"].loc["b", "a"] == level > 0.2
    assert "ari_shuffled" not in geomatch.compare(frame, "a,b") and found["n"].to_numpy().dtype == np.int64
    figure = geomatch.plot.agreement(frame, "a,b", weight_by="w")
    texts = [text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text"))]
    assert f"{found['ari'].loc['a', 'b']:.3f}" in texts
    assert f"shuffled labels would score {level:.3f}" in " ".join(texts)


def test_the_v_measure_of_sabres_example():
    areas = np.array([[13, 3, 4], [0, 16, 4], [4, 0, 16], [0, 4, 16]], float)
    a, b = np.indices(areas.shape).reshape(2, -1)
    assert score("v", a, b, areas.ravel()) == pytest.approx(0.3612313463)


def test_homogeneity_and_completeness_show_which_way_clusterings_nest():
    found = geomatch.compare(
        pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 2, 3, 4]}), "a,b", indices="homogeneity,completeness"
    )
    assert found["homogeneity"].loc["a", "b"] == found["completeness"].loc["b", "a"] == 1
    assert found["homogeneity"].loc["b", "a"] == pytest.approx(0.5)
