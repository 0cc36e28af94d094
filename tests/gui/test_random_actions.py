"""Seeded random actions, many of them while jobs still run. At rest, each view and map equals a fresh one.

GEOMATCH_STEPS=20000 makes it a long run, which also checks that memory does not grow.
"""

import gc
import os
import random
import time
from contextlib import contextmanager, suppress

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog, QMessageBox

from geomatch import GeomatchError
from geomatch.analysis.comparison import comparison
from geomatch.gui.chart_view import ChartView
from geomatch.gui.dialogs.expressions import DeriveDialog, SubsetDialog
from geomatch.gui.dialogs.fields import KField
from geomatch.gui.search import SearchDialog
from geomatch.gui.widgets import Choice, TickList
from geomatch.maps.base import theme
from geomatch.render.maps.frame import Colouring
from geomatch.steps.rename import Rename
from tests.gui.afresh import check_all
from tests.gui.driver import CTRL, LEFT, MIDDLE, PLAIN, SHIFT

STEPS = int(os.environ.get("GEOMATCH_STEPS", "100"))
SLOW_OR_FINAL = {
    "leave",
    "basemap",
    "manual",
    "report",
    "share_page",
    "figure",
    "figure_all",
    "figures_kept",
    "save_kept_figures",
    "copy_map",
    "copy_maps",
    "sample_georgia",
    "sample_ceara",
}


class Monkey:
    def __init__(self, ui):
        self.ui, self.rng = ui, random.Random(int(os.environ.get("GEOMATCH_SEED", "0")))

    def place(self, widget):
        return QPoint(self.rng.randrange(max(widget.width(), 1)), self.rng.randrange(max(widget.height(), 1)))

    def step(self):
        ui, rng = self.ui, self.rng
        if not ui.window.is_open or len(ui.variables) > 25 or "u" not in ui.document.names:
            ui.start_opening("squares.shp")
        elif ui.maps:
            moves = [self.command] * 6 + [
                self.brush,
                self.brush,
                self.zoom,
                self.legend,
                self.chart,
                self.cluster,
                self.history,
                self.reopen,
                self.look,
                self.rename,
            ]
            rng.choice(moves)()
        self.answer_all()

    def answer_all(self):
        self.ui.settle()
        while self.ui.dialog is not None:
            self.answer(self.ui.dialog)
            self.ui.settle()

    @contextmanager
    def hurried(self):
        """The user waits for nothing, and each job takes up to a few of their actions."""
        jobs = self.ui.window.jobs
        run, self.ui.patient = jobs.run, False

        def slowly(owner, work, *rest, **more):
            delay = self.rng.random() * 0.03
            return run(owner, lambda progress: (time.sleep(delay), work(progress))[1], *rest, **more)

        jobs.run = slowly
        yield
        del jobs.run
        self.ui.patient = True
        self.answer_all()

    def command(self):
        actions = self.ui.window.menus.actions
        names = [name for name, action in actions.items() if action.isEnabled() and name not in SLOW_OR_FINAL]
        actions[self.rng.choice(names + ["undo", "redo", "close_map"] * 3)].trigger()

    def brush(self):
        canvas = self.rng.choice(self.ui.maps).canvas
        self.ui.drag(
            canvas,
            [self.place(canvas) for _ in range(4)],
            self.rng.choice([PLAIN, SHIFT, CTRL]),
            self.rng.choice([LEFT] * 4 + [MIDDLE]),
        )

    def zoom(self):
        canvas = self.rng.choice(self.ui.maps).canvas
        self.ui.wheel(canvas, self.place(canvas), self.rng.randint(-3, 3))

    def legend(self):
        panel = self.rng.choice(self.ui.maps)
        self.ui.click(panel.legend.viewport(), self.place(panel.legend))
        panel.chooser.setCurrentIndex(self.rng.randrange(panel.chooser.count()))
        panel.chooser.activated.emit(0)

    def chart(self):
        for chart in [chart for chart in self.ui.window.findChildren(ChartView) if chart.isVisible()][:1]:
            self.ui.click(chart.viewport(), self.place(chart.viewport()))

    def cluster(self):
        self.ui.start("cluster")
        dialog = self.ui.dialog
        dialog.method.value, dialog.variables.value = (
            [self.rng.choice(["schc", "skater", "fcm", "azp"])],
            self.ui.document.find_all("u,v"),
        )
        dialog.k.show_value(self.rng.choice([(2,), (3, 4)]))
        dialog.accept()
        if self.rng.random() < 0.3:
            self.ui.window.jobs.cancel()

    def history(self):
        self.ui.kind("history").reveal(self.ui.window)
        self.ui.settle()
        if self.ui.dialog is None and self.ui.in_front("history"):
            view = self.ui.view("history")
            view.list.setCurrentRow(self.rng.randrange(view.list.count() + 1))
            view.again.click()

    def look(self):
        panes = self.ui.window.panes
        panes.reveal(self.rng.choice(panes.kinds))

    def rename(self):
        if variables := self.ui.document.variables:
            self.ui.window.session.apply(Rename(self.rng.choice(variables), f"n{self.rng.getrandbits(30)}"))

    def reopen(self):
        self.ui.start_opening("doc.gpkg") if os.path.exists("doc.gpkg") else self.ui.start("save")

    def answer(self, dialog):
        rng = self.rng
        if isinstance(dialog, QMessageBox):
            rng.choice([button for button in dialog.buttons() if not button.text().startswith("Add as")]).click()
        elif isinstance(dialog, QFileDialog):
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
                self.ui.give_path("squares.shp")
            else:
                self.ui.give_path("doc.gpkg" if dialog.defaultSuffix() == "gpkg" else f"file{rng.getrandbits(40)}")
        elif rng.random() < 0.2 or dialog.error.text() or isinstance(dialog, SearchDialog):
            dialog.reject()
        else:
            for choice in dialog.findChildren(Choice):
                if choice.count() and rng.random() < 0.4:
                    choice.setCurrentIndex(rng.randrange(choice.count()))
                    choice.activated.emit(0)
            for ticks in dialog.findChildren(TickList):
                ticks.value = set(ticks.value) ^ set(rng.sample(ticks.options, min(len(ticks.options), 2)))
            for field in dialog.findChildren(KField):
                field.show_value((2, 3))
            if isinstance(dialog, DeriveDialog | SubsetDialog):
                dialog.text.setText(rng.choice(["log(u)", "v > 0", "CLa == 1"]))
            dialog.accept()


