import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import boxplot_stats

from geomatch.stats.profiles import description, summary


def sample(seed, n=60, k=4):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(n) < 0.1, np.nan, rng.lognormal(size=n).round(1))
    return values, rng.integers(0, k + 1, n), rng.integers(0, 5, n).astype(float)


@given(st.integers(0, 999))
def test_a_summary_agrees_with_pandas(seed):
    values, codes, _ = sample(seed)
    found, frame = summary(values, codes, 4), pd.Series(values)[codes < 4]
    for name, ours in {"mean": found.means, "median": found.medians, "std": found.sds, "count": found.counts}.items():
        assert ours == pytest.approx([*frame.groupby(codes[codes < 4]).agg(name), frame.agg(name)], nan_ok=True)
    for code, group in frame.dropna().groupby(codes[frame.dropna().index]):
        first, third = np.quantile(group, [0.25, 0.75], method="averaged_inverted_cdf")
        near = group[group.between(first - 1.5 * (third - first), third + 1.5 * (third - first))]
        assert (found.first_quartiles[code], found.lows[code], found.highs[code]) == (first, near.min(), near.max())
    assert found.z_scores == pytest.approx((found.means - frame.mean()) / frame.std())
    assert found.index_scores == pytest.approx(100 * found.means / frame.mean())


@given(st.integers(0, 999), st.sampled_from([1, 0.1, 1e-200, 1e200]))
def test_a_weighted_summary_is_that_of_the_people_in_any_unit(seed, unit):
    values, codes, weights = sample(seed)
    found = summary(values, codes, 4, weights * unit)
    for code in range(5):
        rows = (codes == code if code < 4 else codes < 4) & ~np.isnan(values)
        people = np.repeat(values[rows], weights[rows].astype(int))
        quartiles = np.quantile(people, [0.25, 0.5, 0.75], method="averaged_inverted_cdf")
        assert [found.means[code], found.sds[code]] == pytest.approx([people.mean(), people.std()])
        assert [found.first_quartiles[code], found.medians[code], found.third_quartiles[code]] == list(quartiles)


def test_whiskers_agree_with_matplotlib():
    values = np.array([-30.0, 1, 2, 3, 4, 5, 6, 9, 40])
    found, theirs = summary(values, np.zeros(9, int), 1), boxplot_stats(values)[0]
    assert (found.lows[0], found.highs[0], found.maxima[0]) == (theirs["whislo"], theirs["whishi"], 40)


def test_what_is_undefined_stays_so():
    found = summary(np.array([1, -2, np.inf, np.nan, 4]), np.array([0, 0, 1, 1, 2]), 3)
    assert np.isnan([found.means[1], found.sds[2], *found.index_scores]).all()
    assert np.isnan(summary(np.full(3, np.nan), np.zeros(3, int), 1).z_scores).all()
    assert list(summary(np.full(9, 0.1), np.arange(9) % 2, 2).z_scores) == [0, 0, 0]
    assert summary(np.array([1e-170, 3e-170]), np.zeros(2, int), 1).sds[0] * 1e170 == pytest.approx(2**0.5)


def test_a_description_names_the_farthest_variables_first():
    names = ["poverty", "cars", "age", "rent", "rain"]
    assert description(names, np.array([0.8, -2, np.nan, 0.6, 0.55])) == "very low cars, high poverty, high rent"
    assert description(names, np.full(5, 0.4)) == "near the average"
