"""Expressions on text and on the map."""

from itertools import pairwise

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

import geomatch
from geomatch.core.errors import GeomatchError
from geomatch.document.expressions import Expression
from geomatch.steps.derive import Derive
from geomatch.steps.subset import Restrict
from tests.support import command, done, snapshot

PLACES = pd.DataFrame(
    {
        "name": ["Sa\u0303o Paulo", "Recife ", None, " "],
        "code": ["01001", "13121", "06037", None],
        "county": [1, 121, -7, None],
        "long": [123456789012345678, 2, 3, 4],
    }
)


def derived(data, expression, **options):
    column = geomatch.open(data, **options).derive("new", expression).frame["new"]
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("left(name, 2)", ["Sã", "Re", None, None]),
        ("right(code, 3)", ["001", "121", "037", None]),
        ("right(long, 2)", ["78", "2", "3", "4"]),
        ("mid(code, 2, 2)", ["10", "31", "60", None]),
        ("text(county, 3)", ["001", "121", "-07", None]),
        ("text(county / 2)", ["0.5", "60.5", "-3.5", None]),
        ("concat(lower(name), ' ', county)", ["são paulo 1", "recife 121", None, None]),
        ("number(left(code, 2)) + 1", [2, 14, 7, None]),
        ("startswith(code, '0')", [1, 0, 1, None]),
        ("endswith(code, county)", [1, 1, 0, None]),
        ("contains(name, 'ão')", [1, 0, None, None]),
        ("left(code, 2) in ('01', '6')", [1, 0, 0, None]),
        ("left(code, 2) == 6", [0, 0, 1, None]),
        ("text(county, 3) == text(county)", [0, 1, 0, None]),
        ('ifelse(county > 1, "big", "small")', ["small", "big", "small", None]),
        ("fill(name, 'none')", ["São Paulo", "Recife", "none", "none"]),
        ("isnull(left(name, 1))", [0, 0, 1, 1]),
        ("code", [1001, 13121, 6037, None]),
        ("fill(code, 0)", [1001, 13121, 6037, 0]),
    ],
)
def test_text(expression, expected):
    assert derived(PLACES, expression) == expected


def test_a_code_for_a_missing_value_gives_no_text():
    assert derived(PLACES, "text(county)", missing="county=-7") == ["1", "121", None, None]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("left(code)", "takes 2 values, not 1"),
        ("left(code, county)", "whole number from 1"),
        ("right(code, 0)", "whole number from 1"),
        ("concat(code)", "at least 2 values"),
        ("code + '-'", "use concat"),
        ("number(left(name, 2))", "What left gives is not numeric"),
        ('ifelse(county > 1, "long", 0)', "text in some rows, and numbers in others"),
        ("county > 1 and startswith('code', '0')", "names no column"),
        ("area()", "without geometry"),
    ],
)
def test_refusals(expression, message):
    with pytest.raises(GeomatchError, match=message):
        derived(PLACES, expression)


def test_text_is_no_subset():
    with pytest.raises(GeomatchError, match="gives text"):
        geomatch.open(PLACES).subset("left(code, 1)")


def test_a_text_variable_is_saved_and_compared(grid, in_tmp):
    geomatch.open(grid).subset("right(code, 1) != '1'").derive("tens", "mid(code, 3, 1)").save("out.gpkg")
    expected = grid.code.astype(str).str[2].where(grid.code % 10 != 1)
    assert geomatch.open("out.gpkg").frame.tens.fillna("").tolist() == expected.fillna("").tolist()
    assert geomatch.crosstab("out.gpkg", origin="tens", target="CLa").shape[0] == 4


def test_text_of_a_repeated_value(grid):
    names = pd.DataFrame({"CLa": grid.CLa.unique(), "region": ["West", "East"]})
    document = geomatch.open(grid).join(names, "CLa").derive("initial", "left(region, 1)").derive("copy", "region")
    assert set(document.frame.initial) == {"W", "E"}


def neighbour_means(frame, column, touch):
    shapes = frame.geometry
    return [frame[column][touch(shapes, shape) & (shapes.index != i)].mean() for i, shape in shapes.items()]


