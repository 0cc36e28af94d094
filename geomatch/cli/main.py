"""The `geomatch` command."""

import atexit
import gc
import io
import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import typer

from geomatch.cli.app import VERBS, app_for
from geomatch.errors import GeomatchError, for_shell


def routed(arguments: list[str]) -> list[str]:
    """A first word that is no verb opens the window."""
    if arguments and arguments[0] in (*VERBS, "--help", "-h", "--version"):
        return arguments
    if arguments and arguments[0].isalpha() and not Path(arguments[0]).exists():
        shown = ", ".join(verb for verb in VERBS if verb != "open")
        raise GeomatchError(f"“{arguments[0]}” is neither a file nor a command. The commands are {shown}.")
    return ["open", *arguments]


def main(arguments: list[str] | None = None, whole_process: bool = False) -> None:
    """Run a command, or open the window. `arguments` default to the process's own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not lose the result
    try:
        arguments = routed(sys.argv[1:] if arguments is None else arguments)
        with ExitStack() as stack:
            if whole_process and arguments[0] in VERBS and arguments[0] != "open":
                from geomatch.cli.stopping import stoppable

                stack.enter_context(stoppable())
            app_for(arguments[0])(arguments, prog_name="geomatch")
    except (GeomatchError, MemoryError) as error:
        typer.echo(f"Error: {for_shell(error) or 'there is not enough memory for this.'}", err=True)
        raise SystemExit(1) from None


def run() -> None:
    """As a whole process. Collecting garbage while the libraries load, and at exit, would take a fifth of its time."""
    gc.set_threshold(100_000)
    ending: list[object] = []
    atexit.register(_leave, ending)  # the first to be registered runs last
    try:
        main(whole_process=True)
    except SystemExit as end:
        ending.append(end.code)
        raise
    finally:
        gc.freeze()


def _leave(ending: list[object]) -> None:
    """After success, when threads and exit handlers are done, Python need not take a thousand modules apart."""
    if ending == [0]:
        with suppress(OSError, AttributeError):  # a stream that fails, or is missing, is left to Python
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)
