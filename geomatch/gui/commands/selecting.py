"""The Select menu."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from geomatch.errors import counted
from geomatch.gui.action import Action, Section, action
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.naming import NameDialog
from geomatch.gui.needs import LAYER, MAP, SELECTION, mapped
from geomatch.gui.session import Tool
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.workspace import edits, queries
from geomatch.workspace.columns import Variable, flags

_MODES = {"replace": "Select them", "add": "Add them", "subtract": "Take them away", "intersect": "Keep only them"}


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
    document, mask = session.document, session.selection.mask
    window.jobs.run(
        session,
        lambda progress: document.graph(progress).neighbours_of(mask),
        lambda found: session.selection.apply(found, "add"),
    )


@action(Section.SELECT, "Select by Value…", "Select rows by a column's values", LAYER, shortcut="Ctrl+Shift+F")
def by_value(window: Window) -> None:
    session = window.session

    def apply() -> None:
        document, choices = session.document, (str(column.value), str(test.value), value.text())
        how: Any = mode.value
        dialog.in_background(
            window.jobs,
            lambda _: queries.rows_where(document, *choices),
            lambda rows: session.selection.apply(rows, how),
        )

    dialog = Dialog(window, "Select by Value", "Select", apply=apply)
    column, test = (
        dialog.remember("column", Choice(session.document.names)),
        dialog.remember("test", Choice(queries.TESTS)),
    )
    value, mode = dialog.remember("value", QLineEdit()), dialog.remember("mode", Choice(_MODES))
    for caption, field in (("Co&lumn", column), ("&Test", test), ("&Value", value), ("&Matching rows", mode)):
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
    session = window.session
    mask, count = session.selection.mask, session.selection.count

    def use(name: str) -> None:
        session.workspace.adopt(
            edits.added(session.document, {name: Variable(flags(mask), "selection", {"rows": count})}), f"Add {name}"
        )

    NameDialog(
        window,
        session,
        "Save Selection",
        f"1 for the {counted(count, 'selected row')}, and 0 for the others.",
        "SELECTED",
        use,
    ).open()
