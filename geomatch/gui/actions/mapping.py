"""Adding maps, and changing what they show."""

from dataclasses import replace
from functools import partial
from typing import Literal

from geomatch.analysis import scoring
from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId
from geomatch.document.columns import Memberships
from geomatch.document.state import MAX_MAPS
from geomatch.gui.action import Action, Need, Section, action
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.dialogs.naming import NameDialog
from geomatch.gui.dialogs.styles import StylesDialog
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.needs import CLUSTER_MAP, LAYER, MAP, NUMBERS, ONE, TWO, mapped
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.maps.base import Map, PlainMap, with_borders
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import PALETTES
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.graded import MembershipMap, QuantileMap
from geomatch.maps.silhouettes import SILHOUETTES, SilhouetteMap
from geomatch.maps.stability import StabilityMap
from geomatch.steps.map_values import SaveValues


def _fuzzy(window: Window) -> dict[ColumnId, Memberships]:
    return {column: about.memberships for column, about in window.session.document.columns.items() if about.memberships}


FUZZY = Need(_fuzzy, "It needs memberships: run fuzzy c-means, or see Cluster > Set Up > Declare Memberships.", MAP)
FUZZY_MAP = Need(
    lambda window: window.session.active.column in _fuzzy(window),
    "The active map's clustering has no memberships.",
    CLUSTER_MAP,
)
DISAGREEMENT_MAP = Need(
    lambda window: isinstance(window.session.active, DisagreementMap), "The active map is not a disagreement map.", MAP
)
VALUE_MAP = Need(lambda window: window.session.active.variable_name, "The active map has no values of its own.", MAP)
ROOM = Need(
    lambda window: len(window.session.document.state.maps) < MAX_MAPS,
    f"There are {MAX_MAPS} maps already. Close one first.",
    MAP,
)


@action(Section.ADD_MAP, "Add Map", "Add a linked map", ROOM, shortcut="Ctrl+N", icon="add-map", rank=-1)
def add_map(window: Window) -> None:
    state = window.session.document.state
    unmapped = [indicator for indicator in state.indicators if ClusterMap(indicator) not in state.maps]
    window.session.add_map(next(map(ClusterMap, unmapped or state.indicators), None) or PlainMap())


@action(
    Section.VALUE_MAPS, "Quantile Map…", "Map a numeric variable in classes of equal size", mapped(NUMBERS), rank=-1
)
def quantiles(window: Window) -> None:
    session = window.session
    variable = Choice(session.named(session.document.numeric_columns()))
    about = "Classes with about as many shapes in each."
    dialog = ask_for(
        window, "Quantile Map", about, {"&Variable": variable}, lambda: session.show_map(QuantileMap(variable.chosen))
    )
    dialog.remember(session, "variable", variable)


@action(
    Section.COMPARE,
    "Disagreement Map…",
    "Map the shapes on which two clusterings disagree",
    mapped(TWO),
    shortcut="Ctrl+D",
    rank=-1,
)
def disagreement(window: Window) -> None:
    session = window.session
    origin = Choice(session.named(session.offered()))
    target = Choice(session.named(session.offered()))
    origin.value, target.value = pair = tuple(session.mapped()[:2])
    about = (
        "Maps the shapes outside the target cluster that holds most of their origin cluster. "
        "Where the two share a legend, it maps those whose label changed."
    )
    fields = {"&Origin": origin, "&Target": target}
    dialog = ask_for(
        window,
        "Disagreement Map",
        about,
        fields,
        lambda: session.show_map(DisagreementMap(origin.chosen, target.chosen)),
    )
    for caption, field in fields.items():
        dialog.remember(session, caption, field, pair)


@action(
    Section.COMPARE,
    "Stability Map…",
    "How consistently each shape is grouped with the same shapes across clusterings",
    mapped(TWO),
    rank=-1,
)
def stability(window: Window) -> None:
    session = window.session
    every = session.document.state.indicators
    about = "For each shape, how alike its clusters are across the ticked clusterings."
    dialog = TicksDialog(
        window,
        "Stability Map",
        about,
        session.named(every),
        every,
        lambda ticked: session.show_map(StabilityMap(tuple(ticked))),
        2,
    )
    dialog.remember(session, "indicators", dialog.ticks, every)
    dialog.open()


@action(Section.JUDGING_MAPS, "Silhouette Map…", "How well each shape fits its cluster", mapped(ONE))
def silhouette_map(window: Window) -> None:
    session = window.session
    indicator = Choice(session.named(session.document.state.indicators))
    measure: Choice[Literal["sil", "gsil"]] = Choice({"sil": SILHOUETTES["sil"], "gsil": SILHOUETTES["gsil"]})
    indicator.value = session.current()

    def show() -> None:
        try:
            scoring.needed_recipe(session.document, indicator.chosen)
        except GeomatchError as error:
            raise GeomatchError(f"{error} See Cluster > Set Up > Variables to Judge On.") from error
        session.show_map(SilhouetteMap(indicator.chosen, measure.chosen))

    about = "Red shapes are more similar in their variables to another cluster than to their own."
    dialog = ask_for(window, "Silhouette Map", about, {"&Clustering": indicator, "&Kind": measure}, show)
    dialog.remember(session, "kind", measure)


