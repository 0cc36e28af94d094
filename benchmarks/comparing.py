"""Reading and saving: python -m benchmarks.comparing"""


import pyogrio

from benchmarks.common import SCRATCH, layer_file, process, report, timed
from geomatch.api.save import write
from geomatch.api.source import load

OPEN = "import sys; from geomatch.api.save import load, write; document = load(sys.argv[1]).document"


def fresh(name):
    (SCRATCH / name).unlink(missing_ok=True)
    return SCRATCH / name


def main():
    for suffix in (".gpkg", ".shp"):
        path = layer_file(100_000, suffix)
        ours, theirs = (
            timed(lambda p=path: load(p), 5),
            timed(lambda p=path: pyogrio.read_dataframe(p, use_arrow=True), 5),
        )
        report(f"Open a {suffix}; `read_dataframe(use_arrow=True)`", ours, theirs, 1)
    document, layer = load(path).document, pyogrio.read_dataframe(path)
    plain = timed(lambda: layer.to_file(fresh("peer.gpkg")))
    report("Save to a new GeoPackage; `to_file`", timed(lambda: write(document, fresh("ours.gpkg"))), plain, 1)
    names = iter(range(9))
    report(
        "Add a layer to one; the same",
        timed(lambda: write(document, SCRATCH / "ours.gpkg", name=f"new{next(names)}")),
        plain,
        1,
    )
    report(
        "Replace a layer in one; the same",
        timed(lambda: write(document, SCRATCH / "ours.gpkg", overwrite=True)),
        plain,
        1,
    )
    for title, code in (("Open", OPEN), ("Open and save", OPEN + "; write(document, sys.argv[2], overwrite=True)")):
        small, large = (process("-c", code, layer_file(n), fresh("ours.gpkg"), repeat=3) for n in (100_000, 1_000_000))
        print(
            f"{title}, ten times the rows: {large[0] / small[0]:.1f}× the time, {large[1] / small[1]:.1f}× the memory"
        )
    paths = [layer_file(n) for n in (100_000, 1_000_000)]
    opening = [timed(lambda p=path: load(p), 5) for path in paths]
    saving = [
        timed(lambda document=document: write(document, fresh("ours.gpkg")))
        for document in (load(path).document for path in paths)
    ]
    print(f"Without starting Python: {opening[1] / opening[0]:.1f}× to open, {saving[1] / saving[0]:.1f}× to save")


if __name__ == "__main__":
    main()
