"""Join by location, overlay, V-measure and dissolve, from Python and the command line."""

import json
import runpy
import sys
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import box
from sklearn.metrics import adjusted_rand_score, v_measure_score

import geomatch
from geomatch import GeomatchError
from geomatch.cli.main import main
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.splitting import SplitMap
from geomatch.render.charts.flow import flow_chart
from geomatch.render.map_figure import legend_entries
from tests.support import cells, snapshot, sql

pytestmark = pytest.mark.usefixtures("in_tmp")
EQUAL_AREA = 3035


def strips(edges, crs=None, scale=1, **columns):
    """Upright strips between these x, 10 high."""
    shapes = box(np.array(edges[:-1]) * scale, 0, np.array(edges[1:]) * scale, 10 * scale)
    if crs:
        shapes = shapely.transform(shapes, lambda xy: xy + np.array([4_321_000, 3_210_000]))
    return gpd.GeoDataFrame(columns, geometry=shapes, crs=crs)


@pytest.fixture
def pair(in_tmp):
    """Files of 10 by 10 and 12 by 10 km, the second in degrees."""
    strips([0, 4, 6, 10], EQUAL_AREA, 1000, CL=[1, 1, 2], POP=[400, 100, 80]).to_file("tracts.gpkg")
    zones = strips([1, 5, 13], EQUAL_AREA, 1000, name=["West", "East"], POP=[8, 80])
    zones.set_geometry(zones.segmentize(100)).to_crs(4326).to_file("zones.shp")
    return "tracts.gpkg", "zones.shp"


def run(command):
    with pytest.raises(SystemExit) as ending:
        main(command.split())
    assert ending.value.code == 0


def index(document, name, **options):
    return geomatch.compare(document, indices=[name], **options)[name].iloc[0, 1]


def test_an_overlay_gives_the_values_of_sabre():
    areas = np.array([[13, 3, 4], [0, 16, 4], [4, 0, 16], [0, 4, 16]])
    rows, columns = np.nonzero(areas)
    cut = strips(np.append(0, areas[rows, columns].cumsum()), a=rows, b=columns)
    pieces = geomatch.overlay(cut.dissolve("a")[["geometry"]], cut.dissolve("b")[["geometry"]])
    assert index(pieces, "v") == pytest.approx(0.3612313463)
    first, second = pieces.indicators
    assert geomatch.splitting(pieces, first, second).tolist() == pytest.approx([0.857254, *[0.483913] * 3], abs=1e-6)
    shown = theme(document := snapshot(pieces), SplitMap(document.find(second), document.find(first)))
    expected = np.array([0.393563, 0.593196, 0.860964])[pieces.frame[second] - 1]
    assert shown.values == pytest.approx(expected, abs=1e-6)


@settings(max_examples=10)
@given(seed=st.integers(0, 999), k=st.integers(2, 12), crs=st.sampled_from([None, EQUAL_AREA, 4326]))
def test_a_layer_overlaid_with_its_own_dissolved_clusters_agrees_fully(seed, k, crs):
    rng = np.random.default_rng(seed)
    shapes = shapely.transform(cells(60, seed), lambda xy: xy / 1000 if crs == 4326 else xy)
    layer = gpd.GeoDataFrame({"CL": rng.integers(0, k, 60)}, geometry=shapes, crs=crs)
    regions = geomatch.dissolve(layer, "CL")
    assert regions.is_valid.all()
    pieces = geomatch.overlay(layer, regions)
    assert (len(pieces), index(pieces, "ari")) == (60, pytest.approx(1, abs=1e-12))
    assert geomatch.read(layer, join=regions, by_location=True).CL_other.tolist() == layer.CL.tolist()


