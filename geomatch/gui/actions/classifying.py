"""Classifying with a clustering that exists."""

from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.classify import ClassifyDialog
from geomatch.gui.needs import NUMBERS
from geomatch.gui.window import Window


@action(
    Section.MAKE,
    "Classify…",
    "Give other rows or another year the labels of a clustering, of this file or of another",
    NUMBERS,
    rank=1,
)
def classify(window: Window) -> None:
    ClassifyDialog(window, window.session).open()
