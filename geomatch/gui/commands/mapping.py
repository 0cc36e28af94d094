"""Adding maps, and changing what they show."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from geomatch.errors import GeomatchError
from geomatch.gui.action import Action, Need, Section, action
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.naming import NameDialog
from geomatch.gui.dialogs.styles import StylesDialog
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.needs import CLUSTER_MAP, LAYER, MAP, NUMBERS, ONE, TWO, mapped
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.workspace import edits
from geomatch.workspace.colours import PALETTES
from geomatch.workspace.state import MAX_MAPS, MapSpec
from geomatch.workspace.themes import SILHOUETTES, as_variable

FUZZY = Need(
    lambda w: w.session.document.state.memberships,
    "It needs memberships: run fuzzy c-means, or see Cluster > Declare Memberships.",
    MAP,
)
FUZZY_MAP = Need(
    lambda w: w.session.active.column in w.session.document.state.memberships,
    "The active map's clustering has no memberships.",
    CLUSTER_MAP,
)
DISAGREEMENT_MAP = Need(
    lambda w: w.session.active.kind == "disagreement", "The active map is no disagreement map.", MAP
)
VALUE_MAP = Need(
    lambda w: w.session.active.kind in ("disagreement", "stability", "sil", "gsil"),
    "It is for disagreement, stability and silhouette maps.",
    MAP,
)
ROOM = Need(
    lambda w: len(w.session.document.state.maps) < MAX_MAPS, f"There are {MAX_MAPS} maps already. Close one first.", MAP
)


def _add(window: Window, spec: MapSpec) -> None:
    window.session.workspace.adopt(edits.with_map(window.session.document, spec))


def _change(window: Window, spec: MapSpec) -> None:
    document = window.session.document
    window.session.workspace.adopt(edits.with_map(document, spec, document.state.active))


@action(Section.ADD_MAP, "Add Map", "Add a linked map", ROOM, shortcut="Ctrl+N", icon="add-map")
def add_map(window: Window) -> None:
    state = window.session.document.state
    unmapped = [name for name in state.indicators if MapSpec(name) not in state.maps]
    _add(window, MapSpec(next(iter(unmapped or state.indicators), None)))


@action(
    Section.COLOURS,
    "Match Colours",
    "Clusters that overlap the reference's share its colours",
    LAYER,
    checked=lambda window: window.session.document.state.matched,
)
def matched(window: Window) -> None:
    window.session.workspace.show(matched=not window.session.document.state.matched)


@action(
    Section.COLOURS,
    "Use as Colour Reference",
    "Other maps take their colours from the active one",
    CLUSTER_MAP,
    on_map=True,
)
def reference(window: Window) -> None:
    window.session.workspace.show(matched=True, reference=_styled(window))


def _use_palette(name: str, window: Window) -> None:
    window.session.workspace.show(palette=name)


def _uses_palette(name: str, window: Window) -> bool:
    return window.session.document.state.palette == name


PALETTE_CHOICES = [
    Action(
        f"palette_{name}",
        partial(_use_palette, name),
        Section.PALETTES,
        title.replace("&", ""),
        "Colour clusters from this palette",
        LAYER,
        checked=partial(_uses_palette, name),
    )
    for name, title in PALETTES.items()
]


@action(
    Section.ACTIVE_MAP,
    "Fade Weak Memberships",
    "Fade shapes whose top membership is weak",
    FUZZY_MAP,
    checked=lambda window: window.session.active.faded,
    on_map=True,
)
def faded(window: Window) -> None:
    _change(window, replace(window.session.active, faded=not window.session.active.faded))


@action(Section.ACTIVE_MAP, "Swap Direction", "Run the disagreement the other way", DISAGREEMENT_MAP, icon="swap")
def swap(window: Window) -> None:
    window.session.swap_direction()


def _styled(window: Window) -> str:
    """The column whose colours the active map has: for a match map, its target."""
    theme = window.grid.active.legend.theme if window.grid and window.grid.panels else None
    if theme is None or theme.styled is None or not window.session.document.has(theme.styled):
        raise GeomatchError("The active map shows no clusters.")
    return theme.styled


@action(Section.COLOURS, "Name and Colour Clusters…", "Also marks a label as not clustered", CLUSTER_MAP, on_map=True)
def style(window: Window) -> None:
    StylesDialog(window, window.session, _styled(window), 0).open()


def _choose(window: Window, title: str, about: str, fields: dict[str, Choice], use: Callable[..., None]) -> Dialog:
    dialog = Dialog(window, title, about=about, apply=lambda: use(*(field.value for field in fields.values())))
    for caption, field in fields.items():
        dialog.form.addRow(caption, field)
    next(iter(fields.values())).setFocus()
    dialog.open()
    return dialog


@action(Section.ACTIVE_MAP, "Borders…", "Draw another indicator's borders on the active map", mapped(ONE), on_map=True)
def borders(window: Window) -> None:
    session = window.session
    choice = Choice({"": "No borders", **{name: name for name in session.offered()}})
    choice.value = session.active.borders or next(
        (name for name in session.mapped() if name != session.active.column), ""
    )
    about = "Lines on the active map, wherever this indicator's label changes."
    _choose(
        window,
        "Borders",
        about,
        {"&Borders of": choice},
        lambda name: _change(window, replace(session.active, borders=name or None)),
    )


@action(Section.ADD_MAP, "Quantile Map…", "Map a numeric variable in classes of equal size", mapped(NUMBERS))
def quantiles(window: Window) -> None:
    choice = Choice(window.session.document.numeric_names())
    about = "Five classes with about as many shapes in each."
    _choose(
        window, "Quantile Map", about, {"&Variable": choice}, lambda name: _add(window, MapSpec(name, "quantiles"))
    ).remember("variable", choice)


@action(Section.JUDGE, "Membership Map…", "One fuzzy cluster's memberships", FUZZY)
def membership_map(window: Window) -> None:
    groups = window.session.document.state.memberships
    choice = Choice(
        {
            column: f"{name}, cluster {i} ({column})"
            for name, group in groups.items()
            for i, column in enumerate(group.columns, 1)
        }
    )
    about = "How far each shape belongs to one fuzzy cluster."
    _choose(
        window, "Membership Map", about, {"C&luster": choice}, lambda name: _add(window, MapSpec(name, "membership"))
    ).remember("cluster", choice)


@action(
    Section.COMPARE,
    "Disagreement Map…",
    "The shapes that lie outside their cluster's best partner",
    mapped(TWO),
    shortcut="Ctrl+D",
)
def disagreement(window: Window) -> None:
    origin, target = Choice(window.session.offered()), Choice(window.session.offered())
    origin.value, target.value = window.session.mapped()[:2]
    about = "Maps the shapes outside the target cluster that holds most of their origin cluster."
    fields = {"&Origin": origin, "&Target": target}
    dialog = _choose(
        window, "Disagreement Map", about, fields, lambda a, b: _add(window, MapSpec(a, "disagreement", (b,)))
    )
    for key, field in fields.items():
        dialog.remember(key[1:], field, window.session.mapped()[:2])


@action(
    Section.COMPARE,
    "Stability Map…",
    "How steadily each shape keeps its company across different clusterings",
    mapped(TWO),
)
def stability(window: Window) -> None:
    names = window.session.document.state.indicators
    about = "For each shape, how alike its clusters are across the ticked clusterings."
    dialog = TicksDialog(
        window,
        "Stability Map",
        about,
        names,
        names,
        lambda ticked: _add(window, MapSpec(None, "stability", tuple(ticked))),
        2,
    )
    dialog.remember("indicators", dialog.ticks, names)
    dialog.open()


@action(Section.JUDGE, "Silhouette Map…", "How well each shape fits its cluster", mapped(ONE))
def silhouette_map(window: Window) -> None:
    session = window.session
    indicator, kind = Choice(session.document.state.indicators), Choice(SILHOUETTES)
    indicator.value = session.current()

    def use(names: list[str]) -> None:
        standardize = session.variables()[1]
        session.choose_variables(names, standardize)
        _add(
            window,
            MapSpec(indicator.value, "gsil" if kind.value == "gsil" else "sil", tuple(names), standardize=standardize),
        )

    about = "Red shapes lie nearer to another cluster than to their own, on these variables."
    dialog = TicksDialog(window, "Silhouette Map", about, session.measured(), session.variables()[0], use, 1)
    dialog.form.addRow("&Indicator", indicator)
    dialog.form.addRow("&Kind", dialog.remember("kind", kind))
    dialog.open()


@action(
    Section.ACTIVE_MAP,
    "Save Map as Variable…",
    "Write the active map's values to a new variable",
    VALUE_MAP,
    on_map=True,
)
def save_values(window: Window) -> None:
    save_values_of(window, window.session.active)


def save_values_of(window: Window, chosen: MapSpec) -> None:
    session, document = window.session, window.session.document

    def use(name: str) -> None:
        dialog.in_background(
            window.jobs,
            lambda progress: as_variable(document, chosen, progress),
            lambda variable: session.workspace.adopt(edits.added(session.document, {name: variable}), f"Add {name}"),
        )

    default = {"disagreement": "DISAGREE"}.get(chosen.kind, chosen.kind.upper())
    dialog = NameDialog(window, session, "Save as Variable", "The value of each shape.", default, use)
    dialog.open()