def check(ui, forget):
    if not ui.window.is_open:
        return
    document, mask, ink = ui.document, ui.window.session.selection.mask, ui.window.ink
    assert len(ui.maps) == len(document.state.maps)
    for panel, spec in zip(ui.maps, document.state.maps, strict=True):
        if not panel.isVisible():
            continue
        with suppress(GeomatchError):
            wanted = theme(document, spec)
            if panel.title.text() == "Cancelled.":
                continue
            counts = wanted.totals_of(mask) if mask.any() else None
            assert ui.legend(panel.index) == [wanted.entry(i, counts) for i in range(len(wanted.texts))]
            colouring = Colouring(wanted, ink, ink.canvas)
            colouring.select(mask)
            assert panel.canvas.sharp
            assert np.array_equal(panel.canvas.frame.pixels, colouring.table[panel.canvas.raster.rows])
    if ui.in_front("agreement") and ui.view("agreement").body.isVisible():
        found = ui.view("agreement").found
        assert set(found.columns) == set(document.state.indicators)
        assert np.array_equal(found.n, comparison(document, found.names).n)
    if ui.in_front("table"):
        assert ui.view("table").model.names == document.names
    check_all(ui, forget)


def test_the_views_always_agree_with_the_workspace(squares):
    monkey, memory = Monkey(squares), []
    for step in range(STEPS):
        if step % 5:
            monkey.step()
        else:
            with monkey.hurried():
                for _ in range(5):
                    monkey.step()
        check(squares, forget=step % 10 == 0)
        if STEPS >= 5000 and step % (STEPS // 40) == 0:
            import psutil

            gc.collect()
            memory.append(psutil.Process().memory_info().rss / 1e6)
            print(
                step,
                f"{memory[-1]:.0f} MB",
                len(squares.app.allWidgets()),
                "widgets",
                len(gc.get_objects()),
                "objects",
                flush=True,
            )
    if memory:
        assert np.median(memory[30:]) < 1.1 * np.median(memory[10:20])
