"""The Edit menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from geomatch.errors import GeomatchError, counted
from geomatch.gui.dialogs.variables import VariablesDialog
from geomatch.io import delimited

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow

MAX_COPIED_CELLS = 5_000_000


def undo(window: MainWindow) -> None:
    window.session.workspace.undo()


def redo(window: MainWindow) -> None:
    window.session.workspace.redo()


def variables(window: MainWindow, name: str | None = None) -> None:
    VariablesDialog(window, window.session, name).open()


def copy_rows(window: MainWindow) -> None:
    table, selection = window.session.document.table(), window.session.selection
    mask, rows = selection.mask, selection.count or len(table)
    if rows * table.num_columns > MAX_COPIED_CELLS:
        raise GeomatchError(
            f"That is more than {MAX_COPIED_CELLS:,} cells, too many for the clipboard. Export a CSV file."
        )

    def done(text: str) -> None:
        QApplication.clipboard().setText(text)
        window.status.showMessage(f"Copied {counted(rows, 'row')}", 5000)

    window.jobs.run(
        window, lambda _: delimited.to_bytes(table.filter(mask) if mask.any() else table, "\t").decode(), done
    )
