import numpy as np
import pandas as pd
import pytest
from scipy.stats import skew

from geomatch.stats.distribution import correlations, glance


@pytest.mark.parametrize("scale", [1, 1e300, 1e-170])
def test_a_glance_equals_numpy_and_scipy_at_any_scale(scale):
    values = np.random.default_rng(0).lognormal(size=500)
    found = glance(np.append(values * scale, [np.nan, np.inf]))
    assert found.counts.tolist() == np.histogram(values, 20)[0].tolist()
    assert (found.missing, found.skew) == (2, pytest.approx(skew(values)))


def test_constant_and_empty_variables_have_no_skew():
    assert glance(np.ones(5)).skew == glance(np.full(5, np.nan)).skew == 0


def test_correlations_are_pairwise_as_in_pandas():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 1)) + rng.normal(size=(200, 5)) * [0, 0.1, 1, 5, 0]
    x[:, 4] = 3
    x[rng.random(x.shape) < 0.3] = np.nan
    assert correlations(x) == pytest.approx(pd.DataFrame(x).corr().to_numpy(), nan_ok=True)


def test_correlations_of_a_table_that_fills_a_block_of_blas():
    """Some builds of OpenBLAS crash or hang on such a product, though not on a small one."""
    columns = np.random.default_rng(0).random((800, 60))
    assert correlations(columns) == pytest.approx(pd.DataFrame(columns).corr().to_numpy())
