"""A document's rows without their shapes: as CSV for programs, or as a workbook for people."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.io import delimited, files, table_files
from geomatch.io.workbook import workbook_bytes
from geomatch.results.rows import column_table, row_table
from geomatch.storage.saving import Output, Saved


def is_table(output: Output) -> bool:
    """Whether this names a table, and not a GeoPackage. Any other name is refused."""
    path = files.destination(output)
    if path.suffix.lower()[1:] not in ("gpkg", *table_files.SUFFIXES):
        raise GeomatchError(f"{path.name} must end in .gpkg for a GeoPackage, or in .csv or .xlsx for the table alone.")
    return path.suffix.lower() != ".gpkg"


def stored_rows(document: Document, columns: Sequence[ColumnId], rows: np.ndarray | None) -> pa.Table:
    """With the names and values that the document has."""
    table = document.table().select([document.name(column) for column in columns])
    return table if rows is None else table.filter(rows)


def export_rows(
    document: Document,
    output: Output,
    columns: Sequence[ColumnId] | None = None,
    rows: np.ndarray | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> Saved:
    """Write the `columns` of the `rows` under a mask. Both default to all."""
    path = files.check_output(output, document.input_paths, overwrite)
    columns = list(document.columns) if columns is None else columns
    if path.suffix.lower() == ".csv":
        content = delimited.to_file_bytes(stored_rows(document, columns, rows))
    else:
        tables = [row_table(document, columns, rows)]
        about = column_table(document, columns)
        if about.note or any(document.label(column) != document.name(column) for column in columns):
            tables.append(about)
        content = workbook_bytes(tables, progress)
    progress.check()
    files.publish(content, path, overwrite, document.input_paths)
    has_others = rows is None and document.state.subset is not None
    notes = [f"{path.name} holds all {len(document):,} rows, also those outside the subset."] if has_others else []
    return Saved(document.layer.name, notes)
