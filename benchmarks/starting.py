"""Whole processes, from start to result. It needs a display: python -m benchmarks.starting"""

import os
import tempfile
from unittest import mock

from benchmarks.common import layer_file, printed, process, report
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
FIRST = """
import gc, sys, time
from benchmarks.scaling import Driver, Watch
ui = Driver()
gc.freeze()  # as the command does
watch, start = Watch(), time.perf_counter()
ui.start_opening(sys.argv[1]) if sys.argv[1:] else ui.start("sample_ceara")
ui.wait(lambda: ui.window.grid and ui.maps and all(panel.canvas.sharp for panel in ui.maps))
shown = time.perf_counter() - start
ui.wait(lambda: time.perf_counter() > start + 1 and ui.window.jobs.idle)
rows = len(ui.document)
print(f"First start, {rows:,} rows: maps in {shown:.1f} s, longest stall {watch.longest:.2f} s")
ui.close()
"""


def main(rows=100_000):
    path = layer_file(rows)
    ours, theirs = process("-m", "geomatch", "compare", path), process("-c", COMPARE, path)
    report(f"`geomatch compare`, {rows:,} rows; a geopandas and scikit-learn script", ours, theirs, 3)
    ours = process("-c", WINDOW, "--sample", "ceara")
    theirs = process("-c", ONE_MAP, bundled("data") / "ceara" / "ceara.shp")
    report("Start to two Ceará maps; a script that shows one", ours, theirs, 1)
    for action in ([], [path]):
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            print(printed("-c", FIRST, *action), end="", flush=True)


if __name__ == "__main__":
    main()
