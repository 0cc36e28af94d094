"""An action is one record, declared beside its function. Menus, shortcuts, tooltips and the search are made from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from geomatch.gui.window import Window


class Section(Enum):
    """The stretches of the menus, in order: each one's menu, and its name. A name with > is a submenu.

    Stretches that follow each other share a submenu if their names differ only after a colon.
    """

    OPEN = "File", "open"
    RECENT = "File", ">Open Recent"
    SAMPLES = "File", ">Open Sample"
    ADD_DATA = "File", "add data"
    SAVE = "File", "save"
    EXPORT = "File", "export"
    FIGURES = "File", ">Figures"
    PUBLISH = "File", "publish"
    LEAVE = "File", "leave"
    UNDO = "Edit", "undo"
    COPY = "Edit", "copy"
    VARIABLES = "Edit", "variables"
    REDRAW = "Edit", "redraw"
    TOOLS = "Select", "tools"
    SELECT = "Select", "select"
    USE_SELECTION = "Select", "use"
    SUBSET = "Select", "subset"
    ADD_MAP = "Map", "add"
    VALUE_MAPS = "Map", ">Map of Values"
    JUDGING_MAPS = "Map", ">Map of Values: fit"
    ARRANGE_MAPS = "Map", "arrange"
    MOVE_MAPS = "Map", ">Order of Maps"
    ZOOM = "Map", ">Pan and Zoom"
    ACTIVE_MAP = "Map", ">Active Map"
    COLOURS = "Map", ">Colours"
    PALETTES = "Map", ">Colours: palettes"
    CONTEXT = "Map", ">Context"
    COMPARE = "Cluster", "compare"
    MAKE = "Cluster", "make"
    ANALYSE = "Cluster", "analyse"
    JUDGE = "Cluster", "judge"
    WEIGH = "Cluster", "weigh"
    SET_UP = "Cluster", ">Set Up"
    AGREEING = "View", ">Agreement"
    DIFFERING = "View", ">Differences"
    DESCRIBING = "View", ">Describe"
    TRUSTING = "View", ">Trust"
    RECORDING = "View", "recording"
    ARRANGE_VIEWS = "View", "arrange"
    THEMES = "View", ">Theme"
    HELP = "Help", "help"

    def __init__(self, menu: str, name: str) -> None:
        self.menu = menu
        self.submenu = name[1:].partition(":")[0] if name.startswith(">") else ""


@dataclass(frozen=True)
class Need:
    """What an action needs, and what a disabled one says. The need that it comes `after` is tried first."""

    met: Callable[[Window], object]
    reason: str
    after: Need | None = None

    def unmet(self, window: Window) -> str:
        """The reason why the action cannot run now, or nothing."""
        if self.after and (reason := self.after.unmet(window)):
            return reason
        return "" if self.met(window) else self.reason


@dataclass(frozen=True)
class Action:
    """`icon` names a file in resources/icons. With `on_map`, a right-click on a map offers it too.

    A lower `rank` comes earlier in its section.
    """

    name: str
    function: Callable[[Window], object]
    section: Section
    title: str
    tip: str
    needs: Need | None = None
    shortcut: str = ""
    icon: str = ""
    checked: Callable[[Window], bool] | None = None
    on_map: bool = False
    rank: int = 0

    def unmet(self, window: Window) -> str:
        """The reason why it cannot run now, or nothing."""
        return self.needs.unmet(window) if self.needs else ""

    def run(self, window: Window) -> None:
        """Do it, or say why not."""
        if reason := self.unmet(window):
            window.status.showMessage(reason, 6000)
        else:
            window.attempt(lambda: self.function(window))


def action(
    section: Section,
    title: str,
    tip: str,
    needs: Need | None = None,
    *,
    shortcut: str = "",
    icon: str = "",
    checked: Callable[[Window], bool] | None = None,
    on_map: bool = False,
    rank: int = 0,
) -> Callable[[Callable[[Window], object]], Action]:
    """Turn a function of the window into an `Action`. In `actions/` or `views/`, it is then found by itself."""

    def declare(function: Callable[[Window], object]) -> Action:
        return Action(function.__name__, function, section, title, tip, needs, shortcut, icon, checked, on_map, rank)

    return declare
