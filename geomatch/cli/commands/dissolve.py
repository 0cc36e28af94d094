"""`geomatch dissolve`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, working
from geomatch.errors import counted


@app.command("dissolve")
@o.taking(o.SOURCE)
def _dissolve(
    file: o.File = None,
    *,
    indicator: Annotated[str, Option(metavar="A", help="The clustering whose clusters become shapes.")],
    output: Annotated[str, Option("--output", "-o", metavar="REGIONS.gpkg", help="Where to save the regions.")],
    sum: Annotated[str, Option(metavar="X,...", help="Variables to add up in each cluster.")] = "",
    mean: Annotated[str, Option(metavar="Y,...", help="Variables to average in each cluster.")] = "",
    weight_by: o.WeightBy = None,
    overwrite: o.Overwrite = False,
    **options: Any,
) -> None:
    """One shape for each cluster, with sums and means."""
    from geomatch.api.boundaries import dissolve

    options |= {"sum": sum, "mean": mean, "weight_by": weight_by}
    with working() as reporting:
        regions = dissolve(file, indicator, output=output, overwrite=overwrite, **options, **reporting)
    note(f"Saved {counted(len(regions), 'region')} in {output}.")
