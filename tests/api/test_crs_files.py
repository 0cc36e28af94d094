"""A coordinate system never has PROJ open a file that it names."""

import json
from dataclasses import replace

import geopandas as gpd
import pytest
from pyproj import CRS
from shapely import box

import geomatch
from geomatch import GeomatchError
from geomatch.document.projecting import context_shapes, map_shapes
from tests.support import done, snapshot, sql

pytestmark = pytest.mark.usefixtures("in_tmp")
REFUSAL = "names a grid or another file"
LOCAL = "+proj=tmerc +lon_0=9.5 +ellps=intl"
GRIDDED = CRS(f"{LOCAL} +nadgrids=/no/such/grid.gsb")
EXTENDED = CRS(LOCAL).to_wkt("WKT1_GDAL")[:-1] + ',EXTENSION["PROJ4","{}"]]'
NAMING_FILES = {
    "nadgrids": f"{LOCAL} +nadgrids=/no/such/grid.gsb",
    "after null": f"{LOCAL} +nadgrids=@null,/no/such/grid.gsb",
    "spaced": f"{LOCAL} nadgrids = /no/such/grid.gsb",
    "geoidgrids": f"{LOCAL} +geoidgrids=/no/such/grid.gtx",
    "init": "+init=/no/such/file:1",
    "init as JSON": '{"\\u0069nit": "/no/such/file:1"}',
    "WKT 1": GRIDDED.to_wkt("WKT1_GDAL"),
    "WKT 2": GRIDDED.to_wkt().replace("nadgrids=", ""),
    "PROJJSON": GRIDDED.to_json().replace("nadgrids=", ""),
    "extension": EXTENDED.format("+init=/no/such/file:1"),
}


def squares():
    return gpd.GeoDataFrame({"CL": [1, 2]}, geometry=[box(9, 50, 10, 51), box(10, 50, 11, 51)], crs=4326)


@pytest.mark.parametrize("text", NAMING_FILES.values(), ids=NAMING_FILES)
def test_a_projection_or_a_context_layer_that_names_a_file_is_refused(text):
    with pytest.raises(GeomatchError, match=REFUSAL):
        geomatch.open(squares()).project(text)
    document = done(snapshot(squares()), "add_context", source=squares())
    context = replace(document.state.display.context[0], crs=text)
    with pytest.raises(GeomatchError, match=REFUSAL):
        context_shapes(document, context, map_shapes(document, None))


@pytest.mark.parametrize("name", ["nadgrids", "init"])
def test_a_stored_projection_that_names_a_file_is_refused(name):
    geomatch.open(squares()).project("EPSG:3035").save("saved.gpkg")
    sql("saved.gpkg", "UPDATE gpkg_metadata SET metadata = replace(metadata, 'EPSG:3035', ?)", NAMING_FILES[name])
    with pytest.raises(GeomatchError, match=REFUSAL):
        geomatch.plot.maps("saved.gpkg", "CL")


@pytest.mark.parametrize("text", [NAMING_FILES["WKT 1"], EXTENDED.format(NAMING_FILES["nadgrids"])])
def test_a_layer_whose_own_crs_names_a_file_is_refused(in_tmp, text):
    squares().to_file("zones.shp")
    (in_tmp / "zones.prj").write_text(text)
    with pytest.raises(GeomatchError, match=REFUSAL):
        geomatch.overlay(squares(), "zones.shp")


@pytest.mark.filterwarnings("ignore:.*init=")
@pytest.mark.parametrize(
    "text",
    [
        "+proj=merc +a=6378137 +b=6378137 +nadgrids=@null +wktext",
        CRS(3857).to_wkt("WKT1_GDAL"),
        CRS("+proj=merc +R=6378137 +nadgrids=@null").to_wkt(),
        json.dumps(CRS(3035).to_json_dict()),
        "+init=epsg:3035",
        "EPSG:5555",
    ],
)
def test_the_null_grid_and_codes_are_no_files(text):
    assert geomatch.plot.maps(geomatch.open(squares()).project(text), "CL").axes


@pytest.mark.parametrize("text", NAMING_FILES.values(), ids=NAMING_FILES)
def test_a_named_crs_that_names_a_file_is_refused(text):
    with pytest.raises(GeomatchError, match=REFUSAL):
        geomatch.open(squares(), crs=text)


@pytest.mark.parametrize("name", ["WKT 1", "WKT 2", "extension"])
def test_a_file_whose_crs_names_a_file_is_not_read(in_tmp, name):
    squares().to_file("zones.shp")
    (in_tmp / "zones.prj").write_text(NAMING_FILES[name])
    squares().to_file("zones.gpkg")
    sql("zones.gpkg", "UPDATE gpkg_spatial_ref_sys SET definition = ? WHERE srs_id = 4326", NAMING_FILES[name])
    for path in ("zones.shp", "zones.gpkg"):
        with pytest.raises(GeomatchError, match=REFUSAL):
            geomatch.read(path)