def test_an_overlay_stays_one_after_saving(pair, capsys):
    run("overlay tracts.gpkg zones.shp --spread POP,POP_zones -o pieces.gpkg")
    said = capsys.readouterr().err
    assert "Only tracts.gpkg covers 10 km² (10.0% of it)" in said
    assert "Only zones.shp covers 30 km² (25.0% of it)" in said
    assert "each polygon is a zone: name" in said
    frame = geomatch.read("pieces.gpkg")
    assert frame.POP.tolist() == pytest.approx([300, 50, 50, 80], rel=1e-4)
    assert frame.POP_zones.tolist() == pytest.approx([6, 2, 10, 40], rel=1e-4)

    # Nine equal strips of ground, and 48 groups of ten people.
    ground, people = ([np.repeat(frame[name], n) for name in ("CL", "name")] for n in ([3, 1, 1, 4], [30, 5, 5, 8]))
    run("compare pieces.gpkg --indices v,ari --json")
    found = json.loads(capsys.readouterr().out)
    assert (found["v"][0][1], found["weight_by"]) == (pytest.approx(v_measure_score(*ground), abs=1e-4), "area")
    many = [np.repeat(labels, 2000) for labels in ground]
    assert found["ari"][0][1] == pytest.approx(adjusted_rand_score(*many), abs=1e-3)
    assert index("pieces.gpkg", "v", weight_by="POP") == pytest.approx(v_measure_score(*people), abs=1e-4)

    document = snapshot("pieces.gpkg")
    ours, theirs = (theme(document, ClusterMap(column)) for column in document.state.indicators)
    assert document.is_overlay
    assert [ours.entry(0), theirs.entry(0)] == ["1 (50 km²)", "East (50 km²)"]
    assert (ours.outlines.tolist(), theirs.outlines.tolist()) == ([1, 2, 2, 3], [1, 1, 2, 2])
    assert [entry.text for entry in legend_entries(ours, np.arange(4) == 0)] == ["1 (30/50 km²)", "2 (0/40 km²)"]
    by_people = snapshot(geomatch.open("pieces.gpkg").weigh("POP"))
    assert theme(by_people, ClusterMap(by_people.find("CL"))).entry(0) == "1 (400 POP (estimate))"


def test_a_best_partner_on_an_overlay_is_that_of_most_ground_not_of_most_pieces():
    pieces = geomatch.overlay(strips([0, 10], CL=[1]), strips([0, 1, 2, 10], CLb=[1, 1, 2]))
    assert geomatch.disagreement(pieces, "CL", "CLb").tolist() == [1, 1, 0]
    document = snapshot(pieces)
    assert "20.0% of area" in theme(document, DisagreementMap(*document.state.indicators)).title
    assert flow_chart(document, document.state.indicators).tables()[0].fields[-1].values == [20, 80]


def test_a_count_that_was_not_spread_is_never_added_up(pair):
    pieces = geomatch.overlay(*pair)
    with pytest.raises(GeomatchError, match="spread"):
        geomatch.compare(pieces, weight_by="POP")
    with pytest.raises(GeomatchError, match="spread"):
        geomatch.dissolve(pieces, "name", sum="POP")
    homes = pieces.frame[["name"]].drop_duplicates().assign(homes=100)
    with pytest.raises(GeomatchError, match="spread"):
        geomatch.dissolve(pieces, "name", sum="homes", join=homes, on="name")
    found = geomatch.dissolve(geomatch.overlay(*pair, spread="POP"), "name", sum="POP")
    assert found[["size", "POP_sum"]].to_numpy() == pytest.approx(np.array([[50, 130], [40, 350]]), rel=1e-4)


