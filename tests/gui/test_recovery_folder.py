"""The folder for unsaved work may be one of the user's own, and its disk may be full."""

import errno
import os

from PySide6.QtWidgets import QLabel

from geomatch.gui import recovery
from geomatch.gui.recovery import Recovery
from geomatch.io import arrow_files
from geomatch.storage.journal import Journal
from tests.support import done, snapshot


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_only_what_geomatch_made_is_removed_and_work_of_0_2_is_offered(ui, grid, recovery_folder, tmp_path):
    work = done(snapshot(grid), "derive", name="w", expression="u")
    for name, text in {
        "thesis/chapter1.docx": "mine",
        "thesis.lock": "999999\nword\n\n",
        "game/state.json": "[]",
        "0123456789abcdef/state.json": '{"name": "mine", "variables": []}',
        "1123456789abcdef/0123456789abcdef.arrow": "mine",
        "geomatch-0123456789abcdef/notes.txt": "mine",
        "aaaaaaaaaaaaaaaa/notes.txt": "mine",
    }.items():
        (recovery_folder / name).parent.mkdir(parents=True, exist_ok=True)
        (recovery_folder / name).write_text(text)
    (recovery_folder / "empty").mkdir()
    Journal(tmp_path / "elsewhere").write(work)
    if os.name == "posix":
        (recovery_folder / "geomatch-1123456789abcdef").symlink_to(tmp_path / "elsewhere")
    before = contents(recovery_folder), contents(tmp_path)
    Journal(recovery_folder / "aaaaaaaaaaaaaaaa").write(work)
    Recovery(ui.window).offer()
    assert "Its variables: w." in ui.dialog.text()
    assert ui.press("Discard") is None
    assert (contents(recovery_folder), contents(tmp_path)) == before


def test_a_full_disk_gives_a_lasting_warning_no_leftovers_and_a_retry(squares, recovery_folder, monkeypatch):
    def fill(table, path):
        path.write_bytes(b"half")
        attempts.append(path)
        raise OSError(errno.ENOSPC, "No space left on device")

    def is_warned():
        return any("No space left" in one.text() and one.isVisible() for one in squares.window.findChildren(QLabel))

    def derive(name):
        workspace = squares.window.session.workspace
        workspace.adopt(done(workspace.document, "derive", name=name, expression="u"), "Derive")

    attempts = []
    monkeypatch.setattr(recovery, "_RETRY_SECONDS", 0.1, raising=False)
    Recovery(squares.window)
    with monkeypatch.context() as full:
        full.setattr(arrow_files, "write_table", fill)
        derive("a")
        squares.wait(is_warned, 20)
        derive("b")
        squares.window.notice.say("")
        squares.wait(lambda: len(attempts) > 2, 20)
        assert is_warned() and not any(path.exists() for path in attempts[:2])
    squares.wait(lambda: not is_warned(), 20)
    (folder,) = (path for path in recovery_folder.iterdir() if path.is_dir())
    assert Journal(folder).unsaved().variables == ["a", "b"]
