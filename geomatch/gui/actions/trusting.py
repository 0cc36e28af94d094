"""Asking whether a clustering holds: under reruns, and at its borders."""

from geomatch.analysis import scoring
from geomatch.core.errors import GeomatchError, for_window
from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.dialogs.robustness import RobustnessDialog
from geomatch.gui.needs import ONE, mapped
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.maps.boundary import BoundaryMap


@action(
    Section.JUDGE, "Robustness…", "Rerun one clustering on disturbed data, and see which clusters survive", ONE, rank=-1
)
def robustness(window: Window) -> None:
    RobustnessDialog(window, window.session).open()


@action(Section.JUDGING_MAPS, "Boundary Silhouette Map…", "Which shapes would fit better across a border", mapped(ONE))
def boundary_map(window: Window) -> None:
    session = window.session
    indicator = Choice(session.named(session.document.state.indicators))
    indicator.value = session.current()

    def show() -> None:
        try:
            scoring.needed_recipe(session.document, indicator.chosen)
        except GeomatchError as error:
            raise GeomatchError(f"{for_window(error)} See Cluster > Set Up > Variables to Judge On.") from error
        session.show_map(BoundaryMap(indicator.chosen))

    about = "Red shapes are more similar in their variables to a cluster that they touch than to their own."
    ask_for(window, "Boundary Silhouette Map", about, {"&Clustering": indicator}, show)
