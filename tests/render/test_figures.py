import base64
import io
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image

import geomatch
from geomatch import plot
from geomatch.analysis.validation import MEASURES
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.figures import to_bytes
from geomatch.version import VERSION
from tests.support import GEORGIA, ODD_TEXTS, PUBLISHED, odd_frame, snapshot

A, B = ODD_TEXTS[:2]
FIGURES = {
    "maps": lambda f: plot.maps(f, ODD_TEXTS, borders=B),
    "match": lambda f: plot.match(f, A, B, ODD_TEXTS[4]),
    "crosstab": lambda f: plot.crosstab(f, A, B, selected=f.u > 2),
    "agreement": lambda f: plot.agreement(f, ODD_TEXTS),
    "flow": lambda f: plot.flow(f, ODD_TEXTS, selected=f.u > 2),
    "profiles": lambda f: plot.profiles(f, B, "u", selected=f.u > 2),
    "silhouettes": lambda f: plot.silhouettes(f, B, "u", selected=f.u > 2),
}


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text)]


def colours_in(png):
    return {
        tuple(pixel)
        for pixel in np.unique(np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).reshape(-1, 3)[::7], axis=0)
    }


@pytest.mark.parametrize("name", FIGURES)
def test_users_text_appears_as_typed_in_every_format(name):
    figure = FIGURES[name](odd_frame())
    assert all(any(odd in text for text in texts(figure)) for odd in ODD_TEXTS)
    for suffix, start in ((".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")):
        assert to_bytes(figure, suffix, 50).startswith(start)


def test_a_map_has_its_title_legend_scale_bar_and_the_screens_colours():
    figure = plot.match(None, "CLskat", "CLkm", 2, sample="ceara")
    assert {"CLskat cluster 2 in CLkm", "3 (11)", "7 (0)", "unmatched (143)", "100 km"} <= set(texts(figure))
    wanted = geomatch.colours(None, "CLkm", sample="ceara")
    assert wanted[3].encode() in to_bytes(figure, ".svg")
    figure.axes[0].collections[-1].remove()  # the legend's swatches
    drawn = colours_in(to_bytes(figure, ".png"))
    assert [tuple(round(255 * x) for x in to_rgb(wanted[label])) in drawn for label in (3, 7)] == [True, False]


def test_the_selection_fades_the_rest(grid):
    figure = plot.maps(grid, "CLa", selected=grid.CLa == 1)
    assert {"1 (18/18)", "2 (0/18)"} <= set(texts(figure))
    svg = to_bytes(figure, ".svg").decode()
    assert [svg.count(f"fill: {colour}") for colour in geomatch.colours(grid, "CLa")] == [19, 1]


def test_graded_maps_and_sweeps():
    frame = geomatch.read(sample="georgia")
    frame = frame.join(geomatch.cluster(frame, "fcm", GEORGIA, 3))
    sil = geomatch.validate(frame, "CL", GEORGIA).rows.sil
    assert f"0.1 to 0.3 ({sil.between(0.1, 0.3).sum()})" in texts(plot.silhouettes(frame, "CL", GEORGIA, as_map=True))
    assert f"0.5 to 0.6 ({frame.CL_u1.between(0.5, 0.6).sum()})" in texts(plot.memberships(frame, "CL_u1"))
    assert sum(text.endswith(("(31)", "(32)")) for text in texts(plot.quantiles(frame, "TotPop90"))) == 5
    assert "CLskat → CLkm: 125 shapes disagree" in texts(plot.disagreement(None, "CLskat", "CLkm", sample="ceara"))
    assert "Stability over 8 clusterings" in texts(plot.stability(sample="ceara"))
    shown = texts(plot.sweep(frame, "skater", GEORGIA))
    assert "get lower silhouettes" in " ".join(shown)
    assert next(text for text in shown if text.endswith(("↑", "↓"))) == "BSS/TSS ↑"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts, self.tags, self.sources = [], set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for key, value in attrs if key in ("src", "href") and value[0] != "#"]

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_the_report_is_self_contained_and_has_the_published_figures(tmp_path):
    page = Page(geomatch.report(None, tmp_path / "r.html", sample="ceara"))
    assert {f"{pair['ari']:.3f}" for pair in PUBLISHED["pairs"]} <= set(page.texts)
    assert {"CLschc by CLred", "Stability", "Methods", "Join count ratio ↑"} <= set(page.texts)
    assert len(page.sources) == 9
    assert all(
        base64.b64decode(source.removeprefix("data:image/png;base64,")).startswith(b"\x89PNG")
        for source in page.sources
    )


