"""This checkout against an earlier commit: python -m benchmarks.earlier starting|commands|million|window [FILE]

It needs a clone, and for `starting` and `window` a display. All but `window` time whole processes.

`rows` and another benchmark's command, such as `rows numerics ward`, compares the rows that both commits have in it.
"""

import io
import json
import re
import subprocess
import sys
import tarfile
from functools import partial

from benchmarks.common import ROOT, SCRATCH, clocked, duration, layer_file, printed, process, report, with_indicators
from benchmarks.starting import WINDOW, rehearse

COMMIT = "2fae853"
CHECKOUTS = ROOT, SCRATCH / COMMIT
GEOMATCH, X = ("-m", "geomatch"), ("--variables", "x1,x2,x3,x4,x5")
OUT = SCRATCH / "earlier.gpkg"
IN_THE_WINDOW = """
import statistics, sys
from benchmarks.window import Driver, brush_steps, open_layer, sharp_frame, size_maps
ui = Driver((2200, 1140))
opening = statistics.median([open_layer(ui, sys.argv[1]) for _ in range(8)][1:])
size_maps(ui)
print(opening, statistics.median(brush_steps(ui)), sharp_frame(ui))
ui.close()
"""
ROWS = """
import json, runpy, statistics, sys
from benchmarks import common
common.report = lambda what, ours, *peer, **more: print("ROW", json.dumps([what, ours]))
common.latency = lambda what, times: common.report(what, statistics.median(times))
sys.argv.pop(0)
runpy.run_module(f"benchmarks.{sys.argv[0]}", run_name="__main__")
"""


def export():
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(CHECKOUTS[1], filter="data")


def compare(commands):
    """Each checkout runs them all in turn, so that it opens the document that it saved."""
    ours, theirs = {}, {}
    for checkout, seconds in zip(CHECKOUTS, (ours, theirs), strict=True):
        OUT.unlink(missing_ok=True)
        for what, arguments in commands.items():
            seconds[what] = process(*arguments, checkout=checkout)
            if seconds[what] > 3:  # that was the first run, and may have compiled
                seconds[what] = process(*arguments, checkout=checkout)
    for what in commands:
        report(f"{what}; {COMMIT}", ours[what], theirs[what], 1)


def matching(origin, target):
    return "--origin", origin, "--target", target, "--cluster", 1, "-o", OUT, "--overwrite"


def starting():
    rehearse()
    ceara, georgia = ("--sample", "ceara"), ("--sample", "georgia", "--variables", "PctRural,PctBach,PctEld")
    compare(
        {
            "`import geomatch`": ("-c", "import geomatch"),
            "`geomatch --help`": (*GEOMATCH, "--help"),
            "`compare` on Ceará": (*GEOMATCH, "compare", *ceara),
            "`cluster` on Georgia, by SKATER": (*GEOMATCH, "cluster", *georgia, "--method", "skater", "-k", 5),
            "`match` on Ceará, and save": (*GEOMATCH, "match", *ceara, *matching("CLkm", "CLhc")),
            "Start to an empty window": ("-c", WINDOW),
            "Start to two Ceará maps": ("-c", WINDOW, *ceara),
            "Start to the maps of that saved document": ("-c", WINDOW, OUT),
        }
    )


def commands(path=None):
    path = path or layer_file(100_000)
    compare(
        {
            "`match` and save": (*GEOMATCH, "match", path, *matching("CL1", "CL2")),
            "`cluster` by SCHC": (*GEOMATCH, "cluster", path, *X, "--method", "schc", "-k", 12),
            "`report`": (*GEOMATCH, "report", path, "-o", OUT.with_suffix(".html"), "--overwrite"),
        }
    )


def million(count=1_000_000):
    """One run each, after one on a small layer that compiles."""
    paths = layer_file(2000), layer_file(int(count))
    for method in (["fcm", "-k", 12], ["azp", "-k", 12], ["maxp", "--floor", "pop=5%"]):
        fits, times = [], []
        for checkout in CHECKOUTS:
            run = partial(printed, *GEOMATCH, "cluster", *X, "--json", "--method", *method, checkout=checkout)
            run(paths[0])
            output, seconds = clocked(partial(run, paths[1]))
            found = json.loads(output)["runs"][0]
            fits.append(f"k = {found['k']}, BSS/TSS {found['bss_tss']:.3f}")
            times.append(seconds)
        report(f"{method[0]}, {int(count):,} polygons: {fits[0]}; {COMMIT}, {fits[1]}", *times, 3)


def window(path=None):
    path = with_indicators(path) if path else layer_file(100_000)
    ours, theirs = (printed("-c", IN_THE_WINDOW, path, checkout=checkout).split() for checkout in CHECKOUTS)
    for what, a, b in zip(("Open to two maps", "Brush step", "Sharp frame"), ours, theirs, strict=True):
        report(f"{what}, {path.stem}; {COMMIT}", float(a), float(b), 1)


def timed_rows(checkout, command):
    """The seconds of each row, by what it times. Its peer and its result, which may have changed, are left off."""
    seconds = {}
    for row in re.findall(r"^ROW (.*)", printed("-c", ROWS, *command, checkout=checkout), re.MULTILINE):
        what, took = json.loads(row)
        seconds.setdefault(re.split("[;:]", what)[0], took)
    return seconds


def rows(*command):
    """Each checkout runs its own version of the benchmark, so give files by their full paths."""
    ours, theirs = (timed_rows(checkout, command) for checkout in CHECKOUTS)
    for what, seconds in theirs.items():
        if what in ours:
            report(f"{what}; {COMMIT}", ours[what], seconds, 1)
        else:
            print(f"| {what} | not timed now | {duration(seconds)} |")


if __name__ == "__main__":
    export()
    {part.__name__: part for part in (starting, commands, million, window, rows)}[sys.argv[1]](*sys.argv[2:])
