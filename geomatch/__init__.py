"""Compare clusterings of one map. Each name is imported when first used, so that starting is quick and loads no Qt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from geomatch.errors import GeomatchError

if TYPE_CHECKING:
    from geomatch.api import plot
    from geomatch.api.boundaries import dissolve, overlay, splitting
    from geomatch.api.cluster import cluster
    from geomatch.api.compare import compare
    from geomatch.api.differences import colours, crosstab, disagreement, partners, profiles, stability
    from geomatch.api.document import Document, open
    from geomatch.api.history import history
    from geomatch.api.match import match
    from geomatch.api.neighbours import neighbours
    from geomatch.api.profile import profile
    from geomatch.api.renumber import renumber
    from geomatch.api.report import report
    from geomatch.api.robustness import robustness
    from geomatch.api.save import read, save
    from geomatch.api.sweep import sweep
    from geomatch.api.validate import validate
    from geomatch.gui.viewer import view

__all__ = [
    "Document", "GeomatchError", "cluster", "colours", "compare", "crosstab", "disagreement", "dissolve", "history",
    "match", "neighbours", "open", "overlay", "partners", "plot", "profile", "profiles", "read", "renumber",
    "report", "robustness", "save", "splitting", "stability", "sweep", "validate", "view",
]  # fmt: skip

_ELSEWHERE = {
    "Document": "api.document",
    "dissolve": "api.boundaries",
    "open": "api.document",
    "overlay": "api.boundaries",
    "read": "api.save",
    "splitting": "api.boundaries",
    "view": "gui.viewer",
} | dict.fromkeys(["colours", "crosstab", "disagreement", "partners", "profiles", "stability"], "api.differences")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'geomatch' has no attribute {name!r}")
    module = import_module(f"geomatch.{_ELSEWHERE.get(name, f'api.{name}')}")
    return module if name == "plot" else getattr(module, name)


def __dir__() -> list[str]:
    return __all__
