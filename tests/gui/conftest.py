import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.driver import Driver


@pytest.fixture
def ui(in_tmp, monkeypatch):
    """A window with no file. The test fails on an exception in Qt's loop, and on a leaked widget or thread."""
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: faults.append(error))
    driver = Driver()
    yield driver
    driver.close()
    QApplication.clipboard().clear()  # the offscreen one frees what it holds after Python has gone, and crashes
    if faults:
        raise faults[0]
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("geomatch")]


@pytest.fixture
def ceara(ui):
    ui.menu("sample_ceara")
    return ui


@pytest.fixture
def squares(ui, grid):
    grid.to_file("squares.shp")
    ui.open("squares.shp")
    return ui
