"""The Select menu."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit

from geomatch.errors import counted
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.naming import NameDialog
from geomatch.gui.widgets import Choice
from geomatch.workspace import edits, queries
from geomatch.workspace.columns import Variable, flags

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow

_MODES = {"replace": "Select them", "add": "Add them", "subtract": "Take them away", "intersect": "Keep only them"}


def use_tool(window: MainWindow, name: str) -> None:
    window.session.tool = name


def select_all(window: MainWindow) -> None:
    window.session.selection.select_all()


def invert(window: MainWindow) -> None:
    window.session.selection.invert()


def clear(window: MainWindow) -> None:
    window.session.selection.clear()


def neighbours(window: MainWindow) -> None:
    session = window.session
    document, mask = session.document, session.selection.mask
    window.jobs.run(
        session,
        lambda progress: document.graph(progress).neighbours_of(mask),
        lambda found: session.selection.apply(found, "add"),
    )


def by_value(window: MainWindow) -> None:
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


def save(window: MainWindow) -> None:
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
