"""Reading and saving."""

from dataclasses import replace
from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.document import Document
from geomatch.api.loading import load
from geomatch.api.options import Columns, Option, Options, Output, Overwrite
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.core.tables import FileResult
from geomatch.results.rows import column_table


@verb()
def read(data: Data | None = None, **options: Unpack[Options]) -> pd.DataFrame:
    """The layer as a GeoDataFrame, or a DataFrame if it has no geometry, with any joined columns.

    `result.attrs["layer"]` is the name of a GeoPackage's layer, under which the frame is saved again.
    """
    return load(data, **options).frame()


@verb()
def open(
    data: Data | None = None,
    *,
    original: Annotated[bool, Option("", "Leave out the variables and steps of a saved document.")] = False,
    **options: Unpack[Options],
) -> Document:
    """Open a path, a frame or a `sample` as a document, with the history and the weighting that its file keeps."""
    return Document(replace(load(data, original=original, **options), afterwards=None))


@verb("save", without=frozenset(), writes=True)
def save(
    data: Data | None = None,
    output: Annotated[Output | None, Option("OUT.gpkg|OUT.xlsx|OUT.csv", "The file to write.")] = "",
    *,
    columns: Columns = None,
    output_layer: Annotated[str | None, Option("NAME", "The name of the layer in the output.", needs="output")] = None,
    overwrite: Overwrite = False,
    **options: Unpack[Options],
) -> None:
    """Write the layer, with any joined columns, to a GeoPackage, or its rows to a workbook or a CSV file."""
    if output == "":
        raise GeomatchError("Name the file to write, with `output=`.")
    destination = {"output": output, "output_layer": output_layer, "columns": columns, "overwrite": overwrite}
    call = Call(data, {**options, **destination}, makes="variables")
    call.source.afterwards = None
    chosen = list(call.document.columns) if columns is None else call.columns(columns)
    call.finish(FileResult(lambda: [column_table(call.document, chosen)]))
