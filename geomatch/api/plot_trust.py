"""The figures of `geomatch.plot` that say whether a result holds: chance, robustness and boundary silhouettes."""

from typing import Literal, Unpack

from matplotlib.figure import Figure

from geomatch.api.given import Data, Names
from geomatch.api.plotting import Plot, PlotOptions
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError, listed
from geomatch.render.charts.chance import pair_chart
from geomatch.render.charts.robustness import robustness_chart
from geomatch.steps.robustness import Rerun
from geomatch.workspace.maps.boundary import BoundaryMap
from geomatch.workspace.maps.robustness import LastingBordersMap, RobustnessMap
from geomatch.workspace.robustness import Robustness

_KINDS = ("clusters", "rows", "borders")


def chance(
    data: Data | None,
    a: str,
    b: str,
    *,
    index: str = "ari",
    weight_by: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The histogram of what chance gives two indicators, with the value of their `index` marked."""
    plot = Plot(data, options, named=[[a, b]])
    pair = plot.document.find(a), plot.document.find(b)
    return plot.charts(pair_chart(plot.document, pair, index, plot.source.weighting(weight_by), plot.progress))


def robustness(
    data: Data | None,
    indicator: str | None = None,
    *,
    kind: Literal["clusters", "rows", "borders"] = "clusters",
    **options: Unpack[PlotOptions],
) -> Figure:
    """The scores of the `clusters` beside those of noise, or a map of the `rows`' scores or of the lasting `borders`.

    It shows the document's last robustness step on the indicator, and runs one if there is none.
    """
    if kind not in _KINDS:
        raise GeomatchError(f"There is no kind “{kind}”. Choose from {listed(_KINDS)}.")
    plot = Plot(data, options, named=[indicator and [indicator]])
    column, document = partition_of(plot.source, indicator, None, None), plot.document
    done = [
        entry
        for entry in document.state.history
        if isinstance(entry.step, Rerun)
        and entry.step.indicator is column
        and all(map(document.has, entry.made))
        and not entry.outdated
    ]
    entry = done[-1] if done else plot.source.do(Rerun(column))
    assert isinstance(entry.outcome, Robustness)
    if kind == "clusters":
        return plot.charts(robustness_chart(plot.document, entry.outcome))
    return plot.maps([RobustnessMap(entry.made[0]) if kind == "rows" else LastingBordersMap(entry.made[0], column)])


def boundary_silhouettes(
    data: Data | None,
    indicator: str | None = None,
    variables: Names | None = None,
    *,
    standardize: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The map of how well each shape on a border fits its cluster, against the clusters that it touches."""
    plot = Plot(data, options, named=[indicator and [indicator]])
    column = partition_of(plot.source, indicator, None, None)
    plot.source.judge_on(variables, standardize)
    return plot.maps([BoundaryMap(column)])
