"""Whole processes, from start to result. It needs a display.

python -m benchmarks.starting            against scripts, and the first map of a sample and of a generated layer
python -m benchmarks.starting FILE...    the first map of each file after installing, against a later start
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.common import clocked, duration, layer_file, printed, process, report
from geomatch.core.folders import bundled

COMPARE = """
import sys, itertools, geopandas
from sklearn.metrics import adjusted_rand_score as ari, normalized_mutual_info_score as nmi
table = geopandas.read_file(sys.argv[1], use_arrow=True, ignore_geometry=True).filter(like="CL")
for a, b in itertools.combinations(table, 2):
    print(a, b, ari(table[a], table[b]), 1 - nmi(table[a], table[b], average_method="max"))
"""
# Both end as soon as their maps, or the empty window, are on the screen.
ONE_MAP = """
import os, sys, geopandas
from matplotlib import pyplot
canvas = geopandas.read_file(sys.argv[1]).plot("CLskat", categorical=True, legend=True).figure.canvas
pyplot.show(block=False); canvas.draw(); canvas.flush_events()
os._exit(0)
"""
WINDOW = """
import os, sys
from geomatch.cli.main import run
from geomatch.gui import launch
def application(start=launch.application, done=set()):
    from geomatch.gui.maps.canvas import Canvas
    def painted(canvas, event, paint=Canvas.paintEvent):
        paint(canvas, event)
        done.update([canvas.index] * canvas.sharp)
        len(done) == 2 and os._exit(0)
    Canvas.paintEvent, app = painted, start()
    if not sys.argv[1:]:
        from PySide6.QtCore import QTimer
        QTimer.singleShot(0, lambda: (app.processEvents(), os._exit(0)))
    return app
launch.application = application
run()
"""
# It ends at the first sharp map, and prints the longest time for which the window did not answer.
FIRST_MAP = """
import os, time, psutil
from geomatch.cli.main import run
from geomatch.gui import launch
def application(start=launch.application, beats=[]):
    app = start()
    from PySide6.QtCore import QTimer
    def beat():
        beats.append(time.perf_counter())
        if any(getattr(widget, "sharp", False) for widget in app.allWidgets()):
            app.processEvents()
            print(max((b - a for a, b in zip(beats, beats[1:])), default=0), flush=True)
            for child in psutil.Process().children():
                child.kill()
            os._exit(0)
    QTimer(app, interval=20, timeout=beat).start()
    return app
launch.application = application
run()
"""


def rehearse():
    """Fill the cache, as the first start does. Otherwise every start would have that running beside it."""
    printed("-m", "geomatch.precompile")


def first_map(*opened):
    """The median of three starts with an empty cache, against a later start."""
    later = process("-c", FIRST_MAP, *opened)
    stalls, times = [], []
    for _ in range(3):
        with (
            tempfile.TemporaryDirectory() as empty,
            mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty, XDG_CONFIG_HOME=empty),
        ):
            stall, seconds = clocked(lambda: printed("-c", FIRST_MAP, *opened))
        stalls.append(float(stall))
        times.append(seconds)
    what = f"First map of {Path(opened[-1]).stem} after installing, longest stall {duration(max(stalls))}"
    report(f"{what}; a later start", statistics.median(times), later, 0.333)


def main(rows=100_000):
    path = layer_file(rows)
    ours, theirs = process("-m", "geomatch", "compare", path), process("-c", COMPARE, path)
    report(f"`geomatch compare`, {rows:,} rows; a geopandas and scikit-learn script", ours, theirs, 3)
    ours = process("-c", WINDOW, "--sample", "ceara")
    theirs = process("-c", ONE_MAP, bundled("data") / "ceara" / "ceara.shp")
    report("Start to two Ceará maps; a script that shows one", ours, theirs, 1)
    first_map("--sample", "ceara")
    first_map(path)


if __name__ == "__main__":
    rehearse()
    for file in sys.argv[1:]:
        first_map(Path(file).resolve())
    if not sys.argv[1:]:
        main()
