"""Opening and saving 100,000 polygons: python -m benchmarks.comparing [reading] [saving]"""

import sys
from functools import partial
from itertools import count

import pyogrio

from benchmarks.common import SCRATCH, layer_file, report, timed
from geomatch.api.loading import load
from geomatch.storage.saving import write


def fresh(name):
    (SCRATCH / name).unlink(missing_ok=True)
    return SCRATCH / name


def reading(rows=100_000):
    """Like geomatch, `read_arrow` builds no shapes."""
    for suffix in (".shp", ".gpkg"):
        path = layer_file(rows, suffix)
        seconds = timed(partial(load, path))
        report(f"Open a {suffix}; pyogrio's `read_arrow`", seconds, timed(partial(pyogrio.read_arrow, path)), 1)
        as_frame = partial(pyogrio.read_dataframe, path, use_arrow=True)
        report(f"Open a {suffix}; `read_dataframe(use_arrow=True)`", seconds, timed(as_frame), 1)


def saving(rows=100_000):
    path = layer_file(rows)
    document = load(path).document
    layer = pyogrio.read_dataframe(path, use_arrow=True)
    names = count()
    plain = timed(lambda: layer.to_file(fresh("peer.gpkg"), use_arrow=True))
    for what, save in {
        "Save to a new GeoPackage; `to_file(use_arrow=True)`": lambda: write(document, fresh("ours.gpkg")),
        "Replace a layer in one; the same": lambda: write(document, SCRATCH / "ours.gpkg", overwrite=True),
        "Add a layer to one; the same": lambda: write(document, SCRATCH / "ours.gpkg", name=f"new{next(names)}"),
    }.items():
        report(what, timed(save), plain, 1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reading, saving)}
    for name in sys.argv[1:] or parts:
        parts[name]()
