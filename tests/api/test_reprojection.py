"""Layers in two CRS meet rightly: at the poles, at the edge of the map, along long borders and between datums."""

import itertools
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import shapely
from pyproj import CRS, Geod, Transformer
from shapely import box

import geomatch
from geomatch import GeomatchError
from geomatch.analysis.overlay import place
from geomatch.core.progress import SILENT
from geomatch.document.projecting import context_shapes, map_shapes
from geomatch.geometry.projection import project
from tests.support import done, shapes_of, snapshot

DATA = Path(__file__).parents[1] / "data"
MOLLWEIDE = "ESRI:54009"
ROBINSON = "ESRI:54030"
EARTH_KM2 = 510_065_622


def layer(shapes, crs, name="CL"):
    return gpd.GeoDataFrame({name: np.arange(len(shapes)) + 1}, geometry=list(shapes), crs=crs)


def geodesic_km2(frame):
    """Each row's area by pyproj's Geod, on rings with so many vertices that their course between them is moot."""
    dense = frame.segmentize(0.02 if frame.crs.is_geographic else 2000).to_crs(4326)
    geod = Geod(ellps="WGS84")

    def area(polygon):
        shell, *holes = (abs(geod.polygon_area_perimeter(*ring.xy)[0]) for ring in shapely.get_rings(polygon))
        return shell - sum(holes)

    return np.array([sum(map(area, shapely.get_parts(shape))) for shape in dense]) / 1e6


def km2(first, second):
    return geomatch.overlay(first, second).frame["piece_km2"].sum()


def zones_of(rows, zones):
    return geomatch.open(rows).join(zones, by_location=True).frame["zone"].fillna(0).tolist()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("polar_sectors.geojson", "polar_cap.geojson"),
        ("polar_sectors.geojson", "polar_wedges.geojson"),
        ("world_halves.geojson", "polar_cap.geojson"),
    ],
)
def test_ground_around_a_pole_is_cut_whole(outer, inner, order):
    pieces = geomatch.overlay(*[DATA / outer, DATA / inner][::order]).frame
    expected = geodesic_km2(gpd.read_file(DATA / inner)).sum()
    assert pieces["piece_km2"].sum() == pytest.approx(expected, rel=1e-5)
    assert pieces.is_valid.all()
    assert geodesic_km2(pieces) == pytest.approx(pieces["piece_km2"], rel=1e-4, abs=1)


def test_points_join_a_cap_around_the_pole():
    cap = gpd.read_file(DATA / "polar_cap.geojson").assign(zone=1)
    points = gpd.read_file(DATA / "polar_points.geojson")
    for rows, zones in itertools.product((points, points.to_crs(3031)), (cap, cap.to_crs(4326))):
        assert zones_of(rows, zones) == [1, 1, 1, 0]


def test_a_line_over_the_pole_is_shared_by_its_length():
    line = layer([shapely.LineString([(-1e5, 1e3), (3e5, 1e3)])], 3031)
    halves = layer([box(-180, -90, 0, -60), box(0, -90, 180, -60)], 4326, "zone")
    joined = geomatch.open(line).join(halves, by_location=True).frame
    assert joined["zone"].tolist() == [2]
    assert joined.filter(like="share").iloc[0, 0] == pytest.approx(0.75, rel=1e-4)


@pytest.mark.parametrize("crs", [3031, 3413, 6931])
def test_areas_with_the_pole_at_a_vertex_on_an_edge_or_in_a_hole(crs):
    square = box(-1e6, -1e6, 1e6, 1e6)
    quarter = box(0, 0, 1e6, 1e6)
    holed = square - box(-2e5, -3e5, 4e5, 1e5)
    for shape in (quarter, square - quarter, box(-1e6, 0, 1e6, 1e6), holed, square - box(-2e5, -7e5, 2e5, -5e5)):
        frame = layer([shape], crs)
        expected = geodesic_km2(frame)[0]
        assert km2(frame, layer([square], crs)) == pytest.approx(expected, rel=1e-5)
        assert km2(DATA / "world_halves.geojson", frame) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("crs", [MOLLWEIDE, ROBINSON, "EPSG:8857", "ESRI:54008", "EPSG:3857"])
