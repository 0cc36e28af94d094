# Written by `python -m tools.generate`. Do not edit.
# ruff: noqa
# fmt: off
"""The window's maps and charts as matplotlib figures."""

from geomatch.api.plots.comparing import agreement
from geomatch.api.plots.maps import boundary_silhouettes
from geomatch.api.plots.comparing import chance
from geomatch.api.plots.maps import colocation
from geomatch.api.plots.comparing import crosstab
from geomatch.api.plots.maps import disagreement
from geomatch.api.plots.together import figure
from geomatch.api.plots.comparing import flow
from geomatch.api.plots.maps import maps
from geomatch.api.plots.maps import match
from geomatch.api.plots.maps import means
from geomatch.api.plots.maps import memberships
from geomatch.api.plots.describing import outcomes
from geomatch.api.plots.describing import profiles
from geomatch.api.plots.maps import quantiles
from geomatch.api.plots.trusting import robustness
from geomatch.api.plots.describing import scatter
from geomatch.api.plots.trusting import silhouettes
from geomatch.api.plots.maps import splitting
from geomatch.api.plots.maps import stability
from geomatch.api.plots.trusting import sweep

__all__ = ["agreement", "boundary_silhouettes", "chance", "colocation", "crosstab", "disagreement", "figure", "flow", "maps", "match", "means", "memberships", "outcomes", "profiles", "quantiles", "robustness", "scatter", "silhouettes", "splitting", "stability", "sweep"]


def __dir__() -> list[str]:
    return __all__
