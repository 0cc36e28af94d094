"""The charts of what the clusters are like."""

from typing import Annotated, Unpack

from matplotlib.figure import Figure

from geomatch.api.declaring import plot
from geomatch.api.options import Indicator, Names, Option, Outcomes, OwnVariables, WeightBy
from geomatch.api.plots.options import OF_MAPS, FigureOptions
from geomatch.api.plots.paper import Plot
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.document.charts import OutcomesChart, ProfileChart, ScatterChart
from geomatch.render.charts.profile_kinds import KINDS


@plot(without=OF_MAPS)
def profiles(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    show: Annotated[Names, Option("WHAT", f"One or more of {', '.join(KINDS)}.")] = "means",
    weight_by: WeightBy = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """The clusters' profiles."""
    figure = Plot(data, options, named=[[indicator]], weight_by=weight_by)
    column = figure.clustering(indicator)
    kinds = [
        find_name(kind, KINDS, "A profile", "view") for kind in (show.split(",") if isinstance(show, str) else show)
    ]
    return figure.draw(*(ProfileChart(column, tuple(figure.columns(variables)), kind) for kind in kinds))


@plot(without=OF_MAPS)
def outcomes(
    data: Data | None = None,
    indicator: Indicator = None,
    outcomes: Outcomes = None,
    *,
    weight_by: WeightBy = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """How much of each of the `outcomes` the clusters explain, against the chance level."""
    figure = Plot(data, options, named=[[indicator]], weight_by=weight_by)
    column = figure.clustering(indicator)
    return figure.draw(OutcomesChart(column, tuple(figure.columns(outcomes))))


@plot(without=OF_MAPS)
def scatter(
    data: Data | None = None,
    x: Annotated[
        str | None, Option("X", "The horizontal axis. Default: the first principal component.", needs="y")
    ] = None,
    y: Annotated[
        str | None, Option("Y", "The vertical axis. Default: the second principal component.", needs="x")
    ] = None,
    indicator: Indicator = None,
    *,
    variables: OwnVariables = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """`y` against `x`, in the colours of an `indicator`. Without them, the first two components of the `variables`."""
    figure = Plot(data, options, named=[[indicator]], geometry=False)
    document = figure.document
    column = document.find(indicator) if indicator else next(iter(document.state.indicators), None)
    chosen = figure.columns(variables)
    if x is not None and chosen:
        raise GeomatchError("Give either `x=` and `y=`, or `variables=` for their principal components.")
    if x is not None:
        return figure.draw(ScatterChart(column, document.find(x), document.find(y)))
    return figure.draw(ScatterChart(column, variables=tuple(chosen)))
