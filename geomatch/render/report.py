"""One HTML page on a layer's clusterings, which needs no other file and explains what it shows."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import jinja2

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import Comparison, comparison, weighted_in
from geomatch.analysis.outcomes import outcomes
from geomatch.analysis.profiles import STATISTICS, describing, profile
from geomatch.analysis.robustness import latest_robustness
from geomatch.analysis.scoring import check_sample
from geomatch.analysis.validation import MEASURES, validation
from geomatch.core.folders import bundled
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.state import MapSpec, Weighting, weights_in_words
from geomatch.io.layer import Layer
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import cluster_colours, side_by_side
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.stability import StabilityMap
from geomatch.render import report_tables as tables
from geomatch.render.charts.boxes import box_chart
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.profile import Shown
from geomatch.render.figures import Panel, chart_panel, figure_of, to_bytes
from geomatch.render.layout import MM_PER_INCH, Layout
from geomatch.render.map_figure import document_panels
from geomatch.render.report_tables import MOST_CLUSTERS, ReportTable
from geomatch.stats.ground import DRAWS
from geomatch.version import VERSION

# 900 pixels in a browser, with half as many again for dense screens and print.
_PAGE = Layout(width=238, dpi=144, text_size=9.5)
_TALLEST_MAP = 200
_MOST_BOXES = 400


@dataclass(frozen=True)
class Contents:
    """What a report is about. `sample` rows estimate the silhouettes, and `methods` has a paragraph for each step.

    `sweeps` are the charts of those that were run on the clusterings' variables.
    """

    indicators: Sequence[ColumnId]
    outcomes: Sequence[ColumnId] = ()
    weight_by: Weighting | None = None
    sample: int | None = None
    title: str | None = None
    methods: Sequence[str] = ()
    sweeps: Sequence[Chart] = ()


@dataclass(frozen=True)
class Picture:
    """`png` is in base 64."""

    title: str
    png: str


@dataclass(frozen=True)
class ClusteringSection:
    """The section on one clustering. `more` and `boxes` are folded away."""

    name: str
    map: Picture | None
    tables: list[ReportTable]
    more: list[ReportTable]
    boxes: Picture | None


def report_html(document: Document, contents: Contents, progress: Progress = SILENT) -> str:
    """The page."""
    check_sample(contents.sample)
    columns, weight_by = contents.indicators, contents.weight_by
    if document.state.reference not in columns:
        document = side_by_side(document, columns).having(maps=document.state.maps)
    found = _compared(document, contents, progress.part(0, 0.25)) if len(columns) > 1 else None
    results = [
        validation(document, column, contents.sample, progress=progress.part(0.25, 0.5).step(i, len(columns)))
        for i, column in enumerate(columns)
    ]
    portraits = [
        _portrait(document, column, contents, progress.part(0.5, 0.9).step(i, len(columns)))
        for i, column in enumerate(columns)
    ]
    keys = tables.validity_keys(document, results)
    explained = {*keys, *(key for result in results for key in tables.cluster_keys(document, result))}
    pairs = _main_pairs(document, found) if found else {}
    default_title, source = _named(document.layer)
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string((bundled("resources") / "report.html").read_text(encoding="utf-8")).render(
        title=contents.title or default_title,
        version=VERSION,
        source=source,
        rows=len(document),
        subset=document.state.subset,
        portraits=portraits,
        described=any(describing(document, column) for column in columns),
        outcomes=bool(contents.outcomes),
        found=found,
        agreement=_agreement(found) if found else [],
        crosstabs=[tables.crosstab_table(document, pair, why, weight_by) for pair, why in pairs.items()],
        differences=_differences(document, columns, progress.part(0.9, 1)),
        has_rivals=len(set(columns) - set(document.state.geographies)) > 1,
        weighted=weighted_in(document, weight_by),
        validity=tables.validity_table(document, results),
        remarks=[
            f"{result.name}, {MEASURES[key].title}. {result.remark(key)}"
            for result in results
            for key in keys
            if result.remark(key) and tables.is_telling(document, result, key)
        ],
        by_cluster=[tables.cluster_validity_table(document, result) for result in results],
        measures=[measure for key, measure in MEASURES.items() if key in explained],
        sweeps=[_picture(chart_panel(chart)) for chart in contents.sweeps],
        results=results,
        has_map=document.has_geometry,
        draws=DRAWS,
        weights=weights_in_words(document.weights().name) if "join_count_ratio" in results[0].scores.overall else None,
        ignored={document.name(c): sorted(document.style(c).ignored) for c in columns if document.style(c).ignored},
        methods=contents.methods,
        imported=[document.name(column) for column in columns if document.origin(column) is None],
    )


def _named(layer: Layer) -> tuple[str, str]:
    """The report's title, and what it was made from. `layer` is the name of one that was given none."""
    if layer.name != "layer":
        return f"Clusterings of {layer.name}", f"the layer {layer.name}"
    return "Clusterings", f"the file {layer.path.name}" if layer.path else "a data frame"


