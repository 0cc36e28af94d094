"""What describes clusters, the map of cluster means, and the number of classes."""

from dataclasses import replace

from PySide6.QtWidgets import QSpinBox

from geomatch.analysis.profiles import describing
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.dialogs.describing import DescribeDialog
from geomatch.gui.needs import MAP, NUMBERS, ONE, mapped
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.maps.graded import ClassedMap
from geomatch.maps.means import MeansMap
from geomatch.maps.themes import MAX_CLASSES

CLASSED_MAP = Need(
    lambda window: isinstance(window.session.active, ClassedMap), "The active map has no quantiles.", MAP
)


@action(
    Section.SET_UP,
    "Variables to Describe By…",
    "Choose the variables that profiles show, such as income in place of its logarithm",
    NUMBERS,
)
def describe_by(window: Window) -> None:
    DescribeDialog(window, window.session).open()


@action(Section.VALUE_MAPS, "Map of Cluster Means…", "Colour each cluster by its mean of a variable", mapped(ONE))
def means_map(window: Window) -> None:
    session = window.session
    indicator = Choice(session.named(session.offered()))
    variable = Choice(session.named(session.measured()))
    indicator.value = session.current()
    variable.value = next(iter(describing(session.document, indicator.chosen)), None)

    def show() -> None:
        session.show_map(MeansMap(indicator.chosen, variable.chosen, session.document.state.weight_by))

    about = "Each cluster in the colour of its mean, weighted as the rows now are."
    dialog = ask_for(window, "Map of Cluster Means", about, {"&Clustering": indicator, "&Variable": variable}, show)
    dialog.remember(session, "variable", variable)


@action(Section.ACTIVE_MAP, "Number of Classes…", "How many quantiles the active map has", CLASSED_MAP, on_map=True)
def classes(window: Window) -> None:
    session = window.session
    spec = window.session.active
    assert isinstance(spec, ClassedMap)
    count = QSpinBox(minimum=2, maximum=MAX_CLASSES, value=spec.classes)
    about = "Equal values share a class, so there may be fewer."
    ask_for(
        window,
        "Number of Classes",
        about,
        {"&Classes": count},
        lambda: session.change_map(replace(spec, classes=count.value())),
    )
