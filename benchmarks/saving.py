"""The memory that a wide layer takes to open and save: python -m benchmarks.saving [ROWS COLUMNS]"""

import sys

import geopandas as gpd
import numpy as np

from benchmarks.common import SCRATCH, duration, polygons, process_once

OURS = "import sys, geomatch; geomatch.open(sys.argv[1]).save(sys.argv[2])"
# Without Arrow, which takes several times the memory.
PEER = "import sys, pyogrio; pyogrio.write_dataframe(pyogrio.read_dataframe(sys.argv[1]), sys.argv[2])"


def main(rows=500, columns=1990):
    SCRATCH.mkdir(exist_ok=True)
    source, output = SCRATCH / "wide.gpkg", SCRATCH / "wide_saved.gpkg"
    values = np.random.default_rng(0).random((rows, columns))
    source.unlink(missing_ok=True)
    gpd.GeoDataFrame(values).add_prefix("x").set_geometry(polygons(rows), crs=32632).to_file(source)
    cells, peaks = [], []
    for script in (OURS, PEER):
        output.unlink(missing_ok=True)
        seconds, peak = process_once("-c", script, source, output)
        cells.append(f"{peak:.0f} MB in {duration(seconds)}")
        peaks.append(peak)
    what = f"Open and save {rows:,} rows of {columns:,} columns, whole process; pyogrio"
    print(f"| {what} | {cells[0]} | {cells[1]} | {peaks[0] / peaks[1]:.1f} times its memory | At most 2 |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
