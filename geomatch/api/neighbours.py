"""Spatial weights."""

from typing import Unpack

import pandas as pd

from geomatch.api.given import Data, Options
from geomatch.api.save import Output
from geomatch.api.source import load
from geomatch.errors import counted
from geomatch.geometry.graph import Graph
from geomatch.io import files, weights_files
from geomatch.progress import SILENT, Progress
from geomatch.workspace.document import Document


def facts(graph: Graph) -> dict[str, int]:
    """The numbers of links, components and islands."""
    return {"links": graph.links, "components": graph.component_count, "islands": int(graph.islands.sum())}


def describe(graph: Graph) -> str:
    """The `facts` in words."""
    return ", ".join(counted(count, name.removesuffix("s")) for name, count in facts(graph).items())


def write_gal(
    document: Document, output: Output, key: str | None, overwrite: bool, progress: Progress = SILENT
) -> None:
    """Write the document's neighbours as a GAL file, with the ids in the column `key`."""
    inputs, document = document.input_paths, document.narrowed()
    files.check_output(output, inputs, overwrite)
    content = weights_files.to_gal(document.graph(progress), document.key_table(), document.layer.name, key)
    files.publish(content, output, overwrite, inputs)


def neighbours(
    data: Data | None = None,
    *,
    output: Output | None = None,
    key: str | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Every link from both ends, as `focal` and `neighbour` labels of the index. `output` writes GAL on `key`."""
    source = load(data, **options)
    graph = source.document.graph(source.progress)
    if output is not None:
        write_gal(source.document, output, key, overwrite)
    a, b = graph.pairs()
    result = pd.DataFrame({"focal": source.index[a], "neighbour": source.index[b]})
    result.attrs = facts(source.document.narrowed().graph())
    return result
