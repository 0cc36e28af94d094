"""Saving into a GeoPackage that exists: what stays, what is said, and that the file stays valid."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely

import geomatch
from geomatch import GeomatchError
from tests.support import command, grid_frame, sql

IDS = [2, 3, 4, 7]


@pytest.fixture
def path(tmp_path):
    """Gaps in its ids, a related table, an index, a DATETIME, a history and cluster names."""
    frame = grid_frame(2).assign(fid=IDS, seen=pd.Timestamp("2020-01-02 03:04:05"), CLa=[1, 1, 2, 2])
    frame.astype({"pop": "int32"}).to_file(path := tmp_path / "a.gpkg", layer="towns")
    sql(path, "CREATE TABLE visits (id INTEGER PRIMARY KEY, town INTEGER REFERENCES towns (fid))")
    sql(path, "INSERT INTO visits VALUES (1, 3)")
    sql(path, "CREATE INDEX by_pop ON towns (pop)")
    document = geomatch.open(path, layer="towns")
    document.derive(name="twice", expression="2 * u")
    document.style(indicator="CLa", names={"1": "South"})
    document.save(path)
    return path


def towns(path):
    return geomatch.read(path, layer="towns")


def saved(frame, path, **options):
    geomatch.save(frame, path, overwrite=True, notify=(notes := []).append, **options)
    return " ".join(notes)


def stored(path):
    document = geomatch.open(path, layer="towns")._source.document
    return [entry.step.kind for entry in document.state.history], document.style(document.find("CLa")).names


def declared(path):
    return sql(path, "SELECT name, type FROM pragma_table_info('towns')")


def test_a_frame_with_the_same_rows_changes_only_its_changed_columns(path):
    rows, types, work = sql(path, "SELECT * FROM towns"), declared(path), stored(path)
    assert saved(towns(path).assign(x=1), path) == ""
    assert sql(path, "SELECT * FROM towns") == [(*row, 1) for row in rows] and [row[0] for row in rows] == IDS
    assert declared(path) == [*types, ("x", "INTEGER")] and ("seen", "DATETIME") in types
    assert stored(path) == work and work[1] == {"1": "South"}
    assert sql(path, "SELECT count(*) FROM sqlite_master WHERE name = 'by_pop'") == [(1,)]


def test_edited_columns_keep_their_type_where_it_holds_them_and_their_index(path):
    types = declared(path)
    saved(towns(path).assign(pop=[1, 2, 3, 4], seen="2021-01-01T00:00:00.000"), path)
    assert declared(path) == types
    saved(towns(path).assign(pop=0.5, seen="never").drop(columns="twice"), path)
    assert sql(path, "SELECT fid, pop, seen FROM towns INDEXED BY by_pop") == [(i, 0.5, "never") for i in IDS]
    assert "twice" not in towns(path) and stored(path)[0][-1] == "delete"


def test_a_verb_on_the_frame_adds_its_step_to_the_history(path):
    steps, names = stored(path)
    geomatch.cluster(towns(path), "kmeans", "u,v", 2, name="made", output=path, overwrite=True)
    assert stored(path) == ([*steps, "cluster"], names)
    assert {"CLa", "made"} <= set(geomatch.open(path, layer="towns").indicators)
    assert sql(path, "SELECT fid FROM towns WHERE made NOT NULL") == [(i,) for i in IDS]


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame[::-1],
        lambda frame: frame[:3],
        lambda frame: frame.set_geometry(frame.translate(1)),
        lambda frame: frame.set_crs(32633, allow_override=True),
    ],
)
def test_other_rows_or_shapes_say_what_is_lost(path, change):
    frame = change(towns(path))
    note = saved(frame, path)
    for lost in ("feature ids", "index by_pop", "DATETIME type of seen", "history", "cluster names of CLa"):
        assert lost in note
    back = towns(path)
    assert back.code.tolist() == frame.code.tolist() and back.crs == frame.crs


def test_rows_that_share_a_shape_are_not_taken_for_each_other(tmp_path):
    frame = gpd.GeoDataFrame({"fid": IDS, "a": [4, 3, 2, 1]}, geometry=[shapely.Point(0, 0)] * 4, crs=32632)
    frame.to_file(path := tmp_path / "a.gpkg", layer="towns")
    assert saved(towns(path).assign(b=1), path) == ""
    assert "feature ids" in saved(towns(path).sort_values("a", ignore_index=True), path)


def test_a_column_that_a_view_needs_is_not_deleted(path):
    sql(path, "CREATE VIEW people AS SELECT pop FROM towns")
    with pytest.raises(GeomatchError, match=r"pop cannot be deleted.*people"):
        saved(towns(path).drop(columns="pop"), path)
    assert len(sql(path, "SELECT * FROM people")) == 4


def test_an_added_layer_is_named(grid, in_tmp, capsys):
    for name in "abc":
        grid.to_file(f"{name}.gpkg")
    errors = []
    for other in ("b.gpkg", "b.gpkg", "c.gpkg"):
        assert not command(["overlay", "a.gpkg", other, "-o", "o.gpkg", "--overwrite"])
        errors.append(capsys.readouterr().err)
    first, second = (name for (name,) in sql("o.gpkg", "SELECT table_name FROM gpkg_geometry_columns ORDER BY rowid"))
    assert ["was added" in error for error in errors] == [False, False, True]
    assert f"“{second}” was added to o.gpkg, which also holds {first}." in " ".join(errors[2].split())


@pytest.mark.parametrize("version", ["1.2", "1.4"])
def test_an_added_layer_has_the_triggers_and_crs_table_that_gdal_would_give_it(grid, tmp_path, version):
    tall = grid.set_crs(4979, allow_override=True)
    ours, gdals = tmp_path / "ours.gpkg", tmp_path / "gdals.gpkg"
    for path in (ours, gdals):
        grid.to_file(path, layer="first", VERSION=version)
    geomatch.save(tall, ours, output_layer="second")
    tall.to_file(gdals, layer="second")
    for query in (
        "SELECT name FROM sqlite_master WHERE type = 'trigger' ORDER BY 1",
        "SELECT * FROM pragma_table_info('gpkg_spatial_ref_sys')",
        "SELECT srs_id, definition, definition_12_063 = 'undefined' FROM gpkg_spatial_ref_sys WHERE srs_id < 5000",
        "SELECT * FROM gpkg_extensions WHERE table_name = 'gpkg_spatial_ref_sys' ORDER BY 2",
    ):
        assert sql(ours, query) == sql(gdals, query)
    assert [gpd.read_file(ours, layer=name).crs.to_epsg() for name in ("first", "second")] == [32632, 4979]


def test_an_empty_polygon_stays_one_with_the_flag_that_the_standard_gives(grid, tmp_path):
    """Bit 4 says empty, and bits 1 to 3 that there is no envelope."""
    grid.loc[0, "geometry"] = shapely.Polygon()
    geomatch.save(grid, path := tmp_path / "a.gpkg")
    assert sql(path, "SELECT geom FROM layer")[0][0][3] & 0b11110 == 0b10000
    assert geomatch.read(path).geometry[0].wkt == "POLYGON EMPTY"
