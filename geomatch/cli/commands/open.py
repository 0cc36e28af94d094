"""`geomatch FILE`, which opens the window."""

from typing import Any

from geomatch.cli import options as o
from geomatch.cli.app import app


@app.command("open", hidden=True)
@o.taking(o.SOURCE, o.WEIGHTS, o.MAPS)
def _open(file: o.File = None, **options: Any) -> None:
    """Open the window."""
    from geomatch.gui.launch import launch

    launch(file, {key: value for key, value in options.items() if value not in (None, False, [])})
