"""Writing a layer to a private GeoPackage. GDAL never gets the user's file, which it would replace when locked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import current_thread, main_thread

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name
from geomatch.core.progress import SILENT, Progress
from geomatch.core.worker import in_process
from geomatch.io import database, wkb
from geomatch.io.layer import NAMES_KEY, Layer
from geomatch.io.storable import is_datetime, storable

MAX_COLUMNS = 1998  # SQLite's 2,000, less the id and the geometry
OWN_PROCESS_BYTES = 30_000_000
_FAILED = "The layer could not be written, and nothing was changed. Is the disk full?"


def stored_names(names: list[str], reserved: Sequence[str] = ()) -> dict[str, str]:
    """SQLite cannot hold `Pop` beside `POP`, so the second is stored as `POP_2`. So is a name that is `reserved`."""
    stored: dict[str, str] = {}
    seen = {name.casefold() for name in reserved}
    for name in names:
        clash = name.casefold() in seen or not name
        stored[name] = free_name(name or "column", [*names, *reserved, *stored.values()]) if clash else name
        seen.add(name.casefold())
    return stored


def stage(layer: Layer, path: Path, names: dict[str, str], version: str, progress: Progress) -> None:
    """pyogrio holds the GIL while GDAL closes the file, which is long enough on a large layer to stall a window."""
    size = layer.table.nbytes + (0 if layer.geometry is None else layer.geometry.nbytes)
    if size < OWN_PROCESS_BYTES or current_thread() is main_thread():
        _write(layer, path, names, version, progress)
    else:
        arguments = replace(layer, linear=None), path, names, version
        in_process(_write, arguments, progress, lambda: min(path.stat().st_size / size, 1) if path.exists() else 0)


def _write(layer: Layer, path: Path, names: dict[str, str], version: str, progress: Progress = SILENT) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    from geomatch.io import gdal

    if len(names) > MAX_COLUMNS:
        raise GeomatchError(f"A GeoPackage holds {MAX_COLUMNS:,} columns, and this layer has {len(names):,}.")
    if gdal.is_misread(path):
        raise GeomatchError(f"The temporary folder {path.parent} has “!” or “;” in its name. Set TMPDIR to another.")
    columns = [storable(column) for column in layer.table.columns]
    fields = [
        pa.field(names[field.name], stored.type, metadata=_hints(field, given))
        for field, given, stored in zip(layer.table.schema, layer.table.columns, columns, strict=True)
    ]
    fid = free_name(layer.fid_name, names.values())
    columns.insert(0, pa.array(layer.stored_ids()))
    fields.insert(0, pa.field(fid, pa.int64()))
    options = {"FID": fid}
    geometry_options = {}
    if layer.geometry is not None:
        name = options["GEOMETRY_NAME"] = free_name(layer.geometry_name, [field.name for field in fields])
        columns.append(layer.geometry)
        fields.append(pa.field(name, layer.geometry.type))
        geometry_options = {"geometry_name": name, "geometry_type": wkb.declared_type(layer.geometry), "crs": layer.crs}
    table = pa.table(columns, pa.schema(fields))
    renamed = {stored: name for name, stored in names.items() if name != stored}

    metadata = layer.metadata | ({NAMES_KEY: json.dumps(renamed)} if renamed else {})
    stopped: list[BaseException] = []
    batches = _batches(table, progress, stopped)
    next(batches)  # from here on, it catches a Ctrl-C
    try:
        with gdal.quiet():
            pyogrio.write_arrow(
                pa.RecordBatchReader.from_batches(table.schema, batches),
                path,
                layer=layer.name,
                driver="GPKG",
                layer_metadata=metadata or None,
                dataset_options={"VERSION": version},
                layer_options=options,
                **geometry_options,
            )
    except (DataSourceError, DataLayerError, RuntimeError) as error:
        if stopped:
            raise stopped[0] from None
        raise GeomatchError(f"{_FAILED} {error}") from error
    # GDAL writes these as it closes the file, and reports no failure then.
    finishing = ["gpkg_metadata_reference"] if metadata else []
    if layer.geometry is not None:
        finishing.append(f"rtree_{layer.name}_{options['GEOMETRY_NAME']}")
    with database.connect(path) as db:
        if not all(database.has_table(db, name) for name in finishing):
            raise GeomatchError(_FAILED)


def _batches(table: pa.Table, progress: Progress, stopped: list[BaseException]) -> Iterator[pa.RecordBatch | None]:
    """None, and then the rows. GDAL reports a Cancel or a Ctrl-C as its own error, so they are kept in `stopped`."""
    size = max(len(table) * 1_000_000 // (table.nbytes + 1), 1)  # GDAL has the GIL while it writes a batch
    try:
        yield None
        for start in range(0, len(table), size):
            progress.update(start / len(table))
            yield from table.slice(start, size).combine_chunks().to_batches()
    except (Exception, KeyboardInterrupt) as error:
        stopped.append(error)
        raise


def _hints(field: pa.Field, values: pa.ChunkedArray) -> dict[bytes, bytes]:
    """GDAL's notes on a field, without those that would fill in nulls or need tables that are not copied."""
    if is_datetime(values):
        return {b"GDAL:OGR:type": b"DateTime"}
    kept = (b"GDAL:OGR:type", b"GDAL:OGR:subtype", b"GDAL:OGR:comment")
    return {key: value for key, value in (field.metadata or {}).items() if key in kept}
