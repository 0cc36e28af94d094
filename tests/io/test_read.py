import json
import struct
import unicodedata
import zipfile

import geopandas as gpd
import pyarrow as pa
import pyogrio
import pytest
import shapely

import geomatch
from geomatch import GeomatchError
from geomatch.core import limits
from geomatch.core.errors import NeedsChoice
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from tests.support import grid_frame, snapshot, sql

NAMES = ["São Gonçalo", "Tauá", "Itapajé", "Viçosa do Ceará", "Córrego", "Limão"] * 6


@pytest.fixture
def shp(grid, tmp_path):
    grid.assign(name=NAMES).to_file(tmp_path / "a.shp")
    return tmp_path / "a.shp"


def zipped(folder, target, inside="", rename=str):
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in folder.glob("[ab].*"):
            archive.write(part, inside + rename(part.name))
        archive.writestr("__MACOSX/._a.shp", "junk")
    return target


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "geojson", "fgb", "parquet", "gml", "tab"])
@pytest.mark.parametrize("folder", ["plain", "wow!;é"])
def test_every_format_gives_the_same_layer(grid, tmp_path, suffix, folder):
    (tmp_path / "w").mkdir()
    path = tmp_path / "w" / f"a.{suffix}"
    grid.to_parquet(path, write_covering_bbox=True) if suffix == "parquet" else grid.astype(
        dict.fromkeys(grid.select_dtypes("int64"), "int32")
    ).to_file(path)
    found = geomatch.read((tmp_path / "w").rename(tmp_path / folder) / path.name).sort_values("code", ignore_index=True)
    assert found[["name", "CLc"]].to_numpy().tolist() == grid[["name", "CLc"]].to_numpy().tolist()
    assert found.bounds.to_numpy() == pytest.approx(grid.bounds.to_numpy(), abs=0.05)
    assert found.crs.to_epsg() == 32632


@pytest.mark.parametrize(
    ("name", "inside", "rename"), [("z.zip", "", str), ("Z.ZIP", "x/y/", str), ("z.zip", "", str.title)]
)
def test_zips_subfolders_and_letter_case(shp, name, inside, rename):
    assert geomatch.read(zipped(shp.parent, shp.parent / name, inside, rename)).equals(geomatch.read(shp))


def test_several_layers_are_listed_and_styles_are_not_among_them(grid, shp):
    path = shp.parent / "two.gpkg"
    grid.to_file(path, layer="first")
    geomatch.save(shp, path)
    grid[:5].to_file(shp.with_name("b.shp"))
    for source, names in ((path, ["a", "first"]), (zipped(shp.parent, shp.parent / "z.zip"), ["a", "b"])):
        with pytest.raises(NeedsChoice) as raised:
            read_layer(source)
        assert (raised.value.option, sorted(raised.value.candidates)) == ("layer", names)
        assert read_layer(source, Reading("A")).table["name"].to_pylist() == NAMES


@pytest.mark.parametrize("missing", [".shx", ".cpg", ".prj"])
def test_optional_parts_may_be_missing_and_the_folder_is_left_alone(shp, missing):
    shp.with_suffix(missing).unlink()
    before = sorted(shp.parent.iterdir())
    assert geomatch.read(shp).name.tolist() == NAMES
    assert sorted(shp.parent.iterdir()) == before


def test_a_missing_dbf_is_named_and_a_lone_dbf_is_a_table(shp):
    shp.with_suffix(".dbf").rename(shp.with_name("table.dbf"))
    layer = read_layer(shp)
    assert (len(layer), layer.notes) == (36, ("a.dbf is missing, so the layer has no attributes.",))
    assert geomatch.compare(shp.with_name("table.dbf"))["n"].loc["CLa", "CLb"] == 36


@pytest.mark.parametrize("suffix", [".shp", ".shx", ".dbf"])
@pytest.mark.parametrize("keep", [10, -30])
def test_a_part_that_is_cut_short_is_named(shp, suffix, keep):
    part = shp.with_suffix(suffix)
    part.write_bytes(part.read_bytes()[:keep])
    with pytest.raises(GeomatchError, match=f"{part.name} is cut short"):
        read_layer(shp)


def test_a_dbf_of_another_length_is_refused_but_deleted_records_are_normal(grid, shp):
    dbf = bytearray(shp.with_suffix(".dbf").read_bytes())
    dbf[struct.unpack_from("<H", dbf, 8)[0]] = ord("*")
    shp.with_suffix(".dbf").write_bytes(dbf)
    found = geomatch.read(shp)
    assert (found.code[0], found.geometry[0].bounds) == (1002, (1, 0, 2, 1))
    grid[:30].to_file(shp.with_name("b.shp"))
    shp.with_name("b.dbf").replace(shp.with_suffix(".dbf"))
    with pytest.raises(GeomatchError, match=r"30 rows but a\.shp has 36"):
        read_layer(shp)