def test_the_script_of_an_overlay_makes_it_again_from_the_source(pair, monkeypatch):
    document = geomatch.open("tracts.gpkg").derive("twice", "POP * 2").subset(where="CL == 1")
    document.overlay("zones.shp", spread="twice").match("CL", "name", 1).save("pieces.gpkg")
    geomatch.history("pieces.gpkg", script="again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "tracts.gpkg", "again.gpkg"])
    runpy.run_path("again.py")
    assert len(document) == 3
    assert geomatch.read("again.gpkg").equals(geomatch.read("pieces.gpkg"))


def test_joining_by_location_counts_the_rows_and_gives_each_its_share():
    notes = []
    rows, zones = strips([0, 2, 6, 9, 12, 14]), strips([0, 3, 4.5, 10], CL=[7, 8, 8], code=["a", "b", "c"])
    found = geomatch.read(rows, join=zones, by_location=True, notify=notes.append)
    assert found.CL.tolist()[:4] == [7, 8, 8, 8]
    assert (found.CL.isna()[4], found.other_share.tolist()) == (True, pytest.approx([1, 0.75, 1, 1 / 3, 0]))
    assert "2 wholly in one zone, 2 split, 1 outside" in notes[0]
    assert "overlay" in notes[0]


def test_a_label_is_that_of_most_ground_and_other_values_are_those_of_the_largest_polygon():
    zones = strips([0, 4, 7, 10], CL=[1, 2, 2], kind=["old", "new", "new"], code=["a", "b", "c"])
    found = geomatch.read(strips([0, 10]), join=zones, by_location=True).iloc[0]
    assert (found.CL, found.kind, found.code, found.other_share) == (2, "new", "a", pytest.approx(0.6))
    assert geomatch.overlay(zones, zones, indicators="layer_row,kind_other").indicators == ["code", "kind_other"]


def test_points_are_joined_on_the_command_line(pair, capsys):
    points = gpd.read_file("tracts.gpkg").assign(CL=[1, 2, 2])
    points.set_geometry(points.centroid.translate(100)).to_file("points.gpkg")
    run("compare points.gpkg --join zones.shp --by-location --json")
    found = json.loads(capsys.readouterr().out)
    assert (found["indicators"], found["ari"][0][1]) == (["CL", "name"], 1)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (strips([50, 60], EQUAL_AREA), "do not overlap.*true CRS"),
        (strips([10, 20], EQUAL_AREA), "do not overlap"),
        (strips([0, 10]), r"has no CRS.*`(other|join)_crs=`"),
        (strips([0, 6, 4, 10], EQUAL_AREA), "overlap each other.*Keep one zoning"),
        (strips([0, 10], EQUAL_AREA).centroid.to_frame("geometry"), "has no polygons"),
    ],
)
def test_layers_that_do_not_go_together_get_a_remedy(other, message):
    layer = strips([0, 5, 10], EQUAL_AREA)
    with pytest.raises(GeomatchError, match=message):
        geomatch.overlay(layer, other)
    with pytest.raises(GeomatchError, match=message):
        geomatch.read(layer, join=other, by_location=True)


def test_a_missing_crs_and_a_missing_value_code_can_be_given_for_the_other_layer():
    layer = strips([0, 5, 10], EQUAL_AREA)
    other = strips([0, 2, 4, 10], EQUAL_AREA, POP=[10, -999, 12]).set_crs(None, allow_override=True)
    assert len(geomatch.read(layer, join=other, by_location=True, join_crs=EQUAL_AREA)) == 2
    with pytest.raises(GeomatchError, match="missing"):
        geomatch.overlay(layer, other, other_crs=EQUAL_AREA, spread="POP")
    found = geomatch.overlay(layer, other, other_crs=EQUAL_AREA, spread="POP", missing={"POP": -999}).frame.POP
    assert found.tolist() == pytest.approx([10, np.nan, 2, 10], nan_ok=True, rel=1e-5)


def test_regions_have_their_label_name_size_sums_means_and_colours(grid):
    grid.loc[0, "u"], grid.loc[35, "CLb"] = np.nan, -1
    document = geomatch.open(grid).style("CLb", names={"2": "Middle"})
    document.save("a.gpkg")
    run("dissolve a.gpkg --indicator CLb --sum pop --mean u --ignore -1 -o regions.gpkg")
    found, members = gpd.read_file("regions.gpkg", layer="layer_CLb"), grid[:35].groupby("CLb")
    assert found.drop(columns="geometry").to_dict("list") == {
        "CLb": [1, 2, 3],
        "name": ["1", "Middle", "3"],
        "size": [12, 12, 11],
        "pop_sum": members["pop"].sum().tolist(),
        "u_mean": pytest.approx(members.u.mean().tolist()),
    }
    assert found.geom_equals(grid[:35].dissolve("CLb").geometry, align=False).all()
    style = ElementTree.fromstring(sql("regions.gpkg", "SELECT styleQML FROM layer_styles WHERE useAsDefault")[0][0])
    fills = [bytes(map(int, prop.get("v").split(",")[:3])).hex() for prop in style.iterfind(".//prop[@k='color']")]
    assert [f"#{fill}" for fill in fills[:3]] == [geomatch.colours("a.gpkg", "CLb", ignore=-1)[i] for i in (1, 2, 3)]
    assert document.save_names("CLb").frame.CLb_name[[0, 12]].tolist() == ["1", "Middle"]
    points = geomatch.dissolve(grid.set_geometry(grid.centroid), "CLa")
    assert points.count_geometries().tolist() == [18, 18]


