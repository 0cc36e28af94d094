"""Every menu entry as one record, from which the menus, the toolbar, the shortcuts and the tooltips are made."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from geomatch.folders import SAMPLES
from geomatch.gui import settings
from geomatch.gui.appearance import THEMES
from geomatch.gui.docks.registry import DOCKS
from geomatch.workspace.colours import PALETTES
from geomatch.workspace.state import MAX_MAPS

if TYPE_CHECKING:
    from geomatch.gui.window import MainWindow
    from geomatch.workspace.state import State


@dataclass(frozen=True)
class Need:
    """What an action needs, and what a disabled one says."""

    met: Callable[[MainWindow], object]
    reason: str
    after: Need | None = None

    def unmet(self, window: MainWindow) -> str:
        return (self.after and self.after.unmet(window)) or ("" if self.met(window) else self.reason)


@dataclass(frozen=True)
class Action:
    """`command` names a function in `commands`, as module.function. It gets the window, and then `arguments`."""

    id: str
    title: str
    tip: str
    command: str
    need: Need | None = None
    shortcut: str = ""
    icon: str = ""
    checked: Callable[[MainWindow], bool] | None = None
    arguments: tuple[str, ...] = ()


def _state(window: MainWindow) -> State:
    return window.session.document.state


LAYER = Need(lambda w: w.is_open, "Open a file first.")
SOURCE = Need(
    lambda w: w.session.document.layer.encoding and w.session.document.layer.path,
    "This layer's text needs no encoding.",
    LAYER,
)
MAP = Need(lambda w: w.grid, "This table has no geometry.", LAYER)
SELECTION = Need(lambda w: w.session.selection.count, "Select some shapes first.", LAYER)
MAPPED_SELECTION = Need(SELECTION.met, SELECTION.reason, MAP)
ONE = Need(lambda w: _state(w).indicators, "It needs a cluster indicator: see Cluster > Choose Indicators.", LAYER)
TWO = Need(
    lambda w: len(_state(w).indicators) > 1, "It needs two cluster indicators: see Cluster > Choose Indicators.", LAYER
)
MAPPED_ONE, MAPPED_TWO = (Need(need.met, need.reason, MAP) for need in (ONE, TWO))
NUMBERS = Need(lambda w: w.session.document.numeric_names(), "The layer has no numeric column.", LAYER)
MAPPED_NUMBERS = Need(NUMBERS.met, NUMBERS.reason, MAP)
NEW = Need(lambda w: _state(w).variables, "No variable has been added yet.", LAYER)
FUZZY = Need(
    lambda w: _state(w).memberships,
    "It needs memberships: run fuzzy c-means, or see Cluster > Declare Memberships.",
    MAP,
)
CLUSTER_MAP = Need(
    lambda w: w.session.active.kind == "clusters" and w.session.active.column, "The active map shows no indicator.", MAP
)
FUZZY_MAP = Need(
    lambda w: w.session.active.column in _state(w).memberships,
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
ROOM = Need(lambda w: len(_state(w).maps) < MAX_MAPS, f"There are {MAX_MAPS} maps already. Close one first.", MAP)
SPARE = Need(lambda w: len(_state(w).maps) > 1, "The last map stays open.", MAP)
UNDO = Need(lambda w: w.session.workspace.undo_steps, "There is nothing to undo.", LAYER)
REDO = Need(lambda w: w.session.workspace.redo_steps, "There is nothing to redo.", LAYER)


def _tool(name: str, tip: str, shortcut: str) -> Action:
    def checked(window: MainWindow) -> bool:
        return window.is_open and window.session.tool == name

    return Action(name, f"&{name.capitalize()}", tip, "selecting.use_tool", MAP, shortcut, name, checked, (name,))


def _dock(name: str) -> Action:
    kind = DOCKS[name]
    return Action(
        f"dock_{name}", kind.title, kind.tip, "viewing.toggle_dock", LAYER, kind.shortcut, kind.icon,
        lambda window: not window.docks[name].isHidden(), (name,),
    )  # fmt: skip


def _palette(name: str) -> Action:
    def checked(window: MainWindow) -> bool:
        return window.is_open and _state(window).palette == name

    return Action(
        f"palette_{name}",
        PALETTES[name],
        "Colour clusters from this palette",
        "mapping.use_palette",
        LAYER,
        checked=checked,
        arguments=(name,),
    )


def _theme(name: str) -> Action:
    def checked(_: MainWindow) -> bool:
        return bool(settings.get("theme", "system") == name)

    return Action(
        f"theme_{name}", THEMES[name], "The window's colours", "viewing.use_theme", checked=checked, arguments=(name,)
    )


# None is a separator, and a pair is a submenu.
Entry = Action | tuple[str, list[Action]] | None
RECENT = "Open &Recent"
MENUS: dict[str, list[Entry]] = {
    "&File": [
        Action(
            "open", "&Open…", "Open a shapefile, zip, GeoPackage or table", "opening.choose", None, "Ctrl+O", "open"
        ),
        (RECENT, []),
        (
            "Open Sa&mple",
            [
                Action(f"sample_{name}", text, "Open this sample", "opening.open_sample", arguments=(name,))
                for name, text in SAMPLES.items()
            ],
        ),
        Action(
            "encoding", "Reopen with E&ncoding…", "Read the text again in another encoding", "opening.reopen", SOURCE
        ),
        Action(
            "join",
            "&Add Clusterings…",
            "Add labels from a CSV, spreadsheet, DBF or layer",
            "opening.add_table",
            LAYER,
            "Ctrl+J",
            "join",
        ),
        None,
        Action(
            "save",
            "&Save",
            "Save the layer, its variables and its maps in a GeoPackage",
            "saving.save",
            LAYER,
            "Ctrl+S",
            "save",
        ),
        Action("save_as", "Sa&ve As…", "Save in another GeoPackage", "saving.save_as", LAYER, "Ctrl+Shift+S"),
        Action("export", "&Export…", "Write a copy as GeoPackage or CSV", "saving.export", LAYER, "Ctrl+E"),
        Action(
            "export_selected",
            "Export Selec&ted Rows…",
            "Write only the selected rows",
            "saving.export_selected",
            SELECTION,
        ),
        None,
        Action(
            "figure",
            "Save Active Map as &Figure…",
            "PNG, SVG or PDF, with legend and scale bar",
            "publishing.save_map",
            MAP,
        ),
        Action(
            "figure_all",
            "Save All Maps as Fi&gure…",
            "The whole grid as PNG, SVG or PDF",
            "publishing.save_maps",
            MAP,
            "Ctrl+Shift+E",
        ),
        Action("report", "Write Re&port…", "One web page with maps, agreement and validity", "publishing.report", ONE),
        None,
        Action("close", "&Close", "Close the layer", "opening.close", LAYER, "Ctrl+Shift+W"),
        Action("quit", "&Quit", "Leave geomatch", "opening.leave", None, "Ctrl+Q"),
    ],
    "&Edit": [
        Action("undo", "&Undo", "Take back the last change to variables", "editing.undo", UNDO, "Ctrl+Z", "undo"),
        Action("redo", "&Redo", "Make that change again", "editing.redo", REDO, "Ctrl+Shift+Z", "redo"),
        None,
        Action(
            "copy_rows",
            "&Copy Rows",
            "Copy the selected rows, or all, for a spreadsheet",
            "editing.copy_rows",
            LAYER,
            "Ctrl+C",
        ),
        Action("copy_map", "Copy Active &Map", "Copy it as a picture", "publishing.copy_map", MAP, "Ctrl+Shift+C"),
        Action("copy_maps", "Copy &All Maps", "Copy the grid as a picture", "publishing.copy_maps", MAP),
        None,
        Action(
            "find", "&Find in Table", "Go to the next row that holds a text or number", "viewing.find", LAYER, "Ctrl+F"
        ),
        Action(
            "variables", "New &Variables…", "See how each was made, and rename or delete it", "editing.variables", NEW
        ),
    ],
    "&Select": [
        _tool("rectangle", "Drag to select, and drag the outline to brush. Shift adds, Ctrl subtracts", "R"),
        _tool("circle", "Drag from the centre to select. Shift adds, Ctrl subtracts", "C"),
        _tool("lasso", "Draw around shapes to select. Shift adds, Ctrl subtracts", "L"),
        None,
        Action("select_all", "&All", "Select every row", "selecting.select_all", LAYER, "Ctrl+A"),
        Action("invert", "&Invert", "Select the others", "selecting.invert", LAYER, "Ctrl+I", "invert"),
        Action("clear", "Cl&ear", "Select nothing", "selecting.clear", SELECTION, "Esc", "clear"),
        Action(
            "by_value", "By &Value…", "Select rows by a column's values", "selecting.by_value", LAYER, "Ctrl+Shift+F"
        ),
        Action(
            "neighbours",
            "Add &Neighbours",
            "Add the neighbours of the selected shapes",
            "selecting.neighbours",
            MAPPED_SELECTION,
            "Ctrl+Shift+N",
        ),
        None,
        Action(
            "save_selection",
            "&Save as Variable…",
            "Write 1 for the selected rows and 0 for the others",
            "selecting.save",
            SELECTION,
        ),
    ],
    "&Map": [
        Action("add_map", "&Add Map", "Add a linked map", "mapping.add", ROOM, "Ctrl+N", "add-map"),
        Action("close_map", "&Close Map", "Close the active map", "mapping.close", SPARE, "Ctrl+W"),
        Action(
            "quantiles", "&Quantile Map…", "Map a numeric variable in five classes", "mapping.quantiles", MAPPED_NUMBERS
        ),
        None,
        _tool("pan", "Drag to pan. So do the middle button, and Space with a drag", "P"),
        Action(
            "zoom_in", "Zoom &In", "The wheel zooms at the pointer", "mapping.zoom", MAP, "Ctrl+=", arguments=("in",)
        ),
        Action(
            "zoom_out", "Zoom &Out", "The wheel zooms at the pointer", "mapping.zoom", MAP, "Ctrl+-", arguments=("out",)
        ),
        Action(
            "zoom_layer", "Zoom to &Layer", "Show the whole layer", "mapping.zoom_to_layer", MAP, "Ctrl+0", "zoom-layer"
        ),
        Action(
            "zoom_selection",
            "Zoom to &Selection",
            "Show the selected shapes",
            "mapping.zoom_to_selection",
            MAPPED_SELECTION,
            "Ctrl+Shift+0",
            "zoom-selection",
        ),
        Action(
            "linked",
            "Lin&k Pan and Zoom",
            "Move all maps together",
            "mapping.toggle_linked",
            MAP,
            "Ctrl+L",
            "link",
            lambda w: w.is_open and _state(w).linked,
        ),
        None,
        Action(
            "matched",
            "&Match Colours",
            "Clusters that overlap the reference's share its colours",
            "mapping.toggle_matched",
            LAYER,
            checked=lambda w: w.is_open and _state(w).matched,
        ),
        Action(
            "reference",
            "Use as Colour &Reference",
            "Other maps take their colours from the active one",
            "mapping.use_as_reference",
            CLUSTER_MAP,
        ),
        ("Pal&ette", [_palette(name) for name in PALETTES]),
        Action(
            "style",
            "&Name and Colour Clusters…",
            "Also marks a label as not clustered",
            "mapping.edit_clusters",
            CLUSTER_MAP,
        ),
        Action(
            "borders", "&Borders…", "Draw another indicator's borders on the active map", "mapping.borders", MAPPED_ONE
        ),
        Action(
            "faded",
            "&Fade Weak Memberships",
            "Fade shapes whose top membership is weak",
            "mapping.toggle_faded",
            FUZZY_MAP,
            checked=lambda w: w.is_open and w.session.active.faded,
        ),
        Action(
            "swap",
            "S&wap Direction",
            "Run the disagreement the other way",
            "mapping.swap",
            DISAGREEMENT_MAP,
            icon="swap",
        ),
        Action(
            "save_values",
            "Save Map as &Variable…",
            "Write the active map's values to a new variable",
            "mapping.save_values",
            VALUE_MAP,
        ),
    ],
    "&Cluster": [
        Action(
            "match",
            "Cluster &Match Map…",
            "See where a cluster of one indicator lies in another",
            "clustering.match",
            TWO,
            "Ctrl+M",
            "match",
        ),
        Action(
            "disagreement",
            "&Disagreement Map…",
            "The shapes that lie outside their cluster's best partner",
            "mapping.disagreement",
            MAPPED_TWO,
            "Ctrl+D",
        ),
        Action(
            "stability", "S&tability Map…", "How steadily each shape keeps its company", "mapping.stability", MAPPED_TWO
        ),
        None,
        Action(
            "cluster",
            "Ma&ke Clusters…",
            "k-means, hierarchical, fuzzy c-means, or regions",
            "clustering.make",
            NUMBERS,
            "Ctrl+K",
            "cluster",
        ),
        Action(
            "sweep",
            "&Sweep over k…",
            "Plot the validity indices against the number of clusters",
            "clustering.sweep",
            NUMBERS,
            "Ctrl+Shift+K",
        ),
        Action(
            "weights",
            "Spatial &Weights…",
            "Choose the neighbours, and see islands and components",
            "clustering.weights",
            LAYER,
        ),
        None,
        Action(
            "indicators",
            "Choose &Indicators…",
            "Tick the columns that are clusterings",
            "clustering.indicators",
            LAYER,
            "Ctrl+Shift+I",
        ),
        Action(
            "memberships",
            "Declare M&emberships…",
            "Take columns as one fuzzy partition",
            "clustering.memberships",
            NUMBERS,
        ),
        Action(
            "judge_on",
            "&Variables to Judge On…",
            "For profiles, validity indices and silhouettes",
            "clustering.variables",
            NUMBERS,
        ),
        Action(
            "weight_by",
            "Wei&ght Rows By…",
            "Weight agreement by a column such as population, or by area",
            "clustering.weight_by",
            LAYER,
        ),
        None,
        Action(
            "silhouette_map",
            "Sil&houette Map…",
            "How well each shape fits its cluster",
            "mapping.silhouettes",
            MAPPED_ONE,
        ),
        Action("membership_map", "Mem&bership Map…", "One fuzzy cluster's memberships", "mapping.membership", FUZZY),
    ],
    "&View": [*map(_dock, DOCKS), None, ("T&heme", [_theme(name) for name in THEMES])],
    "&Help": [
        Action("manual", "&Manual", "Open the manual", "viewing.manual", None, "F1"),
        Action("about", "&About geomatch", "The version and the samples' credits", "viewing.about"),
    ],
}

TOOLBAR = (
    "open", "save", "join", None, "undo", "redo", None, "rectangle", "circle", "lasso", "pan", None,
    "invert", "clear", None, "zoom_layer", "zoom_selection", "linked", "add_map", None, "match", "cluster", None,
    "dock_agreement", "dock_crosstab", "dock_flow", "dock_validity", "dock_table",
)  # fmt: skip
LABELLED = ("match", "cluster", "dock_agreement", "dock_crosstab", "dock_flow", "dock_validity", "dock_table")
MAP_MENU = (
    "match",
    "style",
    "reference",
    "borders",
    "faded",
    "swap",
    "save_values",
    None,
    "figure",
    "copy_map",
    None,
    "close_map",
)
# Commands that take a value, and so have no menu entry of their own.
INDIRECT = {
    "open_path": "opening.open_path",
    "drop": "opening.drop",
    "match_cluster": "clustering.match_cluster",
    "add_sweep_run": "clustering.add_sweep_run",
    "save_chart": "publishing.save_charts",
    "copy_chart": "publishing.copy_charts",
    "save_table": "publishing.save_table",
    "copy_table": "publishing.copy_table",
    "save_map_values": "mapping.save_values",
    "map_menu": "mapping.show_menu",
}
