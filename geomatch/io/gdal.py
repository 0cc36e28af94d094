"""Reading through GDAL as Arrow, which keeps wide integers, nulls, curves and every attribute."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import pyarrow as pa
import pyogrio
from pyogrio._err import _ERROR_STACK, capture_errors
from pyogrio.errors import DataLayerError, DataSourceError
from pyogrio.util import vsi_path

from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name, free_name
from geomatch.core.quiet import quiet as quiet
from geomatch.io import database, odd_cells, wkb
from geomatch.io.layer import NAMES_KEY, Layer, check_size, several_layers
from geomatch.io.reading import Request
from geomatch.io.text import wrong_encoding

Options = Mapping[str, str]
_NO_OPTIONS: Options = MappingProxyType({})
CHANGED_NUMBER = "parsed incompletely"
# Warnings of what is put right here: M values are kept, ids are read as written, and odd dates are read as text.
_HARMLESS = re.compile(r"Measured \(M\)|Several features with id|More than one layer|Invalid content for record")
_MOST_WARNINGS = 5
_LONGEST_BATCH, _BATCH_IF_UNCOUNTED, _SHORTEST_BATCH = 32_768, 2048, 256


def driver_names() -> set[str]:
    """The vector drivers that this process has."""
    return set(pyogrio.list_drivers())


def is_misread(path: Path) -> bool:
    """pyogrio takes a path with `!` or `;` for a URI, and opens another one."""
    return bool(vsi_path(str(path)) != str(path))


def read_any(source: Path | str, path: Path, request: Request, options: Options = _NO_OPTIONS) -> Layer:
    """Read the chosen layer of `source`, which `drivers` has made to stand for the user's `path`."""
    name = _chosen(source, path, request)
    rows = 0
    if path.suffix.lower() in (".fgb", ".gdb"):  # their headers count the rows
        with explained(path, source):
            rows = pyogrio.read_info(source, layer=name)["features"]
    layer = read(source, path, name, request, options, rows, keep_ids=True)
    _check_whole(layer, path, rows)
    if changed := [note for note in layer.notes if CHANGED_NUMBER in note]:
        raise GeomatchError(f"{changed[0]} Correct the text in that field of numbers.")
    return _named(_ids_as_column(layer), source, path)


def read_counted(source: str, path: Path, request: Request, options: Options, rows: int) -> Layer:
    """Like `read_any`, where the `rows` have been counted and the ids are read elsewhere."""
    layer = read(source, path, _chosen(source, path, request), request, options, rows, counted=True)
    _check_whole(layer, path, rows)
    return _named(layer, source, path)


def read_sqlite(source: Path, path: Path, request: Request, at_rest: bool) -> Layer:
    """Read the chosen layer of a database that is no GeoPackage."""
    layer = read(source, path, _chosen(source, path, request), request, _NO_OPTIONS, keep_ids=True)
    layer = replace(layer, notes=tuple(note for note in layer.notes if CHANGED_NUMBER not in note))
    layer = odd_cells.in_database(layer, path.resolve(), at_rest, request.reading.decimal)
    return _named(_ids_as_column(layer), source, path)


def _check_whole(layer: Layer, path: Path, rows: int) -> None:
    if len(layer) < rows:
        raise GeomatchError(f"{path.name} is damaged: only {len(layer):,} of its {rows:,} rows can be read.")


def _chosen(source: Path | str, path: Path, request: Request) -> str:
    with explained(path, source):
        return _choose(path, [name for name, _ in pyogrio.list_layers(source)], request.reading.layer, source != path)


def _named(layer: Layer, source: Path | str, path: Path) -> Layer:
    return replace(layer, name=path.stem) if layer.name == "layer" and source != path else layer


