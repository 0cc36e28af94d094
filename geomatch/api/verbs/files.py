"""Reading and saving."""

from dataclasses import replace
from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.declaring import verb
from geomatch.api.document import Document
from geomatch.api.loading import load
from geomatch.api.options import Option, Options, Output
from geomatch.api.source import Data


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


@verb()
def save(
    data: Data | None,
    output: Output,
    *,
    overwrite: Annotated[bool, Option("", "Replace a layer or a file of the same name.")] = False,
    output_layer: Annotated[str | None, Option("NAME", "The name of the layer in the output.")] = None,
    **options: Unpack[Options],
) -> None:
    """Write the layer, with any joined columns, to a GeoPackage or a CSV file."""
    replace(load(data, **options), afterwards=None, output_layer=output_layer).save(output, overwrite)
