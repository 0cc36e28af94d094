"""The HTML report."""

from pathlib import Path
from typing import Unpack

from geomatch.api.save import Output
from geomatch.api.source import Data, Names, Options, load, weight_column
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError
from geomatch.io import files
from geomatch.render.report import report_html


def report(
    data: Data | None = None,
    output: Output = "report.html",
    indicators: Names | None = None,
    *,
    variables: Names | None = None,
    memberships: Names | None = None,
    fuzzifier: float | None = None,
    standardize: str = "z",
    weight_by: str | None = None,
    sample_rows: int | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> Path:
    """Write one self-contained page with maps, agreement, cross-tables, stability and validity."""
    path = files.destination(output)
    if path.suffix.lower() not in (".html", ".htm"):
        raise GeomatchError(f"A report is a web page, so {path.name} must end in .html.")
    files.check_free(path, overwrite)
    source = load(data, named=[indicators], **options)
    document = source.document
    if memberships is not None:
        document, name = partition_of(document, None, memberships, fuzzifier)
        indicators = indicators and [*document.find_all(indicators), name]
    names, weight_by = document.find_all(variables or ()), weight_column(document, weight_by)
    html = report_html(document, indicators, names, standardize, weight_by, sample_rows, source.progress)
    return files.publish(html.encode(), path, overwrite)
