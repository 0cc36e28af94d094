"""Figures that a document keeps: they follow its changes, and write only where the user says."""

import json
import runpy
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.storage import stored
from tests.support import command, grid_frame

SMALL = {"width": 170, "dpi": 40}


@pytest.fixture
def document(in_tmp):
    grid_frame().to_file("source.gpkg")
    opened = geomatch.open("source.gpkg").cluster("kmeans", "u,v", 3)
    return opened.keep_figure("types.png", ["map CL", "profile CL"], extent="CL == 1", **SMALL)


def saved(document, name="types.png"):
    geomatch.figures(document, folder=".", overwrite=True)
    return Path(name).read_bytes()


def test_it_is_drawn_afresh_after_a_changed_step(document):
    before = saved(document)
    document.keep_figure("types.png", ["map CL", "profile CL"], **SMALL)
    document.change(2, k=2, variables="u,pop", drop=3)
    afresh = geomatch.open("source.gpkg").cluster("kmeans", "u,pop", 2)
    geomatch.plot.figure(afresh, ["map CL", "profile CL"], output="afresh.png", **SMALL)
    assert before != saved(document) == Path("afresh.png").read_bytes()


def test_it_survives_renaming_saving_and_its_script(document, monkeypatch):
    marked = grid_frame()["pop"] > 200
    panels = ["scatter CL x=u", "quantiles pop classes=3 places='Place 7' title=", "agreement CL,CLa", "means CL u"]
    document.keep_figure("more.png", panels, selected=marked, weight_by="pop", line_weight=2, **SMALL)
    document.rename("CL", "Type").save("a.gpkg")
    expected = [saved(document, name) for name in ("types.png", "more.png")]
    assert [saved("a.gpkg", name) for name in ("types.png", "more.png")] == expected
    Path("again").mkdir()
    geomatch.open("a.gpkg").script("work.py")
    monkeypatch.setattr(sys, "argv", ["work.py", "source.gpkg", "again/b.gpkg"])
    runpy.run_path("work.py")
    assert [Path("again", name).read_bytes() for name in ("types.png", "more.png")] == expected


def test_a_deleted_column_is_named_and_holds_up_no_other_figure(document):
    document.keep_figure("halves.png", "map CLa", **SMALL).delete("CL").save("a.gpkg")
    assert geomatch.figures("a.gpkg")["lacks"].tolist() == ["CL", ""]
    with pytest.raises(GeomatchError, match=r"types\.png was not saved\. CL has been deleted\. Saved: halves\.png"):
        geomatch.figures("a.gpkg", folder=".")
    assert [path.name for path in Path().glob("*.png")] == ["halves.png"]


def test_it_goes_with_the_step_that_made_its_column_and_with_its_rows(document):
    document.save("a.gpkg")
    assert geomatch.figures(geomatch.open("a.gpkg").remove(2)).empty
    dissolved = document.dissolve("CL")
    assert geomatch.figures(dissolved).empty
    assert "geomatch.figures" not in dissolved.script()


def test_it_follows_a_subset_and_keeps_its_extent(document):
    whole = saved(document)
    document.subset("v > 1")
    geomatch.plot.figure(document, ["map CL", "profile CL"], extent="CL == 1", output="part.png", **SMALL)
    assert whole != saved(document) == Path("part.png").read_bytes()


def test_the_script_removes_no_figure_that_it_has_not_kept(document):
    assert "remove_figure" in document.remove_figure("types.png").script()
    assert "figure" not in document.remove(3).script()


def test_the_command_line_keeps_saves_and_removes(document, in_tmp):
    document.save("a.gpkg")
    Path("private").mkdir()
    line = f"plot match a.gpkg --origin CL --target CLa --cluster 1 --dpi 40 --keep a.gpkg -o {in_tmp}/private/m.png"
    assert command(line.split()) == 0
    assert command(["figures", "a.gpkg", "--remove", "types.png", "-o", "a.gpkg"]) == 0
    assert command(["figures", "a.gpkg", "--folder", "."]) == 0
    assert [path.name for path in Path().glob("*.png")] == ["m.png"]
    assert Path("m.png").read_bytes() == Path("private/m.png").read_bytes()
    with closing(sqlite3.connect("a.gpkg")) as database:
        assert "private" not in "".join(database.iterdump())


def test_a_subset_for_one_call_cannot_be_kept(document):
    with pytest.raises(GeomatchError, match="this call only"):
        geomatch.plot.maps(document, "CL", where="u > 2", output="f.png", keep="a.gpkg")


@pytest.mark.parametrize(
    "name",
    [
        "../f.png",
        "sub/f.png",
        "sub\\f.png",
        "C:f.png",
        "~f.png",
        ".f.png",
        "f.py",
        "f.png\n",
        "NUL.png",
        "f" * 300 + ".png",
    ],
)
def test_a_name_that_is_no_plain_file_name_is_neither_kept_nor_read(document, name):
    with pytest.raises(GeomatchError, match="cannot be kept as"):
        document.keep_figure(name, "map CL")
    inner = document._source.document
    text = stored.to_json(inner.state, inner.layer).replace('"types.png"', json.dumps(name))
    with pytest.raises(GeomatchError, match="cannot be kept as"):
        stored.restored(inner.layer, text)


def test_no_file_is_replaced_unasked_and_none_is_written_then(document):
    document.keep_figure("last.png", "map CLa", **SMALL)
    Path("last.png").write_text("mine")
    with pytest.raises(GeomatchError, match="already exists"):
        geomatch.figures(document, folder=".")
    assert Path("last.png").read_text() == "mine"
    assert not Path("types.png").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_in_the_folder_is_not_followed(document):
    Path("out").mkdir()
    Path("out/types.png").symlink_to("../elsewhere.png")
    with pytest.raises(GeomatchError, match="is a link"):
        geomatch.figures(document, folder="out", overwrite=True)
    assert not Path("elsewhere.png").exists()
