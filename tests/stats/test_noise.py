import numpy as np
import pytest
from scipy.stats import ks_2samp, spearmanr

from geomatch.core.progress import SILENT
from geomatch.geometry.contiguity import contacts
from geomatch.stats.noise import kinds_of_noise, unimodal
from tests.support import shapes_of, squares


def test_the_copy_keeps_skew_and_zeros_and_fills_the_gap_between_groups():
    rng = np.random.default_rng(0)
    for values in rng.lognormal(size=500), np.maximum(rng.normal(-1, 1, 500), 0), rng.standard_t(2, 500):
        copy = unimodal(values)
        assert ks_2samp(copy, values).statistic < 0.06
        assert (copy.min(), copy.max()) == pytest.approx((values.min(), values.max()))
    gaps = np.diff(unimodal(rng.normal(size=500) + 10 * (np.arange(500) % 2)))
    mode = gaps.argmin()
    assert (np.diff(gaps[: mode + 1]) < 1e-9).all()
    assert (np.diff(gaps[mode:]) > -1e-9).all()


@pytest.mark.parametrize("roughness", [0.2, 1, 20])
def test_skewed_noise_is_as_smooth_and_as_correlated_as_the_data(roughness):
    rng, shapes = np.random.default_rng(1), shapes_of(squares(25, 25))
    graph = contacts(shapes).graph(False)
    hills = np.cos(shapes.centroids @ rng.normal(0, 0.3, (2, 20)) + rng.uniform(0, 7, 20)).sum(axis=1) / 3
    shared = (hills + rng.normal(0, roughness, 625)) / np.hypot(1, roughness)
    x = np.exp(shared[:, None] + rng.normal(0, 0.3, (625, 2)))
    a, b = graph.pairs()

    def figures(values):
        return spearmanr(values[a, 0], values[b, 0]).statistic, spearmanr(values).statistic

    draw = kinds_of_noise(x, graph, rng, SILENT)[-1]
    assert np.mean([figures(draw()) for _ in range(10)], axis=0) == pytest.approx(figures(x), abs=0.08)


def test_a_constant_variable_and_islands_give_finite_noise():
    graph = contacts(shapes_of(squares(5, 1)[[0, 1, 4]])).graph(False)
    x = np.array([[1.0, 7], [2, 7], [9, 7]])
    for draw in kinds_of_noise(x, graph, np.random.default_rng(2), SILENT):
        noise = draw()
        assert np.isfinite(noise).all()
        assert (noise[:, 1] == 7).all()
