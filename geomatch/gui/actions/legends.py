"""Shared legends, and the map that needs one."""

from geomatch.analysis.legends import legend_groups, with_words_in_common
from geomatch.core.records import ColumnId
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.legends import SameLegendDialog
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.needs import LAYER, MAP
from geomatch.gui.window import Window
from geomatch.maps.colocation import ColocationMap


def _groups(window: Window) -> list[list[ColumnId]]:
    """The columns that share a legend with another, those of the maps first."""
    document = window.session.document
    mapped = [spec.column for spec in document.state.maps if spec.column]
    active = window.session.active.column
    groups = [group for group in legend_groups(document, list(document.columns)) if len(group) > 1]
    return sorted(groups, key=lambda group: (active not in group, set(group).isdisjoint(mapped)))


SHARED = Need(_groups, "It needs two columns with one legend: see Cluster > Set Up > Shared Legend.", MAP)


@action(Section.SET_UP, "Shared Legend…", "Say that a label means the same in several columns", LAYER)
def same_legend(window: Window) -> None:
    document = window.session.document
    dialog = SameLegendDialog(window, window.session)
    suggested = with_words_in_common(document, document.state.indicators)
    dialog.ticks.value = suggested or next(iter(_groups(window)), [])
    dialog.open()


@action(Section.COMPARE, "Co-location Map…", "The shapes that have one label in several columns", SHARED, rank=-1)
def colocation(window: Window) -> None:
    session = window.session
    groups = _groups(window)

    def show(ticked: list[ColumnId]) -> None:
        spec = ColocationMap(tuple(ticked))
        spec.labels(session.document)  # refuses those that share no legend, while the dialog is open
        session.show_map(spec)

    about = "Maps the shapes that have the same label in all the ticked columns, which must share a legend."
    offered = session.named([column for group in groups for column in group])
    TicksDialog(window, "Co-location Map", about, offered, groups[0], show, 2).open()
