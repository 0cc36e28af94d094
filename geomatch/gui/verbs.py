"""The menu entry of each step that `is_verb`."""

from functools import partial

from geomatch.core.records import ColumnId
from geomatch.gui.action import Action, Need, Section
from geomatch.gui.dialogs.plain import INDICATOR_FIELDS, PlainDialog, menu_title, settings_of, summary
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.needs import LAYER, NUMBERS, ONE, TWO
from geomatch.gui.window import Window
from geomatch.steps.base import Step
from geomatch.steps.catalogue import step_kinds


def verb_actions() -> list[Action]:
    """Each is named after its verb."""
    return [
        Action(
            verb, partial(_ask, kind), Section.ANALYSE, f"{menu_title(kind)}…", summary(kind).rstrip("."), _need(kind)
        )
        for verb, kind in step_kinds().items()
        if kind.is_verb
    ]


def _ask(kind: type[Step], window: Window) -> None:
    if editor := StepDialog.editors.get(kind):
        editor(window, window.session).open()
    else:
        PlainDialog(window, window.session, kind).open()


def _need(kind: type[Step]) -> Need:
    columns = [setting.name for setting in settings_of(kind) if setting.type is ColumnId and not setting.is_optional]
    indicator_count = sum(name in INDICATOR_FIELDS for name in columns)
    need = (LAYER, ONE, TWO)[indicator_count]
    return Need(NUMBERS.met, NUMBERS.reason, need) if len(columns) > indicator_count else need