def _compared(document: Document, contents: Contents, progress: Progress) -> Comparison:
    columns, weight_by = contents.indicators, contents.weight_by
    found = comparison(document, columns, weight_by=weight_by, progress=progress.part(0, 0.2))
    return replace(found, chances=chances(document, columns, weight_by, progress=progress.part(0.2, 1)))


def _agreement(found: Comparison) -> list[ReportTable]:
    return [*(tables.matrix_table(found, index) for index in found.matrices), tables.chance_table(found)]


def _picture(panel: Panel, layout: Layout = _PAGE, tallest: float | None = None) -> Picture:
    figure = figure_of([panel], layout)
    if tallest and figure.get_figheight() * MM_PER_INCH > tallest:
        figure = figure_of([panel], replace(layout, height=tallest))
    return Picture(panel.title, base64.b64encode(to_bytes(figure, "png")).decode())


def _map(document: Document, spec: MapSpec, layout: Layout, progress: Progress) -> Picture:
    progress.update(0, "Drawing the report's maps")
    return _picture(document_panels(document, [spec], progress=progress)[0], layout, _TALLEST_MAP)


def _portrait(document: Document, indicator: ColumnId, contents: Contents, progress: Progress) -> ClusteringSection:
    name, tints = document.name(indicator), cluster_colours(document, indicator)
    found = profile(document, indicator, describing(document, indicator), contents.weight_by, progress.part(0, 0.2))
    shown = Shown(found, tints, MOST_CLUSTERS)
    main, more, boxes = [tables.cluster_table(shown)], [], None
    if found.variables:
        means, *more = (tables.profile_table(shown, key, title) for key, title in STATISTICS.items())
        main.append(replace(means, note="Red lies above the overall mean, and blue below."))
        if len(found.variables) * found.labels.k <= _MOST_BOXES:
            boxes = _picture(chart_panel(box_chart(document, found)))
    if contents.outcomes:
        others = outcomes(document, indicator, contents.outcomes, contents.weight_by, progress.part(0.2, 0.6))
        of_outcomes = Shown(others.profile, tints, MOST_CLUSTERS)
        main += [tables.outcome_table(others), tables.profile_table(of_outcomes, "means", "Means of the outcomes")]
    if robustness := latest_robustness(document, indicator):
        main.append(tables.robustness_table(robustness, name))
    picture = None
    if document.has_geometry:
        picture = _map(document, ClusterMap(indicator), replace(_PAGE, title=""), progress.part(0.6, 1))
    return ClusteringSection(name, picture, main, more, boxes)


def _differences(document: Document, columns: Sequence[ColumnId], progress: Progress) -> list[Picture]:
    """The stability map, and the document's own match and disagreement maps of these clusterings."""
    if not document.has_geometry:
        return []
    rivals = tuple(column for column in columns if column not in document.state.geographies)
    specs: list[MapSpec] = [StabilityMap(rivals)] if len(rivals) > 1 else []
    for spec in document.state.maps:
        matching = document.column(spec.column).matching if spec.column else None
        pair = columns_in(replace(spec, borders=None) if isinstance(spec, DisagreementMap) else matching)
        if pair and set(pair) <= set(columns):
            specs.append(spec)
    return [_map(document, spec, _PAGE, progress.step(i, len(specs))) for i, spec in enumerate(specs)]


def _main_pairs(document: Document, found: Comparison) -> dict[tuple[ColumnId, ...], str]:
    """The pairs whose cross-tables are shown, each with the reason where one is called for."""
    pairs: dict[tuple[ColumnId, ...], str] = {}
    if len(found.columns) > 2:
        for key, (a, b, _) in found.extremes("ari").items():
            pairs.setdefault((document.find(a), document.find(b)), f"The {key} pair by ARI.")
    mapped = [spec.column for spec in document.state.maps if spec.column and spec.column in found.columns]
    for pair in combinations(found.columns if len(found.columns) < 4 else list(dict.fromkeys(mapped))[:2], 2):
        if pair[::-1] not in pairs:
            pairs.setdefault(pair, "")
    return pairs
