from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import geomatch
from geomatch.render.charts.flow import crossings, untangled
from geomatch.stats.crosstab import crosstab
from geomatch.stats.differences import stability
from tests.support import PUBLISHED, labels_of


@pytest.mark.parametrize("case", PUBLISHED["matches"])
def test_published_matches(case):
    found = geomatch.match(None, case["origin"], case["target"], case["cluster"], sample="ceara")
    assert {str(label): size for label, size in found.value_counts().items()} == case["counts"]
    assert found.isna().sum() == found.attrs["unmatched"] == case["unmatched"]


def test_a_match_keeps_zero_and_minus_one_and_counts_missing_targets_apart():
    frame = pd.DataFrame({"a": [1, 1, 2, 1], "b": pd.array([0, -1, 5, None], "Int16")})
    found = geomatch.match(frame, "a", "b", 1)
    assert found.equals(pd.Series([0, -1, None, None], dtype="Int16"))
    assert (found.attrs["no_target"], found.attrs["unmatched"]) == (1, 1)


@pytest.mark.parametrize(
    ("origin", "target", "count"), [("CLskat", "CLkm", 125), ("CLkm", "CLskat", 60), ("CLschc", "CLred", 10)]
)
def test_disagreement_on_ceara(origin, target, count):
    assert geomatch.disagreement(None, origin, target, sample="ceara").sum() == count


def test_tied_partners_all_agree():
    frame = pd.DataFrame({"a": [1, 1, 1, 1, 1, None], "b": list("xxyyzx")})
    assert geomatch.disagreement(frame, "a", "b").tolist() == [0, 0, 0, 0, 1, pd.NA]


@pytest.mark.parametrize(("n", "k"), [(40, 4), (150, 120)])
def test_stability_equals_brute_force(n, k):
    rng = np.random.default_rng(k)
    columns = [[None if rng.random() < 0.2 else int(x) for x in rng.integers(0, k, n)] for _ in range(4)]
    expected = []
    for row in range(n):
        values = []
        for a, b in combinations(columns, 2):
            both = [i for i in range(n) if a[i] is not None and b[i] is not None]
            if row in both:
                one, other = {i for i in both if a[i] == a[row]}, {i for i in both if b[i] == b[row]}
                values.append(len(one & other) / len(one | other))
        expected.append(np.mean(values) if values else np.nan)
    assert stability([labels_of(column) for column in columns]) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(6))
def test_the_diagonal_holds_the_greatest_total_overlap(seed):
    rng = np.random.default_rng(seed)
    table = crosstab(labels_of(rng.integers(0, 7, 60)), labels_of(rng.integers(0, 4 + seed, 60)))
    dense = table.dense()
    assert table.dense(*table.diagonal_order()).trace() == dense[linear_sum_assignment(dense, maximize=True)].sum()


def test_cross_table_shares_partners_and_profiles_equal_pandas(grid):
    weighted = pd.crosstab(grid.CLb, grid.CLc, grid["pop"], aggfunc="sum", normalize="index")
    found = geomatch.crosstab(grid, "CLb", "CLc", values="rows", weight_by="pop")
    assert found.sort_index().sort_index(axis=1).to_numpy() == pytest.approx(weighted.to_numpy())
    for label, (partner, jaccard) in geomatch.partners(grid, "CLb", "CLc").iterrows():
        own, theirs = grid.CLb == label, grid.CLc == partner
        assert (own & theirs).sum() == grid.CLc[own].value_counts().max()
        assert jaccard == pytest.approx((own & theirs).sum() / (own | theirs).sum())
    means = grid.groupby("CLc")[["u", "pop"]].mean()
    assert geomatch.profile(grid, "CLc", "u,pop").means.to_numpy() == pytest.approx(means.to_numpy())


def test_a_flow_of_nested_clusterings_has_no_crossings():
    made = geomatch.cluster(None, "hierarchical", "PctPov,PctBach", "2..12", sample="georgia")
    tables = [crosstab(labels_of(made[a]), labels_of(made[b])) for a, b in pairwise(made)]
    ranks = untangled(tables)
    assert sum(crossings(table, *map(np.arange, table.shape)) for table in tables) > 0
    assert sum(crossings(table, *ranks[i : i + 2]) for i, table in enumerate(tables)) == 0
