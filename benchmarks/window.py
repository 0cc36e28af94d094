"""The real window. It needs a display of at least 2560 by 1440, such as `xvfb-run -s "-screen 0 2560x1440x24"`.

python -m benchmarks.window [FILE]                against QGIS, datashader, geopandas and matplotlib
python -m benchmarks.window --opening [FILE]      only the opening, against QGIS (Debian's python3-qgis)
python -m benchmarks.window --million polygons    a brush step and a click with each view open; also `points`
"""

import io
import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial

import geopandas as gpd
import numpy as np
import shapely
from matplotlib.figure import Figure
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import geomatch
from benchmarks.common import (
    ROOT,
    SCRATCH,
    duration,
    installed,
    latency,
    layer_file,
    report,
    skip,
    timed,
    with_indicators,
)
from geomatch.steps.judge import JudgeOn
from tests.gui.driver import LEFT, PLAIN, Driver
from tests.gui.tile_server import TileServer

SIDE = 900
MIDDLE = QPoint(SIDE // 2, SIDE // 2)
NAMES = ["CL1", "CL2"]
QGIS_PYTHON = "/usr/bin/python3"


def painted(ui):
    return ui.window.grid and len(ui.maps) > 1 and all(panel.canvas.sharp for panel in ui.maps)


def until(ui, condition):
    """Without sleeping through the moment, and without taking a core from the work."""
    while not condition():
        time.sleep(0.0002)
        ui.app.processEvents()
    ui.app.sync()


def open_layer(ui, path):
    ui.window.adopt(None)
    ui.settle()
    start = time.perf_counter()
    ui.start_opening(path)
    until(ui, lambda: painted(ui))
    seconds = time.perf_counter() - start
    ui.settle()
    return seconds


def size_maps(ui):
    for _ in range(12):
        canvas = ui.maps[0].canvas
        if canvas.size().toTuple() == (SIDE, SIDE):
            return
        ui.window.resize(ui.window.width() + 2 * (SIDE - canvas.width()), ui.window.height() + SIDE - canvas.height())
        ui.settle()
    raise AssertionError(ui.maps[0].canvas.size())


def response(ui, event):
    """From a mouse event until everything is painted and the X server has it. None if it selected nothing new."""
    before, start = ui.window.session.selection.mask, time.perf_counter()
    event()
    for _ in range(3):
        ui.app.sync()
    return None if ui.window.session.selection.mask is before else time.perf_counter() - start


def brush_steps(ui, steps=120):
    """A brush over a tenth of the map."""
    canvas, half = ui.maps[0].canvas, int(SIDE / np.sqrt(10) / 2)
    path = [QPoint(int(470 + 120 * np.cos(t)), int(520 + 120 * np.sin(t))) for t in np.arange(steps) / 12]
    ui.window.session.selection.clear()
    canvas.show_region(None)
    ui.drag(canvas, [path[0] - QPoint(half, half), path[0] + QPoint(half, half)])
    QTest.mousePress(canvas, LEFT, PLAIN, path[0])
    times = [response(ui, lambda point=point: QTest.mouseMove(canvas, point)) for point in path[1:]]
    QTest.mouseRelease(canvas, LEFT, PLAIN, path[-1])
    return [seconds for seconds in times if seconds]


def clicks(ui, count=60):
    """The first replaces the brush's selection."""
    canvas, offsets = ui.maps[0].canvas, np.random.default_rng(0).integers(-150, 150, (count, 2)).tolist()
    places = [MIDDLE + QPoint(*offset) for offset in offsets]
    times = [response(ui, lambda at=at: QTest.mouseClick(canvas, LEFT, PLAIN, at)) for at in places]
    return [seconds for seconds in times if seconds]


def sharp_frame(ui):
    ui.window.session.selection.clear()
    times = []
    for notches in [1, -1] * 8:
        start = time.perf_counter()
        ui.wheel(ui.maps[0].canvas, MIDDLE, notches)
        until(ui, lambda: painted(ui))
        times.append(time.perf_counter() - start)
    return statistics.median(times[2:])


def steps_with_context(ui, frame):
    """Under a hundred named zones, and over tiles from a server on the loopback address."""
    sites = shapely.multipoints(frame.sample(100, random_state=0).representative_point().to_numpy())
    zones = shapely.get_parts(shapely.voronoi_polygons(sites)) & shapely.box(*frame.total_bounds)
    named = gpd.GeoDataFrame({"name": [f"Zone {i}" for i in range(len(zones))]}, geometry=zones, crs=frame.crs)
    named.to_file(SCRATCH / "zones.gpkg")
    ui.add_context(SCRATCH / "zones.gpkg")
    with TileServer() as server:
        ui.show_basemap(server.address)
        assert server.requests and ui.maps[0].canvas.top.labels
        return brush_steps(ui)


def datashader_image(frame, name):
    """One map without outlines, from geometry that is already in datashader's fastest form."""
    import datashader
    import spatialpandas

    fast = spatialpandas.GeoDataFrame(frame[[name, "geometry"]].astype({name: float}))
    canvas = datashader.Canvas(SIDE, SIDE)
    draw = partial(canvas.polygons, fast, "geometry", agg=datashader.max(name))
    draw()
    return timed(draw)


def peer_png(frame, names):
    """A plain Figure ignores geopandas's requests to redraw, so the maps are drawn once."""
    figure = Figure((2 * SIDE / 100, SIDE / 100), 100)
    for i, name in enumerate(names):
        frame.plot(name, ax=figure.add_axes((i / 2, 0, 0.5, 1)), cmap="tab20", edgecolor="k", linewidth=0.1)
    figure.savefig(io.BytesIO(), format="png")


def our_png(frame, names):
    figure = geomatch.plot.maps(frame, names)
    figure.savefig(io.BytesIO(), format="png", dpi=2 * SIDE / figure.get_figwidth())


def against_qgis(ui, path):
    """The seconds to open a file to two maps. Both programs are running already, and the first opening is left out."""
    seconds = statistics.median([open_layer(ui, path) for _ in range(6)][1:])
    probe = [QGIS_PYTHON, "-I", "-c", "import qgis.core"]
    if not os.path.exists(QGIS_PYTHON) or subprocess.run(probe, capture_output=True).returncode:
        print(f"| Open to two maps | {duration(seconds)} |")
        skip("QGIS")
        return seconds
    script = ROOT / "benchmarks" / "qgis_opening.py"
    for outline, words in (("no", "without outlines"), ("solid", "with hairlines")):
        runs = json.loads(subprocess.check_output([QGIS_PYTHON, "-I", script, path, str(SIDE), outline, *NAMES]))
        report(f"Open to two maps; QGIS {words}", seconds, statistics.median(runs[1:]), 2)
    return seconds


def opening_alone(path):
    ui = Driver((2200, 1140))
    against_qgis(ui, path)
    ui.close()


def against_peers(path):
    frame = gpd.read_file(path, use_arrow=True)
    ui = Driver((2200, 1140))
    opening = against_qgis(ui, path)
    size_maps(ui)
    sharp, plain = sharp_frame(ui), brush_steps(ui)
    latency("Brush step", plain)
    latency("Click", clicks(ui))
    dressed = steps_with_context(ui, frame)
    latency("Brush step with context and basemap", dressed)
    print(f"| That against a plain step | {np.median(dressed) / np.median(plain):.2f} times | at most 1.5 |")
    ui.close()
    if installed("datashader") and installed("spatialpandas"):
        report("Sharp frame of two maps; datashader's one image", sharp, datashader_image(frame, NAMES[0]), 4)
    for png in (peer_png, our_png):
        png(frame.head(100), NAMES)
    plotting = timed(lambda: peer_png(frame, NAMES))
    reading = timed(lambda: gpd.read_file(path, use_arrow=True))
    report("Open to two maps; `read_file`, `plot` and `savefig`", opening, reading + plotting, 8)
    report("PNG of two maps; `plot` and `savefig`", timed(lambda: our_png(frame, NAMES)), plotting, 5)


def finish_or_cancel(ui, seconds):
    """Exact silhouettes of a million rows take long, and their estimate is on view meanwhile."""
    deadline = time.monotonic() + seconds
    until(ui, lambda: not ui.busy() or time.monotonic() > deadline)
    ui.window.jobs.cancel()
    ui.settle()
    ui.wait(lambda: ui.window.jobs.idle)


def at_a_million(kind):
    path = layer_file(1_000_000, points=True) if kind == "points" else layer_file(1_000_000, vertices=8)
    ui = Driver((2200, 1140))
    open_layer(ui, path)
    ui.window.session.apply(JudgeOn(tuple(ui.document.find_all("x1,x2,x3"))))
    brushing, clicking = {}, {}
    for view in ui.window.panes.kinds:
        ui.window.panes.reveal(view)
        finish_or_cancel(ui, 4)
        size_maps(ui)
        title = view.listing.title
        brushing[title], clicking[title] = brush_steps(ui, 80), clicks(ui)
        latency(f"Brush step, {title}", brushing[title])
        latency(f"Click, {title}", clicking[title])
        ui.window.panes.toggle(view)
    for what, times in (("Brush step", brushing), ("Click", clicking)):
        slowest = max(times, key=lambda title, times=times: np.percentile(times[title], 95))
        latency(f"{what} on a million {kind}, with the slowest view: {slowest}", times[slowest])
    ui.close()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--million"]:
        at_a_million(sys.argv[2])
    else:
        part = opening_alone if "--opening" in sys.argv else against_peers
        files = [argument for argument in sys.argv[1:] if argument != "--opening"]
        part(with_indicators(files[0]) if files else layer_file(100_000))
