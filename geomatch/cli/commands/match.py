"""`geomatch match`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, print_json, working


@app.command("match")
@o.taking(o.SOURCE)
def _match(
    file: o.File = None,
    *,
    origin: Annotated[str, Option(metavar="A", help="The Origin Cluster Indicator.")],
    target: Annotated[str, Option(metavar="B", help="The Target Cluster Indicator.")],
    cluster: Annotated[list[str], Option(metavar="2[,3]", help="The origin's clusters to follow.")],
    name: Annotated[str | None, Option(metavar="CL_COM", help="The new variable's name.")] = None,
    weight_by: o.WeightBy = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Where clusters of one indicator lie in another."""
    from geomatch.api.match import run_match
    from geomatch.cli.tables import print_match

    with working() as reporting:
        found = run_match(file, origin, target, cluster, name, weight_by, output, overwrite, **options, **reporting)
    name = found.variable.name
    if json:
        print_json({"name": name, **found.facts()})
    else:
        print_match(found)
    if output:
        note(f"Saved {name} in {output}.")
