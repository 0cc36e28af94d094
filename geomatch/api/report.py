"""The HTML report."""

from pathlib import Path
from typing import Unpack

from geomatch.api.save import Output
from geomatch.api.source import Data, Names, Options, load
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError
from geomatch.io import files
from geomatch.render.report import report_html
from geomatch.steps.catalogue import how_made


def report(
    data: Data | None = None,
    output: Output = "report.html",
    indicators: Names | None = None,
    *,
    variables: Names | None = None,
    memberships: Names | None = None,
    fuzzifier: float | None = None,
    standardize: str | None = None,
    weight_by: str | None = None,
    sample_rows: int | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> Path:
    """Write one self-contained page with maps, agreement, cross-tables, stability and validity."""
    path = files.destination(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise GeomatchError(f"A report is a web page, so {path.name} must end in .html.")
    source = load(data, named=[indicators], **options)
    files.check_output(path, source.document.input_paths, overwrite)
    columns = None if indicators is None else source.document.find_all(indicators)
    if memberships is not None:
        fuzzy = partition_of(source, None, memberships, fuzzifier)
        columns = columns and [*columns, fuzzy]
    source.judge_on(variables, standardize)
    document = source.document
    made = {variable: how_made(document, variable) for variable in document.variables}
    html = report_html(document, columns, source.weighting(weight_by), sample_rows, made, source.progress)
    return files.publish(html.encode(), path, overwrite, document.input_paths)
