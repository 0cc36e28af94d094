"""Other sets of boundaries: overlay and dissolve."""

from collections.abc import Mapping
from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.document import Document
from geomatch.api.options import Names, Option, SavingOptions, WeightBy
from geomatch.api.source import Data, as_list, unwrapped
from geomatch.core.names import is_taken
from geomatch.results.layers import PiecesResult, RegionsResult
from geomatch.steps.dissolve import Dissolve
from geomatch.steps.missing import missing_steps
from geomatch.steps.overlay import Overlay, codes_of


@verb("overlay", writes=True)
def overlay(
    data: Data | None = None,
    other: Annotated[Data | None, Option("OTHER", "Another layer of polygons, in any CRS.", positional=True)] = None,
    *,
    spread: Annotated[Names | None, Option("POP,...", "Counts to divide among the pieces by area.")] = None,
    indicators: Annotated[
        Names | None, Option("A,B", "Label columns. Default: a layer's clusterings, or each polygon.")
    ] = None,
    weight_by: Annotated[
        str | None, Option("COLUMN|area|none", "What the pieces are weighted by. Default: area.")
    ] = None,
    other_layer: Annotated[str | None, Option("NAME", "The layer of the other file.")] = None,
    other_encoding: Annotated[str | None, Option("NAME", "The encoding of the other file.")] = None,
    other_crs: Annotated[object, Option("CRS", "The coordinate reference system of the other layer.")] = None,
    other_partial: Annotated[bool, Option("", "As `partial=`, for the other file.")] = False,
    **options: Unpack[SavingOptions],
) -> Document:
    """Cut two sets of boundaries into common pieces.

    The result is a document of the pieces, with the columns of both layers.
    """
    codes = _as_texts(options.pop("missing", None))
    per_row = options.pop("per_row", None)
    call = Call(data, options, makes="layer")
    names = [name for text in as_list(per_row or ()) for name in map(str.strip, str(text).split(","))]
    call.source.declare_per_row(per_row, coming=[name for name in names if not is_taken(name, call.document.names)])
    call.do(*missing_steps(call.document.whole, codes_of(call.document, codes)))
    settings = {
        "other": unwrapped(other),
        "spread": spread,
        "indicators": indicators,
        "missing": codes,
        "layer": other_layer,
        "encoding": other_encoding,
        "crs": other_crs and str(other_crs),
        "partial": other_partial or None,
    }
    call.do(Overlay.from_keywords(call.document, settings))
    call.source.declare_per_row(per_row)  # the cut has ended any declaration
    call.source.weigh(weight_by)
    call.finish(PiecesResult(call.document))
    return Document(call.source)


@verb("dissolve", writes=True)
def dissolve(
    data: Data | None = None,
    indicator: Annotated[str, Option("A", "The clustering whose clusters become shapes.", required=True)] = "",
    *,
    sum: Annotated[Names, Option("X,...", "Variables to add up in each cluster.")] = (),
    mean: Annotated[Names, Option("Y,...", "Variables to average in each cluster.")] = (),
    weight_by: WeightBy = None,
    **options: Unpack[SavingOptions],
) -> pd.DataFrame:
    """One shape for each cluster, with sums and means.

    The result is a GeoDataFrame of valid shapes, with each one's label, `name`, `size`, and `X_sum` and `Y_mean`.
    """
    call = Call(data, options, named=[[indicator]], makes="layer")
    call.source.weigh(weight_by)
    call.do(Dissolve.from_keywords(call.document, {"indicator": indicator, "sum": sum, "mean": mean}))
    call.finish(RegionsResult(call.document))
    return call.source.frame()


def _as_texts(missing: object) -> list[str]:
    if isinstance(missing, Mapping):
        return [f"{name}={code}" for name, codes in missing.items() for code in as_list(codes)]
    return [] if missing is None else list(map(str, as_list(missing)))
