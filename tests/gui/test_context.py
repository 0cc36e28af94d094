"""Context, projection and the basemap in the window. Tiles only ever come from a server on the loopback address."""

from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from geomatch.core.errors import GeomatchError
from geomatch.gui.tile_source import TileSource
from geomatch.render.maps.tiles import tiling
from tests.gui.driver import Key
from tests.gui.tile_server import TileServer
from tests.support import grid_frame


@pytest.fixture
def server():
    with TileServer() as server:
        yield server


@pytest.fixture
def degrees(ui):
    """Row 6 y + x has its lower left corner at longitude x and latitude 50 + y."""
    frame = grid_frame()
    frame = frame.set_geometry(frame.translate(0, 50)).set_crs(4326, allow_override=True)
    frame.to_file("degrees.gpkg")
    frame.dissolve("CLa").assign(title=["West <b>", "East"])[["title", "geometry"]].to_crs(3857).to_file("halves.gpkg")
    ui.open("degrees.gpkg")
    return ui


def centre_of(ui, row):
    return ui.at(*ui.maps[0].canvas.shapes.centres[row])


def picture(ui):
    """Above the scale bar."""
    canvas = ui.maps[0].canvas
    return canvas.grab(canvas.rect().adjusted(0, 0, 0, -24)).toImage()


def labels(ui, index=0):
    top = ui.maps[index].canvas.top
    return sorted(" ".join(label.lines) for label in top.labels) if top else []


def test_context_and_cluster_labels_are_drawn_undone_and_saved(degrees):
    plain = picture(degrees)
    degrees.add_context("halves.gpkg")
    assert labels(degrees) == ["East", "West <b>"] and degrees.maps[0].canvas.top is degrees.maps[1].canvas.top
    assert picture(degrees) != plain
    degrees.menu("label_clusters")
    assert labels(degrees, 1) == ["1", "2", "3", "East", "West <b>"]
    degrees.keys("Ctrl+Z")
    degrees.keys("Ctrl+Z")
    assert picture(degrees) == plain
    degrees.menu("redo")
    degrees.keys("Ctrl+S")
    degrees.menu("close")
    degrees.open("degrees.gpkg")
    assert labels(degrees) == ["East", "West <b>"]
    degrees.key(degrees.menu("remove_context"), Key.Key_Return)
    assert labels(degrees) == []


def test_the_tooltip_has_the_chosen_fields_and_the_zone(degrees):
    degrees.add_context("halves.gpkg")
    canvas = degrees.maps[0].canvas
    assert degrees.tooltip(canvas, centre_of(degrees, 7)).splitlines()[:3] == ["Place 7", "In West <b>", "CLa: 1"]
    degrees.tick(degrees.menu("tooltip_fields").ticks, "name", "code")
    degrees.press("OK")
    assert degrees.tooltip(canvas, centre_of(degrees, 4)).splitlines()[:3] == ["code: 1005", "In East", "CLa: 2"]


def test_another_projection_keeps_the_view_and_the_pointer_true(degrees):
    canvas = degrees.maps[0].canvas
    assert "Equal Area" in canvas.shapes.crs.name
    degrees.click(canvas, centre_of(degrees, 14))
    degrees.menu("zoom_selection")
    dialog = degrees.menu("projection")
    degrees.choose(dialog.choice, "other")
    degrees.type(dialog.other, "EPSG:1")
    assert "no coordinate system" in degrees.press("OK").error.text()
    degrees.type(dialog.other, "EPSG:3857")
    degrees.press("OK")
    assert canvas.sharp and canvas.shapes.crs.to_epsg() == 3857
    assert (centre_of(degrees, 14) - canvas.rect().center()).manhattanLength() < 8
    degrees.menu("zoom_layer")
    degrees.click(canvas, centre_of(degrees, 33))
    assert degrees.selected == [33]
    degrees.keys("Ctrl+Z")
    assert canvas.sharp and "Equal Area" in canvas.shapes.crs.name


