"""How and where clusterings differ."""

from typing import Unpack

import numpy as np
import pandas as pd

from geomatch.api.given import Data, Names, Options, wants_area
from geomatch.api.source import load
from geomatch.errors import GeomatchError
from geomatch.io.frames import to_series
from geomatch.stats import differences
from geomatch.stats.arranged import arranged, best_partners
from geomatch.workspace import colours as colouring
from geomatch.workspace import profiles as profiling
from geomatch.workspace.comparison import indicators_or_default, weighting_name
from geomatch.workspace.maps.stability import StabilityMap
from geomatch.workspace.values import flags

MAX_CELLS = 100_000_000


def crosstab(
    data: Data | None,
    origin: str,
    target: str,
    *,
    values: str = "counts",
    weight_by: str | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """`counts`, or shares of `rows` or `columns`, ordered so that the best matches lie on the diagonal."""
    source = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options)
    document, weighting = source.document, source.weighting(weight_by)
    first, second = document.find(origin), document.find(target)
    origin, target = document.name(first), document.name(second)
    a, b = document.labels(first), document.labels(second)
    if a.k * b.k > MAX_CELLS:
        raise GeomatchError(f"That table would have {a.k * b.k:,} cells; the limit is {MAX_CELLS:,}. Use partners().")
    found = arranged(document.crosstab(first, second, weighting), values)
    result = pd.DataFrame(
        found.values, pd.Index(a.values, name=origin)[found.rows], pd.Index(b.values, name=target)[found.columns]
    )
    result.attrs = {"n": found.table.n, "weight_by": weighting_name(document, weighting)}
    return result


def partners(
    data: Data | None, origin: str, target: str, *, weight_by: str | None = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """For each origin cluster, the target cluster that holds most of it, and their Jaccard index."""
    source = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options)
    document, weighting = source.document, source.weighting(weight_by)
    first, second = document.find(origin), document.find(target)
    origin, target = document.name(first), document.name(second)
    a, b = document.labels(first), document.labels(second)
    found = best_partners(document.crosstab(first, second, weighting))
    rows = [(b.values[partner], jaccard) for partner, jaccard in found.values()]
    return pd.DataFrame(rows, pd.Index([a.values[code] for code in found], name=origin), ["partner", "jaccard"])


def disagreement(data: Data | None, origin: str, target: str, **options: Unpack[Options]) -> pd.Series:
    """1 where a row lies outside its origin cluster's best partner, 0 inside it, and null without both labels."""
    source = load(data, geometry=False, named=[[origin, target]], **options)
    document = source.document
    a, b = (document.labels(document.find(name)) for name in (origin, target))
    values = differences.disagreement(a, b, document.row_weights(document.ground))
    return to_series(flags(values).array, source.index, "disagreement")


def stability(data: Data | None = None, indicators: Names | None = None, **options: Unpack[Options]) -> pd.Series:
    """For each row, the mean over pairs of indicators of the Jaccard index between its two clusters."""
    source = load(data, geometry=False, named=[indicators], **options)
    columns = indicators_or_default(source.document, indicators, 2, "Stability")
    return pd.Series(
        StabilityMap(tuple(columns)).values(source.document, source.progress), source.index, name="stability"
    )


def profiles(
    data: Data | None, indicator: str, variables: Names | None = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """Each cluster's means of the `variables`, which default to those that the clustering was made from.

    They are not weighted. `profile` tells more.
    """
    source = load(data, geometry=False, named=[[indicator]], **options)
    document = source.document
    column = document.find(indicator)
    columns = profiling.needed_variables(document, column, document.find_all(() if variables is None else variables))
    found = profiling.profile(document, column, columns)
    return pd.DataFrame(found.figures("means")[:-1], pd.Index(found.labels.values, name=found.name), [*found.variables])


def colours(
    data: Data | None, indicator: str, *, reference: str | None = None, **options: Unpack[Options]
) -> pd.Series:
    """Each cluster's colour, matched to those of the reference."""
    document = load(data, geometry=False, named=[[indicator], reference and [reference]], **options).document
    document = document.having(reference=document.find(reference), matched=True) if reference else document
    column = document.find(indicator)
    index = pd.Index(document.all_labels(column).values, name=document.name(column))
    return pd.Series(np.array(colouring.colours(document, column), object), index, name="colour")
