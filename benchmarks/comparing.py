"""Opening and saving 100,000 polygons: python -m benchmarks.comparing"""

from functools import partial
from itertools import count

import pyogrio

from benchmarks.common import SCRATCH, layer_file, report, timed
from geomatch.api.loading import load
from geomatch.storage.saving import write


def fresh(name):
    (SCRATCH / name).unlink(missing_ok=True)
    return SCRATCH / name


def main(rows=100_000):
    for suffix in (".shp", ".gpkg"):
        path = layer_file(rows, suffix)
        read = partial(pyogrio.read_dataframe, path, use_arrow=True)
        report(f"Open a {suffix}; `read_dataframe(use_arrow=True)`", timed(partial(load, path)), timed(read), 1)
    document, layer, names = load(path).document, read(), count()
    plain = timed(lambda: layer.to_file(fresh("peer.gpkg"), use_arrow=True))
    for what, save in {
        "Save to a new GeoPackage; `to_file(use_arrow=True)`": lambda: write(document, fresh("ours.gpkg")),
        "Replace a layer in one; the same": lambda: write(document, SCRATCH / "ours.gpkg", overwrite=True),
        "Add a layer to one; the same": lambda: write(document, SCRATCH / "ours.gpkg", name=f"new{next(names)}"),
    }.items():
        report(what, timed(save), plain, 1)


if __name__ == "__main__":
    main()
