import datetime as dt
import errno
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyogrio
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import geomatch
from geomatch import GeomatchError
from geomatch.io import copy_layer, database, files, geopackage, staging
from geomatch.io.files import NeedsConsent
from geomatch.io.layer import Layer
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from geomatch.storage.saving import write
from tests.support import done, odd_frame, snapshot, sql

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12) | st.sampled_from(["", "007", " a "])
VALUES = {
    pa.int16(): st.integers(-(2**15), 2**15 - 1),
    pa.int32(): st.integers(-(2**31), 2**31 - 1),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.float32(): st.floats(width=32, allow_nan=False),
    pa.float64(): st.floats(allow_nan=False),
    pa.bool_(): st.booleans(),
    pa.string(): TEXT,
    pa.binary(): st.binary(max_size=8),
    pa.date32(): st.dates(dt.date(1000, 1, 1)),
}
NAMES = ["fid", "geom", "geometry", "Pop", "POP", 'a "b"', "select", "é x", "FID_2"]


@st.composite
def layers(draw):
    n = draw(st.integers(1, 6))
    columns = {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=6, unique=True)):
        kind = draw(st.sampled_from(list(VALUES)))
        columns[name] = pa.array(draw(st.lists(st.none() | VALUES[kind], min_size=n, max_size=n)), kind)
    choices = [shapely.box(0, 0, 1, 1).wkb, shapely.multipolygons([shapely.box(2, 2, 3, 3)]).wkb, None]
    geometry = pa.chunked_array([draw(st.lists(st.sampled_from(choices), min_size=n, max_size=n))], pa.binary())
    return Layer('it\'s a "layer"', pa.table(columns), geometry, draw(st.sampled_from([None, "EPSG:4326"])))


@pytest.fixture
def project(grid, tmp_path):
    """Somebody's GeoPackage, with two layers."""
    path = tmp_path / "project.gpkg"
    grid.to_file(path, layer="towns")
    grid[:4].to_file(path, layer="roads")
    return path


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


@given(layer=layers(), existing=st.booleans())
def test_every_value_survives(tmp_path_factory, layer, existing):
    path = tmp_path_factory.mktemp("trip") / "a.gpkg"
    if existing:
        geopackage.save(replace(layer, name="other", crs="EPSG:3857"), path)
    geopackage.save(layer, path)
    back = read_layer(path, Reading(layer.name))
    assert back.table.equals(layer.table)
    assert (back.geometry.to_pylist(), back.crs) == (layer.geometry.to_pylist(), layer.crs)


def test_types_that_a_geopackage_lacks_lose_no_digit(tmp_path):
    columns = {
        "big": pa.array([2**64 - 1], pa.uint64()),
        "money": pa.array([Decimal("12345678901234567.89")]),
        "fine": pa.array([dt.datetime(2020, 1, 2, 3, 4, 5, 678901)]),
        "zoned": pa.array(pd.to_datetime(["2020-01-02 12:00"]).tz_localize("Europe/Berlin")),
        "time": pa.array([dt.time(3, 4, 5)], pa.time32("s")),
        "list": pa.array([[1, 2]]),
    }
    geopackage.save(Layer("a", pa.table(columns)), tmp_path / "a.gpkg")
    expected = [str(2**64 - 1), "12345678901234567.89", "2020-01-02 03:04:05.678901"]
    expected += ["2020-01-02T11:00:00.000Z", "03:04:05", "[1, 2]"]
    assert list(read_layer(tmp_path / "a.gpkg").table.to_pylist()[0].values()) == expected


def test_ids_column_names_and_datetime_offsets_are_kept(grid, tmp_path):
    source, copy = tmp_path / "a.gpkg", tmp_path / "b.gpkg"
    grid[:3].assign(at=pd.Timestamp("2020-01-01")).to_file(source, FID="oid", GEOMETRY_NAME="shape")
    times = ["2020-06-01T12:00:00.000+02:00", "2020-06-01T12:00:00.123Z", "2020-06-01T12:00:00.000"]
    for i, time in enumerate(times, 1):
        sql(source, "UPDATE a SET at = ?, oid = ? WHERE oid = ?", time, 10 * i, i)
    geomatch.save(source, copy)
    assert sql(copy, "SELECT oid, at, shape FROM a") == sql(source, "SELECT oid, at, shape FROM a")
    assert sql(copy, "SELECT type FROM pragma_table_info('a') WHERE name = 'at'") == [("DATETIME",)]
    assert sql(copy, "PRAGMA user_version") == [(10300,)]


