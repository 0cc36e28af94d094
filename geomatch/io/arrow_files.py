"""A layer or a column as an Arrow file, exactly as it is in memory. Writing one holds no lock on the interpreter."""

import json
import os
from pathlib import Path

import pyarrow as pa

from geomatch.core.records import no_column, record_from_plain, record_to_plain
from geomatch.io.layer import Layer, no_columns

_ARRAYS = ("geometry", "linear", "fids")


def write_table(table: pa.Table, path: Path) -> None:
    """Write a table, and wait until it is on the disk."""
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def read_table(path: Path) -> pa.Table:
    """Read a table into memory, so that its file can be deleted."""
    with pa.OSFile(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def write_layer(layer: Layer, path: Path) -> None:
    """Write a layer. Its geometry and ids follow its columns, and the index of a frame is left out."""
    table = layer.table
    held = [name for name in _ARRAYS if getattr(layer, name) is not None]
    for name in held:
        table = table.append_column(name, pa.array(layer.fids) if name == "fids" else getattr(layer, name))
    description = {
        "rows": len(layer),
        "held": held,
        "path": layer.path and str(layer.path),
        "rest": record_to_plain(layer, str, ("table", "path", "index", *_ARRAYS)),
    }
    write_table(table.replace_schema_metadata({"layer": json.dumps(description)}), path)


def read_layer(path: Path) -> Layer:
    """Read what `write_layer` wrote."""
    table = read_table(path)
    description = json.loads(table.schema.metadata[b"layer"])
    count = table.num_columns - len(description["held"])
    arrays = {name: table.column(count + i) for i, name in enumerate(description["held"])}
    if "fids" in arrays:
        arrays["fids"] = arrays["fids"].to_numpy()
    attributes = table.select(range(count)).replace_schema_metadata() if count else no_columns(description["rows"])
    return record_from_plain(
        Layer,
        description["rest"],
        no_column,
        table=attributes,
        path=description["path"] and Path(description["path"]),
        **arrays,
    )
