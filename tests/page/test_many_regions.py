"""Many regions on the page, in `colours()` and in a figure."""

from matplotlib.text import Text

import geomatch
from geomatch import plot
from tests.page.test_exploring import opened
from tests.render.test_region_colours import layer


def test_the_page_has_a_short_legend(browser):
    page = opened(browser, layer(0))
    assert page.texts(".legend .note") == ["Colour only tells neighbours apart."] * 2
    assert not page.texts(".legend button")
    page.click("#match")
    assert 0 < len(page.texts(".legend button")) < 10


def test_a_file_gives_few_colours_and_a_figure_lists_no_region(in_tmp):
    layer(0).to_file("regions.gpkg")
    assert geomatch.colours("regions.gpkg", "CLa").nunique() <= 12
    texts = [text.get_text() for text in plot.maps("regions.gpkg", "CLa").findobj(Text)]
    assert "70 regions in all. Colour only tells neighbours apart" in texts
    assert not any(text.startswith("12 (") for text in texts)
