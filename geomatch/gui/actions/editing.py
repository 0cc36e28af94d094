"""The Edit menu."""

from PySide6.QtWidgets import QApplication

from geomatch.core.errors import GeomatchError, counted
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.expressions import DeriveDialog
from geomatch.gui.dialogs.variables import VariablesSheet
from geomatch.gui.needs import LAYER
from geomatch.gui.window import Window
from geomatch.io import delimited

MAX_COPIED_CELLS = 5_000_000
UNDO = Need(lambda window: window.session.workspace.undo_steps, "There is nothing to undo.", LAYER)
REDO = Need(lambda window: window.session.workspace.redo_steps, "There is nothing to redo.", LAYER)


def next_titles(window: Window) -> tuple[str, str]:
    """What Undo and Redo would do now."""
    if not window.is_open:
        return "", ""
    undone = window.session.workspace.undo_steps
    redone = window.session.workspace.redo_steps
    return undone[-1].title[:50] if undone else "", redone[-1].title[:50] if redone else ""


@action(Section.UNDO, "Undo", "Take back the last change", UNDO, shortcut="Ctrl+Z", icon="undo")
def undo(window: Window) -> None:
    window.session.workspace.undo()


@action(Section.UNDO, "Redo", "Make that change again", REDO, shortcut="Ctrl+Shift+Z", icon="redo")
def redo(window: Window) -> None:
    window.session.workspace.redo()


@action(
    Section.VARIABLES,
    "Derive a Variable…",
    "Calculate one from others: a log, a rate, a rank or a test",
    LAYER,
    shortcut="Ctrl+R",
    rank=-1,
)
def derive(window: Window) -> None:
    DeriveDialog(window, window.session).open()


@action(
    Section.VARIABLES,
    "Variables…",
    "Choose indicators, reference geographies and outcomes; set labels and missing-value codes; rename or delete",
    LAYER,
    shortcut="Ctrl+Shift+I",
    rank=-2,
)
def variables(window: Window) -> None:
    VariablesSheet(window, window.session).open()


@action(Section.COPY, "Copy Rows", "Copy the selected rows, or all, for a spreadsheet", LAYER, shortcut="Ctrl+C")
def copy_rows(window: Window) -> None:
    table = window.session.document.table()
    selection = window.session.selection
    mask = selection.mask
    rows = selection.count or len(table)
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
