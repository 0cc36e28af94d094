"""The application that the commands register with."""

from typing import Annotated

import typer
from typer import Option

from geomatch.version import VERSION

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"geomatch {VERSION}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Compare clusterings of one map.

    `geomatch [FILE | --sample ceara]` opens the window. The commands need none.
    """
