"""Arranging the maps, and moving about in them."""

import numpy as np

from geomatch.geometry.shapes import bounds_around
from geomatch.gui.action import Need, Section, action
from geomatch.gui.maps.grid import MapGrid
from geomatch.gui.needs import MAP, SELECTION, mapped
from geomatch.gui.window import Window
from geomatch.render.maps.camera import padded, viewport_of

SEVERAL = Need(lambda window: len(window.session.document.state.maps) > 1, "There is only one map.", MAP)
_ZOOM_STEP = 1.5


def look_at_rows(window: Window, mask: np.ndarray | None) -> None:
    """Fit the maps to these rows, or to the whole layer."""
    document = window.session.document
    shapes = window.grid.shapes if window.grid else None
    if mask is None:
        window.session.workspace.look_at(None, document.state.active)
    elif shapes and (box := bounds_around(shapes.bounds[mask])):
        window.session.workspace.look_at(viewport_of(padded(box, shapes, 0.08), shapes), document.state.active)


def _grid(window: Window) -> MapGrid:
    assert window.grid
    return window.grid


@action(
    Section.ARRANGE_MAPS,
    "Show Map Alone",
    "Enlarge the map under the pointer, or bring the others back",
    SEVERAL,
    shortcut="F",
    checked=lambda window: _grid(window).alone,
    on_map=True,
)
def alone(window: Window) -> None:
    grid = _grid(window)
    if grid.panels:
        grid.toggle_alone(
            next((panel for panel in grid.panels if panel.underMouse() and panel.isVisible()), grid.active)
        )


@action(
    Section.ARRANGE_MAPS,
    "Show Legends",
    "Fold the legends away, or bring them back",
    MAP,
    shortcut="G",
    checked=lambda window: _grid(window).legends_shown,
    on_map=True,
)
def legends(window: Window) -> None:
    _grid(window).toggle_legends()


@action(Section.MOVE_MAPS, "Go to Next Map", "Make the next map the active one", SEVERAL, shortcut="N")
def next_map(window: Window) -> None:
    window.session.workspace.activate(_grid(window).neighbour(1))
    _grid(window).active.canvas.setFocus()


@action(
    Section.MOVE_MAPS,
    "Move Map Back",
    "Reorder the maps. Dragging a map by its title does it too",
    SEVERAL,
    shortcut="Alt+Left",
)
def move_back(window: Window) -> None:
    window.session.swap_maps(_grid(window).active.index, _grid(window).neighbour(-1))


@action(
    Section.MOVE_MAPS,
    "Move Map Forward",
    "Reorder the maps. Dragging a map by its title does it too",
    SEVERAL,
    shortcut="Alt+Right",
)
def move_forward(window: Window) -> None:
    window.session.swap_maps(_grid(window).active.index, _grid(window).neighbour(1))


@action(Section.ARRANGE_MAPS, "Close Map", "Close the active map", SEVERAL, shortcut="Ctrl+W")
def close_map(window: Window) -> None:
    window.session.close_map(window.session.document.state.active)


@action(Section.ZOOM, "Zoom In", "The wheel and a pinch zoom at the pointer", MAP, shortcut="Ctrl+=")
def zoom_in(window: Window) -> None:
    if _grid(window).panels:
        _grid(window).active.canvas.zoom(_ZOOM_STEP)


@action(Section.ZOOM, "Zoom Out", "The wheel and a pinch zoom at the pointer", MAP, shortcut="Ctrl+-")
def zoom_out(window: Window) -> None:
    if _grid(window).panels:
        _grid(window).active.canvas.zoom(1 / _ZOOM_STEP)


@action(
    Section.ZOOM,
    "Zoom to Layer",
    "Show the whole layer, or the subset while one is on",
    MAP,
    shortcut="Ctrl+0",
    icon="zoom-layer",
)
def zoom_layer(window: Window) -> None:
    look_at_rows(window, window.session.document.inside)


@action(
    Section.ZOOM,
    "Zoom to Selection",
    "Show the selected shapes",
    mapped(SELECTION),
    shortcut="Z",
    icon="zoom-selection",
)
def zoom_selection(window: Window) -> None:
    look_at_rows(window, window.session.selection.mask)


@action(
    Section.ZOOM,
    "Link Pan and Zoom",
    "Move all maps together",
    MAP,
    shortcut="Ctrl+L",
    icon="link",
    checked=lambda window: window.session.document.state.linked,
)
def linked(window: Window) -> None:
    state = window.session.document.state
    viewports = (state.viewports[state.active],) * len(state.maps)
    window.session.workspace.change(
        "Unlink Maps" if state.linked else "Link Maps", linked=not state.linked, viewports=viewports
    )
