import io
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

from geomatch.core.errors import GeomatchError
from geomatch.document.layout import Layout
from geomatch.maps.themes import Theme
from geomatch.render import fonts
from geomatch.render.charts.drawing import FONT_SIZE, Chart, Drawing, Text, text_width, wrapped
from geomatch.render.charts.scale import Scale
from geomatch.render.figures import chart_panel, figure_of, to_bytes
from geomatch.render.map_figure import map_panels
from geomatch.render.maps.scene import Scene
from tests.support import shapes_of, squares


def chart_figure(charts, **options):
    return figure_of([chart_panel(chart) for chart in charts], **options)


def saying(text):
    return Chart("Title", "", lambda room: Drawing(room.width, 20, [Text(0, 0, room.width, 20, text, "#000000")]))


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize("width", [85, 170])
def test_a_figure_has_its_width_its_dpi_and_text_of_one_size(width):
    figure = chart_figure([saying("words")], layout=Layout(width=width, dpi=254, text_size=7))
    assert Image.open(io.BytesIO(to_bytes(figure, "png"))).width == pytest.approx(10 * width, abs=1)
    assert [text.get_fontsize() for text in figure.axes[0].texts] == pytest.approx([7, 7])
    pdf = io.BytesIO()
    figure.savefig(pdf, format="pdf")
    assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf.getvalue())[1]) == pytest.approx(width / 25.4 * 72)
    assert b"/FontFile2" in pdf.getvalue()
    assert b"/Type3" not in pdf.getvalue()


def test_titles_and_letters():
    one, two = [saying("")], [saying("")] * 2
    assert texts(chart_figure(one, layout=Layout(title="Mine"))) == ["Mine"]
    assert texts(chart_figure(one, layout=Layout(title=""))) == []
    assert texts(chart_figure(two, layout=Layout(title="All", letters=True))) == ["All", "(a) Title", "(b) Title"]
    with pytest.raises(GeomatchError, match="too narrow for 2 panels"):
        chart_figure(two, layout=Layout(width=40, ncols=2))
    with pytest.raises(GeomatchError, match="width lies between"):
        Layout(width=float("nan"))


def test_control_characters_leave_an_svg_valid():
    figure = chart_figure([saying("a\x01b\x0b--\ud800\uffff")])
    assert "a b --��" in texts(figure)
    assert ElementTree.fromstring(to_bytes(figure, "svg")).tag.endswith("svg")


@pytest.mark.filterwarnings("error")
def test_chinese_and_japanese_are_drawn_where_the_system_has_a_font():
    if not any(ord("東") in fonts._contents(path)[1] for path in fonts._installed()):
        pytest.skip("no font has these characters")
    figure = chart_figure([saying("東京ひらがな")])
    assert "東京ひらがな" in texts(figure)
    assert b"LastResort" not in to_bytes(figure, "pdf")


def test_a_notebook_gets_a_picture_without_pyplot():
    assert chart_figure([saying("")])._repr_png_()[0].startswith(b"\x89PNG")


@given(st.text("abcWm1 _-/東", max_size=100), st.integers(15, 200))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrapped(text, width, most=200)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line) <= width + 1e-6 for line in lines)


@pytest.mark.parametrize("text", ["-0.000", "WWW MMM OOO", "EP_MINRTY", "illicit fjords", "Åland → Côte", "Московская"])
def test_the_estimate_of_a_width_is_close_to_the_fonts(text):
    true = text_to_path.get_text_width_height_descent(
        text, FontProperties(family=["DejaVu Sans"], size=FONT_SIZE), False
    )[0]
    assert 0.99 * true <= text_width(text) <= 1.3 * true


@given(st.integers(-12, 16), st.floats(-50, 50), st.floats(0.001, 30), st.integers(16, 600))
def test_ticks_are_true_different_and_inside(power, low, span, length):
    scale = Scale(low * 10.0**power, (low + span) * 10.0**power, 0, length)
    ticks = scale.ticks(22)
    assert len(set(ticks.values())) == len(ticks) >= 2
    assert all(b - a >= 0.3 * min(length, 22) for a, b in pairwise(scale.at(np.array(list(ticks)))))
    for value, text in ticks.items():
        size = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}.get(text[-1], 1)
        assert float(text.rstrip("kMGT").replace(",", "")) * size == pytest.approx(value, rel=1e-9, abs=0)
        assert -1e-3 <= scale.at(value) <= length + 1e-3


def test_a_legend_lists_the_clusters_in_view():
    shapes = shapes_of(squares(40, 10))
    theme = Theme("Strips", np.arange(400) % 40, [f"strip {i}" for i in range(40)], ["#123456"] * 40)
    shown = texts(figure_of(map_panels(Scene(shapes), [theme], [(30.2, 2.2, 32.8, 4.8)])))
    assert [text for text in shown if text.startswith("strip")] == ["strip 30 (3)", "strip 31 (3)", "strip 32 (3)"]


def test_a_legend_that_cannot_fit_counts_the_rest():
    theme = Theme("Cells", np.arange(400), [f"cell {i}" for i in range(400)], ["#123456"] * 400)
    figure = figure_of(map_panels(Scene(shapes_of(squares(20, 20))), [theme]), Layout(85, 90))
    listed = sum(text.startswith("cell") for text in texts(figure))
    assert f"and {400 - listed} smaller" in texts(figure)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert min(box.y0 for box in boxes) >= 0
