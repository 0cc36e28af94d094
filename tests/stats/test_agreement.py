from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import geomatch
from geomatch.stats.agreement import INDICES
from geomatch.stats.crosstab import crosstab
from tests.support import PUBLISHED, labels_of

ORACLES = {
    "ari": metrics.adjusted_rand_score,
    "nid": lambda a, b: 1 - metrics.normalized_mutual_info_score(a, b, average_method="max"),
    "homogeneity": metrics.homogeneity_score,
    "completeness": metrics.completeness_score,
    "ami": metrics.adjusted_mutual_info_score,
}
pairs = st.lists(
    st.tuples(st.sampled_from([None, -1, 0, 1, 7]), st.sampled_from([None, "0", "01", "1", "é"])),
    min_size=1,
    max_size=60,
)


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
    for index in INDICES:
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
    for i, j in combinations(range(30), 2):
        n[int(a[i] == a[j]), int(b[i] == b[j])] += w[i] * w[j]
    ari = 2 * (n[0, 0] * n[1, 1] - n[0, 1] * n[1, 0]) / (n[0].sum() * n[:, 1].sum() + n[:, 0].sum() * n[1].sum())
    nid = ORACLES["nid"](np.repeat(a, w.astype(int)), np.repeat(b, w.astype(int)))
    for unit in (1, 1e-6, 1e9):
        assert (score("ari", a, b, w * unit), score("nid", a, b, w * unit)) == pytest.approx((ari, nid))
    assert score("ari", a, b, np.full(30, 0.37)) == pytest.approx(metrics.adjusted_rand_score(a, b))


def test_homogeneity_and_completeness_show_which_way_clusterings_nest():
    found = geomatch.compare(
        pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 2, 3, 4]}), "a,b", indices="homogeneity,completeness"
    )
    assert found["homogeneity"].loc["a", "b"] == found["completeness"].loc["b", "a"] == 1
    assert found["homogeneity"].loc["b", "a"] == pytest.approx(0.5)
