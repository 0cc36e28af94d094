"""The charts of how clusterings agree and differ."""

from dataclasses import replace
from typing import Annotated, Unpack

from matplotlib.figure import Figure

from geomatch.analysis.comparison import indicators_or_default
from geomatch.api.declaring import plot
from geomatch.api.labelling import tell_of_common_words
from geomatch.api.options import (
    BySimilarity,
    Chance,
    Draws,
    Indicators,
    Names,
    Option,
    Origin,
    Shares,
    Target,
    WeightBy,
)
from geomatch.api.plots.options import OF_MAPS, FigureOptions
from geomatch.api.plots.paper import Plot
from geomatch.api.source import Data
from geomatch.api.verbs.compare import WHICH_INDICES, RankAgainst, agreement_of, ranking_of
from geomatch.core.errors import listed
from geomatch.document.charts import AgreementChart, ChanceChart, CrosstabChart, FlowChart
from geomatch.stats.chance import CHANCE_INDICES


@plot(without=OF_MAPS)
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
    **options: Unpack[FigureOptions],
) -> Figure:
    """A heat map of each of the `indices`, or on `ax` of the first. With `reference`, a ranking in dots.

    With `chance`, a pair is filled if it is beyond chance, hatched if it is not distinguishable from chance, and hollow
    if it could not be tested.
    """
    chance = chance or draws is not None
    figure = Plot(data, options, named=[indicators, [reference]], geometry=chance, weight_by=weight_by)
    if reference is None:
        pairs = agreement_of(figure, indicators, indices or None, by_similarity, chance, draws).comparison
    else:
        pairs = ranking_of(figure, reference, indicators, indices or None, by_similarity, chance, draws).ranking.first
    chart = AgreementChart(
        tuple(figure.columns(indicators)),
        indices=tuple(pairs.matrices),
        reference=figure.document.find(reference) if reference else None,
        by_similarity=by_similarity,
        chance=chance,
        draws=draws,
    )
    shown = chart.indices if indices or figure.axes is None else chart.indices[:1]
    return figure.draw(*(replace(chart, index=index) for index in shown))


@plot(without=OF_MAPS)
def chance(
    data: Data | None = None,
    a: Annotated[str, Option("A", "One of the pair.", required=True)] = "",
    b: Annotated[str, Option("B", "The other.", required=True)] = "",
    *,
    index: Annotated[str, Option("INDEX", f"One of {listed(CHANCE_INDICES)}.")] = "ari",
    weight_by: WeightBy = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """The histogram of what chance gives two indicators, with the value of their `index` marked."""
    figure = Plot(data, options, named=[[a, b]], weight_by=weight_by)
    pair = figure.document.find(a), figure.document.find(b)
    return figure.draw(ChanceChart(*pair, index))


@plot(without=OF_MAPS)
def crosstab(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    *,
    values: Shares = "counts",
    weight_by: WeightBy = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """The cross-table as a heat map."""
    figure = Plot(data, options, named=[[origin, target]], weight_by=weight_by)
    pair = figure.document.find(origin), figure.document.find(target)
    tell_of_common_words(figure.source, pair)
    figure.colour_together(pair)
    return figure.draw(CrosstabChart(*pair, values))


@plot(without=OF_MAPS)
def flow(data: Data | None = None, indicators: Indicators = None, **options: Unpack[FigureOptions]) -> Figure:
    """Ribbons from the clusters of each indicator to those of the next, in the colours that `maps` gives them."""
    figure = Plot(data, options, named=[indicators])
    columns = indicators_or_default(figure.document, indicators, 2, "A flow diagram")
    tell_of_common_words(figure.source, columns)
    figure.colour_together(columns)
    return figure.draw(FlowChart(tuple(columns)))