def test_land_that_reaches_the_edge_of_the_map_is_kept(crs, order):
    land = layer([box(30, 50, 180, 70), box(-180, 60, -170, 70)], 4326)
    drawn = land.set_geometry(land.segmentize(0.25)).to_crs(crs)
    drawn.geometry = shapely.transform(drawn.geometry, np.round)
    pieces = geomatch.overlay(*[DATA / "world_halves.geojson", drawn][::order])
    assert sorted(pieces.frame["piece_km2"]) == pytest.approx(sorted(geodesic_km2(land)), rel=1e-4)


def test_a_file_in_mollweide_with_few_vertices():
    assert km2(DATA / "world_halves.geojson", DATA / "mollweide.fgb") == pytest.approx(23.3e6, rel=3e-3)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("crs", [MOLLWEIDE, "+proj=eqearth +lon_0=150 +datum=WGS84"])
def test_tiles_that_reach_past_the_edge_hold_just_the_earth(crs, order):
    tiles = layer([box(-2e7, -1e7, 5e6, 1e7), box(5e6, -1e7, 2e7, 1e7)], crs)
    assert km2(*[DATA / "world_halves.geojson", tiles][::order]) == pytest.approx(EARTH_KM2, rel=1e-5)


def test_a_shape_off_the_map_is_counted_and_named(caplog):
    shapes = layer([box(0, 0, 1e6, 1e6), box(1.7e7, 8e6, 1.8e7, 9e6)], MOLLWEIDE).assign(name=["Congo", "Atlantis"])
    world = DATA / "world_halves.geojson"
    geomatch.overlay(world, shapes)
    geomatch.overlay(shapes, world)
    geomatch.open(shapes).join(world, by_location=True)
    assert len(re.findall(r"1 shape of \S+ cannot be placed on Earth, .*: Atlantis\.", caplog.text)) == 3
    geomatch.open(world).add_context(shapes)
    assert "off the map of its CRS: Row 2." in caplog.text
    with pytest.raises(GeomatchError, match="off the map of its CRS: Atlantis"):
        geomatch.overlay(world, shapes[1:])


def test_a_long_border_is_straight_in_its_own_crs():
    joined = geomatch.open(DATA / "albers_cells.geojson").join(DATA / "bands.geojson", by_location=True).frame
    assert joined["band"].tolist() == joined["CL"].map({1: "south", 2: "north"}).tolist()
    bands = gpd.read_file(DATA / "bands.geojson").assign(zone=[1, 2])
    two_metres = 2 / 111_000
    points = layer(shapely.points([(x, 41 + dy) for x in (-120, -96.3, -70) for dy in (-two_metres, two_metres)]), 4326)
    assert zones_of(points.to_crs(5070), bands) == [1, 2] * 3


def test_a_map_shows_a_long_border_where_it_runs():
    shown = project(shapes_of([shapely.LineString([(-2e6, 2e6), (2e6, 2e6)])], "EPSG:5070"), CRS(3857))
    middle = shapely.Point(Transformer.from_crs(5070, 3857, always_xy=True).transform(1e5, 2e6))
    assert shapely.LineString(shown.xy).distance(middle) < 50


def test_a_map_shows_wedges_at_the_pole_and_land_at_the_edge_whole():
    for name in ("polar_wedges.geojson", "mollweide.fgb"):
        frame = gpd.read_file(DATA / name)
        shown = project(shapes_of(frame.geometry.values, frame.crs), CRS(6933))
        drawn = sum(shapely.Polygon(ring).area for ring in np.split(shown.xy, shown.ring_start[1:-1]))
        assert drawn / 1e6 == pytest.approx(km2(DATA / "world_halves.geojson", frame), rel=1e-3)


