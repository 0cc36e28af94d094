"""The `geomatch` command."""

import gc
import io
import os
import signal
import sys
from pathlib import Path
from types import FrameType

import typer

from geomatch.cli import commands
from geomatch.cli.app import app
from geomatch.errors import GeomatchError, for_shell
from geomatch.records import import_all

_signals: list[int] = []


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


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not lose the result
    try:
        app(routed(sys.argv[1:] if arguments is None else arguments), prog_name="geomatch")
    except (GeomatchError, MemoryError) as error:
        typer.echo(f"Error: {for_shell(error) or 'there is not enough memory for this.'}", err=True)
        raise SystemExit(1) from None


def _stop(number: int, frame: FrameType | None) -> None:
    """Unwind as for Ctrl-C, so that a save rolls back and a worker process ends."""
    _signals.append(number)
    raise KeyboardInterrupt


def run() -> None:
    """As a whole process. Collecting garbage while the libraries load, and at exit, would take a fifth of its time."""
    gc.set_threshold(100_000)
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    try:
        main()
    except (KeyboardInterrupt, SystemExit) as ending:
        if not _signals or getattr(ending, "code", 1) in (0, None):
            raise
        typer.echo("Stopped. No file is left half written.", err=True)
        sys.stdout.flush()
        os._exit(128 + _signals[0])  # a plain exit would wait for threads that are still in a compiled loop
    finally:
        gc.freeze()
