import numpy as np
import pytest

from geomatch.geometry.contiguity import queen
from geomatch.stats.district_plans import district_plans
from tests.support import cells, shapes_of


@pytest.mark.parametrize("wanted", [[1, 1], [1, 1, 1, 1, 1], [1, 2, 3, 4]])
def test_plans_are_connected_and_have_the_wanted_populations(wanted):
    graph = queen(shapes_of(cells(300)))
    a, b = (ends.astype(np.int64) for ends in graph.pairs())
    people = np.random.default_rng(0).lognormal(0, 0.7, len(graph))
    shares = np.array(wanted) / sum(wanted)
    plans = district_plans(a[a < b], b[a < b], people, shares, np.arange(30))
    assert len(np.unique(plans, axis=0)) == 30
    assert {graph.within(plan).component_count for plan in plans} == {len(wanted)}
    misses = [abs(np.bincount(plan, people) / people.sum() / shares - 1) for plan in plans]
    assert np.mean(misses) < 0.05
