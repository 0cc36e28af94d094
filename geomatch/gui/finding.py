"""Finding the actions and views, so that adding one touches no other file."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from geomatch.gui.action import Action
from geomatch.gui.views.base import Question, View


@cache
def _modules() -> list[ModuleType]:
    return [
        import_module(f"{package.__name__}.{module.name}")
        for package in map(import_module, ("geomatch.gui.actions", "geomatch.gui.views"))
        for module in iter_modules(package.__path__)
    ]


def actions() -> list[Action]:
    """Those in `actions/` and `views/`, alone or in a list, by rank, by file and as they stand in it."""
    found: dict[Action, None] = {}
    for module in _modules():
        for value in vars(module).values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Action) and _home(item) == module.__name__:
                    found[item] = None
    return sorted(found, key=lambda action: action.rank)


def _home(action: Action) -> str:
    return getattr(action.function, "func", action.function).__module__


def views() -> list[type[View[Any]]]:
    """The classes in `views/` that declare a `listing`, by question and then by rank."""
    found = {
        value
        for module in _modules()
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, View) and "listing" in vars(value)
    }
    return sorted(
        found, key=lambda view: (list(Question).index(view.listing.question), view.listing.rank, view.__name__)
    )
