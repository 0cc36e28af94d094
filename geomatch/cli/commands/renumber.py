"""`geomatch renumber`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, print_json, working


@app.command("renumber")
@o.taking(o.SOURCE)
def _renumber(
    file: o.File = None,
    *,
    indicator: Annotated[str, Option(metavar="A", help="The clustering to renumber.")],
    reference: Annotated[str, Option(metavar="B", help="The clustering whose numbers it takes.")],
    name: Annotated[str | None, Option(metavar="A_R", help="The new variable's name.")] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Give clusters the numbers of their counterparts in a reference."""
    from geomatch.api.renumber import renumber
    from geomatch.cli.tables import print_table

    with working() as reporting:
        found = renumber(
            file, indicator, reference, name=name, output=output, overwrite=overwrite, **options | reporting
        )
    if json:
        print_json({"name": found.name, **found.attrs})
    else:
        print_table([indicator, str(found.name)], found.attrs["labels"].items())
    if output:
        note(f"Saved {found.name} in {output}.")
