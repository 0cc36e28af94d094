"""`geomatch report`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, working


@app.command("report")
@o.taking(o.WEIGHTS, o.SOURCE, o.MAPS)
def _report(
    file: o.File = None,
    *,
    output: Annotated[str, Option("--output", "-o", metavar="OUT.html", help="The page to write.")],
    indicators: o.Indicators = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's title.")] = None,
    variables: o.Variables = None,
    outcomes: Annotated[str | None, Option(metavar="Y,Z", help="Variables for R² against chance.")] = None,
    memberships: o.Memberships = None,
    fuzzifier: o.Fuzzifier = None,
    standardize: o.Standardize = None,
    weight_by: o.WeightBy = None,
    sample_rows: o.SampleRows = None,
    overwrite: o.Overwrite = False,
    **options: Any,
) -> None:
    """One HTML page with maps, profiles, agreement, validity and methods."""
    from geomatch.api.report import report

    judging: dict[str, Any] = {
        "variables": variables,
        "memberships": memberships,
        "fuzzifier": fuzzifier,
        "standardize": standardize,
    }
    with working() as reporting:
        report(
            file,
            output,
            indicators,
            title=title,
            outcomes=outcomes,
            weight_by=weight_by,
            sample_rows=sample_rows,
            overwrite=overwrite,
            **judging | options | reporting,
        )
    note(f"Wrote {output}.")
