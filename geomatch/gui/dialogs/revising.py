"""Changing the history in the window: it runs in the background, and asks where a later step cannot follow."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from geomatch.core.errors import Cancelled, GeomatchError, for_window
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice
from geomatch.replay.plan import Plan
from geomatch.replay.revision import Held, NoCounterpart, Revision

Planner = Callable[[Document], Plan]
_LEAVE_OUT = object()


def position_of(document: Document, entry: Entry) -> int:
    """Where an entry stands now."""
    if entry not in document.state.history:
        raise GeomatchError("That step has changed meanwhile. Choose it in History again.")
    return document.state.history.index(entry)


def revise(
    parent: QWidget,
    session: Session,
    planner: Planner,
    done: Callable[[], object] = lambda: None,
    failed: Callable[[BaseException], None] | None = None,
) -> None:
    """Carry out a plan as one step of undo. If a step is done meanwhile, it is planned and run again."""
    plan = planner(session.document)
    if plan.needs_source:
        raise GeomatchError("That step ran on the rows of an earlier layer. Change it in History, which asks for them.")
    revision = Revision(plan)

    def finish(_: None) -> None:
        try:
            if session.document.state.history != plan.history:
                revise(parent, session, planner, done, failed)
                return
            session.workspace.adopt(revision.applied_to(session.document), plan.title)
        except GeomatchError as error:
            stop(error)
            return
        session.revised.emit(" ".join(revision.account()))
        done()

    def stop(error: BaseException) -> None:
        if isinstance(error, Held):
            dialog = HeldDialog(parent, revision, error, go_on)
            dialog.rejected.connect(done)
            dialog.open()
        elif failed:
            failed(error)
        elif isinstance(error, GeomatchError):
            session.revised.emit(f"Nothing was changed. {error}")
        elif not isinstance(error, Cancelled):
            raise error

    def go_on() -> None:
        session.start([plan.title], revision.run, finish, stop)

    go_on()


def confirm(parent: QWidget, session: Session, planner: Planner, title: str) -> None:
    """List what a plan would do, and carry it out on OK."""
    about = "\n\n".join(planner(session.document).consequences()) or "Nothing is out of date."
    Dialog(parent, title, title.split()[0], about, lambda: revise(parent, session, planner)).open()


class HeldDialog(Dialog):
    """What has been run so far is kept while the user decides."""

    def __init__(self, parent: QWidget, revision: Revision, held: Held, go_on: Callable[[], None]) -> None:
        super().__init__(parent, "A Later Step Cannot Follow", "Go On", for_window(held.fact))
        self._revision = revision
        self._held = held
        self._go_on = go_on
        options: dict[object, str] = {}
        if isinstance(held.reason, NoCounterpart):
            options = {str(label): f"Use cluster {label} in its place" for label in held.reason.options[:200]}
        undecided: dict[object, str] = {None: "Choose…"} if options else {}
        self.choice = Choice(undecided | {_LEAVE_OUT: "Leave out this step, and what uses its variables"} | options)
        self.form.addRow("&What to do", self.choice)

    def apply(self) -> None:
        reason = self._held.reason
        if self.choice.value is None:
            raise GeomatchError("Choose a cluster for this step, or choose to leave it out.")
        if isinstance(reason, NoCounterpart) and self.choice.value is not _LEAVE_OUT:
            self._revision.chosen[reason.name, reason.label] = str(self.choice.value)
        else:
            self._revision.dropped.add(self._held.position)
        self._go_on()
