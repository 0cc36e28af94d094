"""One HTML page on a layer's clusterings, which needs no other file and explains what it shows."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace

import jinja2

from geomatch.analysis.comparison import weighted_in
from geomatch.analysis.profiles import describing
from geomatch.analysis.validation import MEASURES
from geomatch.core.folders import bundled
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.state import MapSpec, weights_in_words
from geomatch.io.layer import Layer
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import cluster_colours, side_by_side
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.stability import StabilityMap
from geomatch.render import report_tables as tables
from geomatch.render.charts.boxes import box_chart
from geomatch.render.charts.profile import Shown
from geomatch.render.figures import Panel, chart_panel, figure_of, to_bytes
from geomatch.render.layout import MM_PER_INCH, Layout
from geomatch.render.map_figure import document_panels
from geomatch.render.report_results import ClusteringResults, Contents, ReportResult, report_result
from geomatch.render.report_tables import MOST_CLUSTERS, ReportTable
from geomatch.stats.ground import DRAWS
from geomatch.version import VERSION

# 900 pixels in a browser, with half as many again for dense screens and print.
_PAGE = Layout(width=238, dpi=144, text_size=9.5)
_TALLEST_MAP = 200
_MOST_BOXES = 400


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
    result = report_result(document, contents, progress.part(0, 0.7))
    return page_of(document, contents, result, progress.part(0.7, 1))


def page_of(document: Document, contents: Contents, result: ReportResult, progress: Progress) -> str:
    """The page of results that are computed already."""
    columns = contents.indicators
    if document.state.reference not in columns:
        document = side_by_side(document, columns).having(maps=document.state.maps)
    validations = result.validity.validations
    sections = [
        _section(document, clustering, progress.part(0, 0.7).step(i, len(columns)))
        for i, clustering in enumerate(result.clusterings)
    ]
    keys = tables.validity_keys(document, validations)
    explained = {*keys, *(key for validation in validations for key in tables.cluster_keys(document, validation))}
    is_spatial = "join_count_ratio" in validations[0].scores.overall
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
        sections=sections,
        described=any(describing(document, column) for column in columns),
        outcomes=bool(contents.outcomes),
        comparison=result.agreement.comparison if result.agreement else None,
        agreement=tables.agreement_tables(result.agreement) if result.agreement else [],
        crosstabs=[tables.crosstab_table(pair.crosstab, pair.reason) for pair in result.pairs],
        differences=_differences(document, columns, progress.part(0.7, 1)),
        has_rivals=len(set(columns) - set(document.state.geographies)) > 1,
        weighted=weighted_in(document, contents.weight_by),
        validity=tables.validity_table(document, result.validity),
        remarks=[
            f"{validation.title}, {MEASURES[key].title}. {validation.remark(key)}"
            for validation in validations
            for key in keys
            if validation.remark(key) and tables.is_telling(document, validation, key)
        ],
        by_cluster=[tables.cluster_validity_table(document, validation) for validation in validations],
        measures=[measure for key, measure in MEASURES.items() if key in explained],
        sweeps=[_picture(chart_panel(chart)) for chart in contents.sweeps],
        validations=validations,
        has_map=document.has_geometry,
        draws=DRAWS,
        weights=weights_in_words(document.weights().name) if is_spatial else None,
        ignored={document.label(c): sorted(document.style(c).ignored) for c in columns if document.style(c).ignored},
        methods=contents.methods,
        imported=[document.label(column) for column in columns if document.origin(column) is None],
    )


def _named(layer: Layer) -> tuple[str, str]:
    """The report's title, and what it was made from. `layer` is the name of one that was given none."""
    if layer.name != "layer":
        return f"Clusterings of {layer.name}", f"the layer {layer.name}"
    return "Clusterings", f"the file {layer.path.name}" if layer.path else "a data frame"


def _picture(panel: Panel, layout: Layout = _PAGE, tallest: float | None = None) -> Picture:
    figure = figure_of([panel], layout)
    if tallest and figure.get_figheight() * MM_PER_INCH > tallest:
        figure = figure_of([panel], replace(layout, height=tallest))
    return Picture(panel.title, base64.b64encode(to_bytes(figure, "png")).decode())


def _map(document: Document, spec: MapSpec, layout: Layout, progress: Progress) -> Picture:
    progress.update(0, "Drawing the report's maps")
    return _picture(document_panels(document, [spec], progress=progress)[0], layout, _TALLEST_MAP)


def _section(document: Document, results: ClusteringResults, progress: Progress) -> ClusteringSection:
    profile = results.description.profile
    outcomes = results.description.outcomes
    colours = cluster_colours(document, profile.indicator)
    shown = Shown(profile, colours, MOST_CLUSTERS)
    main = [tables.cluster_table(shown)]
    more: list[ReportTable] = []
    boxes = None
    if profile.variables:
        means, *more = tables.statistic_tables(shown)
        main.append(replace(means, note="Red lies above the overall mean, and blue below."))
        if len(profile.variables) * profile.labels.k <= _MOST_BOXES:
            boxes = _picture(chart_panel(box_chart(document, profile)))
    if outcomes:
        main += tables.explained_tables(outcomes, Shown(outcomes.profile, colours, MOST_CLUSTERS))
    if results.robustness:
        main.append(tables.robustness_table(results.robustness))
    picture = None
    if document.has_geometry:
        picture = _map(document, ClusterMap(profile.indicator), replace(_PAGE, title=""), progress)
    return ClusteringSection(profile.title, picture, main, more, boxes)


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
