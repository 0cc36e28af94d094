"""The charts of how clusterings agree and differ."""

from typing import Annotated, Unpack

from matplotlib.figure import Figure

from geomatch.analysis.comparison import indicators_or_default
from geomatch.api.declaring import plot
from geomatch.api.labelling import tell_of_common_words
from geomatch.api.options import (
    MAPS,
    BySimilarity,
    Chance,
    Draws,
    Indicators,
    Names,
    Option,
    Origin,
    PlotOptions,
    Shares,
    Target,
    WeightBy,
)
from geomatch.api.plots.paper import Plot
from geomatch.api.source import Data
from geomatch.api.verbs.compare import WHICH_INDICES, RankAgainst, agreement_of, ranking_of
from geomatch.core.errors import listed
from geomatch.maps.colours import side_by_side
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.chance import pair_chart
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.flow import flow_chart
from geomatch.render.charts.ranking import ranking_chart
from geomatch.stats.chance import CHANCE_INDICES


@plot(without=MAPS)
def agreement(
    data: Data | None = None,
    indicators: Indicators = None,
    *,
    indices: Annotated[Names | None, WHICH_INDICES] = None,
    reference: RankAgainst = None,
    weight_by: WeightBy = None,
    by_similarity: BySimilarity = False,
    chance: Chance = False,
    draws: Draws = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """A heat map of each of the `indices`, or on `ax` of the first. With `reference`, a ranking in dots.

    With `chance`, a pair is filled if it is beyond chance, hatched if it is not distinguishable from chance, and hollow
    if it could not be tested.
    """
    chance = chance or draws is not None
    figure = Plot(data, options, named=[indicators, [reference]], geometry=chance, weight_by=weight_by)
    if reference is None:
        pairs = agreement_of(figure, indicators, indices or None, by_similarity, chance, draws).comparison
        charts = [agreement_chart(pairs, index) for index in pairs.matrices]
    else:
        ranked = ranking_of(figure, reference, indicators, indices or None, by_similarity, chance, draws).ranking
        charts = [ranking_chart(ranked, index) for index in ranked.first.matrices]
    return figure.charts(*(charts if indices or figure.axes is None else charts[:1]))


@plot(without=MAPS)
def chance(
    data: Data | None = None,
    a: Annotated[str, Option("A", "One of the pair.", required=True)] = "",
    b: Annotated[str, Option("B", "The other.", required=True)] = "",
    *,
    index: Annotated[str, Option("INDEX", f"One of {listed(CHANCE_INDICES)}.")] = "ari",
    weight_by: WeightBy = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The histogram of what chance gives two indicators, with the value of their `index` marked."""
    figure = Plot(data, options, named=[[a, b]], weight_by=weight_by)
    pair = figure.document.find(a), figure.document.find(b)
    return figure.charts(pair_chart(figure.document, pair, index, figure.weighting, figure.progress))


@plot(without=MAPS)
def crosstab(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    *,
    values: Shares = "counts",
    weight_by: WeightBy = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The cross-table as a heat map."""
    figure = Plot(data, options, named=[[origin, target]], geometry=False, weight_by=weight_by)
    pair = figure.document.find(origin), figure.document.find(target)
    tell_of_common_words(figure.source, pair)
    return figure.charts(crosstab_chart(side_by_side(figure.document, pair), *pair, values, figure.weighting))


@plot(without=MAPS)
def flow(data: Data | None = None, indicators: Indicators = None, **options: Unpack[PlotOptions]) -> Figure:
    """Ribbons from the clusters of each indicator to those of the next, in the colours that `maps` gives them."""
    figure = Plot(data, options, named=[indicators], geometry=False)
    columns = indicators_or_default(figure.document, indicators, 2, "A flow diagram")
    tell_of_common_words(figure.source, columns)
    return figure.charts(flow_chart(side_by_side(figure.document, columns), columns))
