"""Redrawing a clustering by hand, and the sums in its legend."""

from collections.abc import Callable

from geomatch.core.errors import counted
from geomatch.core.records import ColumnId
from geomatch.document.columns import NO_CLUSTERINGS
from geomatch.document.packed import Rows
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.needs import CLUSTER_MAP
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList
from geomatch.gui.window import Window
from geomatch.stats.labels import Label
from geomatch.steps.redraw import Merge, Move
from geomatch.steps.show_sums import ShowSums

CLUSTERING = Need(
    lambda window: window.session.document.role(window.session.active.column) not in NO_CLUSTERINGS,
    "The active map shows no clustering.",
    CLUSTER_MAP,
)
SELECTED = Need(lambda window: window.session.selection.count, "Select the shapes to move first.", CLUSTERING)


def _shown(session: Session) -> ColumnId:
    column = session.active.column
    assert column is not None
    return column


def _redrawn(session: Session, follow: Callable[[ColumnId], None]) -> Choice[ColumnId]:
    """The active map's indicator or a copy of it, starting on the latest copy. `follow` hears which."""
    document = session.document
    shown = _shown(session)
    options = {column: about.name for column, about in document.columns.items() if shown in (column, about.original)}
    if document.column(shown).original is None:
        options[shown] = f"A new copy of {document.name(shown)}"
    choice = Choice(options, "The original stays as it is")
    choice.value = next(reversed(options))
    choice.currentIndexChanged.connect(lambda: follow(choice.chosen))
    follow(choice.chosen)
    return choice


def _clusters(session: Session, indicator: ColumnId) -> dict[Label, str]:
    labels = session.document.all_labels(indicator)
    return dict(zip(labels.values, session.document.cluster_names(indicator, labels), strict=True))


@action(
    Section.REDRAW,
    "Move Selection to Cluster…",
    "Put the selected shapes in another cluster, or a new one, in a copy of the indicator",
    SELECTED,
    shortcut="M",
    on_map=True,
)
def move_selection(window: Window) -> None:
    session = window.session
    rows = Rows.of(session.selection.mask)
    to: Choice[Label | None] = Choice()

    def offer(column: ColumnId) -> None:
        clusters = _clusters(session, column)
        to.offer(clusters | {None: "A new cluster"})
        steps = (entry.step for entry in session.document.state.history)
        last = [step.to for step in steps if isinstance(step, Move) and step.to in clusters]
        to.value = last[-1] if last else next(iter(clusters), None)

    indicator = _redrawn(session, offer)

    def move() -> None:
        session.apply(Move(indicator.chosen, rows, to.chosen))
        session.selection.clear()

    about = f"Move the {counted(rows.count, 'selected shape')}."
    ask_for(window, "Move to Cluster", about, {"&To cluster": to, "&In": indicator}, move)


@action(
    Section.REDRAW,
    "Merge Clusters…",
    "Make one cluster of several, in a copy of the indicator",
    CLUSTERING,
    on_map=True,
)
def merge_clusters(window: Window) -> None:
    session = window.session
    clusters: TickList[Label] = TickList()

    def offer(column: ColumnId) -> None:
        labels = session.document.all_labels(column)
        touched = set(labels.codes[session.selection.mask].tolist()) - {labels.k}
        clusters.offer(_clusters(session, column), [labels.values[code] for code in touched])

    indicator = _redrawn(session, offer)

    def merge() -> None:
        session.apply(Merge(indicator.chosen, tuple(clusters.value)))
        session.selection.clear()

    about = "The ticked clusters take the label of the first of them."
    clusters.setMinimumWidth(min(clusters.list.sizeHintForColumn(0) + 30, 700))
    ask_for(window, "Merge Clusters", about, {"&Clusters": clusters, "&In": indicator}, merge)


@action(
    Section.ACTIVE_MAP,
    "Sums in the Legend…",
    "Show each cluster's sum of a variable, its distance from the mean, and whether it is contiguous",
    CLUSTERING,
    on_map=True,
)
def legend_sums(window: Window) -> None:
    session = window.session
    indicator = _shown(window.session)
    steps = {ShowSums(indicator, hidden=True): "Nothing", ShowSums(indicator): "The rows"}
    steps |= {ShowSums(indicator, column): name for column, name in session.named(session.measured()).items()}
    choice = Choice(steps)
    if summed := session.document.column(indicator).summed:
        choice.value = ShowSums(indicator, summed.column)
    about = "Each cluster's sum is shown with its distance from the mean of all clusters."

    def add_up() -> None:
        dialog.waiting = True
        session.run(choice.chosen, done=dialog.deleteLater, failed=dialog.come_back)

    dialog = ask_for(window, "Sums in the Legend", about, {"&Add up": choice}, add_up)
