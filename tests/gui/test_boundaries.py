"""Other sets of boundaries, and saving beside another program, through the window."""

import geopandas as gpd
import pytest
from PySide6.QtCore import Qt
from shapely import box

import geomatch
from geomatch.gui.widgets import Choice
from tests.gui.test_files import drop
from tests.support import sql


@pytest.fixture
def towns(ui, grid):
    """Squares of 1 km, and two districts whose border runs through the third column."""
    grid.set_geometry(grid.scale(1000, 1000, origin=(0, 0)).translate(500_000)).to_file("towns.gpkg")
    shapes = [box(500_000, 0, 502_250, 6000), box(502_250, 0, 505_000, 6000)]
    districts = gpd.GeoDataFrame({"district": ["West", "East"]}, geometry=shapes, crs=grid.crs)
    districts.to_file("districts.shp")
    ui.open("towns.gpkg")
    return districts


def test_a_dropped_layer_is_joined_by_location_after_the_counts_are_shown(ui, towns):
    drop(ui, "districts.shp")
    ui.press("Add Its Zones")
    assert "24 wholly in one zone, 6 split, 6 outside" in ui.dialog.outcome.text()
    assert ui.variables == []
    ui.press("Add")
    assert ui.values("district")[:6] == ["West", "West", "East", "East", "East", None]
    assert ui.values("districts_share")[:6] == pytest.approx([1, 1, 0.75, 1, 1, 0])
    ui.keys("Ctrl+Z")
    assert ui.variables == []


def test_many_split_rows_lead_to_an_overlay_whose_legends_show_area(ui, towns):
    ui.menu("join")
    ui.give_path("districts.shp")
    ui.press("Compare by Overlay")
    ui.tick(ui.dialog.spread, "pop")
    ui.press("Compare")
    assert [ui.legend(0), ui.legend(1)] == [["1 (18 km²)", "2 (12 km²)"], ["East (16.5 km²)", "West (13.5 km²)"]]
    ui.click_legend(0, 0)
    assert ui.legend(1) == ["East (4.5/16.5 km²)", "West (13.5/13.5 km²)"]
    ui.key(ui.menu("split_map"), Qt.Key.Key_Return)
    assert ui.legend(2)[0] == "0 (0/12 km²)"
    assert ui.window.isWindowModified()
    ui.keys("Ctrl+S")
    ui.give_path("pieces.gpkg")
    ui.menu("close")
    ui.open("pieces.gpkg")
    assert (ui.document.is_overlay, ui.legend(0)) == (True, ["1 (18 km²)", "2 (12 km²)"])


def test_a_layer_without_a_crs_can_be_given_one(ui, towns):
    with pytest.warns(UserWarning, match="crs"):
        towns.set_crs(None, allow_override=True).to_file("bare.shp")
    ui.menu("overlay")
    ui.give_path("bare.shp")
    ui.press("Compare")
    assert "has no CRS" in ui.dialog.error.text()
    ui.type(ui.dialog.crs, "EPSG:32632")
    ui.press("Compare")
    assert len(ui.document) == 36


def test_regions_are_exported_and_names_become_a_variable(ui, towns, grid):
    ui.tick(ui.menu("export_regions").sums, "pop")
    ui.press("Export")
    ui.give_path("regions.gpkg")
    found = geomatch.read("regions.gpkg")
    assert found.pop_sum.tolist() == grid.groupby("CLa")["pop"].sum().tolist()
    assert (found.area.tolist(), len(ui.document)) == ([18e6, 18e6], 36)
    ui.key(ui.menu("save_names"), Qt.Key.Key_Return)
    assert ui.values("CLa_name")[2:4] == ["1", "2"]


def test_selected_rows_cannot_replace_the_open_layer(ui, towns):
    ui.click_legend(0, 0)
    ui.menu("export_selected")
    ui.give_path("towns.gpkg")
    assert not [button for button in ui.dialog.buttons() if "Replace" in button.text()]
    ui.press("Add as")
    assert sql("towns.gpkg", "SELECT (SELECT count(*) FROM towns), (SELECT count(*) FROM towns_2)") == [(36, 18)]


def test_saving_twice_keeps_what_another_program_saved_under_the_same_name(ui, towns):
    ui.key(ui.menu("save_names"), Qt.Key.Key_Return)
    geomatch.open("towns.gpkg").derive("CLa_name", "CLa + 10").save("towns.gpkg")
    for _ in range(2):
        assert "another program" in ui.keys("Ctrl+S").text()
        ui.press("OK")
        assert (ui.variables, ui.window.isWindowModified()) == (["CLa_name_2"], False)
        assert sql("towns.gpkg", "SELECT CLa_name, CLa_name_2 FROM towns WHERE fid = 1") == [(11, "1")]
    assert geomatch.history("towns.gpkg").verb.tolist() == ["open", "save_names", "rename", "derive"]


def test_saving_a_view_offers_save_as(ui, grid):
    grid.to_file("a.gpkg")
    sql("a.gpkg", "CREATE VIEW west AS SELECT * FROM a WHERE CLa = 1")
    sql("a.gpkg", "UPDATE gpkg_contents SET table_name = 'west'")
    sql("a.gpkg", "UPDATE gpkg_geometry_columns SET table_name = 'west'")
    ui.choose(ui.open("a.gpkg").findChild(Choice), "west")
    ui.press("Open")
    assert "is a view" in ui.keys("Ctrl+S").text()
    ui.press("Save As")
    ui.give_path("b.gpkg")
    assert (ui.document.layer.path.name, len(geomatch.read("b.gpkg"))) == ("b.gpkg", 18)
