"""The window's maps and charts as matplotlib figures. `selected` is a boolean for each row."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from matplotlib.figure import Figure

from geomatch.api.compare import compared
from geomatch.api.match import DEFAULT_NAME, find_match, with_match
from geomatch.api.parameters import Ks, split_options
from geomatch.api.source import Data, Names, Options, Source, as_mask, load, wants_area, weight_column
from geomatch.api.sweep import swept
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError
from geomatch.names import find_name, free_name
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.flow import flow_chart
from geomatch.render.charts.profile import profile_chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.render.figures import chart_figure
from geomatch.render.map_figure import map_figure
from geomatch.workspace import edits, scoring
from geomatch.workspace.colours import PALETTES
from geomatch.workspace.comparison import indicators_or_default
from geomatch.workspace.document import Document
from geomatch.workspace.state import MapSpec
from geomatch.workspace.themes import theme


def _mask(source: Source, selected: Any) -> np.ndarray | None:
    return None if selected is None else as_mask(selected, source.index)


def _maps(source: Source, document: Document, specs: Sequence[MapSpec], selected: Any) -> Figure:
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
    selected: Any = None,
    **options: Unpack[Options],
) -> Figure:
    """Unique-values maps. Colours follow `reference`, which is the first one unless a document names another."""
    source = load(data, named=[indicators], **options)
    document = source.document
    names = indicators_or_default(document, indicators, 1, "A map")
    reference = (
        document.find(reference)
        if reference
        else document.state.reference
        if document.state.reference in names
        else names[0]
    )
    specs = tuple(MapSpec(name, borders=borders and document.find(borders), faded=faded) for name in names)
    palette = find_name(palette or document.state.palette, PALETTES, "geomatch", "palette")
    return _maps(
        source, document.having(reference=reference, matched=matched, palette=palette, maps=specs), specs, selected
    )


def match(
    data: Data | None, origin: str, target: str, cluster: object, *, selected: Any = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, named=[[origin, target]], **options)
    name = free_name(DEFAULT_NAME, edits.taken_names(source.document))
    document = with_match(source.document, find_match(source.document, origin, target, cluster), name)
    return _maps(source, document, [MapSpec(name)], selected)


def disagreement(
    data: Data | None, origin: str, target: str, *, selected: Any = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, named=[[origin, target]], **options)
    document = source.document
    return _maps(source, document, [MapSpec(document.find(origin), "disagreement", (document.find(target),))], selected)


def stability(
    data: Data | None = None, indicators: Names | None = None, *, selected: Any = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, named=[indicators], **options)
    names = indicators_or_default(source.document, indicators, 2, "Stability")
    return _maps(source, source.document, [MapSpec(None, "stability", tuple(names))], selected)


def quantiles(data: Data | None, variables: Names, *, selected: Any = None, **options: Unpack[Options]) -> Figure:
    source = load(data, **options)
    return _maps(
        source, source.document, [MapSpec(name, "quantiles") for name in source.document.find_all(variables)], selected
    )


def memberships(data: Data | None, columns: Names, *, selected: Any = None, **options: Unpack[Options]) -> Figure:
    source = load(data, **options)
    return _maps(
        source, source.document, [MapSpec(name, "membership") for name in source.document.find_all(columns)], selected
    )


def silhouettes(
    data: Data | None,
    indicator: str | None = None,
    variables: Names = (),
    *,
    memberships: Names | None = None,
    generalised: bool = False,
    as_map: bool = False,
    standardize: str = "z",
    selected: Any = None,
    **options: Unpack[Options],
) -> Figure:
    """The silhouette plot or, with `as_map`, each row's silhouette on the map."""
    source = load(data, geometry=as_map, named=[indicator and [indicator]], **options)
    document, name = partition_of(source.document, indicator, memberships, None)
    variables = tuple(document.find_all(variables))
    if not variables:
        raise GeomatchError("Silhouettes need at least one variable.")
    spec = MapSpec(name, "gsil" if generalised else "sil", variables, standardize=standardize)
    if as_map:
        return _maps(source, document, [spec], selected)
    scores = scoring.scores(document, name, variables, standardize, progress=source.progress)
    return chart_figure([silhouette_chart(document, name, scores, spec.kind)], _mask(source, selected))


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
    selected: Any = None,
    **options: Unpack[Options],
) -> Figure:
    source = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options)
    document = source.document
    chart = crosstab_chart(
        document, document.find(origin), document.find(target), values, weight_column(document, weight_by)
    )
    return chart_figure([chart], _mask(source, selected))


def flow(
    data: Data | None = None, indicators: Names | None = None, *, selected: Any = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, geometry=False, named=[indicators], **options)
    names = indicators_or_default(source.document, indicators, 2, "A flow diagram")
    return chart_figure([flow_chart(source.document.having(reference=names[0]), names)], _mask(source, selected))


def profiles(
    data: Data | None, indicator: str, variables: Names, *, selected: Any = None, **options: Unpack[Options]
) -> Figure:
    source = load(data, geometry=False, named=[[indicator]], **options)
    document = source.document
    return chart_figure(
        [profile_chart(document, document.find(indicator), document.find_all(variables))], _mask(source, selected)
    )


def sweep(
    data: Data | None, method: str, variables: Names, k: Ks = "2..9", *, sample_rows: int | None = None, **options: Any
) -> Figure:
    parameters, rest = split_options(options)
    return chart_figure([swept(data, method, variables, parameters | {"k": k}, sample_rows, **rest).chart()])
