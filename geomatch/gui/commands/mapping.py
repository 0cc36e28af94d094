"""Adding maps, moving them, and changing what they show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from geomatch.errors import GeomatchError
from geomatch.geometry.shapes import bounds_around
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.naming import NameDialog
from geomatch.gui.dialogs.styles import StylesDialog
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.widgets import Choice
from geomatch.render.maps.camera import padded
from geomatch.workspace import edits
from geomatch.workspace.state import MapSpec
from geomatch.workspace.themes import SILHOUETTES, as_variable

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow


def _add(window: MainWindow, spec: MapSpec) -> None:
    window.session.workspace.adopt(edits.with_map(window.session.document, spec))


def _change(window: MainWindow, spec: MapSpec) -> None:
    document = window.session.document
    window.session.workspace.adopt(edits.with_map(document, spec, document.state.active))


def add(window: MainWindow) -> None:
    state = window.session.document.state
    unmapped = [name for name in state.indicators if MapSpec(name) not in state.maps]
    _add(window, MapSpec(next(iter(unmapped or state.indicators), None)))


def close(window: MainWindow) -> None:
    document = window.session.document
    window.session.workspace.adopt(edits.without_map(document, document.state.active))


def show_menu(window: MainWindow, at: QPoint) -> None:
    window.menus.map_menu.popup(at)


def zoom(window: MainWindow, way: str) -> None:
    if window.grid and window.grid.panels:
        window.grid.active.canvas.zoom(1.5 if way == "in" else 1 / 1.5)


def zoom_to_layer(window: MainWindow) -> None:
    window.session.workspace.look_at(None, window.session.document.state.active)


def zoom_to_selection(window: MainWindow) -> None:
    document = window.session.document
    if box := bounds_around(document.shapes().bounds[window.session.selection.mask]):
        window.session.workspace.look_at(padded(box, document.shapes(), 0.12), document.state.active)


def toggle_linked(window: MainWindow) -> None:
    state = window.session.document.state
    window.session.workspace.show(linked=not state.linked, viewports=(state.viewports[state.active],) * len(state.maps))


def toggle_matched(window: MainWindow) -> None:
    window.session.workspace.show(matched=not window.session.document.state.matched)


def use_as_reference(window: MainWindow) -> None:
    window.session.workspace.show(matched=True, reference=_styled(window))


def use_palette(window: MainWindow, name: str) -> None:
    window.session.workspace.show(palette=name)


def toggle_faded(window: MainWindow) -> None:
    _change(window, replace(window.session.active, faded=not window.session.active.faded))


def swap(window: MainWindow) -> None:
    spec = window.session.active
    _change(window, replace(spec, column=spec.others[0], others=(str(spec.column),)))


def _styled(window: MainWindow) -> str:
    """The column whose colours the active map has: for a match map, its target."""
    theme = window.grid.active.legend.theme if window.grid and window.grid.panels else None
    if theme is None or theme.styled is None or not window.session.document.has(theme.styled):
        raise GeomatchError("The active map shows no clusters.")
    return theme.styled


def edit_clusters(window: MainWindow, entry: int = 0) -> None:
    StylesDialog(window, window.session, _styled(window), entry).open()


def _choose(window: MainWindow, title: str, about: str, fields: dict[str, Choice], use: Callable[..., None]) -> Dialog:
    dialog = Dialog(window, title, about=about, apply=lambda: use(*(field.value for field in fields.values())))
    for caption, field in fields.items():
        dialog.form.addRow(caption, field)
    next(iter(fields.values())).setFocus()
    dialog.open()
    return dialog


def borders(window: MainWindow) -> None:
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


def quantiles(window: MainWindow) -> None:
    choice = Choice(window.session.document.numeric_names())
    about = "Five classes with about as many shapes in each."
    _choose(
        window, "Quantile Map", about, {"&Variable": choice}, lambda name: _add(window, MapSpec(name, "quantiles"))
    ).remember("variable", choice)


def membership(window: MainWindow) -> None:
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


def disagreement(window: MainWindow) -> None:
    origin, target = Choice(window.session.offered()), Choice(window.session.offered())
    origin.value, target.value = window.session.mapped()[:2]
    about = "Maps the shapes outside the target cluster that holds most of their origin cluster."
    fields = {"&Origin": origin, "&Target": target}
    dialog = _choose(
        window, "Disagreement Map", about, fields, lambda a, b: _add(window, MapSpec(a, "disagreement", (b,)))
    )
    for key, field in fields.items():
        dialog.remember(key[1:], field, window.session.mapped()[:2])


def stability(window: MainWindow) -> None:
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


def silhouettes(window: MainWindow) -> None:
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


def save_values(window: MainWindow, spec: MapSpec | None = None) -> None:
    session = window.session
    document, chosen = session.document, spec or session.active

    def use(name: str) -> None:
        dialog.in_background(
            window.jobs,
            lambda progress: as_variable(document, chosen, progress),
            lambda variable: session.workspace.adopt(edits.added(session.document, {name: variable}), f"Add {name}"),
        )

    default = {"disagreement": "DISAGREE"}.get(chosen.kind, chosen.kind.upper())
    dialog = NameDialog(window, session, "Save as Variable", "The value of each shape.", default, use)
    dialog.open()
