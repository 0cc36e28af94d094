"""The window's maps and charts as matplotlib figures. `selected` is a boolean for each row."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
from matplotlib.figure import Figure

from geomatch.api.cluster import Ks
from geomatch.api.compare import compared
from geomatch.api.match import match_step
from geomatch.api.source import Data, Names, Options, Source, as_mask, load, wants_area
from geomatch.api.sweep import swept
from geomatch.api.validate import partition_of
from geomatch.names import find_name
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.flow import flow_chart
from geomatch.render.charts.profile import profile_chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.figures import chart_figure
from geomatch.render.map_figure import map_figure
from geomatch.workspace import scoring
from geomatch.workspace.colours import PALETTES
from geomatch.workspace.comparison import indicators_or_default
from geomatch.workspace.document import Document
from geomatch.workspace.maps.base import theme
from geomatch.workspace.maps.clusters import ClusterMap
from geomatch.workspace.maps.disagreement import DisagreementMap
from geomatch.workspace.maps.graded import MembershipMap, QuantileMap
from geomatch.workspace.maps.silhouettes import SilhouetteMap
from geomatch.workspace.maps.stability import StabilityMap
from geomatch.workspace.state import MapSpec


def _mask(source: Source, selected: object) -> np.ndarray | None:
    return None if selected is None else as_mask(selected, source.index)


def _maps(source: Source, document: Document, specs: Sequence[MapSpec], selected: object) -> Figure:
    shapes = document.shapes(source.progress)
    return map_figure(shapes, [theme(document, spec, source.progress) for spec in specs], (), _mask(source, selected))


def maps(
    data: Data | None = None,
    indicators: Names | None = None,
    *,
    reference: str | None = None,
    matched: bool = True,
    palette: str | None = None,
    borders: str | None = None,
    faded: bool = False,
    selected: object = None,
    **options: Unpack[Options],
) -> Figure:
    """Unique-values maps. Colours follow `reference`, which is the first one unless a document names another."""
    source = load(data, named=[indicators], **options)
    document = source.document
    names = indicators_or_default(document, indicators, 1, "A map")
    colours_from = document.state.reference if document.state.reference in names else names[0]
    colours_from = document.find(reference) if reference else colours_from
    specs = tuple(ClusterMap(name, faded, borders=document.find(borders) if borders else None) for name in names)
    palette = find_name(palette or document.state.palette, PALETTES, "geomatch", "palette")
    return _maps(
        source, document.having(reference=colours_from, matched=matched, palette=palette, maps=specs), specs, selected
    )


def match(
    data: Data | None, origin: str, target: str, cluster: object, *, selected: object = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, named=[[origin, target]], **options)
    entry = source.do(match_step(source.document, origin, target, cluster))
    return _maps(source, source.document, [ClusterMap(entry.made[0])], selected)


def disagreement(
    data: Data | None, origin: str, target: str, *, selected: object = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, named=[[origin, target]], **options)
    document = source.document
    return _maps(source, document, [DisagreementMap(document.find(origin), document.find(target))], selected)


def stability(
    data: Data | None = None, indicators: Names | None = None, *, selected: object = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, named=[indicators], **options)
    names = indicators_or_default(source.document, indicators, 2, "Stability")
    return _maps(source, source.document, [StabilityMap(tuple(names))], selected)


def quantiles(data: Data | None, variables: Names, *, selected: object = None, **options: Unpack[Options]) -> Figure:
    source = load(data, **options)
    return _maps(source, source.document, [QuantileMap(name) for name in source.document.find_all(variables)], selected)


def memberships(data: Data | None, columns: Names, *, selected: object = None, **options: Unpack[Options]) -> Figure:
    source = load(data, **options)
    return _maps(source, source.document, [MembershipMap(name) for name in source.document.find_all(columns)], selected)


def silhouettes(
    data: Data | None,
    indicator: str | None = None,
    variables: Names | None = None,
    *,
    memberships: Names | None = None,
    generalised: bool = False,
    as_map: bool = False,
    standardize: str | None = None,
    selected: object = None,
    **options: Unpack[Options],
) -> Figure:
    """The silhouette plot or, with `as_map`, each row's silhouette on the map."""
    source = load(data, geometry=as_map, named=[indicator and [indicator]], **options)
    column = partition_of(source, indicator, memberships, None)
    source.judge_on(variables, standardize)
    document, spec = source.document, SilhouetteMap(column, "gsil" if generalised else "sil")
    if as_map:
        return _maps(source, document, [spec], selected)
    scores = scoring.scores(document, column, scoring.needed_recipe(document, column), progress=source.progress)
    return chart_figure([silhouette_chart(document, column, scores, spec.measure)], _mask(source, selected))


def agreement(
    data: Data | None = None,
    indicators: Names | None = None,
    *,
    indices: Names = ("ari", "nid"),
    weight_by: str | None = None,
    by_similarity: bool = False,
    **options: Unpack[Options],
) -> Figure:
    found = compared(data, indicators, indices, weight_by, **options)
    found = found.by_similarity() if by_similarity else found
    return chart_figure([agreement_chart(found, index) for index in found.matrices])


def crosstab(
    data: Data | None,
    origin: str,
    target: str,
    *,
    values: str = "counts",
    weight_by: str | None = None,
    selected: object = None,
    **options: Unpack[Options],
) -> Figure:
    source = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options)
    document = source.document
    chart = crosstab_chart(document, document.find(origin), document.find(target), values, source.weighting(weight_by))
    return chart_figure([chart], _mask(source, selected))


def flow(
    data: Data | None = None, indicators: Names | None = None, *, selected: object = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, geometry=False, named=[indicators], **options)
    names = indicators_or_default(source.document, indicators, 2, "A flow diagram")
    return chart_figure([flow_chart(source.document.having(reference=names[0]), names)], _mask(source, selected))


def profiles(
    data: Data | None,
    indicator: str,
    variables: Names | None = None,
    *,
    selected: object = None,
    **options: Unpack[Options],
) -> Figure:
    source = load(data, geometry=False, named=[[indicator]], **options)
    source.judge_on(variables, None)
    document, column = source.document, source.document.find(indicator)
    chart = profile_chart(document, column, scoring.needed_recipe(document, column).variables)
    return chart_figure([chart], _mask(source, selected))


def sweep(
    data: Data | None,
    method: str,
    variables: Names,
    k: Ks = "2..9",
    *,
    sample_rows: int | None = None,
    **options: object,
) -> Figure:
    return chart_figure([curves_chart(*swept(data, method, variables, sample_rows, None, False, k=k, **options))])
