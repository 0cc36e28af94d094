"""`geomatch history`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, print_json, working


@app.command("history")
@o.taking({name: o.SOURCE[name] for name in ("sample", "layer")})
def _history(
    file: o.File = None,
    *,
    script: Annotated[str | None, Option(metavar="OUT.py", help="Write a Python script that does it again.")] = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Every step of a document, with its settings."""
    from geomatch.api.history import history_records, write_script
    from geomatch.api.source import load
    from geomatch.cli.tables import print_history

    with working() as reporting:
        document = load(file, geometry=False, **options, **reporting).document
        if script:
            write_script(document, script, overwrite)
    if json:
        print_json({"steps": history_records(document)})
    else:
        print_history(document.state.history)
    if script:
        note(f"Wrote {script}.")
