"""Tables on the clipboard, in two forms: HTML, which pastes as a table, and text with tabs."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Table
from geomatch.gui.window import Window
from geomatch.io import delimited, table_files
from geomatch.io.html_table import as_html
from geomatch.results.rows import row_table
from geomatch.storage.exporting import stored_rows

MAX_COPIED_CELLS = 5_000_000
MAX_FORMATTED_CELLS = 100_000


def copy_table(window: Window, table: Table) -> None:
    """Put a result's table on the clipboard."""

    def work(_: Progress) -> tuple[str, str | None]:
        is_small = len(table) * len(table.fields) <= MAX_FORMATTED_CELLS
        return table_files.as_text(table, "\t"), as_html(table) if is_small else None

    window.jobs.run(window, work, lambda forms: _put(window, "the table", *forms))


def copy_rows(window: Window, columns: Sequence[ColumnId]) -> None:
    """Put these columns of the selected rows, or of all, on the clipboard."""
    document = window.session.document
    selection = window.session.selection
    rows = selection.mask if selection.count else None
    count = len(document) if rows is None else int(np.count_nonzero(rows))
    if count * len(columns) > MAX_COPIED_CELLS:
        raise GeomatchError(
            f"That is more than {MAX_COPIED_CELLS:,} cells, too many for the clipboard. Export a CSV file."
        )

    def work(_: Progress) -> tuple[str, str | None]:
        text = delimited.to_bytes(stored_rows(document, columns, rows), "\t").decode()
        is_small = count * len(columns) <= MAX_FORMATTED_CELLS
        return text, as_html(row_table(document, columns, rows)) if is_small else None

    window.jobs.run(window, work, lambda forms: _put(window, counted(count, "row"), *forms))


def _put(window: Window, what: str, text: str, html: str | None) -> None:
    content = QMimeData()
    content.setText(text)
    if html:
        content.setHtml(html)
    QApplication.clipboard().setMimeData(content)
    window.status.showMessage(f"Copied {what}" + ("" if html else " as plain text, for its size"), 5000)
