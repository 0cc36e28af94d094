"""One HTML page on a layer's clusterings, which needs no other file and explains what it shows."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import jinja2

from geomatch.analysis.comparison import weighted_in
from geomatch.analysis.profiles import describing
from geomatch.analysis.validation import MEASURES, Measure, Validation
from geomatch.core.errors import counted
from geomatch.core.folders import bundled
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.layout import MM_PER_INCH, Layout
from geomatch.document.legends import spot_key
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
from geomatch.render.map_figure import document_panels
from geomatch.render.report_places import difference_words, most_different, places_section, row_noun
from geomatch.render.report_results import ClusteringResults, Contents, ReportResult, report_result
from geomatch.render.report_sections import SECTIONS, of_one_kind, rivals_among
from geomatch.render.report_tables import MOST_CLUSTERS, ReportTable
from geomatch.results.validity import JointValidityResult
from geomatch.stats.ground import DRAWS
from geomatch.version import VERSION

# 900 pixels in a browser, with half as many again for dense screens and print.
_PAGE = Layout(width=238, dpi=144, text_size=9.5)
_TALLEST_MAP = 170
_MOST_BOXES = 400


@dataclass(frozen=True)
class Picture:
    """`png` is in base 64."""

    title: str
    png: str


@dataclass(frozen=True)
class Introduction:
    """What one clustering is: a sentence, its clusters and its map."""

    name: str
    words: str
    table: ReportTable
    map: Picture | None


@dataclass(frozen=True)
class Numbers:
    """One clustering's profile and outcomes. `more` and `boxes` are folded away."""

    name: str
    tables: list[ReportTable]
    more: list[ReportTable]
    boxes: Picture | None


@dataclass(frozen=True)
class Difference:
    """Where one pair differs, with the first places and the others of each reference geography."""

    name: str
    words: str
    places: list[tuple[ReportTable, ReportTable | None]]


@dataclass(frozen=True)
class Soundness:
    """The section on validity. `weights` are the neighbours of the spatial measures, where there are any."""

    validations: Sequence[Validation]
    table: ReportTable
    remarks: list[str]
    by_cluster: list[ReportTable]
    measures: list[Measure]
    weights: str | None


def report_html(document: Document, contents: Contents, progress: Progress = SILENT) -> str:
    """The page."""
    result = report_result(document, contents, progress.part(0, 0.7))
    return page_of(document, contents, result, progress.part(0.7, 1))


def page_of(document: Document, contents: Contents, result: ReportResult, progress: Progress) -> str:
    """The page of results that are computed already."""
    columns = contents.indicators
    if document.state.reference not in columns:
        document = side_by_side(document, columns).having(maps=document.state.maps)
    chosen = contents.sections
    rivals = rivals_among(document, columns, contents.geographies)
    introduced = [each for each in result.clusterings if each.description.profile.indicator in (rivals or columns)]
    introductions = [
        _introduction(document, clustering, progress.part(0, 0.6).step(i, len(introduced)))
        for i, clustering in enumerate(introduced)
        if "clusters" in chosen
    ]
    alike = of_one_kind(document, rivals)
    default_title, source = _named(document.layer)
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string((bundled("resources") / "report.html").read_text(encoding="utf-8")).render(
        title=contents.title or default_title,
        paragraphs=list(filter(None, re.split(r"\n\s*\n", contents.text.strip()))),
        headings={key: SECTIONS[key] for key in chosen},
        version=VERSION,
        source=source,
        rows=len(document),
        noun=row_noun(document),
        subset=document.state.subset,
        introductions=introductions,
        geographies=[places_section(document, results) for results in result.places],
        differences=[
            Difference(
                pair.subject,
                f"{pair.reason} {difference_words(document, pair)}".strip(),
                [most_different(document, places) for places in pair.places],
            )
            for pair in result.differences
        ],
        difference_maps=_difference_maps(document, columns, alike, progress.part(0.6, 0.8))
        if "differences" in chosen
        else [],
        shows_stability=len(alike) > 2 and "differences" in chosen and document.has_geometry,
        numbers=[_numbers(document, clustering, progress) for clustering in result.clusterings if "profiles" in chosen],
        described=any(describing(document, column) for column in columns),
        outcomes=any(clustering.description.outcomes for clustering in result.clusterings),
        comparison=result.agreement.comparison if result.agreement else None,
        agreement=tables.agreement_tables(result.agreement) if result.agreement else [],
        crosstabs=[tables.crosstab_table(pair.crosstab, pair.reason) for pair in result.pairs],
        weighted=weighted_in(document, contents.weight_by),
        soundness=result.validity and _soundness(document, result.validity),
        robustness=[
            tables.robustness_table(clustering.robustness, clustering.description.profile.title)
            for clustering in result.clusterings
            if clustering.robustness
        ],
        sweeps=[_picture(chart_panel(chart)) for chart in contents.sweeps],
        has_map=document.has_geometry,
        draws=DRAWS,
        ignored={document.label(c): sorted(document.style(c).ignored) for c in columns if document.style(c).ignored},
        methods=contents.methods,
        imported=[document.label(column) for column in columns if document.origin(column) is None],
        names={document.label(c): document.name(c) for c in contents.used if document.label(c) != document.name(c)},
    )


