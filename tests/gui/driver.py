"""Works the window as a user does, with mouse and key events. The benchmarks and the screenshots use it too."""

import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QSettings, Qt
from PySide6.QtGui import QHelpEvent, QKeySequence, QTextDocument, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog, QFileDialog, QLineEdit, QMessageBox, QToolTip
from shiboken6 import isValid

from geomatch.gui import tile_source
from geomatch.gui.actions.opening import open_path
from geomatch.gui.dialogs.variables_model import PARTS
from geomatch.gui.launch import application
from geomatch.gui.main_window import MainWindow
from geomatch.gui.session import Session

Key, LEFT, MIDDLE = Qt.Key, Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton
PLAIN, SHIFT, CTRL = (
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
)


class Driver:
    def __init__(self, size=(1366, 768)):
        self.app, self.patient = application(), True
        self.app.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        self._settings = TemporaryDirectory()
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, self._settings.name)
        # No test may ever ask a real tile server, whichever actions it tries.
        tile_source.DEFAULT_ADDRESS, tile_source.cache_folder = "", lambda: Path(self._settings.name, "tiles")
        Session.longest_wait = math.inf  # or a busy machine would decide whether a result comes up
        self.window = MainWindow()
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.setGeometry(0, 0, *size)
        self.window.show()
        self.settle()

    def close(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.hide()
        QToolTip.hideText()
        self.window.close_now()
        self.window.deleteLater()
        self.app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        for widget in self.app.topLevelWidgets():
            if widget.inherits("QTipLabel"):
                widget.hide()
        self._settings.cleanup()

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.001)
            self.app.processEvents()

    def settle(self):
        """Until nothing more happens or, unless `patient`, only for the events that are due."""
        calm = 0
        while calm < 3:
            self.app.processEvents()
            self.app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            calm = 0 if self.busy() else calm + 1
            self.wait(lambda: not self.busy())
        fault = self.window.findChild(QMessageBox, "fault")
        assert fault is None, fault.detailedText()

    def busy(self):
        return self.patient and any(not job.unseen for job in self.window.jobs.running)

    @property
    def document(self):
        return self.window.session.document

    @property
    def maps(self):
        return self.window.grid.panels

    @property
    def selected(self):
        return np.flatnonzero(self.window.session.selection.mask).tolist()

    @property
    def dialog(self):
        return self.app.activeModalWidget()

    def view(self, name):
        """By the name of its file."""
        if not self.in_front(name):
            self.menu(f"dock_{name}")
        return self.window.panes.views[self.kind(name)]

    def kind(self, name):
        return next(kind for kind in self.window.panes.kinds if kind.__module__.endswith(f".{name}"))

    def in_front(self, name):
        return self.window.panes.in_front(self.kind(name))

    def start(self, name):
        """An action, with no wait for its jobs."""
        self.window.menus.records[name].run(self.window)
        return self.dialog

    def start_opening(self, path):
        open_path(self.window, path)

    def values(self, name):
        return self.document.column(self.document.find(name)).values.array.to_pylist()

    @property
    def variables(self):
        return [self.document.name(column) for column in self.document.variables]

    @property
    def mapped(self):
        return [panel.chooser.currentText() for panel in self.maps]

    def legend(self, index):
        legend = self.maps[index].legend
        return [legend.text(i) for i in range(len(legend.theme.texts))]

    def menu(self, name):
        """Through the menu bar, with clicks."""
        action, bar = self.window.menus.actions[name], self.window.menuBar()
        assert action.isEnabled(), action.statusTip()

        def route(menu):
            for entry in menu.actions():
                if entry is action or (entry.menu() and (rest := route(entry.menu()))):
                    return [(menu, entry), *([] if entry is action else rest)]
            return None

        for menu, entry in route(bar):
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(entry).center())
            if entry.menu() and menu is not bar:
                menu.setActiveAction(entry)
            self.app.processEvents()
        self.settle()
        return self.dialog

    def keys(self, text):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        QTest.keySequence(self.app.focusWidget() or self.window, QKeySequence(text))
        self.settle()
        return self.dialog

    def key(self, widget, key):
        QTest.keyClick(widget, key)
        self.settle()

    def click(self, widget, at=None, held=PLAIN):
        at = widget.rect().center() if at is None else at
        QTest.mouseClick(widget, LEFT, held, at if isinstance(at, QPoint) else QPoint(*map(round, at)))
        self.settle()

    def press(self, text, within=None):
        """The button with this text, in the open dialog."""
        buttons = (within or self.dialog).findChildren(QAbstractButton)
        button = next(b for b in buttons if b.isVisible() and b.text().replace("&", "").startswith(text))
        self.click(button, QPoint(8, button.height() // 2))
        return self.dialog

    def type(self, field, text):
        field.selectAll()
        QTest.keyClick(field, Key.Key_Delete)
        QTest.keyClicks(field, text)
        self.settle()

    def choose(self, choice, wanted):
        """By its value or its text."""
        QTest.keyClick(choice, Key.Key_Home)
        for _ in range(choice.count()):
            if wanted not in (choice.value, choice.currentText()):
                QTest.keyClick(choice, Key.Key_Down)
        assert wanted in (choice.value, choice.currentText())
        self.settle()

    def tick(self, ticks, *texts):
        for text in texts:
            item = next(item for item in ticks.items() if item.text() == text)
            ticks.list.scrollToItem(item)
            self.click(ticks.list.viewport(), ticks.list.visualItemRect(item).center())

    def cell(self, name, heading):
        """The middle of a cell of the open Variables sheet."""
        grid, cells = self.dialog.grid, self.dialog.cells
        row = [cells.draft.names[column] for column in cells.shown].index(name)
        index = cells.index(row, [part.value[0] for part in PARTS].index(heading))
        grid.scrollTo(index)
        return grid.visualRect(index).center()

    def click_cell(self, name, heading, held=PLAIN):
        self.click(self.dialog.grid.viewport(), self.cell(name, heading), held)

    def type_cell(self, name, heading, text):
        grid = self.dialog.grid
        self.click_cell(name, heading)
        self.key(grid, Key.Key_F2)
        field = grid.findChild(QLineEdit)
        self.type(field, text)
        self.key(field, Key.Key_Return)

    def tick_role(self, heading, *names):
        """In the Variables sheet, from opening it to OK."""
        self.dialog or self.menu("variables")
        for name in names:
            self.click_cell(name, heading)
        return self.press("OK")

    def rename_last(self, to):
        self.menu("variables")
        self.type_cell(self.variables[-1], "Name", to)
        return self.press("OK")

    def delete_last(self):
        self.menu("variables")
        self.click_cell(self.variables[-1], "Name")
        self.press("Delete")
        return self.press("OK")

    def give_path(self, path):
        assert isinstance(self.dialog, QFileDialog)
        field = self.dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        self.key(field, Key.Key_Return)
        return self.dialog

    def open(self, path):
        self.menu("open_file")
        return self.give_path(path)

    def add_context(self, path):
        self.menu("add_context")
        self.give_path(path)
        return self.press("OK")

    def show_basemap(self, address):
        self.type(self.menu("basemap").address, address)
        if self.press("Show") is None:
            self.await_tiles()
        return self.dialog

    def await_tiles(self):
        self.settle()
        self.wait(lambda: self.window.grid.basemap.settled)

    def at(self, x, y, index=0):
        """The pixel of a map at the layer's coordinates."""
        camera = self.maps[index].canvas.camera
        return (QPointF(*camera.to_pixels(x, y)) / camera.ratio).toPoint()

    def drag(self, widget, points, held=PLAIN, button=LEFT):
        QTest.mousePress(widget, button, held, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
            self.app.processEvents()
            if not isValid(widget):  # a job that ended meanwhile has closed it
                return
        QTest.mouseRelease(widget, button, held, points[-1])
        self.settle()

    def drag_on_map(self, *places, index=0, held=PLAIN, button=LEFT):
        self.drag(self.maps[index].canvas, [self.at(x, y, index) for x, y in places], held, button)

    def click_legend(self, index, entry, held=PLAIN):
        legend = self.maps[index].legend
        legend.verticalScrollBar().setValue(legend.verticalScrollBar().value() + legend.entry_rect(entry).top() - 30)
        self.click(legend.viewport(), legend.entry_rect(entry).center(), held)

    def wheel(self, widget, at, notches):
        arguments = (
            QPoint(),
            QPoint(0, 120 * notches),
            Qt.MouseButton.NoButton,
            PLAIN,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        self.app.sendEvent(widget, QWheelEvent(QPointF(at), QPointF(widget.mapToGlobal(at)), *arguments))

    def tooltip(self, widget, at):
        """As the user reads it."""
        self.app.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, at, widget.mapToGlobal(at)))
        document = QTextDocument()
        document.setHtml(QToolTip.text())
        return document.toPlainText()

    def spot(self, chart, tip):
        """A place in a chart whose tooltip starts like this."""
        size = chart.viewport().size()
        places = [(x, y) for y in range(1, size.height(), 4) for x in range(1, size.width(), 4)]
        found = [place for place in places if (hit := chart.drawing.hit(*place)) and hit.tip.startswith(tip)]
        return QPoint(*found[len(found) // 2])

    def pixel(self, x, y, index=0):
        image = self.maps[index].canvas.grab().toImage()
        return image.pixelColor(self.at(x, y, index) * image.devicePixelRatio()).name()

    def fill_run(self, methods, variables, action="cluster", k=None, **fields):
        """`k` is a number or a pair of them, and `fields` are typed for each method that has them."""
        dialog = self.menu(action)
        if action == "sweep":
            self.choose(dialog.method, methods[0])
        else:
            dialog.method.value = methods
        self.press("None")
        self.tick(dialog.variables, *variables)
        if k is not None:
            ks = k if isinstance(k, tuple) else (k,)
            dialog.k.several.setChecked(len(ks) > 1)
            for spin, number in zip((dialog.k.first, dialog.k.last), ks, strict=False):
                self.type(spin, str(number))
        for kind in dialog.methods():
            for key in fields.keys() & dialog.forms[kind].fields.keys():
                self.type(dialog.forms[kind].fields[key].focusProxy(), fields[key])
        return dialog

    def make_clusters(self, *arguments, **fields):
        self.fill_run(*arguments, **fields)
        return self.press("Run")
