import re
import time
from collections import Counter

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import geomatch
from geomatch.gui import finding
from geomatch.gui.main_window import MainWindow
from geomatch.gui.manual import Manual
from geomatch.render.ink import DARK
from geomatch.steps.match import Match


def test_shortcuts_and_mnemonics_are_unique_and_disabled_actions_say_why(ui):
    records = ui.window.menus.records
    assert max(Counter(record.shortcut for record in records.values() if record.shortcut).values()) == 1
    assert max(Counter(action.name for action in finding.actions()).values()) == 1
    for heading in ui.window.menuBar().actions():
        titles = [entry.text() for entry in heading.menu().actions()]
        letters = re.findall("&(.)", "".join(titles).lower())
        assert len(letters) == len(set(letters)), titles
    disabled = [action for action in ui.window.menus.actions.values() if not action.isEnabled()]
    assert disabled and all("Not available: Open a file first." in action.toolTip() for action in disabled)


def test_the_window_fits_the_screen(ui):
    window = MainWindow()
    assert window.screen().availableGeometry().contains(window.geometry())
    assert window.width() >= 0.8 * window.screen().availableGeometry().width()
    window.deleteLater()


def test_dark_keeps_the_maps_and_the_selection(squares):
    squares.click_legend(0, 0)
    squares.menu("theme_dark")
    assert (squares.pixel(-0.1, 3), len(squares.selected), squares.legend(0)[0]) == (DARK.canvas, 18, "1 (18/18)")


def test_help_opens_the_manual(ui):
    ui.keys("F1")
    assert "Ceará" in ui.window.findChild(Manual).page.toPlainText()


def test_view_waits_in_a_script_and_hands_back_the_selection_and_the_variables(ui, grid):
    frame = grid.set_index("name")

    def use():
        window = next(
            w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow) and w.isVisible() and w.is_open
        )
        window.session.apply(Match(*window.session.document.find_all("CLa,CLb"), (2,)))
        window.session.selection.select_all()
        window.close_now()

    QTimer.singleShot(0, use)
    viewer = geomatch.view(frame)
    assert viewer.selection.all()
    assert viewer.variables.CL_COM.dropna().to_dict() == frame.CLb[frame.CLa == 2].to_dict()


def test_view_does_not_block_in_jupyter_and_the_window_lives_between_cells(tmp_path, monkeypatch):
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import start_new_kernel

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    manager, client = start_new_kernel()

    def value(expression, code=""):
        reply = client.execute(code, user_expressions={"it": expression}, reply=True, timeout=100)["content"]
        assert reply["status"] == "ok", reply
        return reply["user_expressions"]["it"]["data"]["text/plain"]

    def until(expression, expected):
        deadline = time.monotonic() + 60
        while value(expression) != expected:
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    try:
        start = "import geomatch; frame = geomatch.read(sample='ceara'); viewer = geomatch.view(frame)"
        assert value("int(viewer.selection.sum())", start + "; viewer.selection = frame.CLkm == 1") == "31"
        until("sum(panel.canvas.sharp for panel in viewer._window.grid.panels)", "2")
        # The kernel's own loop must go on with no request to wake it, or a cell that it has taken waits for ever.
        later = "import asyncio, pathlib; asyncio.get_running_loop().call_later(0.2, pathlib.Path({!r}).touch)"
        value("0", later.format(str(tmp_path / "woke")))
        deadline = time.monotonic() + 30
        while not (tmp_path / "woke").exists():
            assert time.monotonic() < deadline, "the window has starved the kernel"
            time.sleep(0.05)
        assert [value(str(cell)) for cell in range(50)] == [str(cell) for cell in range(50)]
        value("0", "viewer.close(); viewer = geomatch.view(frame, ['CLhc'])")
        until("sum(panel.canvas.sharp for panel in viewer._window.grid.panels)", "1")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_figure_is_a_picture_in_a_fresh_kernel():
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import run_kernel

    heard = []
    with run_kernel() as client:
        for code in ("import geomatch; geomatch.plot.maps(sample='ceara')", "geomatch.plot.agreement(sample='ceara')"):
            client.execute_interactive(code, timeout=100, output_hook=heard.append)
    shown = [message["content"]["data"] for message in heard if message["msg_type"] == "execute_result"]
    assert [data["image/png"][:8] for data in shown] == ["iVBORw0K"] * 2