def test_mixed_polygons_are_not_declared_as_one_type(grid, tmp_path):
    grid.loc[0, "geometry"] = shapely.multipolygons([shapely.box(-4, 0, -3, 1), shapely.box(-2, 0, -1, 1)])
    grid.to_file(tmp_path / "a.shp")
    geomatch.save(tmp_path / "a.shp", tmp_path / "a.gpkg")
    assert sql(tmp_path / "a.gpkg", "SELECT geometry_type_name FROM gpkg_geometry_columns") == [("GEOMETRY",)]


def test_an_odd_path_is_the_path_that_is_written(grid, tmp_path):
    odd = "o;1 #%.gpkg" if os.name == "nt" else "o;1 #?%.gpkg"
    (tmp_path / "wow!").mkdir()
    for name in ("first", "second"):
        write(snapshot(grid), tmp_path / "wow!" / odd, name=name)
    assert os.listdir(tmp_path / "wow!") == [odd]
    assert len(read_layer(tmp_path / "wow!" / odd, Reading("second"))) == 36


def test_a_layer_is_added_beside_the_others_and_replaced_only_with_consent(grid, project):
    roads = sql(project, "SELECT * FROM roads")
    geomatch.save(grid[:9], project)
    before = dump(project)
    with pytest.raises(NeedsConsent):
        geomatch.save(grid[:20], project)
    assert dump(project) == before
    geomatch.save(grid[:20], project, overwrite=True)
    assert len(gpd.read_file(project, layer="layer")) == 20
    assert gpd.read_file(project, layer="layer", bbox=(1.2, 3.2, 1.8, 3.8)).code.tolist() == [1020]
    assert sql(project, "SELECT * FROM roads") == roads
    assert sql(project, "SELECT count(*), rtreecheck('rtree_layer_geom') FROM gpkg_metadata") == [(1, "ok")]
    assert sql(project, "PRAGMA foreign_key_check") == []


def test_custom_crs_ids_do_not_clash(grid, tmp_path):
    crs = [f"+proj=tmerc +lon_0={lon} +ellps=GRS80 +units=m" for lon in (11.1, 22.2)]
    for i in (0, 1):
        write(snapshot(grid.set_crs(crs[i], allow_override=True)), tmp_path / "a.gpkg", name=f"l{i}")
    for i in (0, 1):
        assert gpd.read_file(tmp_path / "a.gpkg", layer=f"l{i}").crs.equals(crs[i])
        srs = sql(tmp_path / "a.gpkg", "SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = ?", f"l{i}")[0][0]
        assert int.from_bytes(sql(tmp_path / "a.gpkg", f"SELECT geom FROM l{i}")[0][0][4:8], "little") == srs


def test_saving_the_opened_layer_needs_no_consent_and_keeps_what_others_built_on_it(project):
    sql(project, "CREATE INDEX mine ON towns (code)")
    geomatch.match(project, "CLa", "CLb", 1, layer="towns", output=project)
    document = done(snapshot(project, layer="towns"), "rename", column="CL_COM", to="cl_com")
    sql(project, "DELETE FROM roads")
    write(document, project)
    assert sql(project, "SELECT count(cl_com) FROM towns") == [(18,)]
    assert read_layer(project, Reading("towns")).table.column_names[-2:] == ["v", "cl_com"]
    assert sql(project, "SELECT count(*) FROM sqlite_master WHERE name = 'mine'") == [(1,)]


def test_other_programs_metadata_survives_saving(grid, tmp_path):
    grid.to_file(path := tmp_path / "a.gpkg", metadata={"SOURCE": "census", "DESCRIPTION": "Towns"})
    domain = '<Metadata domain="mine"><MDI key="a">b</MDI></Metadata>'
    sql(path, "UPDATE gpkg_metadata SET metadata = replace(metadata, '</Metadata>', '</Metadata>' || ?)", domain)
    sql(path, "INSERT INTO gpkg_metadata VALUES (9, 'dataset', 'qgis', 'text/xml', '<qgis/>')")
    sql(path, "INSERT INTO gpkg_metadata_reference (reference_scope, table_name, md_file_id) VALUES ('table', 'a', 9)")
    for _ in range(2):
        geomatch.save(path, path)
    stored = "".join(text for (text,) in sql(path, "SELECT metadata FROM gpkg_metadata"))
    assert [stored.count(part) for part in (domain, "qgis", "census")] == [1, 1, 1]
    assert read_layer(path).metadata["DESCRIPTION"] == "Towns"


