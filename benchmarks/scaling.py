"""Every feature through the window, the command line and Python, on layers of several shapes. It needs a display.

python -m benchmarks.scaling window|cli|python [LAYER ...]
"""

import gc
import statistics
import sys
import time

from PySide6.QtCore import Qt, QTimer

import geomatch
from benchmarks.common import SCRATCH, clocked, duration, layer_file, process_once, timed
from benchmarks.window import brush_steps, sharp_frame, size_maps
from geomatch.gui.widgets import TickList
from tests.gui.driver import Driver

LAYERS = {
    "200": {"n": 200},
    "30k": {"n": 30_000},
    "100k": {"n": 100_000},
    "1M": {"n": 1_000_000},
    "10M-vertices": {"n": 3000, "vertices": 3332},
    "1M-points": {"n": 1_000_000, "points": True},
    "500-columns": {"n": 30_000, "variables": 490},
    "2000-clusters": {"n": 100_000, "clusters": 2000},
    "50-indicators": {"n": 100_000, "indicators": 50},
}
X = "x1,x2,x3,x4,x5"
METHODS = ("kmeans", "fcm", "schc", "skater", "redcap", "azp")
OUT = SCRATCH / "out.gpkg"


def command_line(path):
    commands = {
        "compare": ["compare", path],
        "match and save": [
            "match",
            path,
            "--origin",
            "CL1",
            "--target",
            "CL2",
            "--cluster",
            1,
            "-o",
            OUT,
            "--overwrite",
        ],
        "weights": ["weights", path],
        **{method: ["cluster", path, "--method", method, "--variables", X, "-k", 12] for method in METHODS},
        "maxp": ["cluster", path, "--method", "maxp", "--variables", X, "--floor", "pop=5%"],
        "validate, sampled": ["validate", path, "--indicator", "CL1", "--variables", X, "--sample-rows", 400],
        "sweep, sampled": ["sweep", path, "--method", "skater", "--variables", X, "--sample-rows", 400],
        "report": ["report", path, "-o", OUT.with_suffix(".html"), "--overwrite"],
    }
    OUT.unlink(missing_ok=True)
    for name, arguments in commands.items():
        seconds, megabytes = process_once("-m", "geomatch", *arguments)
        yield name, f"{duration(seconds)}, {megabytes:.0f} MB"


def python(path):
    frame = geomatch.read(path)
    frame[["id", "CL1"]].to_csv(table := SCRATCH / "labels.csv", index=False)
    for name, work in {
        "read": lambda: geomatch.read(path),
        "join": lambda: geomatch.compare(frame, "CL1,CL1_labels", join=table, on="id", notify=len),
        "compare": lambda: geomatch.compare(frame),
        "AMI": lambda: geomatch.compare(frame, indices="ami"),
        "by area": lambda: geomatch.compare(frame, weight_by="pop" if frame.geom_type[0] == "Point" else "area"),
        "match": lambda: geomatch.match(frame, "CL1", "CL2", 1),
        "crosstab": lambda: geomatch.crosstab(frame, "CL1", "CL2"),
        "stability": lambda: geomatch.stability(frame),
        "skater": lambda: geomatch.cluster(frame, "skater", X, 12),
        "schc": lambda: geomatch.cluster(frame, "schc", X, 12),
        "validate": lambda: geomatch.validate(frame, "CL1"),
    }.items():
        yield name, duration(timed(work))


class Watch:
    """The longest time for which the event loop did not turn."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def tick(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)


def window(path):
    ui = Driver((2200, 1140))
    gc.freeze()  # as the command does
    trigger = ui.start

    def dialog(action, fill=None, file=None):
        trigger(action)
        ui.settle()
        fill and fill(ui.dialog)
        ui.give_path(file) if file else ui.dialog.accept()

    def clustering(method):
        def fill(form):
            form.method.value, form.variables.value = [method], ui.document.find_all(X)
            form.k.show_value((12,))

        return lambda: dialog("cluster", fill)

    def sort():
        ui.view("table").rows.horizontalHeader().sectionClicked.emit(1)

    def tick_first(form):
        form.findChild(TickList).value = ["1"]

    steps = {
        "open": lambda: ui.start_opening(path),
        "select and invert": lambda: (ui.click_legend(0, 0), trigger("invert"), ui.settle(), trigger("clear")),
        "click": lambda: ui.click(ui.maps[0].canvas),
        "match map": lambda: dialog("match", tick_first),
        "disagreement": lambda: dialog("disagreement"),
        "stability": lambda: dialog("stability"),
        "cross-table": lambda: trigger("dock_crosstab"),
        "flow": lambda: trigger("dock_flow"),
        "table": lambda: trigger("dock_table"),
        "sort": sort,
        "validity": lambda: (trigger("dock_validity"), ui.settle(), trigger("dock_validity")),
        "kmeans": clustering("kmeans"),
        "skater": clustering("skater"),
        "profiles": lambda: trigger("dock_profiles"),
        "undo": lambda: trigger("undo"),
        "figure": lambda: trigger("copy_maps"),
        "save": lambda: (OUT.unlink(missing_ok=True), dialog("save_as", file=OUT)),
    }
    for name, step in steps.items():
        watch, start = Watch(), time.perf_counter()
        step()
        ui.settle()
        watch.tick()
        assert ui.dialog is None, name
        yield name, f"{duration(time.perf_counter() - start)} ({watch.longest * 1000:.0f})"
        watch.timer.stop()
        if name == "open":
            size_maps(ui)
            yield "brush step", duration(statistics.median(brush_steps(ui)))
            yield "sharp frame", duration(sharp_frame(ui))
    waits = []
    for start in [
        *map(clustering, [*METHODS, "hierarchical"]),
        lambda: trigger("dock_silhouettes"),
        lambda: ui.start_opening(path),
    ]:
        start()
        deadline = time.perf_counter() + 1
        ui.wait(lambda d=deadline: time.perf_counter() > d or ui.window.jobs.idle)
        ui.window.jobs.cancel()
        waits.append(clocked(lambda: ui.wait(lambda: ui.window.jobs.idle))[1])
        ui.dialog and ui.dialog.reject()
        ui.window.session.workspace.mark_saved(ui.document.state)
    yield "longest wait after Cancel", duration(max(waits))
    ui.close()


def main():
    interface, names = (
        {"window": window, "cli": command_line, "python": python}[sys.argv[1]],
        sys.argv[2:] or list(LAYERS),
    )
    columns = [dict(interface(layer_file(**LAYERS[name]))) for name in names]
    print("| |", " | ".join(names), "|\n|" + "---|" * (len(names) + 1))
    for step in columns[0]:
        print(f"| {step} |", " | ".join(column[step] for column in columns), "|")


if __name__ == "__main__":
    main()
