"""`geomatch overlay`."""

from typing import Annotated, Any

from typer import Argument, Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, working


@app.command("overlay")
@o.taking(o.SOURCE)
def _overlay(
    file: Annotated[str, Argument(metavar="FILE", help="A layer of polygons. With --sample, this is OTHER.")],
    other: Annotated[str | None, Argument(metavar="OTHER", help="Another layer of polygons, in any CRS.")] = None,
    *,
    output: Annotated[str, Option("--output", "-o", metavar="PIECES.gpkg", help="Where to save the pieces.")],
    spread: Annotated[str | None, Option(metavar="POP,...", help="Counts to divide among the pieces by area.")] = None,
    indicators: Annotated[
        str | None, Option(metavar="A,B", help="Label columns. Default: a layer's clusterings, or each polygon.")
    ] = None,
    weight_by: Annotated[
        str | None, Option(metavar="COLUMN|area|none", help="What a piece counts for. Default: area.")
    ] = None,
    other_layer: Annotated[str | None, Option(metavar="NAME", help="The layer of OTHER.")] = None,
    other_encoding: Annotated[str | None, Option(metavar="NAME", help="The encoding of OTHER.")] = None,
    other_crs: Annotated[str | None, Option(metavar="EPSG:CODE", help="What the coordinates of OTHER are in.")] = None,
    overwrite: o.Overwrite = False,
    **options: Any,
) -> None:
    """Cut two sets of boundaries into common pieces."""
    from geomatch.api.boundaries import overlay

    first, second = (None, file) if other is None and options["sample"] else (file, other)
    options |= {"other_layer": other_layer, "other_encoding": other_encoding, "other_crs": other_crs}
    options |= {"spread": spread, "indicators": indicators, "weight_by": weight_by}
    with working() as reporting:
        pieces = overlay(first, second, output=output, overwrite=overwrite, **options, **reporting)
    note(f"Saved {output}, with the indicators {', '.join(pieces.indicators)}.")
