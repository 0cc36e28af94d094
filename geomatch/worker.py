"""A call in a process of its own, for libraries that hold the GIL or cannot be interrupted. Cancel ends the process.

multiprocessing would import the user's script again in the child, and so run one that has no main guard twice.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from subprocess import PIPE
from typing import Any, TypeVar, cast

from geomatch.errors import GeomatchError
from geomatch.progress import Progress

T = TypeVar("T")


def in_process(
    function: Callable[..., T],
    arguments: tuple[Any, ...],
    progress: Progress,
    fraction: Callable[[], float] = lambda: 0,
) -> T:
    command = [sys.executable, "-P", "-m", __name__]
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


def _exchange(process: subprocess.Popen[bytes], call: object) -> tuple[Any, Exception | None]:
    assert process.stdin and process.stdout
    try:
        with process.stdin:
            pickle.dump(call, process.stdin, pickle.HIGHEST_PROTOCOL)
        result, error = pickle.load(process.stdout)
        return result, error
    except (OSError, EOFError, pickle.UnpicklingError):
        return None, GeomatchError("The work stopped early, and nothing was changed. Memory may have run out.")


def _serve() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)
    outcome: tuple[Any, Exception | None]
    try:
        outcome = function(*arguments), None
    except Exception as error:
        outcome = None, error
    pickle.dump(outcome, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _serve()
