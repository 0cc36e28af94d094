"""A call in a process of its own, for libraries that hold the GIL or cannot be interrupted. Cancel ends the process.

multiprocessing would import the user's script again in the child, and so run one that has no main guard twice.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from threading import Thread
from typing import TypeVar, cast

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress

T = TypeVar("T")


def module_command(module: str) -> list[str]:
    """The command that runs one of geomatch's modules with this process's import path, less the current folder."""
    path = [os.path.abspath(entry) for entry in sys.path if entry]
    home = str(Path(__file__).parents[2])
    if home not in path:
        path.insert(0, home)
    code = f"import runpy, sys; sys.path[:] = sys.argv[1:]; runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", code, *path]


def in_process(
    function: Callable[..., T],
    arguments: tuple[object, ...],
    progress: Progress,
    fraction: Callable[[], float] = lambda: 0,
) -> T:
    """Call `function` with `arguments` in a new process, and report `fraction()` meanwhile."""
    command = module_command(__name__)
    with ThreadPoolExecutor(1) as pool, subprocess.Popen(command, stdin=PIPE, stdout=PIPE) as process:
        call = pool.submit(_exchange, process, (function, arguments))
        try:
            while wait([call], 0.1).not_done:
                progress.update(fraction())
        finally:
            process.kill()
            wait([call])
    result, error = call.result()
    if error:
        raise error
    return cast(T, result)


def _exchange(process: subprocess.Popen[bytes], call: object) -> tuple[object, Exception | None]:
    assert process.stdin and process.stdout
    try:
        pickle.dump(call, process.stdin, pickle.HIGHEST_PROTOCOL)
        process.stdin.flush()
        result, error = pickle.load(process.stdout)
        return result, error
    except (OSError, EOFError, pickle.UnpicklingError):
        return None, GeomatchError("The work stopped early, and nothing was changed. Memory may have run out.")
    finally:
        with suppress(OSError):
            process.stdin.close()


def _end_with_parent() -> None:
    """The pipe closes when the parent ends, even by a kill."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):  # the parent has ended
        return
    if sys.platform != "win32":  # there, waiting on a pipe blocks the loading of libraries
        Thread(target=_end_with_parent, daemon=True).start()
    outcome: tuple[object, Exception | None]
    try:
        outcome = function(*arguments), None
    except Exception as error:
        outcome = None, error
    pickle.dump(outcome, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
    sys.stdout.flush()


if __name__ == "__main__":
    _serve()