def test_a_count_that_was_not_spread_is_never_added_up_over_pieces(pair):
    pieces = geomatch.overlay(*pair).derive("twice", "2 * POP").derive("shared", "POP * tracts_share")
    pieces.save("pieces.gpkg")
    pieces = geomatch.open("pieces.gpkg")
    for adding in (
        lambda: geomatch.dissolve(pieces, "CL", sum="twice"),
        lambda: pieces.show_sums("CL", of="POP"),
        lambda: pieces.cluster("azp", ["POP"], 2, balance="POP=50%"),
    ):
        with pytest.raises(GeomatchError, match="count it several times"):
            adding()
    assert geomatch.dissolve(pieces, "CL", sum="shared").shared_sum.tolist() == pytest.approx([400, 80], rel=1e-3)


def test_validity_on_an_overlay_does_not_count_pieces(pair):
    pieces = geomatch.overlay(*pair)
    found = geomatch.validate(pieces, "CL")
    assert list(found.clusters) == ["size", "parts", "ipq"]
    assert found.clusters["size"].tolist() == pytest.approx([50, 40], rel=1e-3)
    assert found.overall["simpson"] == pytest.approx((5**2 + 4**2) / 9**2, rel=1e-3)
    assert "join_count_ratio" not in found.overall
    with pytest.raises(GeomatchError, match="Evaluate it in its original layer"):
        geomatch.validate(pieces, "CL", ["POP"])


def test_saved_pieces_are_not_taken_for_the_source_of_their_script(pair):
    geomatch.overlay(*pair, output="pieces.gpkg")
    with pytest.raises(GeomatchError, match="not the layer that the work began on"):
        geomatch.open("pieces.gpkg", original=True)


def test_the_command_line_saves_cluster_names_as_a_column(pair):
    geomatch.open("tracts.gpkg").style("CL", names={1: "Town"}).save("named.gpkg")
    run("profile named.gpkg --variables POP --save-names -o out.gpkg")
    assert geomatch.read("out.gpkg").CL_name.tolist() == ["Town", "Town", "2"]


def test_a_shape_without_a_name_goes_by_its_fullest_code():
    layer = strips([0, 1, 2], OBJECTID=[1, 2], TRACTCE10=[8424.0, 8403.0], geoid10=[170318424.0, 170318403.0])
    assert snapshot(geomatch.open(layer)).row_name(1) == "geoid10 170318403"
    assert snapshot(geomatch.open(layer[["OBJECTID", "geometry"]])).row_name(1) == "OBJECTID 2"
    assert snapshot(geomatch.open(strips([0, 1, 2], humid=[40, 50]))).row_name(1) == "Row 2"


def test_a_legend_gives_its_sums_on_an_overlay_and_says_that_they_reach_beyond_the_view(pair):
    document = snapshot(geomatch.overlay(*pair, spread="POP").show_sums("CL", of="POP"))
    shown = theme(document, ClusterMap(document.find("CL")))
    entries = legend_entries(shown, np.zeros(4, bool), np.arange(4) > 0)
    assert [entry.text for entry in entries] == ["1 (20 of 50 km²): 400, +66.7%", "2 (40 km²): 80, -66.7%"]


def test_titles_call_a_spread_weight_an_estimate(pair, capsys):
    geomatch.overlay(*pair, spread="POP", weight_by="POP", output="pieces.gpkg")
    run("compare pieces.gpkg")
    assert "ARI, weighted by POP (estimate)" in capsys.readouterr().out