def test_the_report_shows_users_text_as_typed(tmp_path):
    page = Page(geomatch.report(odd_frame(), tmp_path / "r.html", ODD_TEXTS[:2], variables="u"))
    assert {*ODD_TEXTS, "Sil ↑"} <= set(page.texts)
    assert "b" not in page.tags


@pytest.mark.parametrize(("values", "total"), [("counts", 900), ("rows", 300)])
def test_the_numbers_of_a_cross_table_too_large_to_show_are_whole(values, total):
    document = snapshot(pd.DataFrame({"a": np.arange(900) % 300, "b": np.arange(900) % 200}))
    rows, columns, cells = crosstab_chart(document, *document.find_all("a,b"), values).tables()[0].fields
    assert (len(set(rows.values)), len(set(columns.values)), sum(cells.values)) == (300, 200, pytest.approx(total))


def test_the_report_tells_how_a_typology_was_made_and_judged(grid, tmp_path):
    document = geomatch.open(grid).derive("lp", "log(pop)").derive("unused", "u + 1")
    document.cluster("kmeans", ["lp", "u"], k=3, name="T", seed=7).robustness("T", runs=2).rename("T", "Types")
    page = Page(geomatch.report(document, tmp_path / "r.html", "Types,CLa", title="Our <study>", outcomes="v"))
    text = " ".join(page.texts)
    assert {"Our <study>", "Robustness", "Against chance", "Outcomes", "What sets it apart"} <= set(page.texts)
    assert f"geomatch {VERSION}" in text and "lp was derived as log(pop)." in text and "unused" not in text
    assert "Types has 3 clusters, made by k-means on 36 rows from lp and u, standardised to z-scores." in text
    assert "seed = 7" in text
    assert f"{geomatch.compare(document, 'Types,CLa')['ari'].iloc[0, 1]:.3f}" in page.texts
    assert all(MEASURES[key].help in page.texts for key in ("sil", "xb", "ipq", "parts"))
    assert not {"PC ↑", "eSil ↑", "gSil ↑"} & set(page.texts)
    fuzzy = document.cluster("fcm", ["u", "v"], k=2, name="F")
    assert {"PC ↑", "gSil ↑"} <= set(Page(geomatch.report(fuzzy, tmp_path / "f.html", "F")).texts)


def test_the_report_gives_the_reason_for_k_and_the_methods_in_words(grid, tmp_path):
    document = geomatch.open(grid).subset("code > 1003").geographies("CLa")
    document.sweep("schc", ["u", "v"], k="2..4", components=1).sweep("kmeans", ["pop"], k="2..3")
    document.cluster("schc", ["u", "v"], k=3, components=1, name="T").name_clusters("T")
    path = geomatch.report(document, tmp_path / "r.html", "T,CLa")
    page = Page(path)
    text, words = " ".join(page.texts), geomatch.profile(document, "T").clusters.description.iloc[0]
    assert 'alt="SCHC, 2 to 4 clusters"' in path.read_text("utf-8") and 'alt="k-means' not in path.read_text("utf-8")
    for phrase in ("only the rows where code > 1003.", "queen contiguity", "on the components, and"):
        assert phrase in text
    assert "Stability" not in page.texts and words in page.texts
