"""A dialog that builds a step. The History view opens any step in the dialog that edits its kind."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar, Generic, Self, TypeVar, cast

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget
from shiboken6 import isValid

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import columns_in
from geomatch.document.history import Entry
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.revising import position_of, revise
from geomatch.gui.session import Session
from geomatch.gui.widgets import label
from geomatch.replay import plan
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
        self.as_copy: QCheckBox | None = None
        self._entry: Entry | None = None

    def step(self) -> Edited:
        """The step that the fields describe. Raise a `GeomatchError` if they describe none."""
        raise NotImplementedError

    def steps(self) -> Sequence[Step]:
        """For a dialog that can ask for several at once."""
        return [self.step()]

    def show_step(self, step: Edited) -> None:
        """Set the fields from a step of the history. Its variable's name is taken by now, so leave that field free."""
        raise NotImplementedError

    def in_place_of(self, old: Edited) -> Step:
        """The step that the fields describe, as it would replace an `old` one, whose variable keeps its name."""
        steps = self.steps() if type(self).step is StepDialog.step else [self.step()]
        if len(steps) != 1:
            raise GeomatchError("A changed step can have only one method. Choose one method, or run a copy.")
        name = getattr(old, "name", None)
        return replace(steps[0], name=name) if name else steps[0]  # type: ignore[type-var]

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
    def reopen(cls, parent: QWidget, session: Session, step: Edited, entry: Entry | None = None) -> None:
        """Open on a step, to run it with other settings: in the place of its `entry`, or else as a copy."""
        dialog = cls.for_step(parent, session, step)
        dialog.show_step(step)
        if entry:
            dialog.offer_change(entry, step)
        dialog.open()
        document = session.document
        if gone := [document.name(column) for column in columns_in(step) if not document.has(column)]:
            dialog.complain(f"This step also used {listed(gone)}, now deleted. Check the settings.")

    def offer_change(self, entry: Entry, step: Edited) -> None:
        """Make OK change the `entry`, and list what would then run again."""
        document = self.session.document
        try:
            planned = plan.to_change(document, position_of(document, entry), step)
        except GeomatchError as error:
            self.body.addWidget(label(f"This runs a copy. {error}", "muted", wrap=True))
            return
        self._entry = entry
        consequences = label(
            "\n".join(planned.consequences()) or "No later result has to be made again.", "muted", wrap=True
        )
        self.as_copy = QCheckBox("Keep this step as it is, and run a copy")
        self.body.addWidget(consequences)
        self.body.addWidget(self.as_copy)
        self.as_copy.toggled.connect(consequences.setHidden)
        usual = self.ok.text()
        self.ok.setText("Change")
        self.as_copy.toggled.connect(lambda is_copy: self.ok.setText(usual if is_copy else "Change"))
        name = getattr(self, "name", None)
        if isinstance(name, QLineEdit) and (own := getattr(step, "name", None)):
            proposed = name.text()

            def show_name(is_copy: bool) -> None:
                name.setText(proposed if is_copy else own)
                name.setEnabled(is_copy)

            self.as_copy.toggled.connect(show_name)
            show_name(False)

    def _confirm(self) -> None:
        entry = self._entry
        if entry is None or (self.as_copy and self.as_copy.isChecked()):
            self.apply()
            return
        step = self.in_place_of(cast(Edited, entry.step))
        revise(
            self.parentWidget() or self,
            self.session,
            lambda document: plan.to_change(document, position_of(document, entry), step),
            self._close,
            self.come_back,
        )
        self.waiting = True

    def _close(self) -> None:
        if isValid(self):
            self.deleteLater()

    def apply(self) -> None:
        if steps := self.steps():
            self.waiting = True
            self.session.run(*steps, done=self._finish, failed=self.come_back)

    def _finish(self) -> None:
        if isValid(self):
            self.applied()
            self.deleteLater()
