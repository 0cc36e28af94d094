"""A dialog that builds a step. The History view opens any step in the dialog that edits its kind."""

from collections.abc import Sequence
from typing import ClassVar, Generic, Self, TypeVar

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from geomatch.core.errors import listed
from geomatch.core.records import columns_in
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.steps.base import Step

Edited = TypeVar("Edited", bound=Step)


class StepDialog(Dialog, Generic[Edited]):
    """A subclass names the kind that it `edits`, takes `(parent, session)`, and gives `step` and `show_step`.

    On OK the step runs in the background. If it is refused, the dialog comes back with the reason.
    """

    edits: ClassVar[type[Step]]
    editors: ClassVar[dict[type[Step], "type[StepDialog[Step]]"]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "edits" in vars(cls):
            cls.editors[cls.edits] = cls  # type: ignore[assignment]

    def __init__(self, parent: QWidget, session: Session, title: str = "", ok: str = "OK", about: str = "") -> None:
        super().__init__(parent, title, ok, about)
        self.session = session

    def step(self) -> Edited:
        """The step that the fields describe. Raise a `GeomatchError` if they describe none."""
        raise NotImplementedError

    def steps(self) -> Sequence[Step]:
        """For a dialog that can ask for several at once."""
        return [self.step()]

    def show_step(self, step: Edited) -> None:
        """Set the fields from a step of the history. Its variable's name is taken by now, so leave that field free."""
        raise NotImplementedError

    def applied(self) -> None:
        """Hear that the step has become part of the document."""

    @classmethod
    def can_edit(cls, step: Edited) -> bool:
        """Whether the dialog can show this step of its kind."""
        return True

    @classmethod
    def for_step(cls, parent: QWidget, session: Session, step: Edited) -> Self:
        """A new dialog that can show this step."""
        return cls(parent, session)

    @classmethod
    def reopen(cls, parent: QWidget, session: Session, step: Edited) -> None:
        """Open on a step of the history, to change it and run it again."""
        dialog = cls.for_step(parent, session, step)
        dialog.show_step(step)
        dialog.open()
        document = session.document
        if gone := [document.name(column) for column in columns_in(step) if not document.has(column)]:
            dialog.complain(f"This step also used {listed(gone)}, now deleted. Check the settings.")

    def apply(self) -> None:
        if steps := self.steps():
            self.waiting = True
            self.session.run(*steps, done=self._finish, failed=self.come_back)

    def _finish(self) -> None:
        if isValid(self):
            self.applied()
            self.deleteLater()
