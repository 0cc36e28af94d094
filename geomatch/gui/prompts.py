"""Messages, questions and file choosers. None of them blocks: each calls back."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from geomatch.core.errors import Cancelled, GeomatchError, for_window
from geomatch.gui import settings
from geomatch.gui.widgets import literal


def _box(parent: QWidget, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, "geomatch", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def message_of(error: BaseException) -> str | None:
    """None for an error that is a fault of the program."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    if isinstance(error, Cancelled):
        return "Cancelled."
    return for_window(error) if isinstance(error, GeomatchError) else None


def tell(parent: QWidget, text: str) -> None:
    """Show a message."""
    _box(parent, QMessageBox.Icon.Information, text).open()


def complain(parent: QWidget, error: BaseException) -> None:
    """Show an error. One that is a fault of the program comes with details to copy."""
    if isinstance(error, Cancelled):
        return
    if text := message_of(error):
        _box(parent, QMessageBox.Icon.Warning, text).open()
    elif parent.findChild(QMessageBox, "fault") is None:  # a fault in painting would open boxes without end
        details = "".join(traceback.format_exception(error))
        text = f"Something went wrong in geomatch. Your variables are safe, and you can save them.\n\n{error!r:.300}"
        box = _box(parent, QMessageBox.Icon.Critical, text)
        box.setObjectName("fault")
        box.setDetailedText(details)
        box.addButton("Copy Details", QMessageBox.ButtonRole.ActionRole).clicked.connect(
            lambda: QApplication.clipboard().setText(details)
        )
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
        box.open()


def ask(parent: QWidget, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """The first answer is the default, so it must be a safe one. Cancel does nothing."""
    box = _box(parent, QMessageBox.Icon.Question, text)
    role = QMessageBox.ButtonRole
    buttons = [
        box.addButton(literal(answer), role.DestructiveRole if i else role.AcceptRole)
        for i, answer in enumerate(answers)
    ]
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.setDefaultButton(buttons[0])
    actions = dict(zip(buttons, answers.values(), strict=True))
    box.finished.connect(lambda: actions.get(box.clickedButton(), lambda: None)())  # type: ignore[call-overload]
    box.open()


def _chooser(parent: QWidget, title: str, filters: list[str], chosen: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, settings.get("folder", str(Path.cwd())))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(filters)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        settings.put("folder", str(path if path.is_dir() else path.parent))
        chosen(path)

    dialog.accepted.connect(accept)
    return dialog


def choose_file(parent: QWidget, title: str, patterns: str, chosen: Callable[[Path], object]) -> None:
    """Ask for a file that exists and fits the `patterns`, and pass it to `chosen`."""
    dialog = _chooser(parent, title, [patterns, "All files (*)"], chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    """Ask for a folder that exists, and pass it to `chosen`."""
    dialog = _chooser(parent, title, [], chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_destination(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], chosen: Callable[[Path], object]
) -> None:
    """`kinds` maps endings to descriptions. The chooser asks before replacing a file, but a GeoPackage is added to."""
    filters = {f"{text} (*.{suffix})": suffix for suffix, text in kinds.items()}
    dialog = _chooser(parent, title, list(filters), chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, "gpkg" in kinds)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(filters.get(text, "")))
    dialog.selectFile("".join(c if c.isalnum() or c in " -_" else "_" for c in stem) + f".{next(iter(kinds))}")
    dialog.open()
