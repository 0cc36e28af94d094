"""`geomatch compare`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import print_json, working


@app.command("compare")
@o.taking(o.WEIGHTS, o.SOURCE)
def _compare(
    file: o.File = None,
    *,
    indicators: o.Indicators = None,
    indices: Annotated[
        str, Option(metavar="A,B", help="Of ari, nid, v, ami, homogeneity and completeness.")
    ] = "ari,nid",
    weight_by: o.WeightBy = None,
    chance: Annotated[bool, Option("--chance", help="Add what unrelated clusterings of this map would score.")] = False,
    draws: Annotated[
        int | None, Option(metavar="N", help="How many draws give that chance level. Default: 199.")
    ] = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """ARI and NID of every pair of indicators."""
    from geomatch.api.compare import compared, facts
    from geomatch.cli.tables import print_comparison

    with working() as reporting:
        found = compared(file, indicators, indices, weight_by, chance, draws, **options, **reporting)
    if json:
        levels = {"chance": found.chance_matrices()} if found.chances else {}
        print_json({"indicators": found.names, **found.tables(), **levels, **facts(found)})
    else:
        print_comparison(found)
