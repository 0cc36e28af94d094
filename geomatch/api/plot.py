"""The window's maps and charts as matplotlib figures.

Each takes `figsize` in inches or `width` in mm, `title`, `ax` where it draws one panel, and `selected`, a boolean for
each row. `docs/figures.md` has the other options.
"""

from typing import Unpack

import pandas as pd
from matplotlib.figure import Figure

from geomatch.api.cluster import Ks
from geomatch.api.compare import compared
from geomatch.api.given import Data, Names, wants_area
from geomatch.api.match import match_step
from geomatch.api.plot_trust import boundary_silhouettes as boundary_silhouettes
from geomatch.api.plot_trust import chance as chance
from geomatch.api.plot_trust import robustness as robustness
from geomatch.api.plotting import Paper, Plot, PlotOptions, curves_of
from geomatch.api.source import load
from geomatch.api.sweep import swept
from geomatch.api.tradeoff import traded, tradeoff_of
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError
from geomatch.names import find_name
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.flow import flow_chart
from geomatch.render.charts.outcomes import outcome_chart
from geomatch.render.charts.portrait import KINDS, portrait_chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.charts.tradeoff import tradeoff_chart
from geomatch.render.figures import chart_panel
from geomatch.render.scatter_figure import scatter_panel
from geomatch.steps.tradeoff import several_values
from geomatch.workspace import outcomes as judging
from geomatch.workspace import scoring
from geomatch.workspace.colours import PALETTES, side_by_side
from geomatch.workspace.comparison import indicators_or_default
from geomatch.workspace.curves import Curves
from geomatch.workspace.maps.base import PlainMap, theme
from geomatch.workspace.maps.clusters import ClusterMap
from geomatch.workspace.maps.disagreement import DisagreementMap
from geomatch.workspace.maps.graded import MembershipMap, QuantileMap
from geomatch.workspace.maps.means import MeansMap
from geomatch.workspace.maps.silhouettes import SilhouetteMap
from geomatch.workspace.maps.splitting import SplitMap
from geomatch.workspace.maps.stability import StabilityMap
from geomatch.workspace.profiles import needed_variables, profile
from geomatch.workspace.recipe import Recipe
from geomatch.workspace.scatter import scatter_of
from geomatch.workspace.themes import CLASSES
from geomatch.workspace.tradeoff import Tradeoff


def maps(
    data: Data | None = None,
    indicators: Names | None = None,
    *,
    reference: str | None = None,
    matched: bool | None = None,
    palette: str | None = None,
    borders: str | None = None,
    faded: bool = False,
    **options: Unpack[PlotOptions],
) -> Figure:
    """Unique-values maps. The colours of several follow `reference`: the first, unless a document names another."""
    plot = Plot(data, options, named=[indicators])
    columns = indicators_or_default(plot.document, indicators, 1, "A map")
    document = side_by_side(plot.document, columns)
    state = document.state
    plot.source.document = document.having(
        reference=document.find(reference) if reference else state.reference,
        matched=(state.matched or bool(reference)) if matched is None else matched,
        palette=find_name(palette or state.palette, PALETTES, "geomatch", "palette"),
    )
    return plot.maps([ClusterMap(one, faded, borders=document.find(borders) if borders else None) for one in columns])


def match(data: Data | None, origin: str, target: str, cluster: object, **options: Unpack[PlotOptions]) -> Figure:
    """The Cluster Match Map: the `target`'s labels within one `cluster` of the `origin`, or a list of them."""
    plot = Plot(data, options, named=[[origin, target]])
    return plot.maps([ClusterMap(plot.source.do(match_step(plot.document, origin, target, cluster)).made[0])])


def disagreement(data: Data | None, origin: str, target: str, **options: Unpack[PlotOptions]) -> Figure:
    """The map of the rows outside their `origin` cluster's best partner in the `target`."""
    plot = Plot(data, options, named=[[origin, target]])
    return plot.maps([DisagreementMap(plot.document.find(origin), plot.document.find(target))])


def splitting(data: Data | None, origin: str, target: str, **options: Unpack[PlotOptions]) -> Figure:
    """The map of how far the `target` splits each cluster of the `origin`."""
    plot = Plot(data, options, named=[[origin, target]])
    return plot.maps([SplitMap(plot.document.find(origin), plot.document.find(target))])


