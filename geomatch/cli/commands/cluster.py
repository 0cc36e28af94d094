"""`geomatch cluster`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, print_json, working


@app.command("cluster")
@o.taking(o.METHOD, o.WEIGHTS, o.SOURCE)
def _cluster(
    file: o.File = None,
    *,
    method: o.Method,
    variables: o.MethodVariables = "",
    name: Annotated[str | None, Option(metavar="CL", help="The new variable's name.")] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Make clusterings, by one or more methods."""
    from geomatch.api.cluster import clustered, run_records
    from geomatch.cli.tables import print_runs

    with working() as reporting:
        entries = clustered(file, method, variables, output, overwrite, name=name, **o.given(options), **reporting)[1]
    runs = [record for entry in entries for record in run_records(entry)]
    if json:
        print_json({"runs": runs})
    else:
        for entry in entries:
            print_runs(entry)
    if output:
        note(f"Saved {', '.join(str(run['name']) for run in runs)} in {output}.")
