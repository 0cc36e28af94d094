"""A file is read whole or refused, and no value is changed on the way without a word."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import geopandas as gpd
import libpysal
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

import geomatch
from geomatch import GeomatchError
from geomatch.core import limits
from geomatch.core.errors import NeedsChoice
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from tests.support import DATA, sql, squares

FILES = DATA / "files"


def on_a_thread(path):
    """As the window reads. There, GDAL's warnings do not reach Python by themselves."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(read_layer, path).result()


def feature(row, **members):
    point = {"type": "Point", "coordinates": [row, 0]}
    return {"type": "Feature", "properties": {"row": row}, "geometry": point, **members}


def collection(features, **members):
    return json.dumps({"type": "FeatureCollection", **members, "features": features})


def esri(fields, rows, **members):
    fields = [{"name": name, "type": f"esriFieldType{kind}"} for name, kind in fields.items()]
    names = [field["name"] for field in fields]
    features = [{"attributes": dict(zip(names, row, strict=True)), "geometry": {"x": 1, "y": 2}} for row in rows]
    return json.dumps({"geometryType": "esriGeometryPoint", "fields": fields, "features": features, **members})


def written(tmp_path, text, name="a.json"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def test_a_long_first_line_does_not_hide_the_other_features():
    assert geomatch.read(FILES / "lines.geojson").CL.tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", ["a.geojson", "a.geojsonl"])
@pytest.mark.parametrize(
    "form",
    [
        lambda features: "\ufeff" + "\r\n\r\n".join(map(json.dumps, features)),
        lambda features: "".join(f"\x1e{json.dumps(one, indent=1)}\n" for one in features),
        lambda features: "".join(map(json.dumps, features)),
        lambda features: "\n".join(json.dumps(one | {"bbox": [float("nan")] * 4}) for one in features),
        lambda features: collection(features).replace("}]}", "},\n]}"),
        json.dumps,
        collection,
    ],
)
def test_features_are_all_read_however_they_are_set_out(tmp_path, name, form):
    path = written(tmp_path, form([feature(row) for row in range(3)]), name)
    assert geomatch.read(path).row.tolist() == [0, 1, 2]


@pytest.mark.parametrize("line", ['{"type": "Feature", "prop', "oops", '{"error": 1}', collection([feature(7)])])
def test_a_line_that_is_no_feature_is_refused(tmp_path, line):
    path = written(tmp_path, "\n".join([json.dumps(feature(0)), line, json.dumps(feature(2))]), "a.geojsonl")
    with pytest.raises(GeomatchError, match=r"a\.geojsonl"):
        geomatch.read(path)


@pytest.mark.parametrize(
    ("name", "part", "lost"),
    [
        ("a.gml", "a.gml", None),
        ("a.gml", "a.gml", "a.xsd"),
        ("a.mif", "a.mif", None),
        ("a.mif", "a.mid", None),
        ("a.tab", "a.map", None),
        ("a.tab", "a.dat", None),
        ("a.tab", "a.id", None),
        ("a.dxf", "a.dxf", None),
        ("a.fgb", "a.fgb", None),
        ("a.geojsonl", "a.geojsonl", None),
        ("a.gdb", "a.gdb/a00000009.gdbtable", None),
        ("a.gdb", "a.gdb/a00000009.gdbtablx", None),
    ],
)
def test_a_file_that_is_cut_short_is_refused(grid, tmp_path, name, part, lost):
    frame = grid[["geometry"] if name == "a.dxf" else ["u", "geometry"]].set_crs(4326, allow_override=True)
    frame.to_file(tmp_path / name, driver={"a.gdb": "OpenFileGDB"}.get(name))
    if lost:
        (tmp_path / lost).unlink()
    assert len(geomatch.read(tmp_path / name)) == 36
    data = (tmp_path / part).read_bytes()
    (tmp_path / part).write_bytes(data[: max(len(data) * 3 // 5, len(data) - 3000)])
    with pytest.raises(GeomatchError, match=name):
        geomatch.read(tmp_path / name)


def test_a_flatgeobuf_that_ends_between_two_rows_is_refused(grid, tmp_path):
    for rows in (35, 36):
        grid[["u", "geometry"]][:rows].to_file(tmp_path / f"{rows}.fgb", SPATIAL_INDEX="NO")
    (tmp_path / "a.fgb").write_bytes((tmp_path / "36.fgb").read_bytes()[: (tmp_path / "35.fgb").stat().st_size])
    with pytest.raises(GeomatchError, match="only 35 of its 36 rows"):
        geomatch.read(tmp_path / "a.fgb")


@pytest.mark.parametrize(
    "text",
    [
        esri({"row": "Integer"}, [[0], [1]], exceededTransferLimit=True),
        collection([feature(0), feature(1)], properties={"exceededTransferLimit": True}),
        collection([feature(0), feature(1)], numberMatched=9, numberReturned=2),
    ],
)
def test_a_part_of_a_servers_answer_opens_only_when_it_is_accepted(tmp_path, text):
    path = written(tmp_path, text)
    with pytest.raises(NeedsChoice, match="only the first 2 rows") as refusal:
        read_layer(path)
    assert refusal.value.option == "partial"
    layer = read_layer(path, Reading(partial=True))
    assert layer.table["row"].to_pylist() == [0, 1] and "only the first 2 rows" in layer.notes[0]


def test_esri_json_keeps_its_order_and_values_whatever_its_fields_are_called(tmp_path):
    fields = {"OBJECTID": "OID", "FeatureID": "Integer", "v": "Double"}
    path = written(tmp_path, esri(fields, [[9, 2**40, "NA"], [2, 5, "1,5"], [2, 6, 3]], exceededTransferLimit=False))
    expected = {"OBJECTID": [9, 2, 2], "FeatureID": [2**40, 5, 6], "v": [None, 1.5, 3]}
    assert read_layer(path).table.to_pydict() == expected


def test_repeated_and_missing_ids_stay_as_written():
    assert read_layer(FILES / "same_ids.geojson").table.to_pydict() == {"id": [5, 5, None, 7], "row": [0, 1, 2, 3]}


@pytest.mark.parametrize(
    ("ids", "expected"),
    [([1, 2, 3], [1, 2, 3]), ([0, 1, 2], [0, 1, 2]), ([1, "b", None], ["1", "b", None]), ([-1, 9, 2], [-1, 9, 2])],
)
def test_any_ids_are_a_column(tmp_path, ids, expected):
    features = [feature(row, id=one) for row, one in enumerate(ids)]
    for text in (collection(features, title="x" * 9000), "\n".join(map(json.dumps, features))):
        assert read_layer(written(tmp_path, text)).table.to_pydict() == {"id": expected, "row": [0, 1, 2]}


def test_an_attribute_called_id_stays_beside_the_ids(tmp_path):
    features = [feature(0, id=name, properties={"id": number}) for name, number in (("a", 8), ("b", 3), ("c", 3))]
    layer = read_layer(written(tmp_path, collection(features, title="x" * 9000)))
    assert layer.table.to_pydict() == {"id_2": ["a", "b", "c"], "id": [8, 3, 3]} and not layer.notes


def test_a_shape_that_gdal_cannot_read_is_reported(tmp_path):
    broken = feature(1, geometry={"type": "Point", "coordinates": ["east", "north"]})
    layer = on_a_thread(written(tmp_path, collection([feature(0), broken])))
    assert len(layer) == 2 and layer.geometry.null_count == 1 and "GDAL" in layer.notes[0]


def test_text_in_a_shapefiles_number_field_is_never_another_number():
    layer = on_a_thread(FILES / "text_in_numbers.shp")
    assert layer.table["v"].to_pylist() == [1.5, None, 33.5, 44.5]
    assert len(layer.notes) == 1 and "“1,5”" in layer.notes[0]


ODD_CELLS = [
    (["1,5", "NA"], [1.5, None, 7]),
    (["-", "2.5"], [None, 2.5, 7]),
    (["<5", "1,5"], ["<5", "1,5", "7"]),
    (["1,200", "NA"], ["1,200", "NA", "7"]),
]


@pytest.mark.parametrize("kind", ["int32", "int64", "float64"])
@pytest.mark.parametrize(("cells", "expected"), ODD_CELLS)
def test_text_in_any_number_field(tmp_path, kind, cells, expected):
    frame = gpd.GeoDataFrame({"v": [11111, 22222, 7]}, geometry=squares(3, 1), crs=32632).astype({"v": kind})
    frame.to_file(tmp_path / "a.shp")
    frame.to_file(tmp_path / "a.gpkg")
    frame.to_file(tmp_path / "a.sqlite", driver="SQLite")
    data = (tmp_path / "a.dbf").read_bytes()
    for old, cell in zip((11111, 22222), cells, strict=True):
        digits = f"{old:.15f}" if kind == "float64" else str(old)
        data = data.replace(digits.encode(), cell.rjust(len(digits)).encode())
        for name in ("a.gpkg", "a.sqlite"):
            sql(tmp_path / name, "UPDATE a SET v = ? WHERE v = ?", cell, old)
    (tmp_path / "a.dbf").write_bytes(data)
    for name in ("a.shp", "a.gpkg", "a.sqlite"):
        layer = on_a_thread(tmp_path / name)
        assert layer.table["v"].to_pylist() == expected and len(layer.notes) == 1


@pytest.mark.parametrize("name", ["a.gml", "a.mif"])
def test_text_in_the_number_field_of_another_format_is_refused(tmp_path, name):
    gpd.GeoDataFrame({"v": [111.5, 7]}, geometry=squares(2, 1), crs=4326).to_file(tmp_path / name)
    part = tmp_path / name.replace("mif", "mid")
    part.write_bytes(part.read_bytes().replace(b"111.5", b"NA"))
    with pytest.raises(GeomatchError, match="NA"):
        read_layer(tmp_path / name)


def test_text_in_a_date_field_is_not_1970(tmp_path):
    frame = gpd.GeoDataFrame({"day": [date(2019, 4, 14), date(2020, 1, 2)]}, geometry=squares(2, 1), crs=32632)
    for name in ("a.shp", "a.gpkg"):
        frame.to_file(tmp_path / name, use_arrow=True)
    (tmp_path / "a.dbf").write_bytes((tmp_path / "a.dbf").read_bytes().replace(b"20190414", b"spring  "))
    sql(tmp_path / "a.gpkg", "UPDATE a SET day = 'spring' WHERE fid = 1")
    for name in ("a.shp", "a.gpkg"):
        assert read_layer(tmp_path / name).table["day"].to_pylist() == ["spring", "2020-01-02"]


def test_a_save_in_place_leaves_the_text_in_a_number_field(grid, tmp_path):
    grid.to_file(path := tmp_path / "a.gpkg")
    sql(path, "UPDATE a SET u = 'NA' WHERE fid = 2")
    document = geomatch.open(path)
    document.derive("twice", "2 * u")
    document.save(path)
    assert sql(path, "SELECT u, twice FROM a WHERE fid = 2") == [("NA", None)]


@pytest.mark.parametrize("code", [0, -1])
def test_an_undefined_coordinate_system_is_none(tmp_path, code):
    shapes = [shapely.box(0, 0, 10, 10), shapely.box(0, 55, 10, 65)]
    gpd.GeoDataFrame({"CL": [1, 2]}, geometry=shapes, crs=32632).to_file(path := tmp_path / "a.gpkg")
    sql(path, "UPDATE gpkg_geometry_columns SET srs_id = ?", code)
    sql(path, "UPDATE gpkg_contents SET srs_id = ?", code)
    assert geomatch.read(path).crs is None
    geomatch.open(path, crs="EPSG:27700").save(path)
    assert geomatch.read(path).crs.to_epsg() == 27700


def test_parquet_with_views_of_bytes(grid, tmp_path):
    geo = {"primary_column": "geometry", "columns": {"geometry": {"encoding": "WKB"}}}
    shapes = pa.array(shapely.to_wkb(grid.geometry.values).tolist(), pa.binary_view())
    table = pa.table({"blob": shapes, "geometry": shapes}, metadata={"geo": json.dumps(geo)})
    pq.write_table(table, tmp_path / "a.parquet")
    assert len(geomatch.neighbours(tmp_path / "a.parquet")) == 220
    geomatch.save(tmp_path / "a.parquet", tmp_path / "a.gpkg")
    assert gpd.read_file(tmp_path / "a.gpkg").blob.tolist() == shapes.to_pylist()


def test_json_of_rows_or_of_records_is_a_table(tmp_path):
    table = geomatch.read(FILES / "census_api.json")
    assert table.shape == (12, 5) and table.iloc[1].tolist() == ["Area 1", 1077, 52000, "01", "003"]
    records = [{"code": "01", "rate": 1.234}, {"code": "02", "rate": None, "type": "x"}]
    for text in (json.dumps(records), "\n".join(map(json.dumps, records))):
        expected = {"code": ["01", "02"], "rate": [1.234, None], "type": [None, "x"]}
        assert read_layer(written(tmp_path, text)).table.to_pydict() == expected
    with pytest.raises(GeomatchError, match="Row 2"):
        read_layer(written(tmp_path, '[["a", "b"], [1, 2, 3]]'))


def test_a_gzipped_file_is_read_whole_or_refused(tmp_path, monkeypatch):
    for name in ("percent.csv", "lines.geojson"):
        path = tmp_path / f"{name}.gz"
        path.write_bytes(gzip.compress((FILES / name).read_bytes()))
        assert geomatch.read(path).equals(geomatch.read(FILES / name))
    (tmp_path / "cut.csv.gz").write_bytes((tmp_path / "percent.csv.gz").read_bytes()[:-20])
    with pytest.raises(GeomatchError, match=r"cut\.csv\.gz cannot be unzipped"):
        geomatch.read(tmp_path / "cut.csv.gz")
    monkeypatch.setattr(limits, "MAX_UNZIPPED_BYTES", 100)
    with pytest.raises(GeomatchError, match="unpacks to"):
        geomatch.read(path)


def test_a_table_of_one_row_too_many_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    assert len(geomatch.read(written(tmp_path, "a,b\n" + "1,2\n" * 20, "a.csv"))) == 20
    with pytest.raises(GeomatchError, match="more than 20 rows"):
        geomatch.read(written(tmp_path, "a,b\n" + "1,2\n" * 21, "a.csv"))


@pytest.mark.parametrize(("use_index", "key"), [(False, "rows-from-0"), (True, "index")])
def test_weights_whose_ids_could_be_positions_or_the_index_are_refused(grid, use_index, key):
    shuffled = grid.sort_values("u")
    weights = libpysal.weights.Rook.from_dataframe(shuffled, use_index=use_index)
    table = pd.DataFrame(shuffled.drop(columns="geometry"))
    with pytest.raises(NeedsChoice, match="rows-from-0 or index"):
        geomatch.neighbours(table, weights=weights)
    links = geomatch.neighbours(table, weights=weights, weights_key=key)
    assert links.equals(geomatch.neighbours(shuffled, weights="rook"))


def test_a_table_that_stops_inside_a_row_says_so(tmp_path):
    assert "cut short" in read_layer(written(tmp_path, "a,b,c\n1,20,3\n2,2", "a.csv")).notes[0]
    assert not read_layer(written(tmp_path, "a,b,c\n1,20,3\n2,20,4", "a.csv")).notes


def test_nan_and_infinity_as_python_writes_them(tmp_path):
    features = [feature(0, properties={"v": float(word), "word": word}) for word in ("NaN", "Infinity", "-Infinity")]
    table = read_layer(written(tmp_path, collection(features))).table
    assert table.to_pydict() == {"v": [None, float("inf"), float("-inf")], "word": ["NaN", "Infinity", "-Infinity"]}
