"""Getting the compiled loops ready while the user finds their way."""

import atexit
import json
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread

from PySide6.QtCore import QTimer

from geomatch.core.jit import Loop
from geomatch.core.worker import module_command
from geomatch.gui import settings

_AFTER = 1500  # ms, so that the first maps have the processor


@cache
def prepare_loops() -> None:
    """Start the rehearsal, unless its stamp is there. It has a process of its own, since compiling holds the GIL."""
    if Loop.trials:  # else they are compiled as they are met
        QTimer.singleShot(_AFTER, _start)


def _start() -> None:
    from geomatch.precompile import stamp

    last = Path(settings.get("rehearsed", ""))
    if last.name == stamp() and last.exists():
        return
    command = module_command("geomatch.precompile")
    nowhere = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere)
    atexit.register(_end, process)
    Thread(target=_remember_stamp, args=[process], daemon=True).start()


def _remember_stamp(process: subprocess.Popen[bytes]) -> None:
    """Only numba knows where its cache is, and it is slow to import."""
    assert process.stdout
    with process.stdout, suppress(ValueError):
        settings.put("rehearsed", json.loads(process.stdout.readline()))


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
