from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex

import geomatch
from geomatch import GeomatchError, plot
from geomatch.document.state import Weighting
from geomatch.maps.base import theme
from geomatch.maps.colours import colours
from geomatch.maps.graded import QuantileMap
from geomatch.maps.means import MeansMap
from geomatch.maps.themes import quantiles
from tests.support import snapshot


def row_colours(document, name):
    column = document.find(name)
    return np.array(colours(document, column))[document.labels(column).codes]


def test_clusters_that_the_reference_lacks_keep_their_colours_across_the_others():
    frame = pd.DataFrame(
        {
            "CL60": [1] * 9 + [2] * 3,
            "CL70": [1] * 5 + [2, 2, 3, 3] + [4] * 3,
            "CL80": [4] * 5 + [3, 3, 2, 2] + [1] * 3,
            "CL90": [1] * 3 + [2, 2, 3, 3, 1, 1] + [4] * 3,
        }
    )
    _, c70, c80, c90 = (row_colours(snapshot(frame), name) for name in frame)
    assert list(c70) == list(c80)
    assert c90[5] == c80[5] and c90[3] not in c80


@given(st.integers(0, 999), st.integers(2, 9))
def test_a_colour_that_the_reference_lacks_means_overlapping_clusters_on_every_pair(seed, k):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"CL{i}": (np.arange(40) + rng.integers(0, 9, 40)) * (k + i) // 49 for i in range(5)})
    document = snapshot(frame)
    tints = [row_colours(document, name) for name in frame]
    assert [len(set(each)) for each in tints] == frame.nunique().tolist()
    for a, b in combinations(tints[1:], 2):
        assert set(a) & set(b) - set(tints[0]) <= set(a[a == b])


def fills(figure):
    return {to_hex(colour) for marks in figure.axes[0].collections for colour in marks.get_facecolor()}


@pytest.mark.parametrize("name", ["CLa", "CLb", "CLc", "M"])
def test_one_indicator_has_the_same_colours_everywhere(grid, name):
    document = geomatch.open(grid).match("CLa", "CLc", [1], name="M")
    wanted = set(geomatch.colours(document, name))
    assert wanted <= fills(plot.maps(document, name))
    assert wanted <= fills(plot.profiles(document, name, "u"))
    assert wanted <= fills(plot.scatter(document, "u", "v", name))


def test_quantile_classes_give_the_values_that_they_hold():
    assert quantiles("x", np.r_[np.zeros(80), 81:101]).texts == ["0", "81 to 100"]
    assert quantiles("x", np.r_[1, 2, np.full(98, 100), np.inf]).texts == ["1 to 2", "100", "no value"]
    assert quantiles("x", np.array([5000.01, 5000.02]), classes=2).texts == ["5,000.01", "5,000.02"]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=60), st.integers(2, 12))
def test_every_class_is_filled_and_truly_named(values, classes):
    values = np.array(values, float)
    found = quantiles("x", values, classes=classes)
    assert len(set(found.colours)) == len(found.texts) <= classes
    for code, text in enumerate(found.texts):
        low, high = values[found.codes == code].min(), values[found.codes == code].max()
        assert text == (f"{low:g} to {high:g}" if low < high else f"{low:g}")


def test_the_map_of_means_and_the_number_of_classes(grid):
    document = snapshot(grid)
    found = theme(document, MeansMap(*document.find_all("CLb,v"), Weighting(document.find("pop"))))
    sums = grid.assign(v=grid.v * grid["pop"]).groupby("CLb")[["v", "pop"]].transform("sum")
    assert found.values == pytest.approx((sums["v"] / sums["pop"]).to_numpy())
    assert list(found.counts) == [12, 12, 12]
    assert list(theme(document, QuantileMap(document.find("u"), classes=9)).counts) == [4] * 9
    with pytest.raises(GeomatchError, match="from 2 to 12 classes"):
        plot.quantiles(grid, "u", classes=1)