def test_after_a_drawing_has_failed_the_next_is_drawn(squares, monkeypatch):
    canvas = squares.maps[0].canvas
    with monkeypatch.context() as patch:
        patch.setattr("geomatch.gui.maps.rasters._draw", Mock(side_effect=GeomatchError("No memory.")))
        squares.wheel(canvas, QPoint(50, 50), 1)
        squares.settle()
    assert squares.dialog.text() == "No memory." and not canvas.sharp
    squares.press("OK")
    squares.wheel(canvas, QPoint(50, 50), 1)
    squares.settle()
    assert canvas.sharp


def test_a_reference_geography_leaves_the_comparison_and_the_colours(degrees):
    degrees.tick_role("Geography", "CLa")
    assert degrees.view("agreement").found.names == ["CLb", "CLc"]
    assert degrees.document.name(degrees.document.state.reference) == "CLb"


def test_the_basemap_asks_once_for_each_tile_in_sight_and_no_document_turns_it_on(degrees, server):
    canvas = degrees.maps[0].canvas
    before = picture(degrees)
    degrees.show_basemap(server.address)
    in_sight = sorted(f"/{z}/{x}/{y}.png" for z, x, y in tiling(canvas.shapes.crs, canvas.camera).tiles())
    assert sorted(path for path, _ in server.requests) == in_sight
    assert all(agent.startswith("geomatch/") for _, agent in server.requests)
    after, inside = picture(degrees), centre_of(degrees, 14)
    assert after.pixelColor(3, 3) != before.pixelColor(3, 3)
    mixed = 0.62 * np.array(before.pixelColor(inside).getRgb()[:3]) + 0.38 * 200
    assert after.pixelColor(inside).getRgb()[:3] == pytest.approx(mixed, abs=3)
    degrees.menu("basemap")
    assert picture(degrees) == before
    degrees.show_basemap(server.address)
    assert picture(degrees) == after and len(server.requests) == len(in_sight), "they came from the disk"
    degrees.keys("Ctrl+S")
    degrees.open("degrees.gpkg")
    degrees.wheel(degrees.maps[0].canvas, QPoint(50, 50), 5)
    degrees.settle()
    assert degrees.window.grid.basemap is None and len(server.requests) == len(in_sight)


def test_tiles_are_kept_only_as_long_as_the_server_allows(degrees, server):
    server.headers = {"Cache-Control": "no-store"}
    degrees.show_basemap(server.address)
    once = len(server.requests)
    degrees.menu("basemap")
    degrees.show_basemap(server.address)
    assert len(server.requests) == 2 * once > 0


@pytest.mark.parametrize(("fault", "cause"), [("status", "answered 403"), ("body", "no picture"), ("gone", "reached")])
def test_missing_tiles_cost_one_quiet_line(degrees, server, fault, cause):
    heard = []
    degrees.window.status.messageChanged.connect(lambda text: "tiles are" in text and heard.append(text))
    server.status, server.body = 403 if fault == "status" else 200, b"<html>" if fault == "body" else None
    server.hangs_up = fault == "gone"
    assert degrees.show_basemap(server.address) is None
    degrees.wheel(degrees.maps[0].canvas, QPoint(50, 50), 5)
    degrees.await_tiles()
    assert len(heard) == 1 and cause in heard[0] == degrees.window.status.currentMessage()
    assert degrees.maps[0].canvas.sharp


def test_an_address_must_be_one_of_tiles(degrees, server):
    assert "{z}" in degrees.show_basemap(server.address.replace("{z}", "3")).error.text()
    degrees.type(degrees.dialog.address, "tiles/{z}/{x}/{y}.png")
    assert "https://" in degrees.press("Show").error.text()
    degrees.press("Cancel")
    assert not server.requests and TileSource(server.address).attribution == "Tiles: 127.0.0.1"