@pytest.mark.parametrize(
    ("encoding", "cpg", "text"),
    [
        ("utf-8", None, NAMES),
        ("cp1252", None, NAMES),
        ("cp1250", "ANSI 1250", "Hněvošický háj"),
        ("big5", "950", "國語"),
        ("iso8859-1", "88591", "Ñandú"),
    ],
)
def test_text_is_right_in_any_encoding(grid, tmp_path, encoding, cpg, text):
    frame = grid.assign(name=text)
    frame.to_file(tmp_path / "a.shp", encoding=encoding)
    (tmp_path / "a.cpg").write_text(cpg) if cpg else (tmp_path / "a.cpg").unlink()
    assert geomatch.read(tmp_path / "a.shp").name.tolist() == frame.name.tolist()


def test_the_user_can_name_the_encoding_and_a_wrong_one_is_refused(grid, tmp_path):
    grid.assign(name="Київ").to_file(tmp_path / "a.shp", encoding="cp1251")
    (tmp_path / "a.cpg").write_text("1252")
    with pytest.raises(GeomatchError, match="`encoding=`"):
        read_layer(tmp_path / "a.shp", Reading(encoding="utf-8"))
    assert geomatch.read(tmp_path / "a.shp", encoding="cp1251").name[0] == "Київ"


def test_wide_dbf_integers_keep_every_digit(grid, tmp_path):
    grid.assign(wide=2**62 + 1).to_file(tmp_path / "a.shp")
    assert read_layer(tmp_path / "a.shp").table["wide"][0].as_py() == 2**62 + 1


def test_curves_and_measures_are_drawn_and_saved_as_they_are(tmp_path):
    arc = struct.pack("<BII", 1, 8, 3) + struct.pack("<6d", 0, 0, 2, 0, 0, 0)
    measured = shapely.to_wkb(
        shapely.from_wkt("POLYGON ZM ((5 0 1 7, 6 0 1 8, 6 1 1 9, 5 0 1 7))"), flavor="iso", output_dimension=4
    )
    shapes = [struct.pack("<BII", 1, 10, 1) + arc, measured, None]
    table = pa.table({"CL": [1, 2, 2], "g": shapes})
    pyogrio.write_arrow(table, tmp_path / "a.gpkg", geometry_name="g", geometry_type="Unknown", crs="EPSG:32632")
    assert snapshot(tmp_path / "a.gpkg").shapes().bounds[0] == pytest.approx([0, -1, 2, 1], abs=0.01)
    geomatch.save(tmp_path / "a.gpkg", tmp_path / "b.gpkg")
    assert [
        blob and blob[0] and blob[0].endswith(shape)
        for blob, shape in zip(sql(tmp_path / "b.gpkg", "SELECT geom FROM a"), shapes, strict=True)
    ] == [True, True, None]