def test_lag_is_the_mean_of_the_neighbours_that_have_a_value(grid):
    grid.loc[[3, 8], "u"] = np.nan
    assert derived(grid, "lag(u)") == pytest.approx(neighbour_means(grid, "u", gpd.GeoSeries.intersects))
    rook = neighbour_means(grid, "u", lambda shapes, shape: shapes.intersection(shape).length > 0)
    assert derived(grid, "lag(u)", weights="rook") == pytest.approx(rook)


def test_lag_under_a_subset_sees_only_its_rows(grid):
    notes = []
    inside = grid.code.isin([1001, 1002, 1003, 1036])
    document = geomatch.open(grid, notify=notes.append).subset(rows=inside).derive("new", "lag(u)")
    expected = neighbour_means(grid[inside], "u", gpd.GeoSeries.intersects)
    assert document.frame.new[inside].tolist() == pytest.approx(expected, nan_ok=True)
    assert notes[-1] == "new is null in 1 row with no neighbour that has a value."


def test_coordinates_and_areas_of_a_projected_layer():
    frame = gpd.GeoDataFrame(geometry=[shapely.box(4e6, 3e6, 4e6 + side, 3e6 + side) for side in (1e3, 3e3)], crs=3035)
    assert derived(frame, "x()") == pytest.approx(frame.centroid.x)
    assert derived(frame, "y()") == pytest.approx(frame.centroid.y)
    assert derived(frame, "area()") == pytest.approx([1, 9], rel=1e-4)
    assert derived(frame, "latitude()") == pytest.approx(frame.centroid.to_crs(4326).y)
    assert derived(frame, 'ifelse(area() > 5, "big", "small")') == ["small", "big"]
    assert "subset(where='area() > 5')" in geomatch.open(frame).subset("area() > 5").script()


def test_distances_in_x_and_y_are_true_far_north_and_across_the_date_line():
    longitudes = [179.5, -179.5, 179.5]
    latitudes = [65, 65, 66]
    frame = gpd.GeoDataFrame(geometry=shapely.points([*longitudes, 0], [*latitudes, 0]), crs=4326)
    frame.loc[3, "geometry"] = None
    xs = derived(frame, "x()")
    ys = derived(frame, "y()")
    for other in (1, 2):
        true = Geod(ellps="WGS84").inv(longitudes[0], latitudes[0], longitudes[other], latitudes[other])[2]
        assert np.hypot(xs[0] - xs[other], ys[0] - ys[other]) == pytest.approx(true, rel=0.01)
    assert xs[3] is None
    assert derived(frame, "longitude()") == [*longitudes, None]


def test_a_density_times_the_area_of_pieces_adds_up():
    def strips(edges, **columns):
        boxes = [shapely.box(4e6 + a * 1e3, 3e6, 4e6 + b * 1e3, 3e6 + 1e3) for a, b in pairwise(edges)]
        return gpd.GeoDataFrame(columns, geometry=boxes, crs=3035)

    pieces = geomatch.open(strips([0, 2, 4], density=[10.5, 20.5])).overlay(strips([0, 1, 4], CL=[1, 2]))
    assert derived(pieces, "sum(density * area())") == pytest.approx([62] * 3, rel=1e-4)


def test_what_an_expression_rests_on(grid):
    document = snapshot(grid.assign(mean=1.0))
    for text in ("log(u) + area()", "left(name, 2)", "mean + 1", "name == 'lag'"):
        assert Expression.from_plain(text, document.find).is_row_by_row
    for text in ("LAG (u)", "u - mean(u)", "sum(u)", "rank(u)", "z(u)", "x()"):
        assert not Expression.from_plain(text, document.find).is_row_by_row
    lagged = Expression.from_plain("lag(u) > 0", document.find)
    assert Derive("a", lagged).settings_read() == {"subset", "weights"}
    assert Restrict(lagged).settings_read() == {"weights"}
    assert done(document, "derive", name="a", expression="area()").state.history[-1].step.settings_read() == {"subset"}


def test_a_command_that_needs_no_map_reads_it_for_an_expression(grid, in_tmp, capsys):
    grid.to_file("grid.gpkg")
    arguments = ["crosstab", "grid.gpkg", "--origin", "CLa", "--target", "CLb", "--json", "--weights", "rook"]
    assert command([*arguments, "--where", "lag(CLa) != CLa"]) == 0
    assert "12 of 36 rows" in capsys.readouterr().err
    assert geomatch.crosstab("grid.gpkg", origin="CLa", target="big", derive={"big": "area() > 0"}).shape[1] == 1
