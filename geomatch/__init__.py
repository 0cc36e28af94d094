# Written by `python -m tools.generate`. Do not edit.
# ruff: noqa
# fmt: off
"""Compare clusterings of one map.

Each name is imported when first used, so that starting is quick and loads no Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from geomatch.core.errors import GeomatchError

__all__ = ["Document", "GeomatchError", "classify", "cluster", "colocation", "colours", "compare", "crosstab", "disagreement", "dissolve", "explore", "figures", "history", "hotspots", "match", "neighbours", "open", "overlay", "partners", "plot", "profile", "read", "renumber", "report", "robustness", "save", "splitting", "stability", "sweep", "tables", "validate", "view"]
_MODULES = {
    "Document": "geomatch.api.document",
    "classify": "geomatch.api.verbs.classify",
    "cluster": "geomatch.api.verbs.cluster",
    "colocation": "geomatch.api.verbs.differences",
    "colours": "geomatch.api.verbs.differences",
    "compare": "geomatch.api.verbs.compare",
    "crosstab": "geomatch.api.verbs.differences",
    "disagreement": "geomatch.api.verbs.differences",
    "dissolve": "geomatch.api.verbs.boundaries",
    "explore": "geomatch.api.verbs.explore",
    "figures": "geomatch.api.verbs.figures",
    "history": "geomatch.api.verbs.history",
    "hotspots": "geomatch.api.generated.step_verbs",
    "match": "geomatch.api.verbs.match",
    "neighbours": "geomatch.api.verbs.neighbours",
    "open": "geomatch.api.verbs.files",
    "overlay": "geomatch.api.verbs.boundaries",
    "partners": "geomatch.api.verbs.differences",
    "profile": "geomatch.api.verbs.profile",
    "read": "geomatch.api.verbs.files",
    "renumber": "geomatch.api.generated.step_verbs",
    "report": "geomatch.api.verbs.report",
    "robustness": "geomatch.api.verbs.robustness",
    "save": "geomatch.api.verbs.files",
    "splitting": "geomatch.api.verbs.differences",
    "stability": "geomatch.api.verbs.differences",
    "sweep": "geomatch.api.verbs.sweep",
    "tables": "geomatch.api.verbs.tables",
    "validate": "geomatch.api.verbs.validate",
    "view": "geomatch.gui.viewer",
}

if TYPE_CHECKING:
    from geomatch import plot
    from geomatch.api.document import Document
    from geomatch.api.verbs.classify import classify
    from geomatch.api.verbs.cluster import cluster
    from geomatch.api.verbs.differences import colocation
    from geomatch.api.verbs.differences import colours
    from geomatch.api.verbs.compare import compare
    from geomatch.api.verbs.differences import crosstab
    from geomatch.api.verbs.differences import disagreement
    from geomatch.api.verbs.boundaries import dissolve
    from geomatch.api.verbs.explore import explore
    from geomatch.api.verbs.figures import figures
    from geomatch.api.verbs.history import history
    from geomatch.api.generated.step_verbs import hotspots
    from geomatch.api.verbs.match import match
    from geomatch.api.verbs.neighbours import neighbours
    from geomatch.api.verbs.files import open
    from geomatch.api.verbs.boundaries import overlay
    from geomatch.api.verbs.differences import partners
    from geomatch.api.verbs.profile import profile
    from geomatch.api.verbs.files import read
    from geomatch.api.generated.step_verbs import renumber
    from geomatch.api.verbs.report import report
    from geomatch.api.verbs.robustness import robustness
    from geomatch.api.verbs.files import save
    from geomatch.api.verbs.differences import splitting
    from geomatch.api.verbs.differences import stability
    from geomatch.api.verbs.sweep import sweep
    from geomatch.api.verbs.tables import tables
    from geomatch.api.verbs.validate import validate
    from geomatch.gui.viewer import view
else:
    def __getattr__(name):
        if name == "plot":
            return import_module("geomatch.plot")
        if name not in _MODULES:
            raise AttributeError(f"module 'geomatch' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
