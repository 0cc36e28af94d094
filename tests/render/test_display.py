import geopandas as gpd
import numpy as np
import pytest
import shapely
from matplotlib.text import Text

import geomatch
from geomatch.core.errors import GeomatchError
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.scene import scene_of
from geomatch.storage.stored import to_json
from tests.support import DATA, cells, grid_frame, snapshot

pytestmark = pytest.mark.usefixtures("in_tmp")


def in_degrees(west=-90):
    frame = grid_frame()
    return frame.set_geometry(frame.translate(west, 40)).set_crs(4326, allow_override=True)


def halves(frame):
    return frame.dissolve("CLa").assign(title=["West <b>", r"$\east$"])[["title", "geometry"]]


def test_context_in_another_crs_lies_on_the_layer_and_is_saved_without_its_file(tmp_path):
    frame = in_degrees()
    halves(frame).to_crs(3857).to_file("halves.gpkg")
    geomatch.open(frame).add_context("halves.gpkg").project("EPSG:5070").save("out.gpkg")
    (tmp_path / "halves.gpkg").unlink()
    scene = scene_of(snapshot("out.gpkg"))
    assert scene.shapes.crs.to_epsg() == 5070
    assert scene.context[0].shapes.bounds == pytest.approx(halves(frame).to_crs(5070).bounds.to_numpy(), abs=1)
    figure = geomatch.plot.maps("out.gpkg", "CLb", label_clusters=True)
    assert {"West <b>", r"$\east$", "1", "2", "3"} <= {text.get_text() for text in figure.findobj(Text)}
    assert gpd.read_file("out.gpkg").geometry.to_wkb().equals(frame.geometry.to_wkb())
    assert not scene_of(snapshot(geomatch.open("out.gpkg").remove_context("halves"))).context


@pytest.mark.parametrize("projection", [None, "none"])
def test_context_goes_with_a_layer_across_the_date_line(projection):
    frame = in_degrees(177)
    frame = frame.set_geometry(
        [shapely.affinity.translate(g, -360 * (g.bounds[0] >= 180)) for g in frame.geometry], crs=4326
    )
    towns = gpd.GeoDataFrame(geometry=shapely.points([(178.5, 40.5), (-178.5, 40.5), (0, 40)]), crs=4326)
    notes = []
    scene = scene_of(snapshot(frame, context=towns.to_crs(4269), projection=projection, notify=notes.append))
    assert scene.context[0].shapes.centres == pytest.approx(scene.shapes.centres[[1, 4]], rel=1e-5)
    assert "1 shape" in notes[-1]


def test_context_takes_a_few_characters_a_vertex():
    zones = gpd.GeoDataFrame(geometry=shapely.segmentize(cells(100), 2), crs=32632)
    document = snapshot(zones, context=zones)
    assert len(to_json(document.state, document.layer)) < 4 * zones.count_coordinates().sum()
    assert scene_of(document).context[0].shapes.xy == pytest.approx(document.shapes().xy, abs=1e-3)


def test_a_projection_changes_no_number():
    frame = in_degrees()
    plain = geomatch.compare(frame, weight_by="area")
    assert geomatch.compare(frame, weight_by="area", projection="EPSG:3857").equals(plain)


def test_a_viewport_of_format_1_shows_the_same_place():
    document = snapshot(DATA / "format_1.gpkg")
    x0, y0, x1, y1 = box = next(filter(None, document.state.viewports))
    centres, shown = (
        document.shapes().centres,
        scene_of(snapshot(DATA / "format_1.gpkg", projection="EPSG:8857")).shapes,
    )
    camera = Camera.showing(shown, box, 400, 400)
    middle = np.hypot(*(centres - ((x0 + x1) / 2, (y0 + y1) / 2)).T) < min(x1 - x0, y1 - y0) / 3
    pixels = np.array(camera.to_pixels(*shown.centres[middle].T))
    assert middle.any() and np.abs(pixels - 200).max() < 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"projection": "EPSG:0"}, "no coordinate system"),
        ({"projection": "EPSG:4978"}, "no system for maps"),
        ({"projection": "+proj=ortho +lon_0=90 +lat_0=-40"}, "cannot show any"),
        ({"context": in_degrees(60)}, "nowhere near"),
        ({"context": grid_frame().set_crs(None, allow_override=True)}, "context has no CRS"),
        ({"context": grid_frame().drop(columns="geometry")}, "without geometry"),
        ({"context": in_degrees(), "context_labels": "nom"}, "nom"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(GeomatchError, match=message):
        geomatch.open(in_degrees(), **options)


def test_a_geography_is_compared_when_asked_for_and_is_never_an_extreme_or_the_reference(grid):
    grid["CLd"] = np.where(grid.index < 30, grid["CLa"], 1)
    assert "CLb" in geomatch.compare(grid, ["CLa", "CLb", "CLd"]).attrs["farthest"]
    document = geomatch.open(grid[["CLb", "CLa", "CLd", "geometry"]]).geographies("CLb")
    document.save("out.gpkg")
    assert list(geomatch.compare("out.gpkg")["ari"]) == ["CLa", "CLd"]
    asked = geomatch.compare("out.gpkg", ["CLb", "CLa", "CLd"])
    assert asked["ari"].loc["CLb", "CLa"] < 0 and asked.attrs["farthest"] == ["CLa", "CLd"]
    texts = {text.get_text() for text in geomatch.plot.maps("out.gpkg", ["CLb", "CLa"]).findobj(Text)}
    reopened = snapshot("out.gpkg")
    assert reopened.name(reopened.state.reference) == "CLa" and "Colours follow CLb" not in texts
