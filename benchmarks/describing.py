"""The scatter plot and profiles at a million rows. It needs a display, as `benchmarks.window` does."""

import sys

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import geomatch
from benchmarks.common import latency, layer_file, report, timed
from benchmarks.window import open_layer, response
from tests.gui.driver import LEFT, PLAIN, Driver

VARIABLES = ["x1", "x2", "x3", "x4", "x5"]


def brush_steps(ui, canvas, corner):
    """The steps of a brush that reaches `corner` from the canvas's middle."""
    middle = canvas.rect().center()
    ui.window.session.selection.clear()
    ui.drag(canvas, [middle - corner, middle + corner])
    share = ui.window.session.selection.count / len(ui.document)
    QTest.mousePress(canvas, LEFT, PLAIN, middle)
    path = [middle + QPoint(int(40 * np.sin(t)), int(40 * np.cos(t)) - 40) for t in np.arange(1, 60) / 8]
    times = [response(ui, lambda point=point: QTest.mouseMove(canvas, point)) for point in path]
    QTest.mouseRelease(canvas, LEFT, PLAIN, path[-1])
    return list(filter(None, times)), share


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
    scatter = view.plot.canvas
    times, share = brush_steps(ui, scatter, QPoint(scatter.width() // 16, scatter.height() // 16))
    latency(f"Brush step on the scatter plot, over {share:.0%} of the rows", times)
    ui.close()
    frame = pd.DataFrame(geomatch.read(path)[["CL1", *VARIABLES]])
    ours = timed(lambda: geomatch.profile(frame, "CL1", VARIABLES))
    report("Profile of five variables; pandas", ours, timed(lambda: peer_profile(frame)), 2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
