"""Opening reads one file and its sidecars. It writes nothing, reads nothing else, and calls no server."""

import json
import sqlite3
import struct
import threading
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from geomatch import GeomatchError
from geomatch.core.quiet import quiet
from geomatch.io.read import read_layer
from tests.support import sql

POINT = {"type": "Feature", "properties": {"CL": 7}, "geometry": {"type": "Point", "coordinates": [1, 2]}}
GML = """<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs" xmlns:gml="http://www.opengis.net/gml"
 xmlns:a="http://a" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xsi:schemaLocation="http://a {url}?SERVICE=WFS&amp;VERSION=1.0.0&amp;REQUEST=DescribeFeatureType&amp;TYPENAME=a:t">
<gml:featureMember><a:t><a:g><gml:Point><gml:coordinates>1,2</gml:coordinates></gml:Point></a:g><a:CL>7</a:CL></a:t>
</gml:featureMember></wfs:FeatureCollection>"""


@pytest.fixture
def url():
    """A server of this test's own, which nothing may call."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            calls.append(self.path)
            self.send_error(404)

        do_HEAD = do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/x"
        server.shutdown()
    assert not calls


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other.geojson").write_text(json.dumps(POINT))
    return tmp_path / "other.geojson"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def orders(kind, other, url):
    if kind == "pipeline":
        steps = f"read {other.as_posix()} ! materialize --output {other.as_posix()} --overwrite"
        return json.dumps({"type": "gdal_streamed_alg", "command_line": f"gdal vector pipeline ! {steps}"})
    if kind == "vrt":
        layer = f'<OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>'
        return f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"
    return f"<OGRWFSDataSource><URL>{url}</URL></OGRWFSDataSource>"


@pytest.mark.parametrize("kind", ["pipeline", "vrt", "wfs"])
@pytest.mark.parametrize("suffix", ["geojson", "gdalg.json", "zip", "vrt", "gpkg", "fgb", "shp", "dbf", "gml"])
def test_orders_for_gdal_are_refused_under_any_name(tmp_path, other, url, kind, suffix):
    path = tmp_path / f"sent.{suffix}"
    if suffix == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("sent.geojson", orders(kind, other, url))
    else:
        path.write_text(orders(kind, other, url))
    before = contents(tmp_path)
    with pytest.raises(GeomatchError, match="sent"):
        read_layer(path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("key", ['"crs"', '"CRS" ', '"\\u0063rs"'])
@pytest.mark.parametrize("where", ["FeatureCollection", "Point"])
@pytest.mark.parametrize(("kind", "member"), [("link", "href"), ("URL", "url")])
def test_a_crs_that_is_a_link_is_not_followed(tmp_path, url, key, where, kind, member):
    crs = json.dumps({"properties": {member: url}, "type": kind})
    text = json.dumps({"type": "FeatureCollection", "features": [POINT]})
    (tmp_path / "a.geojson").write_text(text.replace(f'"{where}"', f'"{where}", {key}: {crs}'))
    layer = read_layer(tmp_path / "a.geojson")
    assert (layer.name, layer.table["CL"].to_pylist(), layer.crs) == ("a", [7], None)
    assert "not followed" in layer.notes[0]


def test_gml_opens_without_its_remote_schema_and_leaves_no_file(tmp_path, url):
    (tmp_path / "a.gml").write_text(GML.format(url=url))
    include = f'<xs:include schemaLocation="/vsicurl/{url}.xsd"/>'
    (tmp_path / "a.xsd").write_text(f'<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{include}</xs:schema>')
    before = contents(tmp_path)
    assert read_layer(tmp_path / "a.gml").table["CL"].to_pylist() == [7]
    assert contents(tmp_path) == before


def test_a_database_whose_table_is_another_file_is_refused(grid, tmp_path, other):
    grid.to_file(path := tmp_path / "a.sqlite", driver="SQLite")
    table = f"CREATE VIRTUAL TABLE t USING VirtualOGR('{other}')"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute("INSERT INTO sqlite_master VALUES ('table', 't', 't', 0, ?)", [table])
    with pytest.raises(GeomatchError, match="reaches outside itself"):
        read_layer(path)


def test_a_mapinfo_view_of_other_tables_is_refused(tmp_path):
    (tmp_path / "a.tab").write_text('!Table\n!Version 100\nOpen Table "b" Hide\nCreate View a As Select * From b\n')
    with pytest.raises(GeomatchError, match="reaches outside itself"):
        read_layer(tmp_path / "a.tab")


def test_a_journal_that_names_another_file_is_not_played_back(grid, tmp_path, other):
    grid.to_file(tmp_path / "a.gpkg")
    name, mark = bytes(other), bytes.fromhex("d9d505f920a163d7")
    (tmp_path / "a.gpkg-journal").write_bytes(
        mark + bytes(508) + name + struct.pack(">II", len(name), sum(name)) + mark
    )
    before = contents(tmp_path)
    with pytest.raises(GeomatchError, match="would delete another file"):
        read_layer(tmp_path / "a.gpkg")
    assert contents(tmp_path) == before


def test_a_geopackage_in_wal_mode_is_left_as_it_was(grid, tmp_path):
    grid.to_file(tmp_path / "a.gpkg")
    sql(tmp_path / "a.gpkg", "PRAGMA journal_mode = WAL")
    before = contents(tmp_path)
    assert len(read_layer(tmp_path / "a.gpkg")) == 36
    assert contents(tmp_path) == before


def test_reading_on_threads_leaves_the_warning_filters_alone(grid, tmp_path):
    grid.to_file(tmp_path / "a.gpkg")
    read_layer(tmp_path / "a.gpkg")
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert set(map(len, pool.map(read_layer, [tmp_path / "a.gpkg"] * 16))) == {36}
    assert warnings.filters == before


def test_only_the_thread_that_asks_is_quiet():
    with pytest.warns(UserWarning) as heard, quiet(), ThreadPoolExecutor(1) as pool:
        warnings.warn("ours", stacklevel=1)
        pool.submit(warnings.warn, "theirs").result()
    assert [str(warning.message) for warning in heard] == ["theirs"]