def stability(
    data: Data | None = None, indicators: Names | None = None, *, classes: int = CLASSES, **options: Unpack[PlotOptions]
) -> Figure:
    """The map of how alike each row's clusters are across the `indicators`."""
    plot = Plot(data, options, named=[indicators])
    columns = indicators_or_default(plot.document, indicators, 2, "Stability")
    return plot.maps([StabilityMap(tuple(columns), classes=classes)])


def quantiles(data: Data | None, variables: Names, *, classes: int = CLASSES, **options: Unpack[PlotOptions]) -> Figure:
    """A map of each variable, in `classes` of about as many rows."""
    plot = Plot(data, options)
    return plot.maps([QuantileMap(column, classes=classes) for column in plot.document.find_all(variables)])


def means(
    data: Data | None,
    indicator: str | None = None,
    variables: Names = (),
    *,
    classes: int = CLASSES,
    weight_by: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """A map of the clusters' means of each of the `variables`, which default to those that they were made from."""
    plot = Plot(data, options, named=[indicator and [indicator]])
    column, weighting = partition_of(plot.source, indicator, None, None), plot.source.weighting(weight_by)
    chosen = needed_variables(plot.document, column, plot.document.find_all(variables))
    return plot.maps([MeansMap(column, variable, weighting, classes=classes) for variable in chosen])


def memberships(data: Data | None, columns: Names, **options: Unpack[PlotOptions]) -> Figure:
    """A map of each of the membership `columns`."""
    plot = Plot(data, options)
    return plot.maps([MembershipMap(column) for column in plot.document.find_all(columns)])


def silhouettes(
    data: Data | None,
    indicator: str | None = None,
    variables: Names | None = None,
    *,
    memberships: Names | None = None,
    generalised: bool = False,
    as_map: bool = False,
    standardize: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The silhouette plot or, with `as_map`, each row's silhouette on the map."""
    plot = Plot(data, options, as_map, [indicator and [indicator]])
    column = partition_of(plot.source, indicator, memberships, None)
    plot.source.judge_on(variables, standardize)
    document, spec = plot.document, SilhouetteMap(column, "gsil" if generalised else "sil")
    if as_map:
        return plot.maps([spec])
    scores = scoring.scores(document, column, scoring.needed_recipe(document, column), progress=plot.progress)
    return plot.charts(silhouette_chart(document, column, scores, spec.measure))


def agreement(
    data: Data | None = None,
    indicators: Names | None = None,
    *,
    indices: Names | None = None,
    weight_by: str | None = None,
    by_similarity: bool = False,
    chance: bool = False,
    draws: int | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """A heat map of each of the `indices`: ARI and NID, or on `ax` ARI alone. `chance` hatches pairs within chance."""
    paper = Paper(options)
    indices = indices or (("ari", "nid") if paper.axes is None else "ari")
    found = compared(data, indicators, indices, weight_by, chance, draws, **paper.rest)
    found = found.by_similarity() if by_similarity else found
    return paper.draw([chart_panel(agreement_chart(found, index)) for index in found.matrices])


def crosstab(
    data: Data | None,
    origin: str,
    target: str,
    *,
    values: str = "counts",
    weight_by: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The cross-table as a heat map of `counts`, or of the shares of `rows` or `columns`."""
    plot = Plot(data, options, wants_area(weight_by), [[origin, target]])
    pair = plot.document.find(origin), plot.document.find(target)
    return plot.charts(
        crosstab_chart(side_by_side(plot.document, pair), *pair, values, plot.source.weighting(weight_by))
    )


def flow(data: Data | None = None, indicators: Names | None = None, **options: Unpack[PlotOptions]) -> Figure:
    """Ribbons from the clusters of each indicator to those of the next, in the colours that `maps` gives them."""
    plot = Plot(data, options, False, [indicators])
    columns = indicators_or_default(plot.document, indicators, 2, "A flow diagram")
    return plot.charts(flow_chart(side_by_side(plot.document, columns), columns))


def profiles(
    data: Data | None,
    indicator: str | None = None,
    variables: Names | None = None,
    *,
    show: Names = "means",
    weight_by: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """The clusters' profiles. `show` is `means`, `medians`, `sds`, `index_scores`, `boxes`, `descriptions`, or several.

    The `variables` default to those that the clustering was made from.
    """
    plot = Plot(data, options, wants_area(weight_by), [indicator and [indicator]])
    document, column = plot.document, partition_of(plot.source, indicator, None, None)
    kinds = [
        find_name(kind, KINDS, "A profile", "view") for kind in (show.split(",") if isinstance(show, str) else show)
    ]
    chosen = needed_variables(document, column, document.find_all(() if variables is None else variables))
    found = profile(document, column, chosen, plot.source.weighting(weight_by), plot.progress)
    return plot.charts(*(portrait_chart(document, found, kind, named="descriptions" not in kinds) for kind in kinds))


def outcomes(
    data: Data | None,
    indicator: str | None = None,
    outcomes: Names = (),
    *,
    weight_by: str | None = None,
    **options: Unpack[PlotOptions],
) -> Figure:
    """How much of each of the `outcomes` the clusters explain, against the chance level."""
    plot = Plot(data, options, named=[indicator and [indicator]])
    document, column = plot.document, partition_of(plot.source, indicator, None, None)
    if not (chosen := document.find_all(outcomes) or judging.chosen_outcomes(document)):
        raise GeomatchError("There is no outcome to show. Name some with `outcomes=`.")
    return plot.charts(
        outcome_chart(judging.outcomes(document, column, chosen, plot.source.weighting(weight_by), plot.progress))
    )


def scatter(
    data: Data | None,
    x: str | None = None,
    y: str | None = None,
    indicator: str | None = None,
    *,
    variables: Names = (),
    **options: Unpack[PlotOptions],
) -> Figure:
    """`y` against `x`, in the colours of an `indicator`. Without them, the first two principal components.

    Those are of the `variables`, which default to the clustering's own.
    """
    plot = Plot(data, options, False, [indicator and [indicator]])
    document = plot.document
    column = document.find(indicator) if indicator else next(iter(document.state.indicators), None)
    if (x is None) != (y is None):
        raise GeomatchError("Give both `x=` and `y=`, or neither for the principal components.")
    if x is not None:
        found = scatter_of(document, (document.find(x), document.find(y)), None, plot.progress)
    elif chosen := document.find_all(variables):
        found = scatter_of(document, (1, 2), Recipe(tuple(chosen)), plot.progress)
    else:
        recipe = scoring.usable_recipe(document, column) if column else None
        found = scatter_of(document, (1, 2), recipe, plot.progress)
    colouring = theme(document, ClusterMap(column) if column else PlainMap(), plot.progress)
    return plot.draw([scatter_panel(found, colouring, plot.mask)])


def sweep(
    data: Data | None,
    method: str | None = None,
    variables: Names = (),
    k: Ks = "2..9",
    *,
    sample_rows: int | None = None,
    **options: object,
) -> Figure:
    """Each index against k: of the result of `geomatch.sweep`, of a document's last sweep, or of a `method` run now.

    A sweep over compactness is drawn as fit against shape.
    """
    paper = Paper(options)
    curves: Curves | Tradeoff
    if method is not None and several_values(options.get("compactness")):
        curves, notes = traded(data, method, variables, None, False, k=k, **paper.rest)
    elif isinstance(data, pd.DataFrame) and method is None and data.index.name == "compactness":
        curves, notes = tradeoff_of(data), data.attrs.get("notes", [])
    elif method is not None:
        curves, notes = swept(data, method, variables, sample_rows, None, False, k=k, **paper.rest)
    elif isinstance(data, pd.DataFrame):
        curves, notes = curves_of(data), data.attrs["notes"]
    else:
        history = load(data, geometry=False, **paper.rest).document.state.history
        sweeps = [(one.outcome, list(one.notes)) for one in history if isinstance(one.outcome, Curves | Tradeoff)]
        if not sweeps:
            raise GeomatchError("No sweep has been run on this layer. Run one with `method=` and `variables=`.")
        curves, notes = sweeps[-1]
    chart = curves_chart(curves, notes) if isinstance(curves, Curves) else tradeoff_chart(curves, notes)
    return paper.draw([chart_panel(chart)])
