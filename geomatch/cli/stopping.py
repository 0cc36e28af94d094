"""Ending a command on Ctrl-C or SIGTERM."""

import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread, Timer
from types import FrameType
from typing import NoReturn

_SECONDS_TO_UNWIND = 2
# A compiled loop calls this module as it returns arrays, and crashes if that raises. The signal is then sent again.
_BOXING = "numba.core.serialize"
_SECONDS_TO_RETURN = 0.01


@contextmanager
def stoppable() -> Iterator[None]:
    """Unwind on either signal, so that a save rolls back, and say so. For the main thread of a whole process."""
    received: list[int] = []
    handled = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]

    def unwind(number: int, frame: FrameType | None) -> None:
        if frame and frame.f_globals.get("__name__") == _BOXING:
            Timer(_SECONDS_TO_RETURN, signal.raise_signal, [number]).start()
            return
        received.append(number)
        raise KeyboardInterrupt

    def watch() -> None:
        """Python runs no handler until a compiled loop returns, but it writes the signal's number at once."""
        while (number := heard.recv(1)[0]) not in handled:
            pass
        time.sleep(_SECONDS_TO_UNWIND)
        _end(number)

    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())
    Thread(target=watch, daemon=True).start()
    for number in handled:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:
            _end(received[0])


def _end(number: int) -> NoReturn:
    with suppress(OSError):
        print("Stopped. No file is left half written.", file=sys.stderr, flush=True)
    os._exit(128 + number)  # a plain exit would wait for threads that are still at work
