"""`geomatch sweep`."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import print_json, working


@app.command("sweep")
@o.taking({name: option for name, option in o.METHOD.items() if name != "start"}, o.WEIGHTS, o.SOURCE)
def _sweep(
    file: o.File = None,
    *,
    method: o.Method,
    variables: o.MethodVariables,
    sample_rows: o.SampleRows = None,
    robustness: Annotated[
        int | None, Option(metavar="RUNS", help="Rerun each k on disturbed data, this often.")
    ] = None,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT.gpkg", help="Keep it in a document.")] = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """The validity indices over a range of k; or, with --compactness 0..1, fit against shape."""
    from geomatch.api.sweep import swept
    from geomatch.cli.tables import print_sweep
    from geomatch.steps.tradeoff import several_values

    settings = {"k": "2..9", "robustness": robustness, **o.given(options)}
    if several_values(settings.get("compactness")):
        _sweep_compactness(file, method, variables, output, overwrite, json, o.given(options))
        return
    with working() as reporting:
        found, notes = swept(file, method, variables, sample_rows, output, overwrite, **settings, **reporting)
    if json:
        print_json({"method": found.method.kind, "runs": found.records(), "best": found.verdicts(), "notes": notes})
    else:
        print_sweep(found)


def _sweep_compactness(
    file: str | None,
    method: str,
    variables: str,
    output: str | None,
    overwrite: bool,
    json: bool,
    options: dict[str, Any],
) -> None:
    from geomatch.api.tradeoff import traded
    from geomatch.cli.tables import print_tradeoff

    with working() as reporting:
        found, notes = traded(file, method, variables, output, overwrite, **options, **reporting)
    if json:
        print_json({"method": method, "runs": list(map(asdict, found.points)), "notes": notes})
    else:
        print_tradeoff(found)