def _soundness(document: Document, validity: JointValidityResult) -> Soundness:
    validations = validity.validations
    keys = tables.validity_keys(document, validations)
    explained = {*keys, *(key for validation in validations for key in tables.cluster_keys(document, validation))}
    remarks = [
        f"{validation.title}, {MEASURES[key].title}. {validation.remark(key)}"
        for validation in validations
        for key in keys
        if validation.remark(key) and tables.is_telling(document, validation, key)
    ]
    is_spatial = "join_count_ratio" in validations[0].scores.overall
    return Soundness(
        validations,
        tables.validity_table(document, validity),
        remarks,
        [tables.cluster_validity_table(document, validation) for validation in validations],
        [measure for key, measure in MEASURES.items() if key in explained],
        weights_in_words(document.weights().name) if is_spatial else None,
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


def _introduction(document: Document, results: ClusteringResults, progress: Progress) -> Introduction:
    profile = results.description.profile
    noun = row_noun(document)
    clustered = int(profile.labels.counts[:-1].sum())
    words = f"It sorts {counted(clustered, noun)} into {counted(profile.labels.k, 'cluster')}"
    left_out = len(document.narrowed()) - clustered
    words += f", and leaves {left_out:,} without one." if left_out else "."
    if key := spot_key(document.column(profile.indicator)):
        words = f"{key} Where chance could explain the values around a place, it is “Not significant”."
    shown = Shown(profile, cluster_colours(document, profile.indicator), MOST_CLUSTERS)
    picture = None
    if document.has_geometry:
        picture = _map(document, ClusterMap(profile.indicator), replace(_PAGE, title="", notes=not key), progress)
    return Introduction(profile.title, words, tables.cluster_table(shown, noun), picture)


def _numbers(document: Document, results: ClusteringResults, progress: Progress) -> Numbers:
    progress.check()
    profile = results.description.profile
    outcomes = results.description.outcomes
    colours = cluster_colours(document, profile.indicator)
    main: list[ReportTable] = []
    more: list[ReportTable] = []
    boxes = None
    if profile.variables:
        means, *more = tables.statistic_tables(Shown(profile, colours, MOST_CLUSTERS))
        main.append(replace(means, note="Red lies above the overall mean, and blue below."))
        if len(profile.variables) * profile.labels.k <= _MOST_BOXES:
            boxes = _picture(chart_panel(box_chart(document, profile)))
    if outcomes:
        main += tables.explained_tables(outcomes, Shown(outcomes.profile, colours, MOST_CLUSTERS))
    return Numbers(profile.title, main, more, boxes)


def _difference_maps(
    document: Document, columns: Sequence[ColumnId], rivals: Sequence[ColumnId], progress: Progress
) -> list[Picture]:
    """The disagreement or the stability map, and the document's own match and disagreement maps."""
    if not document.has_geometry:
        return []
    specs: list[MapSpec] = [StabilityMap(tuple(rivals)) if len(rivals) > 2 else DisagreementMap(rivals[0], rivals[1])]
    for spec in document.state.maps:
        matching = document.column(spec.column).matching if spec.column else None
        pair = columns_in(replace(spec, borders=None) if isinstance(spec, DisagreementMap) else matching)
        if pair and set(pair) <= set(columns) and spec != specs[0]:
            specs.append(spec)
    return [_map(document, spec, _PAGE, progress.step(i, len(specs))) for i, spec in enumerate(specs)]
