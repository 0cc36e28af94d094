"""Another process works at random in the window and is killed. The next window offers its work back."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from geomatch.gui.recovery import Recovery
from geomatch.storage import stored
from tests.support import ROOT

VICTIM = """
import json, sys, time
from geomatch.gui.recovery import Recovery
from geomatch.storage import stored
from tests.gui.driver import Driver
from tests.gui.test_random_actions import Monkey

ui = Driver()
Recovery(ui.window)
ui.open("squares.shp")
monkey = Monkey(ui)
for _ in range(int(sys.argv[1])):
    monkey.step()
if not ui.window.is_open:
    ui.open("squares.shp")
ui.settle()
from tests.support import done
workspace = ui.window.session.workspace
workspace.adopt(done(done(workspace.document, "subset"), "derive", name="last", expression="1"), "Derive")
start = time.monotonic()
ui.wait(lambda: time.monotonic() > start + 2.5)
document = ui.document
held = [stored.to_json(document.state, document.layer), str(document.table().to_pydict())]
print("STATE", json.dumps(held), flush=True)
ui.wait(lambda: False)
"""


@contextmanager
def victim(grid, steps):
    """Gives what the process holds, and kills it on leaving."""
    grid.to_file("squares.shp")
    code = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{VICTIM}"
    with subprocess.Popen([sys.executable, "-c", code, str(steps)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads(next(line for line in process.stdout if line.startswith("STATE"))[5:])
        finally:
            process.kill()


def test_work_comes_back_after_a_kill_and_the_journal_goes_once_it_is_saved(ui, grid, in_tmp, recovery_folder):
    recovery = Recovery(ui.window)
    with victim(grid, 30) as (state, table):
        recovery.offer()
        assert ui.dialog is None, "the work of a window that is still open is not offered"
    files = {path: path.read_bytes() for path in in_tmp.iterdir()}
    recovery.offer()
    assert "last" in ui.dialog.text()
    ui.press("Recover")
    assert stored.to_json(ui.document.state, ui.document.layer) == state
    assert str(ui.document.table().to_pydict()) == table
    assert ui.window.isWindowModified() and files == {path: path.read_bytes() for path in in_tmp.iterdir()}
    ui.menu("save_as")
    ui.give_path("recovered.gpkg")
    ui.wait(lambda: not list(recovery_folder.iterdir()), 20)


@pytest.mark.parametrize("answer", ["Discard", "Cancel"])
def test_work_is_removed_only_when_it_is_declined(ui, grid, recovery_folder, answer):
    from geomatch.storage.journal import Journal
    from tests.support import done, snapshot

    left = "0123456789abcdef"
    Journal(recovery_folder / left).write(done(snapshot(grid), "derive", name="w", expression="u"))
    Recovery(ui.window).offer()
    ui.press(answer)
    ui.window.close_now()
    assert [path.name for path in recovery_folder.iterdir()] == ([] if answer == "Discard" else [left])
