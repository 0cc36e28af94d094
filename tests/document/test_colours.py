import runpy
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from scipy.spatial.distance import pdist

from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import NOT_CLUSTERED, colours, palette
from tests.support import ROOT, done, snapshot


def by_label(document, name):
    column = document.find(name)
    return dict(zip(document.all_labels(column).values, colours(document, column), strict=True))


@given(st.integers(0, 999), st.integers(2, 30), st.booleans())
def test_colours_are_shared_only_by_true_partners_and_never_within_a_map(seed, k, recolour):
    rng = np.random.default_rng(seed)
    a = rng.integers(0, k, 90)
    b = np.where(rng.random(90) < 0.4, rng.integers(0, k + 3, 90), (a + 1) % k)
    document = snapshot(pd.DataFrame({"CL1": a, "CL2": b}))
    if recolour:
        document = done(
            document, "style", indicator="CL1", colours={str(a[0]): colours(document, document.find("CL2"))[-1]}
        )
    first, second = by_label(document, "CL1"), by_label(document, "CL2")
    assert all(len(set(each.values())) == len(each) for each in (first, second))
    for i, j in ((i, j) for i in first for j in second if first[i] == second[j]):
        assert 2 * ((a == i) & (b == j)).sum() >= min((a == i).sum(), (b == j).sum())


def test_renumbered_clusters_get_the_same_colours_unless_matching_is_off():
    document = snapshot(pd.DataFrame({"CL1": [1, 1, 2, 3], "CL2": [3, 3, 7, 2]}))
    first, second = by_label(document, "CL1"), by_label(document, "CL2")
    assert [first[1], first[2], first[3]] == [second[3], second[7], second[2]]
    first, second = (by_label(document.having(matched=False), name) for name in ("CL1", "CL2"))
    assert (first[2], first[3]) == (second[2], second[3])
    assert second[7] not in first.values()


def test_a_match_map_follows_its_targets_colours_and_names(grid):
    document = snapshot(grid)
    document = done(document, "match", origin="CLb", target="CLa", clusters=1, name="M")
    document = done(document, "style", indicator="CLa", colours={"2": "#123456"}, names={"2": "East"})
    shown = theme(document, ClusterMap(document.find("M")))
    assert shown.colours == [*colours(document, document.find("CLa")), "#ffffff"]
    assert [shown.entry(i) for i in range(3)] == ["1 (6)", "2 East (6)", "unmatched (24)"]
    assert shown.colours[1] == "#123456"


def test_a_label_that_is_not_clustered_is_grey_and_counts_as_null(grid):
    document = snapshot(grid, ignore=3)
    assert by_label(document, "CLb")[3] == NOT_CLUSTERED
    assert document.crosstab(*document.find_all("CLa,CLb")).n == 24


@pytest.mark.parametrize(
    ("name", "eye", "k", "least"),
    [("standard", None, 12, 0.1), ("standard", None, 40, 0.06), ("colour_blind", "DEUTAN", 12, 0.06)],
)
def test_palettes_keep_their_colours_apart(name, eye, k, least):
    maker = runpy.run_path(ROOT / "resources" / "make_palettes.py")
    rgb = np.array([to_rgb(colour) for colour in islice(palette(name), k)])
    assert pdist(maker["oklab"](rgb, maker[eye] if eye else np.eye(3))).min() > least
    assert len(set(islice(palette(name), 100_000))) == 100_000
