"""A layer in memory, exactly as its file has it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from geomatch.core import limits
from geomatch.core.errors import GeomatchError, NeedsChoice, listed
from geomatch.core.names import tidy_label
from geomatch.io.reading import Reading

if TYPE_CHECKING:
    import pandas as pd

WORKSPACE_KEY = "GEOMATCH_WORKSPACE"
NAMES_KEY = "GEOMATCH_NAMES"
LABEL_KEY = b"GDAL:OGR:alternative_name"


@dataclass(frozen=True, eq=False)
class Layer:
    """`geometry` is the original WKB, which is what gets saved. `linear` stands in for it where it has curves.

    `declared_crs` is the file's own, which the `reading` may have overruled. A frame also gives its `index`, and the
    `orders` of the labels of its ordered categories.
    """

    name: str
    table: pa.Table
    geometry: pa.ChunkedArray | None = None
    crs: str | None = None
    linear: pa.ChunkedArray | None = None
    geometry_name: str = "geom"
    fid_name: str = "fid"
    fids: np.ndarray | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    path: Path | None = None
    in_geopackage: bool = False
    encoding: str | None = None
    notes: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    declared_crs: str | None = None
    index: "pd.Index | None" = None
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return int(self.table.num_rows)

    @property
    def labels(self) -> dict[str, str]:
        """The labels that the file gives its columns, by name. The table's fields carry them."""
        texts = {field.name: (field.metadata or {}).get(LABEL_KEY, b"") for field in self.table.schema}
        labels = {name: tidy_label(text.decode(errors="replace")) for name, text in texts.items() if text}
        return {name: label for name, label in labels.items() if label not in ("", name)}

    def noting(self, note: str) -> "Layer":
        """The same layer, with one more thing to tell its user."""
        return replace(self, notes=(*self.notes, note))

    def with_ids(self, table: pa.Table) -> pa.Table:
        """A GeoPackage's feature ids are no column, but they can be a key."""
        hidden = self.fids is not None and self.fid_name not in table.column_names
        return table.append_column(self.fid_name, pa.array(self.fids)) if hidden else table

    def stored_ids(self) -> np.ndarray:
        """Rows come back from a GeoPackage in the order of their ids, so its own are kept only where they rise."""
        keep = self.fids is not None and (np.diff(self.fids) > 0).all()
        return np.asarray(self.fids if keep else np.arange(1, len(self) + 1), np.int64)

    def rows(self, mask: np.ndarray) -> "Layer":
        def keep(column: pa.ChunkedArray | None) -> pa.ChunkedArray | None:
            return None if column is None else column.filter(mask)

        table = self.table.filter(mask) if self.table.num_columns else no_columns(int(mask.sum()))
        fids = None if self.fids is None else self.fids[mask]
        index = None if self.index is None else self.index[mask]
        return replace(
            self, table=table, geometry=keep(self.geometry), linear=keep(self.linear), fids=fids, index=index
        )


def several_layers(path: Path, layers: list[str]) -> NeedsChoice:
    """The error that asks which layer to read."""
    return NeedsChoice(f"{path.name} holds {len(layers)} layers: {listed(layers, 200)}.", "layer", layers)


def no_columns(rows: int) -> pa.Table:
    """A table of so many rows, and nothing in them."""
    return pa.table({"": pa.nulls(rows)}).select([])


def check_size(name: str, rows: int, geometry_bytes: int = 0) -> None:
    """Refuse a layer that is past the limits."""
    if rows > limits.MAX_ROWS:
        raise GeomatchError(f"{name} has more than {limits.MAX_ROWS:,} rows, which is the limit.")
    # No vertex takes more than 32 bytes; the exact count is checked when the shapes are unpacked.
    if geometry_bytes > 32 * limits.MAX_VERTICES + 100 * rows:
        raise GeomatchError(f"{name} has more than {limits.MAX_VERTICES:,} vertices, which is the limit.")
