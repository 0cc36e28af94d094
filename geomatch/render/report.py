"""One self-contained HTML page on a layer's clusterings."""

import base64
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import jinja2
import numpy as np

from geomatch.folders import bundled
from geomatch.formatting import decimals, number
from geomatch.progress import SILENT, Progress
from geomatch.records import ColumnId
from geomatch.render import figures
from geomatch.render.charts.grid import heat
from geomatch.render.ink import LIGHT, readable_on
from geomatch.render.map_figure import map_figure
from geomatch.stats.agreement import INDICES
from geomatch.stats.arranged import arranged
from geomatch.workspace.comparison import Comparison, comparison, indicators_or_default, weighted, weighting_name
from geomatch.workspace.document import Document
from geomatch.workspace.maps.base import theme
from geomatch.workspace.maps.clusters import ClusterMap
from geomatch.workspace.maps.disagreement import DisagreementMap
from geomatch.workspace.maps.stability import StabilityMap
from geomatch.workspace.state import MapSpec, Weighting
from geomatch.workspace.validation import MEASURES, overall_keys, validation

_MOST_CLUSTERS = 60


def report_html(
    document: Document,
    indicators: str | Sequence[object] | None = None,
    weight_by: Weighting | None = None,
    sample: int | None = None,
    made: Mapping[ColumnId, str] | None = None,
    progress: Progress = SILENT,
) -> str:
    """The page on these indicators. `made` says in words how each variable was made."""
    columns = indicators_or_default(document, indicators, 1, "A report")
    names = [document.name(column) for column in columns]
    document = document if document.state.reference in columns else document.having(reference=columns[0])
    found = (
        comparison(document, columns, weight_by=weight_by, progress=progress.part(0, 0.1)) if len(names) > 1 else None
    )
    results = [
        validation(document, column, sample, progress=progress.part(0.1, 0.5).step(i, len(names)))
        for i, column in enumerate(columns)
    ]
    specs: list[MapSpec] = [ClusterMap(column) for column in columns]
    specs += [
        spec
        for spec in document.state.maps
        if isinstance(spec, DisagreementMap) or document.role(spec.column) == "match"
    ]
    specs += [StabilityMap(tuple(columns))] if found else []
    maps = []
    for i, spec in enumerate(specs if document.has_geometry else []):
        part = progress.part(0.5, 1).step(i, len(specs))
        part.update(0, "Drawing the report's maps")
        shown = theme(document, spec, part)
        png = figures.to_bytes(map_figure(document.shapes(), [shown]), "png", 144)
        maps.append({"title": shown.title, "png": base64.b64encode(png).decode()})
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    return environment.from_string((bundled("resources") / "report.html").read_text(encoding="utf-8")).render(
        layer=document.layer.name,
        rows=f"{len(document):,}",
        names=names,
        stability=maps.pop() if maps and found else None,
        maps=maps,
        matrices=[_matrix(found, index) for index in found.matrices] if found else [],
        typical=found and found.most_typical(),
        common=found and [f"{count:,}" for count in sorted({found.n.min(), found.n.max()})],
        crosstabs=[_crosstab(document, *pair, why, weight_by) for pair, why in _main_pairs(document, found).items()]
        if found
        else [],
        weighted=weighted(weighting_name(document, weight_by)),
        results=results,
        keys=overall_keys(results),
        measures=MEASURES,
        most=_MOST_CLUSTERS,
        weights=document.weights().name if "join_count_ratio" in results[0].scores.overall else None,
        ignored={document.name(c): sorted(document.style(c).ignored) for c in columns if document.style(c).ignored},
        made={document.name(column): text for column, text in (made or {}).items() if column in columns},
    )


def _cell(text: str, strength: float) -> dict[str, str]:
    fill = heat(strength, LIGHT) if strength > 0 else LIGHT.paper
    return {"text": text, "style": f"background:{fill};color:{readable_on(fill)}"}


def _matrix(found: Comparison, index: str) -> dict[str, Any]:
    cells = [
        [_cell(decimals(value), strength) for value, strength in zip(*row, strict=True)]
        for row in zip(found.matrices[index], found.closeness(index), strict=True)
    ]
    note = " ".join([INDICES[index].reading, *(line + "." for line in found.summary(index))])
    return {
        "title": found.title(index),
        "note": note,
        "corner": "",
        "rows": found.names,
        "columns": found.names,
        "cells": cells,
    }


def _main_pairs(document: Document, found: Comparison) -> dict[tuple[str, str], str]:
    pairs = {frozenset((a, b)): ((a, b), f"The {key} pair by ARI.") for key, (a, b, _) in found.extremes("ari").items()}
    mapped = [
        document.name(spec.column) for spec in document.state.maps if spec.column and spec.column in found.columns
    ]
    for pair in combinations(found.names if len(found.names) < 4 else list(dict.fromkeys(mapped))[:2], 2):
        pairs.setdefault(frozenset(pair), (pair, ""))
    return {pair: why if len(found.names) > 2 else "" for pair, why in pairs.values()}


def _crosstab(document: Document, a: str, b: str, why: str, weight_by: Weighting | None) -> dict[str, Any]:
    origin, target = document.find(a), document.find(b)
    found = arranged(document.crosstab(origin, target, weight_by), most=_MOST_CLUSTERS)
    down, across, most = document.cluster_names(origin), document.cluster_names(target), found.sizes.max(initial=0) or 1
    cells = [[_cell(number(size), (size / most) ** 0.6) for size in row] for row in found.sizes]
    for row, code in zip(cells, found.rows.tolist(), strict=True):
        partner, jaccard = found.partners.get(code, (None, np.nan))
        row += [_cell("" if partner is None else across[partner], 0), _cell(decimals(jaccard), 0)]
    return {
        "title": f"{a} by {b}{weighted(weighting_name(document, weight_by))}",
        "note": f"{why} On {found.table.n:,} rows.{found.cut}".strip(),
        "corner": f"{a} \\ {b}",
        "rows": [down[code] for code in found.rows],
        "columns": [*(across[code] for code in found.columns), "Best partner", "Jaccard"],
        "cells": cells,
    }
