"""The `geomatch` command."""

import atexit
import gc
import io
import json
import os
import sys
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path

from geomatch.core.errors import GeomatchError, for_shell
from geomatch.version import VERSION

WINDOW = "open"
_ASKS_FOR_HELP = ("--help", "-h")
# Written by `python -m tools.generate` from the verbs, so that help imports none of them.
_PAGES = json.loads(Path(__file__).with_name("pages.json").read_bytes())
COMMANDS = [name for name in _PAGES["commands"] if name != WINDOW]


def routed(arguments: list[str]) -> list[str]:
    """A first word that is no command opens the window."""
    if arguments and arguments[0] in (*COMMANDS, WINDOW, *_ASKS_FOR_HELP, "--version"):
        return arguments
    if arguments and arguments[0].isalpha() and not Path(arguments[0]).exists():
        raise GeomatchError(
            f"“{arguments[0]}” is neither a file nor a command. The commands are {', '.join(COMMANDS)}."
        )
    return [WINDOW, *arguments]


def main(arguments: list[str] | None = None, whole_process: bool = False) -> None:
    """Run a command, or open the window. `arguments` default to the process's own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not lose the result
    try:
        word, *rest = routed(sys.argv[1:] if arguments is None else arguments)
        if page := _page(word, rest):
            print("\n".join(page))
            raise SystemExit(0)
        with ExitStack() as stack:
            if whole_process and word != WINDOW:
                from geomatch.cli.stopping import stoppable

                stack.enter_context(stoppable())
            _invoke(word, rest)
        raise SystemExit(0)
    except BrokenPipeError:  # the reader, such as head, has had enough
        os._exit(1)
    except (GeomatchError, MemoryError) as error:
        print(f"Error: {for_shell(error) or 'there is not enough memory for this.'}", file=sys.stderr)
        raise SystemExit(1) from None


def _page(word: str, rest: list[str]) -> list[str]:
    """The lines that answer a request for help or for the version."""
    if word == "--version":
        return [f"geomatch {VERSION}"]
    if word in _ASKS_FOR_HELP:
        return list(_PAGES["help"])
    return list(_PAGES["commands"][word]["help"]) if rest and rest[-1] in _ASKS_FOR_HELP else []


def _invoke(name: str, arguments: list[str]) -> None:
    import click

    from geomatch.cli.commands import command_named

    for module in _PAGES["commands"][name]["modules"]:
        import_module(module)
    command = command_named(name)
    try:
        with command.make_context(f"geomatch {name}", arguments) as context:
            command.invoke(context)
    except click.ClickException as mistake:
        mistake.show()
        raise SystemExit(mistake.exit_code) from None
    except click.exceptions.Exit as end:
        raise SystemExit(end.exit_code) from None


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