def test_a_polar_layer_and_the_world_are_context_to_each_other():
    def drawn(name, context):
        document = done(snapshot(DATA / name), "add_context", source=DATA / context)
        return context_shapes(document, document.state.display.context[0], map_shapes(document, None))

    cap = shapely.Polygon(drawn("world_halves.geojson", "polar_cap.geojson").xy)
    assert cap.area / 1e6 == pytest.approx(geodesic_km2(gpd.read_file(DATA / "polar_cap.geojson"))[0], rel=1e-2)
    assert len(drawn("polar_cap.geojson", "world_halves.geojson").xy) < 50_000


REGIONS = {
    "America": ((-96, 40), [4326, 5070, 3857, 3978, 32614, MOLLWEIDE]),
    "Fiji": ((180, -17), [4326, 3460, 3832, 32760]),
    "Arctic": ((30, 88), [3413, 3995, 6931, 32661]),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("region", REGIONS)
def test_areas_are_the_same_whichever_layer_is_first_and_whatever_its_crs(region, seed):
    """Triangles have three vertices in their own CRS. The oracle cuts dense copies of them in a third."""
    (longitude, latitude), systems = REGIONS[region]
    rng = np.random.default_rng(seed)
    local = f"+proj=laea +lon_0={longitude} +lat_0={latitude} +datum=WGS84"

    def fan(crs):
        angles = rng.uniform(0, 6) + np.arange(5) * 2 * np.pi / 5
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(4e5, 7e5, (5, 1))
        hub = rng.uniform(-1e5, 1e5, 2)
        frame = layer([shapely.Polygon([hub, rim[i - 1], rim[i]]) for i in range(5)], local).to_crs(crs)
        if frame.crs.is_geographic and longitude == 180:
            frame.geometry = shapely.transform(frame.geometry, lambda xy: np.column_stack([xy[:, 0] % 360, xy[:, 1]]))
        return frame

    for first_crs, second_crs in rng.permutation(list(itertools.combinations(map(str, systems), 2)))[:3].tolist():
        first = fan(first_crs)
        second = fan(second_crs).rename(columns={"CL": "zone"})
        dense = [f.segmentize(0.005 if f.crs.is_geographic else 500).to_crs(local).to_numpy() for f in (first, second)]
        expected = geodesic_km2(layer(shapely.intersection(dense[0][:, None], dense[1]).ravel(), local).pipe(filled))
        for layers in ((first, second), (second, first)):
            pieces = geomatch.overlay(*layers).frame
            table = np.zeros((5, 5))
            table[pieces["CL"] - 1, pieces["zone"] - 1] = pieces["piece_km2"]
            assert table.ravel() == pytest.approx(expected, rel=1e-5, abs=0.5), (first_crs, second_crs)


def filled(frame):
    """With a speck for each empty shape."""
    return frame.set_geometry(frame.geometry.where(~frame.is_empty, box(0, 0, 1, 1)))


def test_a_count_that_is_spread_over_long_edged_zones_keeps_its_total():
    bands = gpd.read_file(DATA / "bands.geojson").assign(people=[1000, 500])
    halves = layer([box(-4e6, -1e6, 0, 4e6), box(0, -1e6, 4e6, 4e6)], 5070)
    assert geomatch.overlay(halves, bands, spread="people").frame["people"].sum() == pytest.approx(1500, rel=1e-12)


def blocks(x, y, crs):
    return layer([box(x + 300 * i, y, x + 300 * (i + 1), y + 300) for i in range(4)], crs)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("crs", [7856, 7844])
def test_datums_without_a_direct_shift_meet_through_wgs84(crs, order, caplog):
    old = blocks(334_000, 6_250_000, 20256)
    pieces = geomatch.overlay(*[old, old.to_crs(4326).to_crs(crs)][::order])
    assert pieces.frame.nlargest(4, "piece_km2")["piece_km2"].tolist() == pytest.approx([0.09] * 4, rel=1e-2)
    assert "datums" not in caplog.text


@pytest.mark.parametrize("order", [1, -1])
def test_a_shift_between_two_grids_is_used(order, caplog):
    old = blocks(250_000, 2_650_000, 3828)
    new = old.set_geometry(old.translate(828.589, -206.915)).set_crs(3826, allow_override=True)  # as EPSG gives it
    assert km2(*[old, new][::order]) == pytest.approx(0.36, rel=2e-3)
    assert "No shift is known between Taiwan Datum 1967 and WGS 84" in caplog.text


def test_a_shift_that_the_crs_carries_is_used(caplog):
    old = blocks(500_000, 5_000_000, "+proj=utm +zone=32 +ellps=intl +towgs84=-87,-98,-121")
    pieces = geomatch.overlay(old.to_crs(4326), old)
    assert pieces.frame["piece_km2"].sum() == pytest.approx(0.36, rel=2e-3)
    assert "datums" not in caplog.text


def test_with_no_known_shift_it_says_so(caplog):
    old = blocks(250_000, 2_650_000, 3828)
    new = old.to_crs(4326)
    geomatch.overlay(old, new)
    geomatch.open(new).join(old, by_location=True)
    geomatch.open(new).add_context(old)
    assert len(re.findall("No shift is known between the datums .*Taiwan Datum 1967", caplog.text)) == 3


def test_each_row_knows_the_polygon_that_holds_most_of_it():
    rows = snapshot(layer([box(0, 0, 10, 1), box(5, 0, 7, 1), box(20, 0, 21, 1)], None))
    zones = snapshot(layer([box(0, 0, 4, 1), box(4, 0, 7, 1), box(7, 0, 10, 1)], None).assign(CL=[1, 2, 2]))
    placement, _ = place(rows, zones, zones.layer.table, zones.state.indicators, SILENT)
    assert placement.polygons.tolist() == [0, 1, -1]


OFFLINE = """
import geopandas, geomatch, pyproj, shapely
british = geopandas.GeoDataFrame({"CL": [1]}, geometry=[shapely.box(400_000, 300_000, 401_000, 301_000)], crs=27700)
degrees = geopandas.GeoDataFrame({"zone": [1]}, geometry=[shapely.box(-3, 52, -1, 53)], crs=4326)
for layers in ((british, degrees), (degrees, british)):
    print(round(geomatch.overlay(*layers).frame["piece_km2"].sum(), 2))
geomatch.open(degrees).add_context(british).project("EPSG:27700")
print(pyproj.network.is_network_enabled())
"""


def test_proj_fetches_no_grid_and_keeps_its_setting(tmp_path):
    requests = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            "PROJ_NETWORK": "ON",
            "PROJ_NETWORK_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path),
            "no_proxy": "127.0.0.1",
        }
        run = subprocess.run([sys.executable, "-c", OFFLINE], env=os.environ | settings, capture_output=True, text=True)
        server.shutdown()
    assert (run.stdout.split(), requests) == (["1.0", "1.0", "True"], []), run.stderr


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("crs", [MOLLWEIDE, "ESRI:54052"], ids=["Mollweide", "Goode"])
def test_borders_that_nearly_coincide_and_land_across_an_interruption(crs, order):
    land = layer([box(-180, -90, 180, -70), box(-120, 20, -60, 50), box(-20, -35, 50, 35), box(-60, 60, -20, 80)], 4326)
    grid = layer([box(x, y, x + 40, y + 30) for x in range(-180, 180, 40) for y in range(-90, 90, 30)], 4326)
    drawn = land.set_geometry(land.segmentize(0.25)).to_crs(crs)
    assert km2(*[grid, drawn][::order]) == pytest.approx(geodesic_km2(land).sum(), rel=5e-4)
