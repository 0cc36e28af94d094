import numpy as np
import pytest

from geomatch.stats.crosstab import crosstab
from geomatch.stats.splitting import inhomogeneity
from tests.support import labels_of


def test_inhomogeneity_is_that_of_sabre():
    areas = np.array([[13, 3, 4], [0, 16, 4], [4, 0, 16], [0, 4, 16]], float)
    rows, columns = np.indices(areas.shape).reshape(2, -1)
    table = crosstab(labels_of(rows), labels_of(columns), areas.ravel())
    assert inhomogeneity(table) == pytest.approx([0.857254, 0.483913, 0.483913, 0.483913], abs=1e-6)
    assert inhomogeneity(table.transposed()) == pytest.approx([0.393563, 0.593196, 0.860964], abs=1e-6)


def test_one_target_cluster_splits_nothing_and_a_cluster_without_targets_has_no_value():
    found = inhomogeneity(crosstab(labels_of([1, 1, 2]), labels_of([5, 5, None])))
    np.testing.assert_array_equal(found, [0, np.nan])
