"""A join takes the columns that are chosen, on a key that may be made on the way."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import geomatch
from geomatch.core.errors import GeomatchError
from geomatch.core.records import columns_in
from geomatch.steps.apply import apply
from geomatch.storage.saving import write
from tests.support import ROOT, command, done, grid_frame, snapshot

DATA = ROOT / "tests" / "data"


@pytest.fixture
def counties(in_tmp):
    frame = grid_frame(2)[["geometry"]]
    frame["GEOID"] = ["01007", "01005", "01003", "01001"]
    frame["code7"] = [2300435, 2300101, 2300211, 2300329]
    frame["CL"] = [1, 1, 2, 2]
    frame.to_file("counties.gpkg")
    return "counties.gpkg"


def replayed(document, monkeypatch, *arguments):
    Path("script.py").write_text(document.script(), encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["script.py", arguments[0], "again.gpkg", *map(str, arguments[1:])])
    runpy.run_path("script.py")
    frame = geomatch.open("again.gpkg").frame
    Path("again.gpkg").unlink()
    return frame


@pytest.mark.parametrize(
    "on",
    [
        "GEOID=concat(state, county)",
        "left(GEOID, 2)=state,right(GEOID, 3)=county",
        {"GEOID": "state * 1000 + county"},
        ["ifelse(CL = 0, 'a,b', GEOID)=concat(text(state, 2), text(county, 3))"],
    ],
)
def test_a_key_is_made_on_either_side(counties, on, monkeypatch):
    document = geomatch.open(counties).join(DATA / "split_key.csv", on, columns="b19013_001e")
    assert list(document.frame.columns.difference(geomatch.read(counties).columns)) == ["B19013_001E"]
    assert document.frame.B19013_001E.tolist() == [61000, 38900, 52000, 41250]
    document.save("out.gpkg")
    again = replayed(geomatch.open("out.gpkg"), monkeypatch, counties, DATA / "split_key.csv")
    pd.testing.assert_frame_equal(again, geomatch.open("out.gpkg").frame)


def test_on_the_command_line(counties):
    join = ["--join", str(DATA / "datasus.csv"), "--on", "left(code7, 6)=cod", "--join-columns", "obitos,cod"]
    assert (
        command(["match", counties, "--origin", "CL", "--target", "obitos", "--cluster", "1", *join, "-o", "o.gpkg"])
        == 0
    )
    assert geomatch.read("o.gpkg").obitos.tolist() == [10, 1, 4, 7]
    assert geomatch.read("o.gpkg").cod.tolist() == [230043, 230010, 230021, 230032]


def test_a_key_rests_on_its_variable_through_a_renaming(counties):
    document = done(snapshot(counties), "derive", name="six", expression="left(code7, 6)")
    six = document.find("six")
    for on in ("six=cod", "number(six) + 0=cod"):
        step = done(document, "join", table=DATA / "datasus.csv", on=on).state.history[-1].step
        assert columns_in(step) == [six]
        renamed = done(document, "rename", column="six", to="short code")
        assert (
            done(renamed, "join", **{**step.keywords(renamed.name), "table": DATA / "datasus.csv"}).names[-1]
            == "obitos"
        )
        assert apply(renamed, step).table()["obitos"].to_pylist() == [10, 1, 4, 7]


def test_names_that_look_like_expressions_are_names(grid, in_tmp, monkeypatch):
    grid.rename(columns={"code": "it's a=b, (c)"}).to_file("odd.gpkg")
    pd.DataFrame({"Code (2020), full": grid.code, "a,b": grid.code * 2, "c": 1}).to_csv("table.csv", index=False)
    document = geomatch.open("odd.gpkg").join("table.csv", "it's a=b, (c)=Code (2020), full", columns=["a,b"])
    assert replayed(document, monkeypatch, "odd.gpkg")["a,b"].tolist() == (grid.code * 2).tolist()


def test_columns_by_location_and_by_row_order(grid):
    zones = grid[["CLa", "CLb", "geometry"]].assign(extra=grid.u)
    bare = grid[["code", "geometry"]]
    assert geomatch.open(bare).join(zones, by_location=True, columns="CLb").indicators == ["CLb"]
    frame = geomatch.open(bare).join(zones, by_row_order=True, columns=["extra"]).frame
    assert set(frame.columns) == {"code", "geometry", "extra"}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"on": "left(code7, 6)=cod", "columns": "obito"}, "Did you mean obitos"),
        ({"on": "left(code7, 6)=cod", "columns": []}, "at least one column"),
        ({"on": "code7=left(code, 6)"}, "datasus.csv has no column “code”"),
        ({"on": "left(code7, 6=cod"}, "no column|not understood"),
        ({"on": "code7=left(cod, 2)"}, "The key repeats"),
    ],
)
def test_refusals(counties, keywords, message):
    with pytest.raises(GeomatchError, match=message):
        geomatch.open(counties).join(DATA / "datasus.csv", **keywords)


def test_a_key_that_an_earlier_release_stored_by_name_finds_its_variable(counties):
    document = done(snapshot(counties), "derive", name="first", expression="code7 // 10")
    document = done(document, "rename", column="first", to="six")
    document = done(document, "join", table=DATA / "datasus.csv", on="six=cod")
    *earlier, join = document.state.history
    names = {column: join.names[column] for column in join.made}
    by_name = replace(join, step=replace(join.step, on=("six=COD",)), names=names)
    write(done(document.having(history=(*earlier, by_name)), "rename", column="six", to="last"), "old.gpkg")
    reopened = snapshot("old.gpkg")
    assert columns_in(reopened.state.history[-2].step) == [reopened.find("last")]
    assert "on=['six=COD']" in geomatch.open("old.gpkg").script()
