"""Labels stand in for names wherever people read, and clusters can be described by any variables."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import geomatch
from geomatch.cli.main import main
from geomatch.core.errors import GeomatchError

pytestmark = pytest.mark.usefixtures("in_tmp")
BOTH = {"pop": "Residents, all ages", "u": "Eastness (km)"}


def sql(path, query):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(query).fetchall()


def aliases(path):
    return dict(sql(path, "SELECT column_name, name FROM gpkg_data_columns WHERE name NOT NULL"))


def labels(document):
    Path("labels.gpkg").unlink(missing_ok=True)
    document.save("labels.gpkg")
    return aliases("labels.gpkg")


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(list(arguments))
    return capsys.readouterr().out


def test_labels_are_read_and_names_stay_the_keys(grid, capsys):
    grid.to_file("a.gpkg")
    Path("d.csv").write_text("name,label\nu,East\nv,North\n")
    command = ["profile", "a.gpkg", "--indicator", "CLa", "--variables", "u", "--labels", "d.csv"]
    command += ["--label", "u=Far east, x=1", "--label", "CLa=Halves"]
    text = run(capsys, *command)
    assert "high Far east, x=1" in text
    assert "Halves" in text
    facts = json.loads(run(capsys, *command, "--json"))
    assert (facts["indicator"], list(facts["overall"]["means"])) == ("CLa", ["u"])


def test_a_save_in_place_sets_exchanges_and_removes_aliases(grid):
    grid.to_file("a.gpkg")
    document = geomatch.open("a.gpkg").derive("lp", "log(pop)").label({"u": "A", "v": "B", "lp": "Log"})
    document.save("a.gpkg")
    assert aliases("a.gpkg") == {"u": "A", "v": "B", "lp": "Log"}
    sql("a.gpkg", "UPDATE gpkg_data_columns SET description = 'kept' WHERE column_name = 'u'")
    document.label({"u": "B", "v": "A"}).rename("lp", "lq").save("a.gpkg")
    assert aliases("a.gpkg") == {"u": "B", "v": "A", "lq": "Log"}
    geomatch.open("a.gpkg").label({"u": None}).delete("lq").save("a.gpkg")
    assert aliases("a.gpkg") == labels(geomatch.open("a.gpkg")) == {"v": "A"}
    assert sql("a.gpkg", "SELECT description FROM gpkg_data_columns WHERE column_name = 'u'") == [("kept",)]


def test_another_programs_alias_is_read_and_is_not_saved_over(grid):
    geomatch.open(grid).label({"u": "A", "v": "B"}).save("a.gpkg")
    document = geomatch.open("a.gpkg")
    sql("a.gpkg", "UPDATE gpkg_data_columns SET name = 'Theirs' WHERE column_name = 'u'")
    assert labels(geomatch.open("a.gpkg"))["u"] == "Theirs"
    for text in "CD":
        document.label({"v": text}).save("a.gpkg")
        assert aliases("a.gpkg") == {"u": "Theirs", "v": text}
    shutil.copy("a.gpkg", "plain.gpkg")
    sql("plain.gpkg", "DELETE FROM gpkg_metadata_reference")
    assert labels(geomatch.open("plain.gpkg")) == {"u": "Theirs", "v": "D"}


def test_columns_that_share_a_label_are_told_apart(grid):
    geomatch.open(grid).label({"u": "Place", "v": "Place"}).save("a.gpkg")
    assert aliases("a.gpkg") == {"u": "Place (u)", "v": "Place (v)"}
    assert labels(geomatch.open("a.gpkg").label({"v": "North"})) == {"u": "Place", "v": "North"}


@pytest.mark.parametrize(
    "text",
    [
        'Variable,Description\nPOP,"Residents, all ages"\nu,Eastness (km)\nother,Absent\n',
        'pop,"Residents, all ages"\nu,Eastness (km)\n',
        "Codebook\n\nNo;Field;Description;Label\n1;pop;Long;Residents, all ages\n2;u;Longer;Eastness (km)\n",
        'pop,u\n"Residents, all ages",Eastness (km)\n',
        "Column Name\tLabel\npop\tEstimate!!Residents, all ages:\nu\tEastness (km)\nv\t\n",
    ],
)
def test_dictionaries_of_several_layouts(grid, text):
    Path("d.csv").write_text(text)
    document = geomatch.open(grid).label("d.csv")
    assert labels(document) == BOTH
    assert "Eastness (km)" in document.script()
    assert "d.csv" not in document.script()


def test_a_dictionary_in_a_workbook_of_several_sheets_or_in_a_frame(grid):
    frame = pd.DataFrame({"name": list(BOTH), "label": list(BOTH.values())})
    with pd.ExcelWriter("d.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(book, sheet_name="About", index=False)
        frame.to_excel(book, sheet_name="Fields", index=False)
    for dictionary in ("d.xlsx", frame, frame.set_index("name")):
        assert labels(geomatch.open(grid).label(dictionary)) == BOTH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,label\nx,One\ny,Two\n", "names none"),
        ("name,label\nu,One\nu,Two\n", "gives u two labels"),
        ("name,en,fr\nu,East,Est\nv,North,Nord\n", "any of en, fr"),
    ],
)
def test_a_dictionary_in_doubt_is_refused(grid, text, cause):
    Path("d.csv").write_text(text)
    with pytest.raises(GeomatchError, match=cause):
        geomatch.open(grid).label("d.csv")


def test_a_census_files_second_row_gives_labels_and_a_row_of_units_does_not(grid):
    rows = "".join(f"{code},{code * 7 % 100},{code % 13}\n" for code in grid["code"])
    Path("acs.csv").write_text("code,B1E,B1M\nGeography,Estimate!!Total:!!No car,Margin of Error!!Total:\n" + rows)
    expected = {"B1E": "Total: No car", "B1M": "Margin of Error: Total"}
    assert labels(geomatch.open(grid, join="acs.csv", on="code")) == expected
    assert labels(geomatch.open("acs.csv")) == {"code": "Geography", **expected}
    Path("units.csv").write_text("code,a,b\nnumber,persons,km2\n" + rows)
    assert labels(geomatch.open("units.csv").label({"code": "Key"})) == {"code": "Key"}


def test_labels_outlast_an_overlay_and_a_dissolve(grid):
    document = geomatch.open(grid).label(BOTH).overlay(grid[["CLb", "geometry"]].dissolve("CLb"), spread="pop")
    assert labels(document) == BOTH
    assert labels(document.dissolve("CLa", sum="pop")) == {"pop_sum": "Residents, all ages, sum"}


def test_describing_by_other_variables_changes_no_score(grid):
    document = geomatch.open(grid).derive("lp", "log(pop)").cluster("kmeans", ["lp"], k=2, name="T")
    scores = geomatch.validate(document, "T").overall
    document.label({"pop": "People"}).describe_by("pop", "T").name_clusters("T").save("a.gpkg")
    means = geomatch.profile("a.gpkg", "T").means
    assert means["pop"].tolist() == pytest.approx(document.frame.groupby("T")["pop"].mean().tolist())
    assert "low People" in "".join(document.save_names("T").frame["T_name"])
    assert pd.Series(geomatch.validate(document, "T").overall).equals(pd.Series(scores))
    with pytest.raises(GeomatchError, match="made from are not known"):
        geomatch.profile(document, "CLa")
    assert list(geomatch.profile(document.describe_by(), "T").means) == ["lp"]
    geomatch.profile("a.gpkg", "T", "u", output="a.gpkg")
    assert list(geomatch.profile("a.gpkg", "T").means) == ["u"]


def test_tables_and_the_report_have_labels_and_cluster_names(grid, capsys):
    document = geomatch.open(grid).cluster("kmeans", ["u", "v"], k=2, name="T").style("T", names={1: "Uplands"})
    document.label({"T": "Types", "u": "East <b>", "pop": "People"}).describe_by("pop,u").save("a.gpkg")
    for command in (
        "validate a.gpkg --indicator T",
        "profile a.gpkg --indicator T",
        "robustness a.gpkg --indicator T --runs 20",
        "match a.gpkg --origin CLa --target T --cluster 1",
        "plot silhouettes a.gpkg --indicator T -o s.png --table -",
    ):
        assert "1 Uplands" in run(capsys, *command.split()), command
    geomatch.report("a.gpkg", indicators="T", output="r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("<h3>Types</h3>", "People", "East &lt;b&gt;", "Types is judged on"))
