"""The Select menu."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from geomatch.core.errors import counted
from geomatch.document import queries
from geomatch.document.packed import Rows
from geomatch.gui.action import Action, Need, Section, action
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.expressions import SubsetDialog
from geomatch.gui.dialogs.naming import NameDialog
from geomatch.gui.needs import LAYER, MAP, SELECTION, mapped
from geomatch.gui.selection import Mode
from geomatch.gui.session import Tool
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.steps.mark import Mark
from geomatch.steps.subset import Restrict

SUBSET = Need(lambda window: window.session.document.state.subset, "No subset is on.", LAYER)
_MODES: dict[Mode, str] = {
    "replace": "Select them",
    "add": "Add them",
    "subtract": "Take them away",
    "intersect": "Keep only them",
}


def _use_tool(tool: Tool, window: Window) -> None:
    window.session.tool = tool


def _uses_tool(tool: Tool, window: Window) -> bool:
    return window.session.tool == tool


_TOOLS: dict[Tool, str] = {
    "rectangle": "Drag to select, and drag the outline to brush. Shift adds, Ctrl subtracts",
    "circle": "Drag from the centre to select. Shift adds, Ctrl subtracts",
    "lasso": "Draw around shapes to select. Shift adds, Ctrl subtracts",
    "pan": "Drag to pan. So do the middle button, Space with a drag, and two fingers",
}
TOOLS = [
    Action(
        tool,
        partial(_use_tool, tool),
        Section.TOOLS,
        tool.capitalize(),
        hint,
        MAP,
        tool[0].upper(),
        tool,
        partial(_uses_tool, tool),
    )
    for tool, hint in _TOOLS.items()
]


@action(Section.SELECT, "Select All", "Select every row", LAYER, shortcut="Ctrl+A")
def select_all(window: Window) -> None:
    window.session.selection.select_all()


@action(Section.SELECT, "Invert Selection", "Select the others", LAYER, shortcut="Ctrl+I", icon="invert")
def invert(window: Window) -> None:
    window.session.selection.invert()


@action(Section.SELECT, "Clear Selection", "Select nothing", SELECTION, shortcut="Esc", icon="clear")
def clear(window: Window) -> None:
    window.session.selection.clear()


@action(
    Section.SELECT,
    "Add Neighbours",
    "Add the neighbours of the selected shapes",
    mapped(SELECTION),
    shortcut="Ctrl+Shift+N",
)
def neighbours(window: Window) -> None:
    session = window.session
    document = session.document
    mask = session.selection.mask
    window.jobs.run(
        session,
        lambda progress: document.graph(progress).neighbours_of(mask),
        lambda found: session.selection.apply(found, "add"),
    )


@action(Section.SELECT, "Select by Value…", "Select rows by a column's values", LAYER, shortcut="Ctrl+Shift+F")
def by_value(window: Window) -> None:
    session = window.session

    def apply() -> None:
        document = session.document
        by = column.chosen
        how = mode.chosen
        asked = test.chosen, value.text()
        dialog.in_background(
            window.jobs,
            lambda _: queries.rows_where(document, by, *asked),
            lambda rows: session.selection.apply(rows, how, by=[by]),
        )

    dialog = Dialog(window, "Select by Value", "Select", apply=apply)
    column = dialog.remember(session, "column", Choice(session.named(session.document.columns)))
    test = dialog.remember(session, "test", Choice(queries.TESTS))
    value = dialog.remember(session, "value", QLineEdit())
    mode = dialog.remember(session, "mode", Choice(_MODES))
    for caption, field in (("Variab&le", column), ("&Test", test), ("&Value", value), ("&Matching rows", mode)):
        dialog.form.addRow(caption, field)
    column.setFocus()
    dialog.open()


@action(
    Section.USE_SELECTION,
    "Save Selection as Variable…",
    "Write 1 for the selected rows and 0 for the others",
    SELECTION,
)
def save_selection(window: Window) -> None:
    selection = window.session.selection
    about = f"1 for the {counted(selection.count, 'selected row')}, and 0 for the others."
    named = partial(Mark, Rows.of(selection.mask), chosen_from=selection.chosen_from)
    NameDialog(window, window.session, "Save Selection", about, "SELECTED", named).open()


@action(
    Section.SUBSET,
    "Work on Selected Rows",
    "Restrict clustering, agreement, validity and figures to this subset",
    SELECTION,
    shortcut="Ctrl+B",
    icon="subset",
)
def subset(window: Window) -> None:
    session = window.session
    mask = session.selection.mask
    chosen_from = session.selection.chosen_from
    before = session.document.state.subset
    if before:
        mask = mask & before.rows.mask
        chosen_from = (*chosen_from, *before.chosen_from)
    session.apply(Restrict(rows=Rows.of(mask), chosen_from=tuple(dict.fromkeys(chosen_from))))
    session.selection.clear()


@action(Section.SUBSET, "Work on Rows Where…", "Restrict all work to the subset for which an expression holds", LAYER)
def subset_where(window: Window) -> None:
    SubsetDialog(window, window.session).open()


@action(Section.SUBSET, "Work on All Rows", "End the subset", SUBSET, shortcut="Ctrl+Shift+B")
def all_rows(window: Window) -> None:
    window.session.apply(Restrict())