def _choose(path: Path, names: list[str], wanted: str | None, staged: bool) -> str:
    """A layer that has no name of its own is called after its file, which for a staged one is `layer`."""
    names = [name for name in names if name not in ("layer_styles", "qgis_projects")]
    if not names:
        raise GeomatchError(f"{path.name} holds no vector layer.")
    if wanted is None and len(names) > 1:
        raise several_layers(path, names)
    if wanted is None or (staged and names == ["layer"] and wanted.casefold() == path.stem.casefold()):
        return names[0]
    return find_name(wanted, names, path.name, "layer")


def read_geopackage(source: Path, path: Path, request: Request, at_rest: bool) -> Layer:
    """Read the chosen layer with its feature ids, its metadata, and the names that its columns had before a save."""
    options = {"IMMUTABLE": "YES"} if at_rest else {}
    with explained(path, source):
        name = _choose(path, [name for name, _ in pyogrio.list_layers(source)], request.reading.layer, False)
        info = pyogrio.read_info(source, layer=name, **options)
    check_size(path.name, info["features"])
    dtypes = dict(zip(info["fields"], map(str, info["dtypes"]), strict=True))
    with odd_cells.tested_meanwhile(path.resolve(), name, dtypes, info["features"]) as passed:
        layer = read(source, path, name, request, options, info["features"], keep_ids=True)
    if len(layer) < info["features"]:  # that count may be out of date
        _check_whole(layer, path, database.count_rows(path, name))
    layer = odd_cells.in_database(layer, path.resolve(), at_rest, request.reading.decimal, passed)
    # GDAL also lists other programs' own metadata rows, which a save leaves where they are.
    metadata = {k: v for k, v in (info["layer_metadata"] or {}).items() if not k.startswith("GPKG_METADATA_ITEM_")}
    table = layer.table
    with suppress(ValueError, AttributeError, TypeError):
        original = json.loads(metadata.pop(NAMES_KEY, "{}"))
        restored = [original.get(column, column) for column in table.column_names]
        table = table.rename_columns(restored) if len(set(restored)) == len(restored) else table
    return replace(layer, table=table, metadata=metadata, in_geopackage=True)


def _ids_as_column(layer: Layer) -> Layer:
    """Ids that are more than a count, such as a geodatabase's OBJECTID, are data."""
    ids = layer.fids
    table = layer.table
    if ids is not None and len(ids) and not (ids[0] in (0, 1) and (np.diff(ids) == 1).all()):
        name = "id" if layer.fid_name == "OGC_FID" else layer.fid_name
        if name not in table.column_names or table[name].to_pylist() != ids.tolist():
            table = table.add_column(0, free_name(name, table.column_names), pa.array(ids))
    return replace(layer, table=table, fids=None, fid_name="fid")


def read(
    source: Path | str,
    path: Path,
    name: str | None,
    request: Request,
    options: Options,
    rows: int = 0,
    keep_ids: bool = False,
    counted: bool = False,
) -> Layer:
    """Read the layer `name` with the driver's open `options`. `rows` is how many it should have, where known.

    GDAL's warnings become notes. Its stream just ends at an error, so that refuses the file, unless the caller has
    `counted` the rows and will see whether any are lost.
    """
    warnings: dict[str, str] = {}

    def hear(message: str) -> None:
        if not _HARMLESS.search(message) and (len(warnings) < _MOST_WARNINGS or CHANGED_NUMBER in message):
            warnings.setdefault(re.sub(r"'.*'|[0-9]+", "", message), message.replace(str(source), path.name))

    with (
        explained(path, source, hear),
        pyogrio.open_arrow(
            source,
            layer=name,
            read_geometry=request.geometry,
            return_fids=keep_ids,
            datetime_as_string=True,
            use_pyarrow=True,
            batch_size=_batch_size(rows),
            **options,
        ) as (meta, reader),
    ):
        has_geometry = request.geometry and meta["geometry_type"] is not None
        batches = []
        done = 0
        size = 0
        _ERROR_STACK.set([])
        for batch in reader:
            batches.append(batch)
            done += len(batch)
            size += batch.columns[-1].nbytes if has_geometry else 0
            check_size(path.name, done, size)
            request.progress.update(done / max(rows, done + 1))
        for failure in map(str, _ERROR_STACK.get()):
            if not counted:
                cause = failure.replace(str(source), path.name).rstrip(".")
                raise GeomatchError(f"{path.name} is damaged or cut short, and cannot be read whole: {cause}.")
            hear(failure)
        notes = tuple(f"GDAL warned while reading {path.name}: “{text:.200}”" for text in warnings.values())
        whole = pa.Table.from_batches(batches, reader.schema)
        first = int(keep_ids and bool(meta["fid_column"]) and whole.column_names[0] == meta["fid_column"])
        table = whole.select(range(first, whole.num_columns - has_geometry))
        layer = Layer(name or path.stem, _as_stored(table, meta), crs=meta["crs"], notes=notes)
        if first:
            layer = replace(layer, fid_name=meta["fid_column"], fids=whole.column(0).to_numpy())
    if not has_geometry:
        return layer
    geometry = wkb.plain(whole.column(whole.num_columns - 1))
    linear = None
    if wkb.may_have_curves(geometry):
        with explained(path, source):
            flat = pyogrio.raw.read(source, layer=name, columns=[], force_2d=True, **options)[2]
        linear = pa.chunked_array([flat], pa.binary())
    return replace(layer, geometry=geometry, linear=linear, geometry_name=meta["geometry_name"] or "geom")


