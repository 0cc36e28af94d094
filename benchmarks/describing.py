"""The scatter plot and profiles at a million rows. It needs a display, as `benchmarks.window` does."""

import statistics
import sys

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import geomatch
from benchmarks.common import duration, layer_file, report
from benchmarks.window import open_layer, response, warm
from tests.gui.driver import LEFT, PLAIN, Driver

VARIABLES = ["x1", "x2", "x3", "x4", "x5"]


def brush_step(ui, canvas, corner):
    """The median step of a brush that reaches `corner` from the canvas's middle."""
    middle = canvas.rect().center()
    ui.window.session.selection.clear()
    ui.drag(canvas, [middle - corner, middle + corner])
    share = ui.window.session.selection.count / len(ui.document)
    QTest.mousePress(canvas, LEFT, PLAIN, middle)
    path = [middle + QPoint(int(40 * np.sin(t)), int(40 * np.cos(t)) - 40) for t in np.arange(1, 60) / 8]
    times = [response(ui, lambda point=point: QTest.mouseMove(canvas, point)) for point in path]
    QTest.mouseRelease(canvas, LEFT, PLAIN, path[-1])
    return statistics.median(filter(None, times)), share


def peer_step(frame, size):
    """One line of markers for each cluster, which is matplotlib's fastest scatter, drawn again."""
    figure = Figure((size.width() / 100, size.height() / 100), 100)
    axes, canvas = figure.add_axes((0, 0, 1, 1)), FigureCanvasAgg(figure)
    for _, rows in frame.groupby("CL1"):
        axes.plot(rows.x1, rows.x2, ",")
    return warm(canvas.draw)


def peer_profile(frame):
    groups = frame.groupby("CL1")[VARIABLES]
    return groups.agg(["mean", "std", "min", "max"]), groups.quantile([0.25, 0.5, 0.75]), frame[VARIABLES].describe()


def main(rows):
    path = layer_file(rows, points=True)
    ui = Driver((2200, 1140))
    open_layer(ui, path)
    view = ui.view("scatter")
    ui.choose(view.axes[0], "x1")
    ui.choose(view.axes[1], "x2")
    scatter, area = view.plot.canvas, ui.maps[0].canvas
    on_scatter = brush_step(ui, scatter, QPoint(scatter.width() // 16, scatter.height() // 16))
    on_map = brush_step(ui, area, QPoint(area.width() // 8, area.width() // 8))
    for name, (seconds, share) in {"the scatter plot": on_scatter, "a map": on_map}.items():
        print(f"| Brush step on {name}, over {share:.0%} of the rows | {duration(seconds)} |")
    size = scatter.size()
    ui.close()
    frame = pd.DataFrame(geomatch.read(path)[["CL1", *VARIABLES]])
    report("Brush step on the scatter plot and two maps; matplotlib's redraw", on_scatter[0], peer_step(frame, size), 3)
    ours = warm(lambda: geomatch.profile(frame, "CL1", VARIABLES))
    report("Profile of five variables; pandas", ours, warm(lambda: peer_profile(frame)), 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
