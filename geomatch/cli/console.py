"""Notes and progress on standard error, and results on standard output."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from geomatch.core.errors import for_shell
from geomatch.core.formatting import printable

if TYPE_CHECKING:
    from geomatch.core.tables import Table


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

        from geomatch.core.progress import Progress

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


def show(blocks: "Sequence[str | Table]") -> None:
    """Print lines and tables on standard output."""
    for block in blocks:
        print(printable(block) if isinstance(block, str) else _table_text(block))


def _table_text(table: "Table") -> str:
    """The first field and words stand to the left, and numbers to the right. Nothing is cut to fit the terminal."""
    from rich.cells import cell_len

    columns = []
    for position, field in enumerate(table.fields):
        texts = [printable(text) for text in (field.heading, *field.texts)]
        width = max(map(cell_len, texts))
        paddings = [" " * (width - cell_len(text)) for text in texts]
        parts = (texts, paddings) if field.words or position == 0 else (paddings, texts)
        columns.append([left + right for left, right in zip(*parts, strict=True)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
