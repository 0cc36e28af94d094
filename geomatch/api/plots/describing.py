"""The charts of what the clusters are like."""

from typing import Annotated, Unpack

from matplotlib.figure import Figure

from geomatch.analysis import outcomes as judging
from geomatch.analysis import scoring
from geomatch.analysis.profiles import needed_variables, profile
from geomatch.analysis.scatter import scatter_of
from geomatch.api.declaring import plot
from geomatch.api.options import MAPS, Indicator, Names, Option, Outcomes, OwnVariables, PlotOptions, WeightBy
from geomatch.api.plots.paper import Plot
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.document.recipe import Recipe
from geomatch.maps.base import PlainMap, theme
from geomatch.maps.clusters import ClusterMap
from geomatch.render.charts.outcomes import outcome_chart
from geomatch.render.charts.profile_kinds import KINDS, profile_chart_of
from geomatch.render.scatter_figure import scatter_panel
from geomatch.results.legends import scatter_tables


@plot(without=MAPS)
def profiles(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    show: Annotated[Names, Option("WHAT", f"One or more of {', '.join(KINDS)}.")] = "means",
    weight_by: WeightBy = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The clusters' profiles."""
    figure = Plot(data, options, named=[[indicator]], geometry=False, weight_by=weight_by)
    document = figure.document
    column = figure.clustering(indicator)
    kinds = [
        find_name(kind, KINDS, "A profile", "view") for kind in (show.split(",") if isinstance(show, str) else show)
    ]
    chosen = needed_variables(document, column, figure.columns(variables))
    described = profile(document, column, chosen, figure.weighting, figure.progress)
    charts = [profile_chart_of(document, described, kind, named="descriptions" not in kinds) for kind in kinds]
    return figure.charts(*charts)


@plot(without=MAPS)
def outcomes(
    data: Data | None = None,
    indicator: Indicator = None,
    outcomes: Outcomes = None,
    *,
    weight_by: WeightBy = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """How much of each of the `outcomes` the clusters explain, against the chance level."""
    figure = Plot(data, options, named=[[indicator]], weight_by=weight_by)
    column = figure.clustering(indicator)
    chosen = figure.columns(outcomes) or judging.chosen_outcomes(figure.document)
    if not chosen:
        raise GeomatchError("There is no outcome to show. Name some with `outcomes=`.")
    return figure.charts(
        outcome_chart(judging.outcomes(figure.document, column, chosen, figure.weighting, figure.progress))
    )


@plot(without=MAPS)
def scatter(
    data: Data | None = None,
    x: Annotated[str | None, Option("X", "Across. Default: the first principal component.", needs="y")] = None,
    y: Annotated[str | None, Option("Y", "Up. Default: the second principal component.", needs="x")] = None,
    indicator: Indicator = None,
    *,
    variables: OwnVariables = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """`y` against `x`, in the colours of an `indicator`. Without them, the first two components of the `variables`."""
    figure = Plot(data, options, named=[[indicator]], geometry=False)
    document = figure.document
    column = document.find(indicator) if indicator else next(iter(document.state.indicators), None)
    chosen = figure.columns(variables)
    if x is not None and chosen:
        raise GeomatchError("Give either `x=` and `y=`, or `variables=` for their principal components.")
    if x is not None:
        points = scatter_of(document, (document.find(x), document.find(y)), None, figure.progress)
    elif chosen:
        points = scatter_of(document, (1, 2), Recipe(tuple(chosen)), figure.progress)
    else:
        recipe = scoring.usable_recipe(document, column) if column else None
        points = scatter_of(document, (1, 2), recipe, figure.progress)
    colouring = theme(document, ClusterMap(column) if column else PlainMap(), figure.progress)
    panel = scatter_panel(points, colouring, figure.selected)
    return figure.draw([panel], lambda: scatter_tables(points, colouring))
