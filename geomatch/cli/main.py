"""The `geomatch` command."""

import gc
import io
import sys
from contextlib import nullcontext
from pathlib import Path

import typer

from geomatch.cli import commands
from geomatch.cli.app import app
from geomatch.cli.stopping import stoppable
from geomatch.errors import GeomatchError, for_shell
from geomatch.records import import_all


def routed(arguments: list[str]) -> list[str]:
    """A first word that is no verb opens the window."""
    import_all(commands)
    verbs = [str(command.name) for command in app.registered_commands]
    if arguments and arguments[0] in (*verbs, "--help", "-h", "--version"):
        return arguments
    if arguments and arguments[0].isalpha() and not Path(arguments[0]).exists():
        shown = ", ".join(verb for verb in verbs if verb != "open")
        raise GeomatchError(f"“{arguments[0]}” is neither a file nor a command. The commands are {shown}.")
    return ["open", *arguments]


def main(arguments: list[str] | None = None, whole_process: bool = False) -> None:
    """Run a command, or open the window. `arguments` default to the process's own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not lose the result
    try:
        arguments = routed(sys.argv[1:] if arguments is None else arguments)
        with stoppable() if whole_process and arguments[0] != "open" else nullcontext():
            app(arguments, prog_name="geomatch")
    except (GeomatchError, MemoryError) as error:
        typer.echo(f"Error: {for_shell(error) or 'there is not enough memory for this.'}", err=True)
        raise SystemExit(1) from None


def run() -> None:
    """As a whole process. Collecting garbage while the libraries load, and at exit, would take a fifth of its time."""
    gc.set_threshold(100_000)
    try:
        main(whole_process=True)
    finally:
        gc.freeze()
