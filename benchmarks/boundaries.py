"""Overlay, join by location and dissolve. Usage: python -m benchmarks.boundaries PART [FILE ZONE_COLUMN]

overlay     against geopandas, SedonaDB and DuckDB. The second layer is the first one's zones, shifted by 800 m
join        by location, with the same layers, against tobler
dissolve    against both methods of geopandas. With no file, a clean coverage of 100,000 polygons
command     `geomatch dissolve` against mapshaper, which must be on the PATH: whole processes, from one shapefile

The first three go from GeoDataFrames in memory to a GeoDataFrame.
"""

import shutil
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import shapely

import geomatch
from benchmarks.common import frame, installed, process, report, skip, timed, with_result

# Which of these is quicker depends on the engine and the layers.
OVERLAYS = [
    f"SELECT a.own, b.zone, {piece} AS geometry FROM a JOIN b ON ST_Intersects(a.geometry, b.geometry)"
    for piece in (
        "ST_Intersection(a.geometry, b.geometry)",
        "CASE WHEN ST_Within(a.geometry, b.geometry) THEN a.geometry ELSE ST_Intersection(a.geometry, b.geometry) END",
    )
]


def read(path, zone, **generated):
    layer = gpd.read_file(path) if path else frame(indicators=1, **generated)
    return layer[[zone, "geometry"]]


def made_valid(layer):
    """Most peers need it, and it is not counted in their time."""
    return layer.set_geometry(layer.make_valid(method="structure", keep_collapsed=False))


def with_zones(path, zone):
    layer = read(path, zone, n=30_000, vertices=56, clusters=300)
    regions = geomatch.dissolve(layer, zone, notify=len)
    step = 800 / (111_320 * np.cos(np.radians(layer.total_bounds[1]))) if layer.crs.is_geographic else 800
    zones = gpd.GeoDataFrame({"zone": regions[zone]}, geometry=regions.translate(step))
    return layer.rename(columns={zone: "own"}), zones


def described(regions):
    holes = shapely.get_num_interior_rings(shapely.get_parts(regions.geometry)).sum()
    return f"{holes:,} holes, {np.count_nonzero(~regions.is_valid):,} invalid"


def attempted(peer, work):
    """Its result and its time. A peer's quick way may refuse a real layer, and then a row says so."""
    try:
        return with_result(work)
    except Exception as error:
        print(f"| One way of {peer} fails: {error} |", flush=True)
        return None


def in_sedonadb(query, layer, zones):
    import sedonadb

    database = sedonadb.connect()
    database.create_data_frame(layer).to_view("a")
    database.create_data_frame(zones).to_view("b")
    return database.sql(query).to_pandas()


def duckdb_with_spatial():
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    try:
        database.load_extension("spatial")
    except duckdb.Error:
        return None
    return database


def in_duckdb(database, query, layer, zones):
    for name, given in (("a", layer), ("b", zones)):
        database.register("given", pa.Table.from_pandas(given.to_wkb()))
        database.sql(
            f"CREATE OR REPLACE TABLE {name} AS SELECT * REPLACE (ST_GeomFromWKB(geometry) AS geometry) FROM given"
        )
    pieces = pa.table(database.sql(f"SELECT * REPLACE (ST_AsWKB(geometry) AS geometry) FROM ({query})")).to_pandas()
    return gpd.GeoDataFrame(pieces, geometry=shapely.from_wkb(pieces.geometry), crs=layer.crs)


def overlay(path=None, zone="CL1"):
    layer, zones = with_zones(path, zone)
    valid = made_valid(layer)
    peers = {"`geopandas.overlay`": [partial(gpd.overlay, make_valid=False)]}
    if installed("sedonadb"):
        peers["SedonaDB"] = [partial(in_sedonadb, query) for query in OVERLAYS]
    if installed("duckdb"):
        if database := duckdb_with_spatial():
            peers["DuckDB"] = [partial(in_duckdb, database, query) for query in OVERLAYS]
        else:
            skip("DuckDB's spatial extension")
    pieces = len(geomatch.overlay(layer, zones, notify=len))
    seconds = timed(lambda: geomatch.overlay(layer, zones, notify=len))
    for name, ways in peers.items():
        runs = [run for way in ways if (run := attempted(name, partial(way, valid, zones)))]
        if runs:
            theirs, their_seconds = min(runs, key=lambda run: run[1])
            report(f"Overlay, {pieces:,} pieces; {name}, {np.count_nonzero(theirs.area):,}", seconds, their_seconds, 2)


def join(path=None, zone="CL1"):
    if not installed("tobler"):
        return
    from tobler.area_weighted import area_interpolate

    layer, zones = with_zones(path, zone)
    locate = partial(geomatch.read, layer, join=zones, by_location=True, notify=len)
    locate()
    numbered = zones.assign(number=np.arange(len(zones), dtype=float))
    interpolate = partial(area_interpolate, numbered, made_valid(layer), intensive_variables=["number"])
    peer = min(timed(partial(interpolate, n_jobs=jobs)) for jobs in (1, -1))
    report("Join by location; tobler's `area_interpolate`", timed(locate), peer, 3)


def dissolve(path=None, zone="CL1"):
    layer = read(path, zone, n=100_000)
    valid = made_valid(layer) if path else layer
    what = f"Dissolve {len(layer):,} polygons, {described(geomatch.dissolve(layer, zone, notify=len))}"
    seconds = timed(lambda: geomatch.dissolve(layer, zone, notify=len))
    for method in ("coverage", "unary"):
        peer = f'geopandas with `method="{method}"`'
        if run := attempted(peer, partial(valid.dissolve, zone, method=method)):
            report(f"{what}; {peer}, {described(run[0])}", seconds, run[1], 2)


def command(path=None, zone="CL1"):
    mapshaper = shutil.which("mapshaper")
    if not mapshaper:
        skip("mapshaper")
        return
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, name) for name in ("layer.shp", "ours.gpkg", "theirs.shp"))
        layer = read(path, zone, n=100_000).rename(columns={zone: "zone"})
        layer.to_file(source)
        geomatch.dissolve(layer, "zone", notify=len)  # so that its loops are compiled
        seconds = process("-m", "geomatch", "dissolve", source, "--indicator", "zone", "-o", ours, "--overwrite")
        what = f"`geomatch dissolve`, {described(gpd.read_file(ours))}"
        for options in (["-dissolve", "zone", "no-repair"], ["-dissolve", "zone"]):
            arguments = [mapshaper, "-quiet", "-i", source, *options, "-o", theirs, "force"]
            their_seconds = timed(partial(subprocess.check_call, arguments))
            peer = f"`mapshaper {' '.join(options)}`, {described(gpd.read_file(theirs))}"
            report(f"{what}; {peer}", seconds, their_seconds, 1)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {part.__name__: part for part in (overlay, join, dissolve, command)}[sys.argv[1]](*sys.argv[2:])
