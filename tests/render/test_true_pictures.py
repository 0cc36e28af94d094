"""Figures, the report and QGIS styles say what the data do."""

import re
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import geomatch
from geomatch import GeomatchError, plot
from tests.support import sql


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def colour_at(axes, x, y):
    canvas = FigureCanvasAgg(axes.figure)
    canvas.draw()
    across, up = axes.transData.transform((x, y))
    return "#" + bytes(np.asarray(canvas.buffer_rgba())[-round(up), round(across), :3]).hex()


def test_an_overlay_with_a_subset_has_its_maps_and_its_report(grid, tmp_path):
    grid = grid.set_geometry(grid.scale(1000, 1000, origin=(0, 0)).translate(500_000, 0))
    other = grid[["CLb", "geometry"]].set_geometry(grid.translate(500, 0))
    pieces = geomatch.open(grid[["CLa", "geometry"]]).overlay(other)
    pieces.subset("CLb == 1")
    legend = [text for text in texts(plot.maps(pieces, "CLa")) if text.endswith("km²)")]
    assert [float(re.search(r"\(([\d.]+)", text)[1]) for text in legend[:2]] == pytest.approx([5, 6], rel=0.01)
    for figure in (plot.disagreement(pieces, "CLa", "CLb"), plot.match(pieces, "CLa", "CLb", 1)):
        figure.savefig(tmp_path / "a.pdf")
    assert "a subset of" in geomatch.report(pieces, tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(("index", "ends"), [("ari", ["0 or less", "1"]), ("nid", ["1", "0"])])
@pytest.mark.parametrize("height", [None, 120])
def test_a_heat_map_without_room_for_its_numbers_has_a_key(index, ends, height):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (60, 21))).add_prefix("CL_run")
    assert texts(plot.agreement(frame, list(frame), indices=index, width=170, height=height))[-2:] == ends
    assert texts(plot.agreement(frame, list(frame)[:3], indices=index, width=170))[-2:] != ends


@pytest.mark.parametrize(("crs", "south"), [(32632, 5e6), (4326, 55), (None, 0)])
def test_a_geopandas_layer_lies_over_a_map_on_the_users_axes(grid, crs, south):
    grid = grid.set_geometry(grid.translate(10, south)).set_crs(crs, allow_override=True)
    axes = Figure((6, 4)).subplots()
    plot.maps(grid, "CLa", ax=axes)
    gpd.GeoSeries([shapely.box(11, south, 12, south + 1)], crs=crs).plot(ax=axes, color="#010203")
    west, east = geomatch.colours(grid, "CLa")
    assert colour_at(axes, 11.5, south + 0.5) == "#010203"
    assert [colour_at(axes, x, south + y) for x, y in ((10.15, 0.15), (12.85, 5.85), (13.15, 5.85))] == [
        west,
        west,
        east,
    ]
    assert colour_at(axes, 9.9, south + 0.5) == colour_at(axes, 15.5, south + 6.1) == "#ffffff"
    axes.set(xlim=(12.5, 14), ylim=(south + 2, south + 3))
    assert [colour_at(axes, x, south + 2.5) for x in (12.95, 13.05)] == [west, east]


def test_the_axes_have_the_coordinates_of_a_projection_that_was_asked_for(grid):
    grid = grid.set_crs(4326, allow_override=True)
    axes = Figure((6, 4)).subplots()
    plot.maps(grid, "CLa", ax=axes, projection="EPSG:3857")
    corner = grid.to_crs(3857).centroid.iloc[-1]
    assert colour_at(axes, corner.x, corner.y) == geomatch.colours(grid, "CLa")[2]


def test_the_report_of_a_frame_names_no_layer(grid, tmp_path):
    page = geomatch.report(grid, tmp_path / "a.html", "CLa").read_text("utf-8")
    assert "from a data frame, on" in page and "<h1>Clusterings</h1>" in page
    assert not re.search(r"(layer|of) layer\b", page)


@pytest.mark.parametrize(
    "values",
    [[1e6, 2.0], [-0.0, 1e15], [1e20, 1.0], [10**12, -1], [True, False], ["a\x01", "b"], [" 1", "1e+06"]],
    ids=repr,
)
def test_each_row_has_its_colour_in_the_qgis_style(grid, tmp_path, values):
    """SQLite stands in for QGIS's expressions, and Qt prints the result as it does there."""
    qt = pytest.importorskip("PySide6.QtCore")
    frame = grid[["geometry"]].assign(CL=values * 18)
    path = tmp_path / "a.gpkg"
    geomatch.open(frame).choose_indicators("CL").save(path)
    (name, qml), *_ = sql(path, "SELECT f_table_name, styleQML FROM layer_styles")
    renderer = ElementTree.fromstring(qml)[0]
    expression = re.sub(r"to_int\((.*)\)", r"CAST(\1 AS INTEGER)", renderer.get("attr")).replace("$id", "fid")

    def printed(value):
        if isinstance(values[0], bool):
            return str(bool(value)).lower()
        return qt.QLocale.c().toString(value, "g", -128) if isinstance(value, float) else str(value)

    fills = {symbol.get("name"): symbol.find(".//prop[@k='color']").get("v") for symbol in renderer.iter("symbol")}
    tints = {entry.get("value"): fills[entry.get("symbol")] for entry in renderer.iter("category")}
    drawn = [tints.get(printed(value)) for (value,) in sql(path, f'SELECT {expression} FROM "{name}" LIMIT 2')]
    expected = geomatch.colours(frame, "CL")
    assert drawn == [",".join(map(str, [*bytes.fromhex(expected[value][1:]), 255])) for value in values]


@pytest.mark.parametrize("rows", [0, -3, 1, 2.5, True, "many"])
def test_a_sample_is_two_or_more_whole_rows(grid, tmp_path, rows):
    calls = [
        lambda: geomatch.validate(grid, "CLa", "u,v", sample_rows=rows),
        lambda: geomatch.validate(grid, "CLa", sample_rows=rows),
        lambda: geomatch.report(grid, tmp_path / "a.html", variables="u,v", sample_rows=rows),
    ]
    if type(rows) is int:
        calls.append(lambda: geomatch.sweep(grid, "kmeans", "u,v", "2..3", sample_rows=rows))
    for call in calls:
        with pytest.raises(GeomatchError, match="A sample is a whole number of rows, from 2 up"):
            call()
