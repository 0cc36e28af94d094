"""The HTML report."""

from pathlib import Path
from typing import Annotated, Unpack

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import (
    Indicators,
    Memberships,
    Names,
    Option,
    Outcomes,
    Output,
    OwnVariables,
    SampleRows,
    Standardize,
    TableOptions,
    WeightBy,
)
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.core.tables import FileResult
from geomatch.io import files
from geomatch.render.report import page_of
from geomatch.render.report_contents import report_contents
from geomatch.render.report_results import report_result
from geomatch.render.report_sections import SECTIONS


@verb("report", without=frozenset(), writes=True)
def report(
    data: Data | None = None,
    output: Annotated[Output | None, Option("OUT.html", "The page to write.")] = "report.html",
    indicators: Indicators = None,
    *,
    title: Annotated[str | None, Option("TEXT", "The title. Default: the one that the document keeps.")] = None,
    text: Annotated[str | None, Option("TEXT", "Your own words, which follow the title.")] = None,
    sections: Annotated[Names | None, Option("A,B", f"Some of {', '.join(SECTIONS)}. Default: all.")] = None,
    variables: OwnVariables = None,
    outcomes: Outcomes = None,
    memberships: Memberships = None,
    fuzzifier: Annotated[float | None, Option("M", "Their fuzzifier. Default: 2.", needs="memberships")] = None,
    standardize: Standardize = None,
    weight_by: WeightBy = None,
    sample_rows: SampleRows = None,
    **options: Unpack[TableOptions],
) -> Path | None:
    """One HTML page that says what the clusters are, where they lie and how far they agree.

    With `geographies=`, it names the places of each type, and those where the clusterings differ most. It has the
    robustness of each clustering for which that was run. The page's path is returned.
    """
    if output is not None and (path := files.destination(output)).suffix.lower() not in (".html", ".htm"):
        raise GeomatchError(f"A report is a web page, so {path.name} must end in .html.")
    call = Call(data, options, named=[indicators], weight_by=weight_by)
    if output is not None:
        call.check_file(output)
    columns = None if indicators is None else call.columns(indicators)
    if memberships is not None:
        fuzzy = call.clustering(None, memberships, fuzzifier)
        columns = columns and [*columns, fuzzy]
    call.source.judge_on(variables, standardize)
    document = call.document
    explained = None if outcomes is None else call.columns(outcomes)
    contents = report_contents(document, columns, call.weighting, sample_rows, explained, title, text, sections)
    result = report_result(document, contents, call.progress.part(0, 0.7))
    if result.agreement and (levels := result.agreement.comparison.chances) and levels.hint:
        call.source.notify(levels.hint)
    page = None
    if output is not None:
        page = call.write(page_of(document, contents, result, call.progress.part(0.7, 1)).encode(), output)
    call.finish(FileResult(result.tables))
    return page
