"""Spatial weights."""

from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import Option, Output, TableOptions
from geomatch.api.source import Data
from geomatch.results.neighbours import NeighboursResult, gal_bytes, link_counts


@verb("weights")
def neighbours(
    data: Data | None = None,
    *,
    output: Annotated[Output | None, Option("OUT.gal", "Write a GAL file.")] = None,
    key: Annotated[str | None, Option("COLUMN", "Its ids. Default: row numbers.", needs="output")] = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Count links, components and islands, and write GAL.

    The result has every link from both ends, as `focal` and `neighbour` labels of the index.
    """
    call = Call(data, options)
    document = call.document
    if output is not None:
        call.check_file(output)
        call.write(gal_bytes(document, key, call.progress), output)
    among_subset = document.narrowed().graph(call.progress)
    call.finish(NeighboursResult(document.weights().name, among_subset))
    focal, neighbour = document.graph(call.progress).pairs()
    frame = pd.DataFrame({"focal": call.source.index[focal], "neighbour": call.source.index[neighbour]})
    frame.attrs = link_counts(among_subset)
    return frame
