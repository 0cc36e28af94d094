"""The maps, as figures."""

from typing import Annotated, Unpack

from matplotlib.figure import Figure

from geomatch.analysis.comparison import indicators_or_default
from geomatch.analysis.profiles import needed_variables
from geomatch.api.declaring import plot
from geomatch.api.labelling import tell_of_common_words
from geomatch.api.options import (
    Clusters,
    Indicator,
    Indicators,
    Names,
    Option,
    Origin,
    OwnVariables,
    Standardize,
    Target,
    WeightBy,
)
from geomatch.api.plots.options import FigureOptions
from geomatch.api.plots.paper import Plot
from geomatch.api.source import Data
from geomatch.api.verbs.differences import Reference
from geomatch.api.verbs.match import match_step
from geomatch.maps.boundary import BoundaryMap
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colocation import ColocationMap
from geomatch.maps.colours import PALETTES
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.graded import MembershipMap, QuantileMap
from geomatch.maps.means import MeansMap
from geomatch.maps.splitting import SplitMap
from geomatch.maps.stability import StabilityMap
from geomatch.maps.themes import CLASSES

Classes = Annotated[int, Option("N", "The number of classes.")]
Matched = Annotated[bool | None, Option("", "Give matching clusters the same colour on every map.")]
Palette = Annotated[str | None, Option("|".join(PALETTES), "The colours.")]


@plot()
def maps(
    data: Data | None = None,
    indicators: Indicators = None,
    *,
    reference: Reference = None,
    matched: Matched = None,
    palette: Palette = None,
    borders: Annotated[str | None, Option("A", "Draw this indicator's borders.")] = None,
    faded: Annotated[bool, Option("", "Fade a fuzzy clustering where its top membership is weak.")] = False,
    **options: Unpack[FigureOptions],
) -> Figure:
    """Unique-values maps. The colours of several follow `reference`: the first, unless a document names another."""
    figure = Plot(data, options, named=[indicators])
    columns = indicators_or_default(figure.document, indicators, 1, "A map")
    tell_of_common_words(figure.source, columns)
    figure.colour_together(columns, reference, matched, palette)
    outlined = figure.document.find(borders) if borders else None
    return figure.draw(*(ClusterMap(column, faded, borders=outlined) for column in columns))


@plot()
def match(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    cluster: Clusters = (),
    **options: Unpack[FigureOptions],
) -> Figure:
    """The Cluster Match Map: the `target`'s labels within one `cluster` of the `origin`, or a list of them."""
    figure = Plot(data, options, named=[[origin, target]])
    (entry,) = figure.do(match_step(figure.document, origin, target, cluster))
    return figure.draw(ClusterMap(entry.made[0]))


@plot()
def disagreement(
    data: Data | None = None, origin: Origin = "", target: Target = "", **options: Unpack[FigureOptions]
) -> Figure:
    """The map of the rows outside their `origin` cluster's best partner in the `target`.

    Where the two share a legend, it shows the rows that changed, in the colour of their new label.
    """
    figure = Plot(data, options, named=[[origin, target]])
    spec = DisagreementMap(figure.document.find(origin), figure.document.find(target))
    tell_of_common_words(figure.source, [spec.origin, spec.target])
    return figure.draw(spec)


@plot()
def colocation(data: Data | None = None, indicators: Indicators = None, **options: Unpack[FigureOptions]) -> Figure:
    """The map of the rows that have one label in all the `indicators`, which must share a legend."""
    figure = Plot(data, options, named=[indicators])
    columns = indicators_or_default(figure.document, indicators, 2, "Co-location")
    return figure.draw(ColocationMap(tuple(columns)))


@plot()
def splitting(
    data: Data | None = None, origin: Origin = "", target: Target = "", **options: Unpack[FigureOptions]
) -> Figure:
    """The map of how far the `target` splits each cluster of the `origin`."""
    figure = Plot(data, options, named=[[origin, target]])
    return figure.draw(SplitMap(figure.document.find(origin), figure.document.find(target)))


@plot()
def stability(
    data: Data | None = None,
    indicators: Indicators = None,
    *,
    classes: Classes = CLASSES,
    **options: Unpack[FigureOptions],
) -> Figure:
    """The map of how alike each row's clusters are across the `indicators`."""
    figure = Plot(data, options, named=[indicators])
    columns = indicators_or_default(figure.document, indicators, 2, "Stability")
    return figure.draw(StabilityMap(tuple(columns), classes=classes))


@plot()
def quantiles(
    data: Data | None = None,
    variables: Annotated[Names, Option("X,Y", "The variables.", required=True)] = (),
    *,
    classes: Classes = CLASSES,
    **options: Unpack[FigureOptions],
) -> Figure:
    """A map of each variable, in `classes` of about as many rows."""
    figure = Plot(data, options)
    return figure.draw(*(QuantileMap(column, classes=classes) for column in figure.document.find_all(variables)))


@plot()
def means(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    classes: Classes = CLASSES,
    weight_by: WeightBy = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """A map of the clusters' means of each variable."""
    figure = Plot(data, options, named=[[indicator]], weight_by=weight_by)
    column = figure.clustering(indicator)
    chosen = needed_variables(figure.document, column, figure.columns(variables))
    return figure.draw(*(MeansMap(column, variable, figure.weighting, classes=classes) for variable in chosen))


@plot()
def memberships(
    data: Data | None = None,
    columns: Annotated[Names, Option("U1,U2", "The membership columns.", required=True)] = (),
    **options: Unpack[FigureOptions],
) -> Figure:
    """A map of each of the membership `columns`."""
    figure = Plot(data, options)
    return figure.draw(*(MembershipMap(column) for column in figure.document.find_all(columns)))


@plot()
def boundary_silhouettes(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    standardize: Standardize = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """The map of how well each shape on a border fits its cluster, against the clusters that it touches."""
    figure = Plot(data, options, named=[[indicator]])
    column = figure.clustering(indicator)
    figure.source.judge_on(variables, standardize)
    return figure.draw(BoundaryMap(column))