@pytest.mark.parametrize("edit", ["UPDATE towns SET geom = NULL WHERE fid = 3", "DELETE FROM towns WHERE fid = 3"])
def test_saving_asks_when_another_program_has_changed_the_layer(project, edit):
    document = snapshot(project, layer="towns")
    sql(project, edit)
    before = dump(project)
    with pytest.raises(NeedsConsent, match="Another program"):
        write(document, project)
    assert dump(project) == before
    write(document, project, overwrite=True)
    assert read_layer(project, Reading("towns")).table.equals(document.layer.table)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_locked_file_is_left_whole(grid, project, overwrite, lock):
    before = dump(project)
    with closing(sqlite3.connect(project, isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        with pytest.raises(GeomatchError, match="locked"):
            geomatch.save(grid, project, overwrite=overwrite)
    assert dump(project) == before


def test_a_file_that_is_open_in_wal_mode_keeps_its_unflushed_edits(grid, project):
    with closing(sqlite3.connect(project, isolation_level=None)) as other:
        other.execute("PRAGMA journal_mode = WAL")
        other.execute("DELETE FROM roads WHERE fid = 1")
        geomatch.save(grid, project)
        assert other.execute("SELECT (SELECT count(*) FROM roads), (SELECT count(*) FROM layer)").fetchone() == (3, 36)
    assert sql(project, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("overwrite", [False, True])
def test_what_is_no_geopackage_is_never_replaced(grid, tmp_path, overwrite):
    (tmp_path / "text.gpkg").write_text("my notes")
    sql(tmp_path / "plain.gpkg", "CREATE TABLE t (x)")
    (tmp_path / "gone.gpkg-wal").write_text("left over")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name in ("text.gpkg", "plain.gpkg", "gone.gpkg", "nowhere/a.gpkg", "a.shp"):
        with pytest.raises(GeomatchError):
            geomatch.save(grid, tmp_path / name, overwrite=overwrite)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_old_content_whole(project, monkeypatch):
    before, replace_layer = dump(project), copy_layer.replace_layer

    def cramped(db, name):
        db.execute("PRAGMA main.max_page_count = 1")  # SQLite takes the present size for the most
        replace_layer(db, name)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(copy_layer, "replace_layer", cramped)
    monkeypatch.setattr(files.os, "fsync", full)
    large = snapshot(gpd.GeoDataFrame(geometry=shapely.points(np.zeros((5000, 2)))))
    for path, message in ((project, "full"), (project.with_name("new.gpkg"), "No space")):
        with pytest.raises(GeomatchError, match=message):
            write(large, path, name="towns", overwrite=True)
    assert dump(project) == before
    assert os.listdir(project.parent) == [project.name]


def test_a_large_save_in_the_background_gives_the_same_from_its_own_process(grid, tmp_path, monkeypatch):
    geomatch.save(grid, tmp_path / "here.gpkg")
    monkeypatch.setattr(staging, "OWN_PROCESS_BYTES", 1)
    monkeypatch.setattr("pyogrio.write_arrow", None)
    with ThreadPoolExecutor() as pool:
        pool.submit(geomatch.save, grid, tmp_path / "there.gpkg").result()
    assert sql(tmp_path / "there.gpkg", "SELECT * FROM layer") == sql(tmp_path / "here.gpkg", "SELECT * FROM layer")


def styles(path):
    return sql(path, "SELECT styleName, useAsDefault FROM layer_styles ORDER BY id")


def test_one_qgis_style_a_map_with_the_active_one_as_default(tmp_path):
    document = done(snapshot(odd_frame()), "choose_indicators", indicators=["<b>x</b>", "a&b"])
    write(document, path := tmp_path / "a.gpkg")
    assert styles(path) == [("<b>x</b>", 0), ("a&b", 1)]
    qml, *place = sql(path, "SELECT styleQML, f_table_name, f_geometry_column, f_table_schema FROM layer_styles")[0]
    assert place == ["layer", "geom", ""]
    assert {c.get("value") for c in ElementTree.fromstring(qml).iter("category")} == {"", *odd_frame()["a&b"]}
    assert "layer_styles" in pyogrio.list_layers(path)


def test_a_style_that_the_user_made_or_edited_is_never_replaced_or_displaced(grid, tmp_path):
    geomatch.save(grid, path := tmp_path / "a.gpkg")
    geomatch.save(path, path)
    assert styles(path) == [("CLa", 1), ("CLb", 0)]
    sql(path, "UPDATE layer_styles SET styleQML = '<qgis/>' WHERE styleName = 'CLa'")
    geomatch.save(grid, path, overwrite=True)
    assert styles(path) == [("CLa", 1), ("CLa_2", 0), ("CLb", 0)]
    assert sql(path, "SELECT styleQML FROM layer_styles WHERE useAsDefault") == [("<qgis/>",)]
