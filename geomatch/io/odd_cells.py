"""Cells that are not of their field's type. GDAL reads `1,5` as 1, `NA` as 0, and a word among dates as 1970."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, counted
from geomatch.io import cells, database
from geomatch.io.layer import LABEL_KEY, Layer
from geomatch.stats.labels import is_number
from geomatch.stats.missing import MARKS

_DBF_WHOLE = r"^ *(?:[-+]?[0-9]+(?:\.0*)?|\**)[ \x00]*$"
_DBF_REAL = r"^ *(?:[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:nan|inf))|\**)[ \x00]*$"
_DBF_DATE = r"^ *(?:[0-9]{8}|[0-9]{2}/[0-9]{2}/[0-9]{4}|0)?[ \x00]*$"
_ROWS_FOR_A_THREAD = 2000


def mended(layer: Layer, name: str, rows: np.ndarray, written: list[str], decimal: str | None) -> Layer:
    """With what is `written` in those rows of a column: as numbers or nulls if all are that, or else as text."""
    if not len(rows):
        return layer
    column = layer.table[name].combine_chunks()
    is_odd = np.zeros(len(layer), bool)
    is_odd[rows] = True
    texts = cells.trimmed(pa.array(written, pa.string()).take(np.argsort(rows)))
    values = None
    if pc.all(pc.match_substring_regex(texts, MARKS), min_count=0).as_py():
        values = pa.nulls(len(rows), column.type)
    elif is_number(column.type):
        values = cells.plain_numbers(texts, decimal)
    fate = "They were read as numbers, or as missing" if values is not None else "The column was read as text"
    if values is None:
        values = texts
    kind = column.type if pa.types.is_floating(column.type) and is_number(values.type) else values.type
    column = pc.replace_with_mask(column.cast(kind, safe=False), pa.array(is_odd), values.cast(kind, safe=False))
    field = pa.field(name, column.type, metadata={LABEL_KEY: layer.labels.get(name, "")})
    table = layer.table.set_column(layer.table.column_names.index(name), field, column)
    return replace(layer, table=table).noting(
        f"{name} has {counted(len(rows), 'cell')} that the column's data type cannot hold, such as "
        f"“{written[0]:.40}”. {fate}."
    )


def in_dbf(layer: Layer, path: Path, warned: bool, decimal: str | None) -> Layer:
    """GDAL has `warned` of any odd cell among its reals and short integers, but never of those in other fields."""
    patterns = {pa.int64(): _DBF_WHOLE, pa.date32(): _DBF_DATE}
    if warned:
        patterns |= {pa.int32(): _DBF_WHOLE, pa.float64(): _DBF_REAL}
    if not len(layer) or not patterns.keys() & set(layer.table.schema.types):
        return layer
    data = np.fromfile(path, np.uint8)
    count = int(data[4:8].view("<u4")[0])
    start, width = data[8:12].view("<u2").tolist()
    records = data[start : start + count * width].reshape(count, width)
    kept = np.flatnonzero(records[:, 0] != ord("*"))
    if len(kept) != len(layer):
        raise GeomatchError(f"{path.name} is damaged: only {len(layer):,} of its {len(kept):,} rows can be read.")
    end = 1
    for i, field in enumerate(layer.table.schema):
        size = int(data[32 * i + 48])
        end += size
        if field.type in patterns and size and end <= width:
            block = records[kept, end - size : end]
            stored = pa.Array.from_buffers(pa.binary(size), len(block), [None, pa.array(block.ravel()).buffers()[1]])
            rows = np.flatnonzero(
                pc.invert(pc.match_substring_regex(stored.cast(pa.large_binary()), patterns[field.type]))
            )
            written = [cell.strip(b"\0 ").decode("latin-1") for cell in stored.take(rows).to_pylist()]
            layer = mended(layer, field.name, rows, written, decimal)
    return layer


@contextmanager
def tested_meanwhile(path: Path, table: str, dtypes: Mapping[str, str], rows: int) -> Iterator[Collection[str]]:
    """Scan a table on another thread while GDAL reads it. Afterwards, this holds the tests that no cell fails.

    GDAL has its own copy of SQLite, whose locks would end with any unlocking or closing here. So the scan takes no
    lock, and closes the file only after the block. It counts only if the file has stayed the same.
    """
    passed: set[str] = set()
    before = database.stamp(path)
    if rows < _ROWS_FOR_A_THREAD or any(Path(f"{path}-{log}").exists() for log in ("wal", "journal")):
        yield passed
        return
    with database.connect(path, at_rest=True) as db, ThreadPoolExecutor(1) as beside:
        scan = beside.submit(_passed_tests, db, table, dtypes)
        try:
            yield passed
        except BaseException:
            db.interrupt()
            raise
    if scan.exception() is None and database.stamp(path) == before:
        passed.update(scan.result())


def _passed_tests(db: sqlite3.Connection, table: str, dtypes: Mapping[str, str]) -> list[str]:
    declared = database.columns(db, table)
    typed = [name for name, dtype in dtypes.items() if dtype.startswith(("int", "float", "bool", "datetime64[D"))]
    fields = [pa.field(name, pa.from_numpy_dtype(np.dtype(dtypes[name]))) for name in typed if name in declared]
    tests = list(filter(None, map(_is_odd, fields)))
    if not tests or database.is_view(db, table) or _finds_any(db, table, tests):  # a view may have no end
        return []
    return tests


def _finds_any(db: sqlite3.Connection, table: str, tests: Iterable[str]) -> bool:
    any_is_odd = f"CASE {' '.join(f'WHEN {test} THEN 1' for test in tests)} END"
    return bool(db.execute(f"SELECT 1 FROM {database.quoted(table)} WHERE {any_is_odd} LIMIT 1").fetchone())


def in_database(layer: Layer, path: Path, at_rest: bool, decimal: str | None, passed: Collection[str] = ()) -> Layer:
    """SQLite lets any column hold any value. The tests that are known to have `passed` are not run again."""
    with database.connect(path, at_rest) as db:
        db.text_factory = lambda text: text.decode(errors="replace")
        declared = database.columns(db, layer.name)
        tests = {f.name: test for f in layer.table.schema if f.name in declared and (test := _is_odd(f))}
        tests = {name: test for name, test in tests.items() if test not in passed}
        if not tests or not _finds_any(db, layer.name, tests.values()):
            return layer
        table = database.quoted(layer.name)
        has_ids = layer.fid_name in declared
        if layer.fids is None or (not has_ids and database.is_view(db, layer.name)):
            raise GeomatchError(f"{path.name} has text in a field of numbers or dates. Correct it in {layer.name}.")
        key = database.quoted(layer.fid_name) if has_ids else "rowid"
        row_of = {fid: row for row, fid in enumerate(layer.fids.tolist())}
        for name, test in tests.items():
            odd = db.execute(
                f"SELECT {key}, CAST({database.quoted(name)} AS TEXT) FROM {table} WHERE {test}"
            ).fetchall()
            if len(row_of) < len(layer) or any(fid not in row_of for fid, _ in odd):
                raise GeomatchError(f"{path.name} has text in a field of numbers or dates. Correct it in {layer.name}.")
            rows = np.array([row_of[fid] for fid, _ in odd], int)
            layer = mended(layer, name, rows, [text for _, text in odd], decimal)
    return layer


def _is_odd(field: pa.Field) -> str | None:
    """A test in SQL, where text sorts after every number. The plus stops SQLite from converting either side."""
    value = f"+{database.quoted(field.name)}"
    if pa.types.is_floating(field.type):
        return f"{value} >= ''"
    if pa.types.is_boolean(field.type):
        return f"{value} NOT IN (0, 1)"
    if pa.types.is_signed_integer(field.type):
        most = 2 ** (field.type.bit_width - 1) - 1
        return f"({value} NOT BETWEEN {-most - 1} AND {most} OR {value} <> CAST({value} AS INTEGER))"
    if pa.types.is_date(field.type):
        return f"{value} NOT GLOB '[0-9][0-9][0-9][0-9][-/][01][0-9][-/][0-3][0-9]*'"
    return None
