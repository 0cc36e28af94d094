"""The report's contents, its author's text, and its places by name."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch.core.errors import GeomatchError
from geomatch.render import report_results
from geomatch.render.report_sections import SECTIONS


@pytest.fixture
def towns(grid):
    """A table, so that no map is drawn."""
    return pd.DataFrame(grid.drop(columns="geometry")).assign(town=np.repeat(["Ayr", "<b>Bute", "Cupar", "Duns"], 9))


@pytest.fixture
def write(tmp_path):
    def page(*arguments, **options):
        path = geomatch.report(*arguments, output=tmp_path / "r.html", overwrite=True, **options)
        return path.read_text(encoding="utf-8")

    return page


def rows_of(page):
    rows = re.findall("<tr>(.*?)</tr>", page)
    return [[html.unescape(cell) for cell in re.findall(r"(?:</i>|>)([^<]*)</t[dh]>", row)] for row in rows]


def test_the_contents_lead_to_each_section_after_the_authors_text(towns, write):
    page = write(towns, geographies="town", text="One <i>line</i>.\n\nAnother.")
    assert re.findall('href="#(.*?)"', page) == re.findall('<h2 id="(.*?)"', page) == list(SECTIONS)
    assert re.findall('class="lead">(.*?)</p>', page) == ["One &lt;i&gt;line&lt;/i&gt;.", "Another."]
    assert page.index("Another.") < page.index("<nav") and "<b>Bute" not in page


@pytest.mark.parametrize("section", SECTIONS)
def test_each_section_stands_alone_and_has_a_table(towns, write, tmp_path, section):
    page = write(towns, geographies="town", sections=section, table=tmp_path / "t.csv")
    assert re.findall('<h2 id="(.*?)"', page) == [section]
    assert len(pd.read_csv(tmp_path / "t.csv")) > 0


def test_what_is_left_out_is_not_computed(towns, write, monkeypatch):
    monkeypatch.delattr(report_results, "chances")
    monkeypatch.delattr(report_results, "validation")
    assert "Cross-tables" not in write(towns, sections="clusters,differences,methods")


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ("places", "needs a reference geography"),
        ("differences", "two clusterings"),
        ("maps", "no section"),
        ([], "one"),
    ],
)
def test_a_section_that_cannot_be_had_is_refused(towns, write, sections, message):
    with pytest.raises(GeomatchError, match=message):
        write(towns, indicators="CLa", sections=sections)


def test_places_are_listed_under_their_main_cluster_by_weight_in_a_subset(towns, write):
    document = geomatch.open(towns).geographies("town").style("CLc", names={1: "One"}).subset("code > 1002")
    rows = rows_of(write(document, indicators="CLc", sections="places", weight_by="pop"))
    people = towns[towns.code > 1002].pivot_table("pop", "town", "CLc", "sum", fill_value=0)
    listed = {row[0]: row[2] for row in rows if len(row) == 3}
    for town, counts in people.iterrows():
        cluster = "1 One" if counts.idxmax() == 1 else str(counts.idxmax())
        share = f"({counts.max() / counts.sum():.0%})"
        name = f"{town} (part)" if town in set(towns.town[towns.code <= 1002]) else town
        assert f"{name} {share}" in listed[cluster] and [name, f"{cluster} {share}"] in rows


def test_the_places_where_most_differs_come_first(towns, write):
    towns["CLnew"] = towns.CLa.where(~towns.index.isin([9, 18, 19, 20]), 3)
    page = write(towns, indicators="CLa,CLnew", geographies="town", sections="differences")
    assert [row[:3] for row in rows_of(page)[1:]] == [["Cupar", "33%", "9"], ["<b>Bute", "11%", "9"]]
    assert "11.1% of the rows" in page and "2 of 4 places" in page


def test_the_methods_have_labels(towns, write):
    extra = towns[["code"]].assign(w=towns.u * 2)
    document = geomatch.open(towns, join=extra, on="code", label={"w": "Wealth", "v": "Voters"})
    document = geomatch.open(document.cluster("kmeans", "w,v", 2, name="T"), label={"T": "Types"})
    page = write(document, indicators="T", sections="methods")
    assert "Types has 2 clusters, made by k-means on 36 rows from Wealth and Voters," in page
    assert "Wealth came from" in page and "<dt>Wealth</dt><dd>w</dd>" in page and "New indicators" not in page


def test_a_sweep_over_time_is_shown(towns, write):
    document = geomatch.open(towns.assign(x1=towns.u, x2=towns.v), label={"x1": "Then", "x2": "Now"})
    document.sweep("kmeans", "x{t}", "2..3", times="1,2").cluster("kmeans", "x{t}", 2, times="1,2", name="T")
    page = write(document, indicators=document.indicators[-2:])
    assert 'alt="k-means, 2 to 3 clusters"' in page and "counts once for each of the times 1, 2" in page
