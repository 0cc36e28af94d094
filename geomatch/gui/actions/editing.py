"""The Edit menu."""

from functools import partial

from geomatch.gui import copying
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.columns import ColumnsDialog
from geomatch.gui.dialogs.expressions import DeriveDialog
from geomatch.gui.dialogs.variables import VariablesSheet
from geomatch.gui.needs import LAYER
from geomatch.gui.window import Window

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
    window.notice.say("")
    window.status.clearMessage()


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


@action(Section.COPY, "Copy Rows", "Copy the selected rows, or all, as a table", LAYER, shortcut="Ctrl+C")
def copy_rows(window: Window) -> None:
    copying.copy_rows(window, list(window.session.document.columns))


@action(Section.COPY, "Copy Chosen Columns…", "Copy some columns of the selected rows, or of all, as a table", LAYER)
def copy_columns(window: Window) -> None:
    session = window.session
    about = "The selected rows, or all, paste as a table into a word processor or a spreadsheet."
    ColumnsDialog(window, session, session.document, "Copy", about, partial(copying.copy_rows, window)).open()
