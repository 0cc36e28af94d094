"""What the totals say of bounds, worked out by hand."""

import numpy as np
import pytest

from geomatch.clustering.quotas import Quota, region_counts, shortfall


def test_a_remainder_over_the_ceiling_needs_one_more_region():
    """Totals of 10 and 8, in regions of 3 to 4."""
    fewest, most = region_counts([Quota("pop", np.ones(18), 3, 4)], np.repeat([0, 1], [10, 8]))
    assert fewest.tolist() == [3, 2]
    assert most.tolist() == [3, 2]


def test_bounds_in_different_units_are_missed_by_shares_of_their_totals():
    people = Quota("people", np.array([100.0, 200, 300, 400]), low=400)
    schools = Quota("schools", np.array([1.0, 1, 1, 2]), high=2)
    assert shortfall([people, schools], np.array([0, 0, 1, 1])) == pytest.approx(100 / 1000 + 1 / 5)
