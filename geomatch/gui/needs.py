"""What many actions need."""

from geomatch.gui.action import Need
from geomatch.maps.clusters import ClusterMap

_CHOOSE = "see Edit > Variables."

LAYER = Need(lambda window: window.is_open, "Open a file first.")
MAP = Need(lambda window: window.grid, "This table has no geometry.", LAYER)
SELECTION = Need(lambda window: window.session.selection.count, "Select some shapes first.", LAYER)
ONE = Need(
    lambda window: window.session.document.state.indicators,
    f"It needs a cluster indicator, which is a column of cluster labels: {_CHOOSE}",
    LAYER,
)
PAIR = Need(lambda window: len(window.session.pair()) > 1, f"It needs two cluster indicators: {_CHOOSE}", LAYER)
TWO = Need(
    lambda window: len(window.session.document.state.indicators) > 1,
    f"It needs two cluster indicators: {_CHOOSE}",
    LAYER,
)
NUMBERS = Need(lambda window: window.session.document.numeric_columns(), "The layer has no numeric column.", LAYER)
CLUSTER_MAP = Need(
    lambda window: isinstance(window.session.active, ClusterMap), "The active map shows no indicator.", MAP
)


def mapped(need: Need) -> Need:
    """The same need, on a layer that has geometry."""
    return Need(need.met, need.reason, MAP)