@action(Section.JUDGING_MAPS, "Membership Map…", "One fuzzy cluster's memberships", FUZZY)
def membership_map(window: Window) -> None:
    session = window.session
    label = session.document.label
    cluster = Choice(
        {
            column: f"{label(indicator)}, cluster {i} ({label(column)})"
            for indicator, group in _fuzzy(window).items()
            for i, column in enumerate(group.columns, 1)
        }
    )
    about = "How far each shape belongs to one fuzzy cluster."
    dialog = ask_for(
        window, "Membership Map", about, {"C&luster": cluster}, lambda: session.show_map(MembershipMap(cluster.chosen))
    )
    dialog.remember(session, "cluster", cluster)


def _styled(window: Window) -> ColumnId:
    """The column whose colours the active map has: for a match map, its target."""
    theme = window.grid.active.legend.theme if window.grid and window.grid.panels else None
    if theme is None or theme.styled is None or not window.session.document.has(theme.styled):
        raise GeomatchError("The active map shows no clusters.")
    return theme.styled


@action(Section.COLOURS, "Name and Colour Clusters…", "Also marks a label as not clustered", CLUSTER_MAP, on_map=True)
def style(window: Window) -> None:
    StylesDialog(window, window.session, _styled(window)).open()


@action(
    Section.COLOURS,
    "Use as Colour Reference",
    "Other maps take their colours from the active one",
    CLUSTER_MAP,
    on_map=True,
)
def reference(window: Window) -> None:
    window.session.workspace.change("Change Colour Reference", matched=True, reference=_styled(window))


@action(
    Section.COLOURS,
    "Match Colours",
    "Clusters that overlap the reference's share its colours",
    LAYER,
    checked=lambda window: window.session.document.state.matched,
)
def matched(window: Window) -> None:
    window.session.workspace.change("Match Colours", matched=not window.session.document.state.matched)


def _use_palette(name: str, window: Window) -> None:
    window.session.workspace.change("Change Palette", palette=name)


def _uses_palette(name: str, window: Window) -> bool:
    return window.session.document.state.palette == name


PALETTE_CHOICES = [
    Action(
        f"palette_{name}",
        partial(_use_palette, name),
        Section.PALETTES,
        title,
        "Colour clusters from this palette",
        LAYER,
        checked=partial(_uses_palette, name),
    )
    for name, title in PALETTES.items()
]


@action(
    Section.ACTIVE_MAP,
    "Borders…",
    "Draw another indicator's borders on the active map",
    mapped(ONE),
    on_map=True,
    rank=-1,
)
def borders(window: Window) -> None:
    session = window.session
    choice: Choice[ColumnId | None] = Choice({None: "No borders"} | session.named(session.offered()))
    choice.value = session.active.borders or next(
        (one for one in session.mapped() if one != session.active.column), None
    )
    about = "Lines on the active map, wherever this indicator's label changes."
    ask_for(
        window,
        "Borders",
        about,
        {"&Borders of": choice},
        lambda: session.change_map(with_borders(session.active, choice.value)),
    )


def _is_faded(window: Window) -> bool:
    return isinstance(spec := window.session.active, ClusterMap) and spec.faded


@action(
    Section.ACTIVE_MAP,
    "Fade Weak Memberships",
    "Fade shapes whose top membership is weak",
    FUZZY_MAP,
    checked=_is_faded,
    on_map=True,
)
def faded(window: Window) -> None:
    if isinstance(spec := window.session.active, ClusterMap):
        window.session.change_map(replace(spec, faded=not spec.faded))


@action(
    Section.ACTIVE_MAP,
    "Swap Direction",
    "Swap the origin and the target of the disagreement map",
    DISAGREEMENT_MAP,
    icon="swap",
)
def swap(window: Window) -> None:
    window.session.swap_direction()


@action(
    Section.ACTIVE_MAP,
    "Save Map as Variable…",
    "Write the active map's values to a new variable",
    VALUE_MAP,
    on_map=True,
)
def save_values(window: Window) -> None:
    save_values_of(window, window.session.active)


def save_values_of(window: Window, spec: Map) -> None:
    """Ask for a name, and make a variable of what this map shows."""
    about = "The value of each shape."
    NameDialog(
        window, window.session, "Save as Variable", about, str(spec.variable_name), partial(SaveValues, spec)
    ).open()