def test_rows_without_geometry_count_and_dates_in_geojson_stay_as_written(tmp_path):
    features = [
        {"type": "Feature", "geometry": None, "properties": {"CL1": i % 2, "CL2": i % 2, "day": "2020/01/02"}}
        for i in range(4)
    ]
    features[0]["geometry"] = {"type": "Point", "coordinates": [0, 0]}
    (tmp_path / "a.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert geomatch.compare(tmp_path / "a.json")["n"].loc["CL1", "CL2"] == 4
    assert geomatch.read(tmp_path / "a.json").day[0] == "2020/01/02"


def test_feature_ids_are_kept_and_can_be_a_key(grid, tmp_path):
    features = [{"type": "Feature", "id": i, "geometry": None, "properties": {"CL": 1}} for i in (30, 7)]
    (tmp_path / "a.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    grid.to_file(tmp_path / "a.gpkg")
    assert geomatch.read(tmp_path / "a.gpkg", join=tmp_path / "a.json", on="fid=id").dropna().index.tolist() == [6, 29]


def test_lines_and_invalid_polygons_open(tmp_path):
    shapes = shapely.from_wkt(["POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))", "LINESTRING (2 2, 5 5)"])
    gpd.GeoDataFrame({"CL": [1, 2]}, geometry=shapes, crs=32632).to_file(tmp_path / "a.gpkg")
    assert len(geomatch.neighbours(tmp_path / "a.gpkg")) == 2


@pytest.mark.parametrize("name", ["a.shp", "a.gpkg", "a.zip", "a.geojson", "a.parquet", "a.xlsx", "a.fgb", "a.xyz"])
@pytest.mark.parametrize("content", [None, b"", b"\x00\xffnot a map" * 30])
def test_missing_empty_and_garbled_files_get_a_message(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(GeomatchError, match=name):
        read_layer(tmp_path / name)


def test_a_geopackage_that_is_cut_short_is_refused(tmp_path):
    grid_frame(60).to_file(path := tmp_path / "a.gpkg")
    path.write_bytes(path.read_bytes()[:300_000])
    with pytest.raises(GeomatchError, match=r"a\.gpkg"):
        read_layer(path)


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_ROWS", "rows"), ("MAX_VERTICES", "vertices"), ("MAX_UNZIPPED_BYTES", "unpacks to")]
)
def test_input_past_a_limit_is_refused(shp, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(GeomatchError, match=message):
        read_layer(zipped(shp.parent, shp.parent / "z.zip"))


def with_language(grid, path, text, encoding, language):
    """A shapefile without a .cpg, whose first names are `text` in that encoding."""
    names = [name.encode(encoding).decode("latin-1") for name in text] + ["Plain County"] * (36 - len(text))
    grid.assign(name=names).to_file(path, encoding="iso8859-1")
    path.with_suffix(".cpg").unlink()
    dbf = bytearray(path.with_suffix(".dbf").read_bytes())
    dbf[29] = language
    path.with_suffix(".dbf").write_bytes(dbf)
    return path


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        (["Åland County"], "cp1252", 0x57),
        (["Ceará"], "cp1252", 0x57),
        (["Åland County"], "utf-8", 0x57),
        (["Åland County"], "utf-8", 0x03),
        (["Московская область", "Республика Карелия", "Пермский край"], "cp1251", 0x57),
        (["ירושלים"], "cp1255", 0x7D),
        (["القاهرة"], "cp1256", 0x7E),
        (["Genève"], "mac-roman", 0x04),
        (["Łódź"], "mac-latin2", 0x97),
    ],
)
def test_the_language_byte_wins_unless_the_bytes_are_not_that(grid, tmp_path, text, encoding, language):
    path = with_language(grid, tmp_path / "a.shp", text, encoding, language)
    assert read_layer(path).table["name"].to_pylist()[: len(text)] == text


def test_a_cpg_that_is_wrong_is_overruled_with_a_note_and_utf16_is_refused(grid, tmp_path):
    path = with_language(grid, tmp_path / "a.shp", NAMES, "cp1252", 0)
    path.with_suffix(".cpg").write_text("UTF-8")
    layer = read_layer(path)
    assert layer.table["name"].to_pylist() == NAMES and "declares utf-8" in layer.notes[0]
    path.with_suffix(".cpg").write_text("UTF-16LE")
    with pytest.raises(NeedsChoice, match="Export it as UTF-8"):
        read_layer(path)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_in_a_dbf_is_refused_and_never_cut_short(grid, tmp_path, encoding):
    grid.assign(name="x" * 12).to_file(path := tmp_path / "a.shp")
    dbf, plain = path.with_suffix(".dbf"), path.with_suffix(".dbf").read_bytes()
    with pytest.raises(GeomatchError, match="Export it as UTF-8"):
        read_layer(path, Reading(encoding=encoding))
    dbf.write_bytes(plain.replace(b"x" * 12, "Åland".encode(encoding).ljust(12)))
    with pytest.raises(GeomatchError, match=r"is UTF-16.*Export it as UTF-8"):
        read_layer(path)
    dbf.write_bytes(plain.replace(b"x" * 12, b"A\0left\0over\0"))
    assert read_layer(path).table["name"][0].as_py() == "A"


@pytest.mark.parametrize("suffix", ["geojson", "sqlite", "gpkg"])
def test_an_encoding_can_be_named_for_any_format(grid, tmp_path, suffix):
    grid.assign(name=NAMES).to_file(path := tmp_path / f"a.{suffix}", driver={"sqlite": "SQLite"}.get(suffix))
    if suffix == "geojson":
        path.write_bytes(path.read_text("utf-8").encode("cp1252"))
        with pytest.raises(NeedsChoice, match="not UTF-8"):
            read_layer(path)
    assert read_layer(path, Reading(encoding="cp1252")).table["name"].to_pylist() == NAMES


@pytest.mark.parametrize("parts", [[".shp"], [".shx"], [".shp", ".shx"], [".shp", None]])
def test_a_header_that_overstates_the_length_is_no_damage(shp, parts):
    expected = read_layer(shp).geometry
    for suffix in filter(None, parts):
        data = bytearray(shp.with_suffix(suffix).read_bytes())
        struct.pack_into(">I", data, 24, len(data) // 2 + 144)
        shp.with_suffix(suffix).write_bytes(data)
    if None in parts:
        shp.with_suffix(".shx").unlink()
    assert read_layer(shp).geometry == expected


def test_the_parts_of_a_name_with_an_accent_are_found_in_either_unicode_form(shp):
    for part in list(shp.parent.iterdir()):
        part.rename(part.with_stem(unicodedata.normalize("NFC" if part == shp else "NFD", "Ceará")))
    assert read_layer(shp.with_stem("Ceará")).table["name"].to_pylist() == NAMES


@pytest.mark.parametrize("name", ["~old.gpkg", "two\nlines.gpkg", "two\nlines.geojson", "~old.fgb"])
def test_odd_file_names_open(grid, in_tmp, name):
    plain = in_tmp / f"plain.{name.rpartition('.')[2]}"
    grid.to_file(plain)
    try:
        plain.rename(in_tmp / name)
    except OSError:
        pytest.skip("This system has no such names.")
    assert len(read_layer(name)) == 36


def test_parquet_with_its_own_geometry_type_is_a_map(tmp_path):
    import pyarrow.parquet as pq

    class Wkb(pa.ExtensionType):
        def __init__(self):
            super().__init__(pa.binary(), "geoarrow.wkb")

        def __arrow_ext_serialize__(self):
            return b'{"crs": "EPSG:32632"}'

        @classmethod
        def __arrow_ext_deserialize__(cls, storage_type, serialized):
            return cls()

    shapes = shapely.to_wkb(shapely.points([[1, 2], [3, 4]])).tolist()
    table = pa.table({"CL": [1, 2], "shape": Wkb().wrap_array(pa.array(shapes))})
    pq.write_table(table, tmp_path / "a.parquet", store_schema=False)
    if "Geometry" not in str(pq.ParquetFile(tmp_path / "a.parquet").schema):
        pytest.skip("This pyarrow does not know the type.")
    layer = read_layer(tmp_path / "a.parquet")
    assert (layer.table.column_names, layer.geometry.to_pylist(), layer.crs) == (["CL"], shapes, "EPSG:32632")


@pytest.mark.parametrize(
    ("header", "reading", "crs"),
    [
        ("longitude,latitude", Reading(), "EPSG:4326"),
        ("LNG,Lat", Reading(), "EPSG:4326"),
        ("east,north", Reading(points=("East", "north")), None),
        ("east,north", Reading(points=("east", "north"), crs="27700"), "EPSG:27700"),
    ],
)
def test_coordinates_in_a_table_become_points(tmp_path, header, reading, crs):
    (tmp_path / "t.csv").write_text(f"{header},CL\n-1.5,52,1\nNA,53,2\n2,54.25,2\n")
    layer = read_layer(tmp_path / "t.csv", reading)
    points = shapely.to_wkt(shapely.from_wkb(layer.geometry.to_numpy())).tolist()
    assert (points, layer.crs, layer.table.num_columns) == (["POINT (-1.5 52)", None, "POINT (2 54.25)"], crs, 3)


@pytest.mark.parametrize("text", ["x,y\n1,2\n3,4\n", "lon,lat\n500000,4000000\n510000,4100000\n"])
def test_points_are_not_guessed(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    assert read_layer(tmp_path / "t.csv").geometry is None


def test_a_crs_can_be_named_and_moves_nothing(shp):
    layer = read_layer(shp, Reading(crs="EPSG:27700"))
    assert (layer.crs, layer.geometry) == ("EPSG:27700", read_layer(shp).geometry)
    with pytest.raises(GeomatchError, match="no coordinate system"):
        read_layer(shp, Reading(crs="Britain please"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"type":"Topology","arcs":[],"objects":{"o":{"type":"GeometryCollection","geometries":[%s]}}}'),
        (
            "a.json",
            '{"geometryType":"esriGeometryPoint","features":[{"attributes":{"CL":7},"geometry":{"x":1,"y":2}}]}',
        ),
        ("a.geojsonl", '{"type":"Feature","properties":{"CL":7},"geometry":{"type":"Point","coordinates":[1,2]}}\n'),
    ],
)
def test_the_relatives_of_geojson_open(tmp_path, name, text):
    (tmp_path / name).write_text(text.replace("%s", '{"type":"Point","coordinates":[1,2],"properties":{"CL":7}}'))
    layer = read_layer(tmp_path / name)
    assert (layer.table["CL"].to_pylist(), shapely.from_wkb(layer.geometry[0].as_py()).wkt) == ([7], "POINT (1 2)")
