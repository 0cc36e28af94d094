"""`geomatch weights`."""

from typing import Annotated, Any

import typer
from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import print_json, working


@app.command("weights")
@o.taking(o.WEIGHTS, o.SOURCE)
def _weights(
    file: o.File = None,
    *,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT.gal", help="Write a GAL file.")] = None,
    key: Annotated[str | None, Option(metavar="COLUMN", help="Its ids. Default: row numbers.")] = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Count links, components and islands, and write GAL."""
    from geomatch.api.neighbours import describe, facts, write_gal
    from geomatch.api.source import load

    with working() as reporting:
        source = load(file, **options, **reporting)
        graph = source.document.narrowed().graph(source.progress)
        if output:
            write_gal(source.document, output, key, overwrite)
    if json:
        print_json({"weights": source.document.weights().name, **facts(graph)})
    else:
        typer.echo(f"{source.document.weights().name}: {describe(graph)}")
