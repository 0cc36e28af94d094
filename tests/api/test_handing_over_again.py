"""What a typology needs on its way to readers: their words, their colours, and no circular verdict."""

import runpy
import sys
from pathlib import Path

import openpyxl
import pytest

import geomatch
from geomatch.document.families import shared_label

pytestmark = pytest.mark.usefixtures("in_tmp")


def report_text(document, **options):
    return geomatch.report(document, "r.html", sections="methods", overwrite=True, **options).read_text("utf-8")


def test_hot_spots_are_not_tested_against_their_own_variable():
    georgia = geomatch.open(sample="georgia").hotspots("PctPov,PctBach", draws=999, significance=0.05)
    chance = geomatch.profile(georgia, "LISA_PctPov", outcomes="PctPov,PctBach").outcomes.chance
    assert chance.isna().to_dict() == {"PctPov": True, "PctBach": False}


def test_hot_spots_are_described_by_their_variable():
    georgia = geomatch.open(sample="georgia").hotspots("PctPov", draws=999, significance=0.05, name="Spots")
    means = geomatch.profile(georgia, "Spots").means["PctPov"]
    assert means.to_dict() == pytest.approx(georgia.frame.groupby("Spots").PctPov.mean().to_dict())


def test_each_foreword_is_kept_for_its_own_readers(grid):
    document = geomatch.open(grid).foreword("report", "Internal", "Not for the public")
    document.foreword("page", "Public", "Welcome").save("a.gpkg")
    page = geomatch.explore("a.gpkg").html
    assert "<h1>Public</h1>" in page and "Welcome" in page and "Not for the public" not in page
    report = report_text("a.gpkg")
    assert "<h1>Internal</h1>" in report and report.count("Not for the public") == 1 and "Welcome" not in report
    report = report_text("a.gpkg", title="Other", text="")
    assert "<h1>Other</h1>" in report and "Internal" not in report and "Not for the public" not in report


def test_a_foreword_outlasts_a_changed_step_and_a_dissolve(grid):
    document = geomatch.open(grid).cluster("kmeans", "u,v", 3, name="Type").foreword("report", "Ours")
    document.change(document.history.index[-2], k=2).dissolve("Type")
    assert "<h1>Ours</h1>" in report_text(document)


def test_a_script_needs_a_file_only_once_though_two_steps_read_it(grid, monkeypatch):
    Path("elsewhere").mkdir()
    grid.to_file("grid.gpkg")
    grid.dissolve("CLa")[["name", "geometry"]].rename(columns={"name": "zone"}).to_file("elsewhere/zones.gpkg")
    document = geomatch.open("grid.gpkg").join("elsewhere/zones.gpkg", by_location=True, columns="zone")
    document.add_context("elsewhere/zones.gpkg").script("again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "grid.gpkg", "new.gpkg", "elsewhere/zones.gpkg"])
    runpy.run_path("again.py")
    assert list(geomatch.open("new.gpkg").history.verb) == ["open", "join", "add_context"]


def test_a_workbook_makes_room_for_a_long_name(grid):
    geomatch.open(grid).style("CLa", names={1: "very high poverty, " * 7}).save("w.xlsx", columns="CLa")
    sheet = openpyxl.load_workbook("w.xlsx").active
    heights = {str(cell.value)[0]: sheet.row_dimensions[cell.row].height for cell in sheet["A"][1:]}
    assert heights == {"1": 45, "2": None}


def test_two_maps_share_a_row_above_charts_that_cannot(grid):
    def height(*panels):
        return geomatch.plot.figure(grid, list(panels), width=170).get_figheight()

    charts = "crosstab CLa CLb", "crosstab CLb CLc", "crosstab CLa CLc"
    apart = height("map CLa", "map CLb") + height(*charts)
    assert height("map CLa", "map CLb", *charts) == pytest.approx(apart, abs=0.5)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Income (1960)", "Income (1970)"], "Income"),
        (["Homicides per 100,000 in 1959-61", "Homicides per 100,000 in 1969-71"], "Homicides per 100,000"),
        (["Over 65 (%, 2010)", "Over 65 (%, 2020)"], "Over 65 (%)"),
        (["1960: rent", "1970: rent"], "rent"),
        (["Area", "Area"], "Area"),
        (["Income 1960", "Earnings 1970"], None),
        (["Income 1960", None], None),
        (["1960", "1970"], None),
    ],
)
def test_the_label_of_a_variable_at_several_times(labels, expected):
    assert shared_label(labels) == expected
