"""The figures that say which clustering to trust: silhouettes, sweeps and robustness."""

from typing import Annotated, Literal, Unpack, get_args

import pandas as pd
from matplotlib.figure import Figure

from geomatch.analysis.robustness import last_rerun
from geomatch.api.declaring import is_given, plot
from geomatch.api.options import Indicator, Memberships, Option, OwnVariables, Standardize
from geomatch.api.plots.options import OF_MAPS, FigureOptions
from geomatch.api.plots.paper import Plot
from geomatch.api.settings import SweepSettings, Variables, needs_shapes, settings_in
from geomatch.api.source import Data
from geomatch.api.verbs.sweep import SweptK, result_in, swept
from geomatch.core.errors import GeomatchError, listed
from geomatch.document.charts import RobustnessChart, SilhouetteChart, SweepChart
from geomatch.maps.robustness import LastingBordersMap, RobustnessMap
from geomatch.maps.silhouettes import SilhouetteMap
from geomatch.render.charts.drawing import Drawn
from geomatch.render.charts.specs import sweep_chart
from geomatch.steps.robustness import Rerun

RobustnessKind = Literal["clusters", "rows", "borders"]


class SweepPlotOptions(SweepSettings, FigureOptions, total=False):
    """What `plot.sweep` takes by keyword."""


@plot()
def silhouettes(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    memberships: Memberships = None,
    generalised: Annotated[bool, Option("", "Show gSil, from all memberships.")] = False,
    as_map: Annotated[bool, Option("", "Map each row's silhouette.")] = False,
    standardize: Standardize = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """The silhouette plot or, with `as_map`, each row's silhouette on the map."""
    figure = Plot(data, options, named=[[indicator]], geometry=as_map)
    column = figure.clustering(indicator, memberships)
    figure.source.judge_on(variables, standardize)
    measure: Literal["sil", "gsil"] = "gsil" if generalised else "sil"
    return figure.draw(SilhouetteMap(column, measure) if as_map else SilhouetteChart(column, measure))


@plot(without=OF_MAPS | {"start"})
def sweep(
    data: Data | None = None,
    method: Annotated[str | None, Option("M", "The method to sweep now. Default: the document's last sweep.")] = None,
    variables: Variables = (),
    k: SweptK = None,
    **options: Unpack[SweepPlotOptions],
) -> Figure:
    """Each index against k: of the result of `geomatch.sweep`, of a document's last sweep, or of a `method` run now.

    A sweep over compactness is drawn as fit against shape.
    """
    settings = {**settings_in(options), "variables": variables if len(variables) else None, "k": k}
    if method is None and (unused := [name for name, value in settings.items() if is_given(value)]):
        raise GeomatchError(f"`{unused[0]}=` has no effect without `method=`.")
    if method is None and isinstance(data, pd.DataFrame):
        chart = sweep_chart(result_in(data))
        return Plot(data.reset_index(), options, geometry=False).draw(Drawn(chart))
    figure = Plot(data, options, geometry=method is not None and needs_shapes(method))
    if method is not None:
        swept(figure, {**settings, "method": method})
    return figure.draw(SweepChart())


@plot()
def robustness(
    data: Data | None = None,
    indicator: Indicator = None,
    *,
    kind: Annotated[
        RobustnessKind,
        Option(
            "clusters|rows|borders",
            "A chart of the clusters' scores, a map of the rows' scores, or a map of the borders.",
        ),
    ] = "clusters",
    **options: Unpack[FigureOptions],
) -> Figure:
    """The scores of the `clusters` beside those of noise, or a map of the `rows`' scores or of the lasting `borders`.

    It shows the document's last robustness step on the indicator, and runs one if there is none.
    """
    if kind not in get_args(RobustnessKind):
        raise GeomatchError(f"There is no kind “{kind}”. Choose from {listed(get_args(RobustnessKind))}.")
    figure = Plot(data, options, named=[[indicator]])
    column = figure.clustering(indicator)
    entry = last_rerun(figure.document, column) or figure.do(Rerun(column))[0]
    if kind == "rows":
        return figure.draw(RobustnessMap(entry.made[0]))
    if kind == "borders":
        return figure.draw(LastingBordersMap(entry.made[0], column))
    return figure.draw(RobustnessChart(column))
