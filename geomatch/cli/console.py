"""Notes and progress on standard error, and JSON on standard output."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from geomatch.errors import for_shell


def note(text: str) -> None:
    """Print a note on standard error."""
    print(for_shell(text), file=sys.stderr)


@contextmanager
def working() -> Iterator[dict[str, Any]]:
    """The `notify` and `progress` options of a verb. Notes wait until it succeeds, so a mistake gets one message."""
    notes: list[str] = []
    if sys.stderr.isatty():
        from rich import progress as bars
        from rich.console import Console

        from geomatch.progress import Progress

        columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn()
        with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=1)
            progress = Progress(
                lambda done, text: bar.update(task, completed=min(done, 0.99), description=text or None)
            )
            yield {"notify": notes.append, "progress": progress}
    else:
        yield {"notify": notes.append}
    for text in notes:
        note(text)


def print_json(value: Any) -> None:
    """Print strict JSON, with null for numbers that are not finite."""
    print(json.dumps(_plain(value), allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
