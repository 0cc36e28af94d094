"""The real window against geopandas and matplotlib. It needs a display of at least 2560 by 1440.

python -m benchmarks.window [FILE]
"""

import io
import statistics
import sys
import time

import geopandas as gpd
import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import geomatch
from benchmarks.common import layer_file, report, timed, with_indicators
from geomatch.render.figures import to_bytes
from geomatch.steps.judge import JudgeOn
from tests.gui.driver import LEFT, PLAIN, Driver

SIDE = 900


def painted(ui):
    return ui.window.grid and len(ui.maps) > 1 and all(panel.canvas.sharp for panel in ui.maps)


def open_layer(ui, path):
    ui.window.adopt(None)
    ui.settle()
    start = time.perf_counter()
    ui.start_opening(path)
    ui.wait(lambda: painted(ui))
    ui.app.processEvents()
    seconds = time.perf_counter() - start
    ui.settle()
    return seconds


def size_maps(ui):
    for _ in range(12):
        canvas = ui.maps[0].canvas
        ui.window.resize(ui.window.width() + 2 * (SIDE - canvas.width()), ui.window.height() + SIDE - canvas.height())
        ui.settle()
    assert all(panel.canvas.size().toTuple() == (SIDE, SIDE) for panel in ui.maps), ui.maps[0].canvas.size()


def brush_step(ui):
    """From the mouse event until everything is painted and the X server has it."""
    canvas, half = ui.maps[0].canvas, int(SIDE / np.sqrt(10) / 2)
    path = [QPoint(int(470 + 120 * np.cos(t)), int(520 + 120 * np.sin(t))) for t in np.arange(120) / 12]
    ui.drag(canvas, [path[0] - QPoint(half, half), path[0] + QPoint(half, half)])
    QTest.mousePress(canvas, LEFT, PLAIN, path[0])
    times = []
    for point in path[1:]:
        before, start = ui.window.session.selection.mask, time.perf_counter()
        QTest.mouseMove(canvas, point)
        for _ in range(3):
            ui.app.sync()
        if ui.window.session.selection.mask is not before:
            times.append(time.perf_counter() - start)
    QTest.mouseRelease(canvas, LEFT, PLAIN, path[-1])
    return statistics.median(times)


def sharp_frame(ui):
    ui.window.session.selection.clear()
    times = []
    for notches in [1, -1] * 6:
        start = time.perf_counter()
        ui.wheel(ui.maps[0].canvas, QPoint(450, 450), notches)
        ui.wait(lambda: painted(ui))
        ui.app.sync()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def open_every_view(ui):
    """Each in sight, not behind a tab."""
    session = ui.window.session
    session.apply(JudgeOn(tuple(session.measured()[-3:])))
    panes, names = ui.window.panes, ["crosstab", "flow", "profiles", "silhouettes", "validity", "table"]
    for i, name in enumerate(names):
        ui.view(name)
        if panes.pane_of(ui.kind(name)) is panes.side:
            panes.toggle_kept(panes.side)
        area = Qt.DockWidgetArea.RightDockWidgetArea if i < 2 else Qt.DockWidgetArea.BottomDockWidgetArea
        ui.window.addDockWidget(area, panes.pane_of(ui.kind(name)))
        ui.settle()
    ui.view("agreement")
    ui.view("validity").by_cluster.setChecked(True)
    size_maps(ui)
    assert all(map(ui.in_front, names))


def peer_maps(frame, names):
    figure = Figure((2 * SIDE / 100, SIDE / 100), 100)
    FigureCanvasAgg(figure)
    for i, name in enumerate(names):
        frame.plot(name, ax=figure.add_axes((i / 2, 0, 0.5, 1)), categorical=True, edgecolor="k", linewidth=0.1)
    return figure


def peer_redraw(figure):
    for axes in figure.axes:
        for collection in axes.collections:
            collection.set_array(None)
            collection.set_facecolor(
                colormaps["tab20"](np.random.default_rng(0).integers(0, 12, len(collection.get_paths())))
            )
    figure.canvas.draw()


def main():
    path = with_indicators(sys.argv[1]) if len(sys.argv) > 1 else layer_file(100_000)
    ui = Driver((2200, 1140))
    opening = statistics.median(open_layer(ui, path) for _ in range(3))
    names = ui.mapped
    size_maps(ui)
    brush, sharp = brush_step(ui), sharp_frame(ui)
    open_every_view(ui)
    busy_brush = brush_step(ui)
    ui.close()

    start = time.perf_counter()
    frame = gpd.read_file(path)
    read = time.perf_counter()
    figure = peer_maps(frame, names)
    figure.savefig(io.BytesIO(), format="png")
    plotted = time.perf_counter()
    redraw = timed(lambda: peer_redraw(figure))
    report("Brush step; matplotlib's redraw", brush, redraw, 200)
    report("The same with every view open", busy_brush, redraw, 100)
    report("Sharp frame after a zoom; that redraw", sharp, redraw, 30)
    report("Open to two maps; `read_file` and `plot`", opening, plotted - start, 8)
    report(
        "PNG of two maps; `plot` and `savefig`",
        timed(lambda: to_bytes(geomatch.plot.maps(frame, names), ".png")),
        plotted - read,
        5,
    )


if __name__ == "__main__":
    main()
