"""Getting the compiled loops ready while the user finds their way."""

import atexit
import subprocess
import sys
from functools import cache

from PySide6.QtCore import QTimer

from geomatch.jit import Loop

_AFTER = 1500  # ms, so that the first maps have the processor


@cache
def prepare_loops() -> None:
    """Start the rehearsal, once. It has a process of its own, since compiling holds the GIL."""
    if Loop.trials:  # else they are compiled as they are met
        QTimer.singleShot(_AFTER, _start)


def _start() -> None:
    command, nowhere = [sys.executable, "-P", "-m", "geomatch.rehearsal"], subprocess.DEVNULL
    atexit.register(_end, subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