def _batch_size(rows: int) -> int:
    """GDAL fills a whole batch of every column with zeros, however few rows are left. So the batches are equal."""
    if rows <= 0:
        return _BATCH_IF_UNCOUNTED
    batches = math.ceil(rows / _LONGEST_BATCH)
    return max(rows // batches + 1, _SHORTEST_BATCH)


def _as_stored(table: pa.Table, meta: dict[str, Any]) -> pa.Table:
    """Undo what the Arrow stream changes: codes become their descriptions, and date-times lose their type."""
    types = dict(zip(meta["fields"], meta["ogr_types"], strict=True))
    names: list[str] = []
    for i, field in enumerate(table.schema):
        column = table.column(i)
        name = free_name(field.name, names) if field.name in names else field.name
        names.append(name)
        if pa.types.is_dictionary(field.type):
            column = pa.chunked_array([chunk.indices for chunk in column.chunks], field.type.index_type)
            table = table.set_column(i, pa.field(name, column.type, metadata=field.metadata), column)
        elif isinstance(field.type, pa.BaseExtensionType):
            column = pa.chunked_array([chunk.storage for chunk in column.chunks], field.type.storage_type)
            table = table.set_column(i, pa.field(name, column.type, metadata=field.metadata), column)
        elif types.get(field.name) == "OFTDateTime":
            hints = (field.metadata or {}) | {b"GDAL:OGR:type": b"DateTime"}
            table = table.set_column(i, field.with_name(name).with_metadata(hints), column)
        elif name != field.name:
            table = table.set_column(i, field.with_name(name), column)
    table.validate(full=True)
    return table


@contextmanager
def explained(path: Path, source: Path | str, hear: Callable[[str], object] | None = None) -> Iterator[None]:
    """Word GDAL's errors for the user, and give its warnings to `hear`.

    Without `capture_errors`, pyogrio hears GDAL only on the thread that imported it, and drops a stream's errors.
    """
    try:
        with quiet(hear), capture_errors():
            yield
    except (DataSourceError, DataLayerError, pa.ArrowException, UnicodeError, OSError) as error:
        cause = str(error).replace(str(source), path.name).split(".; ")[0].rstrip(".")
        if "UTF8" in cause or isinstance(error, UnicodeError):
            fact = f"The text of {path.name} is not UTF-8, as its format requires."
            if "json" in path.suffix.lower():
                raise wrong_encoding(fact) from error
            raise GeomatchError(f"{fact} Save it as UTF-8.") from error
        if "not recognized as" in cause or "No such file" in cause:
            cause = "it is damaged, or is not what its name says"
        raise GeomatchError(f"{path.name} cannot be read: {cause}.") from error
