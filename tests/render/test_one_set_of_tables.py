"""A verb, its figure and the report give the same tables."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_samples

import geomatch
from geomatch import plot, tables
from tests.support import grid_frame


@pytest.fixture(scope="module")
def document():
    return geomatch.open(grid_frame()).cluster("kmeans", "u,v", 3, name="T").robustness("T", 2)


def assert_same(ours, theirs):
    assert list(ours) == list(theirs)
    for name in ours:
        pd.testing.assert_frame_equal(ours[name], theirs[name])


@pytest.mark.parametrize(
    ("figure", "verb", "settings"),
    [
        (plot.agreement, geomatch.compare, {"indicators": "CLa,CLb,T", "draws": 19}),
        (plot.crosstab, geomatch.crosstab, {"origin": "CLa", "target": "T", "values": "rows", "weight_by": "pop"}),
        (plot.profiles, geomatch.profile, {"indicator": "T", "weight_by": "pop"}),
        (plot.sweep, geomatch.sweep, {"method": "kmeans", "variables": "u,v", "k": "2..3"}),
    ],
)
def test_a_figure_has_the_tables_of_its_verb(document, figure, verb, settings):
    assert_same(tables(figure, document, **settings), tables(verb, document, **settings))


def test_the_tables_of_a_figure_of_several_charts_are_given_once(document):
    given = tables(plot.profiles, document, "T", show="means,boxes,descriptions")
    assert list(given) == [*tables(geomatch.profile, document, "T"), "boxes"]


def test_silhouettes_are_given_by_cluster_and_by_row(grid):
    grid.loc[4, "u"] = np.nan
    given = tables(plot.silhouettes, grid, "CLc", "u")
    known = grid.dropna(subset="u")
    expected = pd.Series(silhouette_samples(known[["u"]], known.CLc), known.index)
    assert given["rows"]["Row"].tolist() == (known.index + 1).tolist()
    assert given["rows"]["Sil"].tolist() == pytest.approx(expected.tolist())
    assert given["clusters"]["Sil"].tolist() == pytest.approx(expected.groupby(known.CLc).mean().tolist())


def test_the_draws_of_chance_give_its_level(document):
    given = tables(plot.chance, document, "CLa", "T")
    assert given["chance"]["Chance"].item() == pytest.approx(given["draws"]["Draw"].mean())


@pytest.mark.parametrize("values", ["counts", "rows", "columns"])
def test_a_very_large_cross_table_is_kept_by_its_filled_cells(values):
    frame = pd.DataFrame({"a": np.arange(2000) % 300, "b": np.arange(2000) % 200})
    listed = tables(geomatch.crosstab, frame, "a", "b", values=values)["crosstab"]
    normalize = {"counts": False, "rows": "index", "columns": "columns"}[values]
    cells = pd.crosstab(frame.a, frame.b, normalize=normalize).stack()
    expected = {(str(a), str(b)): size for (a, b), size in cells[cells > 0].items()}
    assert {(a, b): size for a, b, size in listed.itertuples(index=False)} == pytest.approx(expected)


def test_the_report_keeps_the_tables_that_its_page_shows(document):
    kept = tables(geomatch.report, document, None, "CLa,T", outcomes="pop")
    expected = {
        "ari chance": tables(geomatch.compare, document, "CLa,T", chance=True)["ari chance"],
        "crosstab CLa by T": tables(geomatch.crosstab, document, "CLa", "T")["crosstab"],
        "outcomes T": tables(geomatch.profile, document, "T", outcomes="pop")["outcomes"],
        "robustness clusters T": tables(plot.robustness, document, "T")["clusters"],
        "clusters T": tables(geomatch.validate, document, "T")["clusters"],
    }
    assert_same({name: kept[name] for name in expected}, expected)
    assert kept["validity"]["Clusters"].tolist() == [grid_frame().CLa.nunique(), 3]
