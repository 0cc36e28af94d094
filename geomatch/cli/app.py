"""The application that the commands register with."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from geomatch.version import VERSION

_FOLDER = Path(__file__).with_name("commands")
VERBS = sorted(path.stem for path in _FOLDER.glob("[a-z]*.py"))

_SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["--help", "-h"], "max_content_width": 110},
}

app = typer.Typer(**_SETTINGS)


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


def app_for(word: str) -> typer.Typer:
    """With the command of this name. For any other word, with just the commands' summaries, which is far quicker."""
    if word in VERBS:
        import_module(f"geomatch.cli.commands.{word}")
        return app
    listing = typer.Typer(**_SETTINGS)
    listing.callback()(_about)
    for verb in VERBS:
        body = ast.parse((_FOLDER / f"{verb}.py").read_bytes()).body
        command = next(node for node in body if isinstance(node, ast.FunctionDef) and node.name == f"_{verb}")
        listing.command(verb, help=ast.get_docstring(command), hidden=verb == "open")(lambda: None)
    return listing
