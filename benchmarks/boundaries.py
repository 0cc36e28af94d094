"""Overlay, join by location and dissolve. Usage: python -m benchmarks.boundaries [FILE ZONE_COLUMN]

The second layer is the first one's zones, shifted by 800 m. All start from GeoDataFrames in memory.
"""

import sys
import warnings

import geopandas as gpd
import numpy as np
import shapely
from tobler.area_weighted import area_interpolate

import geomatch
from benchmarks.common import frame, report, timed


def holes(shapes):
    return int(shapely.get_num_interior_rings(shapely.get_parts(shapes)).sum())


def main(path=None, zone="CL1"):
    layer = gpd.read_file(path) if path else frame(30_000, vertices=56, indicators=1, clusters=300)
    layer = layer[[zone, "geometry"]]
    valid = layer.set_geometry(layer.make_valid(method="structure", keep_collapsed=False))  # two peers need it
    regions = geomatch.dissolve(layer, zone)
    step = 800 / (111_320 * np.cos(np.radians(layer.total_bounds[1]))) if layer.crs.is_geographic else 800
    zones = gpd.GeoDataFrame({"zone": regions[zone]}, geometry=regions.translate(step))

    def locate():
        return geomatch.read(layer, join=zones, by_location=True, notify=len)

    pieces = len(geomatch.overlay(layer, zones, notify=len))
    locate()
    peer = timed(lambda: gpd.overlay(layer, zones))
    report(
        f"Overlay, {pieces:,} pieces; `geopandas.overlay`",
        timed(lambda: geomatch.overlay(layer, zones, notify=len)),
        peer,
        4,
    )
    numbered = zones.assign(number=np.arange(len(zones), dtype=float))
    peer = min(
        timed(lambda jobs=jobs: area_interpolate(numbered, valid, intensive_variables=["number"], n_jobs=jobs))
        for jobs in (1, -1)
    )
    report("Join by location; tobler's `area_interpolate`", timed(locate), peer, 3)
    theirs = []
    peer = timed(lambda: theirs.append(valid.dissolve(zone)))
    what = f"Dissolve, {holes(regions.geometry):,} holes; `geopandas.dissolve`, {holes(theirs[0].geometry):,} holes"
    report(what, timed(lambda: geomatch.dissolve(layer, zone)), peer, 5)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
