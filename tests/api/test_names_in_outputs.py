"""Names, labels, places and colours reach every output."""

from pathlib import Path

import pandas as pd
import pytest

import geomatch
from geomatch.cli.main import main

pytestmark = pytest.mark.usefixtures("in_tmp")


def test_a_name_that_ends_in_its_description_stays_whole(grid):
    document = geomatch.open(grid).cluster("kmeans", "u", 2, name="Type")
    words = geomatch.profile(document, "Type").clusters.description
    document.style("Type", names={1: f"very {words[1]}", 2: words[2]})
    geomatch.report(document, None, "Type", sections="clusters,profiles", table="r.xlsx")
    shares = pd.read_excel("r.xlsx", "shares Type", engine="openpyxl", dtype=str)
    assert list(shares.Cluster[:2]) == [f"1 very {words[1]}", "2"]


def test_a_typology_over_time_is_described_by_labels():
    towns = pd.DataFrame({"inc60": [10, 11, 30, 31], "inc70": [21, 22, 60, 62]})
    document = geomatch.open(towns, label={"inc60": "Income (1960)", "inc70": "Income (1970)"})
    described = geomatch.profile(document.cluster("kmeans", "inc{t}", k=2, times=[60, 70], name="T"), "T_60")
    assert sorted(described.clusters.description) == ["high Income", "low Income"]
    assert list(described.means) == ["inc"]


def test_an_overlay_keeps_the_reference_geographies(grid):
    towns = geomatch.open(grid.assign(half=grid.CLa.map({1: "West", 2: "East"}))).geographies("half")
    pieces = geomatch.overlay(towns, geomatch.dissolve(grid, "CLb"))
    assert "West (" in geomatch.report(pieces, "r.html", sections="places").read_text("utf-8")


def test_the_command_writes_the_colours_into_the_script(grid):
    document = geomatch.open(grid).keep_figure("a.png", ["map CLa"])
    source = document._source
    source.document = source.document.having(palette="colour_blind")  # as the window sets it
    document.save("a.gpkg")
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["history", "a.gpkg", "--script", "again.py"])
    assert "colour_maps(palette='colour_blind')" in Path("again.py").read_text("utf-8")


def test_an_overlay_remembers_what_a_clustering_was_made_from(grid):
    towns = geomatch.open(grid).cluster("hierarchical", "u", 3, name="Type")
    pieces = geomatch.overlay(towns, geomatch.dissolve(grid, "CLb"))
    described = geomatch.profile(pieces, "Type", outcomes="u,v", notify=len)
    assert list(described.means) == ["u"]
    assert described.outcomes.p.isna().to_dict() == {"u": True, "v": False}
    assert pd.isna(geomatch.validate(pieces, "Type", notify=len).overall.get("sil"))
