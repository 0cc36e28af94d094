"""What a page holds and withholds, what its author is told, and what is refused."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest

import geomatch
from geomatch import GeomatchError
from tests.page.packed import unpacked
from tests.support import command, grid_frame


def held(data, **options):
    return unpacked(geomatch.explore(data, **options).html)


@pytest.fixture
def homes(grid):
    """Cluster 3 has four points, with far the highest `u`."""
    grid.geometry = grid.centroid
    grid.loc[:3, ["CLa", "u"]] = 3, 9000
    return grid


def test_the_page_does_not_depend_on_other_columns_or_on_rows_outside_the_subset(grid):
    options = {"indicators": "CLa,CLb", "fields": "name", "variables": "u", "where": "code > 1012"}
    other = grid.assign(v=0, pop=1, CLc=2, secret="x")
    other.loc[:11, ["name", "u"]] = "Hidden", 77
    other.loc[:11, "geometry"] = other.translate(40, -9)[:12]
    assert geomatch.explore(grid, **options).html == geomatch.explore(other, **options).html
    page = held(grid, **options)
    assert page["fields"][0]["texts"] == [f"Place {row}" for row in range(12, 36)]
    assert [entry["text"] for entry in page["indicators"][1]["entries"]] == ["2", "3"]
    assert "1012" not in page["html"] and "code >" not in str(page)


def test_no_path_history_or_unchosen_field_goes_in(grid, in_tmp):
    Path("private_folder").mkdir()
    grid.to_file("private_folder/source_file.gpkg", layer="tracts")
    options = {"variables": "u,v", "k": 2, "name": "Types", "derive": "hidden_sum=pop+code"}
    geomatch.cluster("private_folder/source_file.gpkg", method="kmeans", output="private_folder/work.gpkg", **options)
    page = held("private_folder/work.gpkg", indicators="Types")
    assert page["fields"] == []
    assert [row[0][0] for row in page["profiles"][0][1]["rows"]] == ["u", "v"]
    for secret in ("private_folder", "source_file", ".gpkg", "hidden_sum", "kmeans", "Place 1", "CLa", in_tmp.name):
        assert secret not in str(page)


def test_a_subset_keeps_the_colours_of_the_whole(grid):
    entries = held(grid, indicators="CLa,CLb", where="CLb > 1")["indicators"][1]["entries"]
    assert [entry["colour"] for entry in entries] == [geomatch.colours(grid, "CLb")[label] for label in (2, 3)]


def test_the_command_lists_what_went_in_and_suggests_the_name(grid, in_tmp, capsys):
    grid.to_file("a.gpkg")
    assert command(["explore", "a.gpkg", "--indicators", "CLa,CLb", "-o", "a.html"]) == 0
    text, notes = capsys.readouterr()
    assert ["Fields", "none"] in [line.split() for line in text.splitlines()]
    assert "--fields name" in notes and "location" not in notes
    assert command(["explore", "a.gpkg", "--fields", "name,pop", "--title", "T", "-o", "b.html", "--json"]) == 0
    text, notes = capsys.readouterr()
    assert {"part": "Fields", "what_goes_in": "name, pop"} in json.loads(text)["contents"]
    assert "--fields" not in notes and "<h1>T</h1>" in Path("b.html").read_text(encoding="utf-8")


def test_points_are_warned_of_and_a_small_cluster_has_no_profile(homes):
    notes = []
    sizes, means = held(homes, indicators="CLa", variables="u", notify=notes.append)["profiles"][0]
    assert any("location of every point" in note for note in notes)
    assert [row[0][0] for row in sizes["rows"]] == means["headings"][1:] == ["1", "2", "All"]
    assert float(means["rows"][0][-1][0]) == pytest.approx(homes.u[4:].mean(), abs=0.006)
    homes.loc[4, "CLa"] = 3
    assert held(homes, indicators="CLa", variables="u")["profiles"][0][1]["headings"][1:] == ["1", "2", "3", "All"]


def test_the_values_and_weights_of_a_few_points_change_nothing_in_the_page(homes):
    homes.loc[(homes.CLa == 1) & (homes.index > 7), "v"] = np.nan
    other = homes.copy()
    other.loc[:3, "u"] = -5
    other.loc[6, "v"] = 1234
    options = {"indicators": "CLa", "variables": "u,v"}
    assert held(homes, **options) == held(other, **options)
    table = held(homes, indicators="CLa,CLb", weight_by="pop")["crosstabs"][0][1]
    assert sum(int(cell[0] or 0) for row in table["rows"] for cell in row[1:4]) == 36


def test_a_name_made_from_the_profile_of_a_few_points_stays_out(homes, in_tmp):
    geomatch.profile(homes, "CLa", "u", name_clusters=True, output="named.gpkg")
    page = held("named.gpkg", indicators="CLa,CLb")
    assert [entry["text"] for entry in page["indicators"][0]["entries"]][1:] == ["2 near the average", "3"]
    assert "very high u" not in str([page["indicators"], page["crosstabs"], page["profiles"][0]])


def test_points_with_only_small_clusters_still_get_a_page(homes):
    (table,) = held(homes, indicators="code", variables="u")["profiles"][0]
    assert table["rows"] == [] and "fewer than 5 points" in table["note"]


def test_a_page_that_is_too_large_is_refused_with_the_remedy(in_tmp):
    frame = grid_frame()
    frame["essay"] = [base64.b64encode(np.random.default_rng(row).bytes(540_000)).decode() for row in range(36)]
    with pytest.raises(GeomatchError, match=r"limit is 25 MB.*subset.*fields"):
        geomatch.explore(frame, "a.html", "CLa", fields="essay")
    assert not Path("a.html").exists()


def test_bad_input_is_refused_and_nothing_is_replaced(grid, in_tmp):
    Path("a.html").write_text("mine")
    many = grid.assign(**{f"CL{i}": grid.CLa for i in range(17)})
    for data, options, message in [
        (grid, {"output": "a.html"}, "exists"),
        (grid, {"output": "a.gpkg"}, "must end in .html"),
        (grid, {"fields": "nome"}, "nome"),
        (grid.drop(columns="geometry"), {}, "without geometry"),
        (grid[["u", "geometry"]], {}, "at least one cluster indicator"),
        (many, {}, "at most 16 indicators"),
    ]:
        with pytest.raises(GeomatchError, match=message):
            geomatch.explore(data, **options)
    assert Path("a.html").read_text() == "mine"


def test_a_code_for_a_missing_value_is_not_shown_as_a_value(grid):
    grid.loc[0, "pop"] = -999
    grid.loc[1, "u"] = np.nan
    people, u = held(grid, fields="pop,u", indicators="CLa", missing="pop=-999")["fields"]
    assert [*people["texts"][:2], u["texts"][1]] == ["", str(grid["pop"][1]), ""]
