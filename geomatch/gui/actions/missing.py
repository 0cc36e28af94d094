"""Codes for a missing value."""

from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.missing import MissingDialog
from geomatch.gui.needs import LAYER
from geomatch.gui.window import Window


@action(Section.VARIABLES, "Missing-Value Codes…", "Say which numbers, such as -999, stand for a missing value", LAYER)
def missing_codes(window: Window) -> None:
    MissingDialog(window, window.session).open()
