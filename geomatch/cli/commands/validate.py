"""`geomatch validate`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import print_json, working


@app.command("validate")
@o.taking(o.WEIGHTS, o.SOURCE)
def _validate(
    file: o.File = None,
    *,
    indicator: Annotated[str | None, Option(metavar="A", help="The clustering to judge.")] = None,
    memberships: o.Memberships = None,
    fuzzifier: o.Fuzzifier = None,
    variables: o.Variables = None,
    standardize: o.Standardize = None,
    sample_rows: o.SampleRows = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Spatial measures, silhouettes and other indices."""
    from geomatch.api.validate import validated
    from geomatch.cli.tables import print_validation

    with working() as reporting:
        found = validated(
            file, indicator, variables, memberships, fuzzifier, standardize, sample_rows, **options, **reporting
        )[1]
    if json:
        scores = found.scores
        more = {"judged_on": found.basis, "undefined": scores.undefined, "standard_errors": scores.errors}
        print_json({"indicator": found.name, "overall": scores.overall, "clusters": found.cluster_records(), **more})
    else:
        print_validation(found)
