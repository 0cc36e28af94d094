"""Getting the compiled loops ready while the user finds their way."""

import atexit
import json
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

from geomatch.core.jit import Loop
from geomatch.core.worker import module_command
from geomatch.gui import settings
from geomatch.precompile import stamp

_LONGEST_WAIT = 30  # seconds
_listeners: list[Thread] = []


@cache
def prepare_loops() -> None:
    """Start the rehearsal, unless its stamp is there. It has a process of its own, since compiling holds the GIL.

    It begins with the loops that draw, while this process starts and compiles those that unpack the shapes.
    """
    if not Loop.trials:  # they are then compiled as they are met
        return
    last = Path(settings.get("rehearsed", ""))
    if last.name == stamp() and last.exists():
        return
    command = module_command("geomatch.precompile")
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere)
    atexit.register(_end, process)
    listener = Thread(target=_remember_stamp, args=[process], daemon=True)
    listener.start()
    _listeners.append(listener)


def is_preparing() -> bool:
    """Whether the rehearsal is still compiling the loops that draw."""
    return any(listener.is_alive() for listener in _listeners)


def wait_for_drawing() -> None:
    """Wait for that, which is sooner over than compiling the same loops here. Not on the window's thread."""
    for listener in _listeners:
        listener.join(_LONGEST_WAIT)


def _remember_stamp(process: subprocess.Popen[bytes]) -> None:
    """Only numba knows where its cache is, and it is slow to import."""
    assert process.stdout
    with process.stdout, suppress(ValueError):
        settings.put("rehearsed", json.loads(process.stdout.readline()))


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
