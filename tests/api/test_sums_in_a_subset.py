"""Under a subset, a region's sum and its bounds are still those of the whole clustering."""

import pytest
from matplotlib.text import Text

import geomatch
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from tests.api.test_boundaries import strips
from tests.support import snapshot


@pytest.fixture
def regions():
    """Three regions of two rows, which hold 100, 109 and 91. The subset has the second and half of the third."""
    layer = strips(range(7), x=range(6), POP=[50, 50, 54, 55, 45, 46])
    return geomatch.open(layer).cluster("azp", ["x"], 3, balance="POP=10%").subset(where="x in [2, 3, 4]")


def test_a_figure_as_the_report_draws_it(regions):
    texts = [text.get_text() for text in geomatch.plot.maps(regions, ["CL"]).findobj(Text)]
    assert any(text.endswith("109, +9.0%") for text in texts)
    assert not any("too " in text for text in texts)


def test_the_legend(regions):
    document = snapshot(regions)
    shown = theme(document, ClusterMap(document.find("CL")))
    assert sorted(filter(None, shown.details)) == ["109, +9.0%", "91, -9.0%"]
    assert "POP of whole clusters: from 90 to 110" in shown.note


def test_validity(regions):
    clusters = geomatch.validate(regions, "CL").clusters
    assert sorted(clusters["sum_POP"]) == [91, 109]
    assert clusters["within_bounds"].all()


def test_kept_rows_are_not_held_to_bounds_on_another_total(regions):
    document = snapshot(regions.keep_rows([False, False, True, True, True, False]))
    assert "no longer checked" in document.state.history[-1].notes[0]
    assert "too" not in "".join(theme(document, ClusterMap(document.find("CL"))).details)
