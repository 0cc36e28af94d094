"""Progress under the cell of a notebook."""

import sys
import time
from html import escape
from threading import Lock
from typing import Any

from geomatch.core.progress import SILENT, Progress

_PATIENCE_SECONDS = 1.0
_SECONDS_BETWEEN = 0.2


class _Bar:
    """It appears once work has taken a while, and goes when the cell has run."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._text = "Working"
        self._display: Any = None
        self._lock = Lock()

    def report(self, fraction: float, text: str) -> None:
        with self._lock:
            self._text = text or self._text
            if time.monotonic() >= self._due:
                self._due = time.monotonic() + _SECONDS_BETWEEN
                self._show(fraction)

    def _show(self, fraction: float) -> None:
        from IPython.display import display

        content = {
            "text/html": f'<progress value="{fraction:.3f}"></progress> {escape(self._text)}',
            "text/plain": f"{self._text}: {fraction:.0%}",
        }
        if self._display is None:
            self._display = display(content, raw=True, display_id=True)  # type: ignore[no-untyped-call, unused-ignore]
            self._shell.events.register("post_execute", self._clear)
        else:
            self._display.update(content, raw=True)

    def _clear(self) -> None:
        self._shell.events.unregister("post_execute", self._clear)
        self._display.update({"text/html": "", "text/plain": ""}, raw=True)
        self._display = None


def default_progress() -> Progress:
    """A bar in a notebook, and nothing anywhere else."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return Progress(_Bar(shell).report) if hasattr(shell, "kernel") else SILENT
