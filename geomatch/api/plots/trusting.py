"""The figures that say which clustering to trust: silhouettes, sweeps and robustness."""

from typing import Annotated, Literal, Unpack, get_args

import pandas as pd
from matplotlib.figure import Figure

from geomatch.analysis import scoring
from geomatch.api.declaring import is_given, plot
from geomatch.api.options import MAPS, Indicator, Memberships, Option, OwnVariables, PlotOptions, Standardize
from geomatch.api.plots.paper import Plot
from geomatch.api.settings import SweepSettings, Variables, needs_shapes, settings_in
from geomatch.api.source import Data
from geomatch.api.verbs.sweep import SweptK, result_in, swept
from geomatch.core.errors import GeomatchError, listed
from geomatch.document.document import Document
from geomatch.maps.robustness import LastingBordersMap, RobustnessMap
from geomatch.maps.silhouettes import SilhouetteMap
from geomatch.render.charts.robustness import robustness_chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.charts.tradeoff import tradeoff_chart
from geomatch.results.sweep import CompactnessResult, SweepResult
from geomatch.steps.robustness import Rerun
from geomatch.steps.sweep import Sweep
from geomatch.steps.tradeoff import SweepCompactness

RobustnessKind = Literal["clusters", "rows", "borders"]


class SweepPlotOptions(SweepSettings, PlotOptions, total=False):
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
    **options: Unpack[PlotOptions],
) -> Figure:
    """The silhouette plot or, with `as_map`, each row's silhouette on the map."""
    figure = Plot(data, options, named=[[indicator]], geometry=as_map)
    column = figure.clustering(indicator, memberships)
    figure.source.judge_on(variables, standardize)
    document = figure.document
    spec = SilhouetteMap(column, "gsil" if generalised else "sil")
    if as_map:
        return figure.maps([spec])
    scores = scoring.scores(document, column, scoring.needed_recipe(document, column), progress=figure.progress)
    return figure.charts(silhouette_chart(document, column, scores, spec.measure))


@plot(without=MAPS | {"start"})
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
        result = result_in(data)
        figure = Plot(data.reset_index(), options, geometry=False)
    elif method is None:
        figure = Plot(data, options, geometry=False)
        result = _last_sweep(figure.document)
    else:
        figure = Plot(data, options, geometry=needs_shapes(method))
        result = swept(figure, {**settings, "method": method})
    if isinstance(result, SweepResult):
        return figure.charts(curves_chart(result.curves, result.notes))
    return figure.charts(tradeoff_chart(result.tradeoff, result.notes))


def _last_sweep(document: Document) -> SweepResult | CompactnessResult:
    for entry in reversed(document.state.history):
        if isinstance(entry.step, Sweep | SweepCompactness):
            return entry.step.result(document, entry)
    raise GeomatchError("No sweep has been run on this layer. Run one with `method=` and `variables=`.")


@plot()
def robustness(
    data: Data | None = None,
    indicator: Indicator = None,
    *,
    kind: Annotated[
        RobustnessKind, Option("clusters|rows|borders", "The clusters' scores, or a map of the rows' or of borders.")
    ] = "clusters",
    **options: Unpack[PlotOptions],
) -> Figure:
    """The scores of the `clusters` beside those of noise, or a map of the `rows`' scores or of the lasting `borders`.

    It shows the document's last robustness step on the indicator, and runs one if there is none.
    """
    if kind not in get_args(RobustnessKind):
        raise GeomatchError(f"There is no kind “{kind}”. Choose from {listed(get_args(RobustnessKind))}.")
    figure = Plot(data, options, named=[[indicator]])
    column = figure.clustering(indicator)
    document = figure.document
    reruns = [
        entry for entry in document.state.history if isinstance(entry.step, Rerun) and entry.step.indicator is column
    ]
    current = [entry for entry in reruns if not entry.outdated and all(map(document.has, entry.made))]
    entry = current[-1] if current else figure.do(Rerun(column))[0]
    if kind == "rows":
        return figure.maps([RobustnessMap(entry.made[0])])
    if kind == "borders":
        return figure.maps([LastingBordersMap(entry.made[0], column)])
    result = Rerun(column).result(figure.document, entry)
    return figure.charts(robustness_chart(figure.document, result.robustness))
