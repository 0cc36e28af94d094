"""How and where clusterings differ."""

from typing import Unpack

import numpy as np
import pandas as pd

from geomatch.api.source import Data, Names, Options, load, wants_area, weight_column
from geomatch.errors import GeomatchError
from geomatch.io.frames import to_series
from geomatch.stats import differences
from geomatch.stats.arranged import arranged, best_partners
from geomatch.workspace import colours as colouring
from geomatch.workspace import profiles as profiling
from geomatch.workspace import themes
from geomatch.workspace.columns import flags
from geomatch.workspace.comparison import indicators_or_default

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
    document = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options).document
    origin, target, weight_by = document.find(origin), document.find(target), weight_column(document, weight_by)
    a, b = document.labels(origin), document.labels(target)
    if a.k * b.k > MAX_CELLS:
        raise GeomatchError(f"That table would have {a.k * b.k:,} cells; the limit is {MAX_CELLS:,}. Use partners().")
    found = arranged(document.crosstab(origin, target, weight_by), values)
    result = pd.DataFrame(
        found.values, pd.Index(a.values, name=origin)[found.rows], pd.Index(b.values, name=target)[found.columns]
    )
    result.attrs = {"n": found.table.n, "weight_by": weight_by}
    return result


def partners(
    data: Data | None, origin: str, target: str, *, weight_by: str | None = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """For each origin cluster, the target cluster that holds most of it, and their Jaccard index."""
    document = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options).document
    origin, target = document.find(origin), document.find(target)
    a, b = document.labels(origin), document.labels(target)
    found = best_partners(document.crosstab(origin, target, weight_column(document, weight_by)))
    rows = [(b.values[partner], jaccard) for partner, jaccard in found.values()]
    return pd.DataFrame(rows, pd.Index([a.values[code] for code in found], name=origin), ["partner", "jaccard"])


def disagreement(data: Data | None, origin: str, target: str, **options: Unpack[Options]) -> pd.Series:
    """1 where a row lies outside its origin cluster's best partner, 0 inside it, and null without both labels."""
    source = load(data, geometry=False, named=[[origin, target]], **options)
    values = differences.disagreement(
        *(source.document.labels(source.document.find(name)) for name in (origin, target))
    )
    return to_series(flags(values).values, source.index, "disagreement")


def stability(data: Data | None = None, indicators: Names | None = None, **options: Unpack[Options]) -> pd.Series:
    """For each row, the mean over pairs of indicators of the Jaccard index between its two clusters."""
    source = load(data, geometry=False, named=[indicators], **options)
    names = indicators_or_default(source.document, indicators, 2, "Stability")
    return pd.Series(themes.stability(source.document, names, source.progress), source.index, name="stability")


def profiles(data: Data | None, indicator: str, variables: Names, **options: Unpack[Options]) -> pd.DataFrame:
    """Each cluster's means."""
    document = load(data, geometry=False, named=[[indicator]], **options).document
    name, variables = document.find(indicator), document.find_all(variables)
    return pd.DataFrame(
        profiling.profiles(document, name, variables).means,
        pd.Index(document.labels(name).values, name=name),
        variables,
    )


def colours(
    data: Data | None, indicator: str, *, reference: str | None = None, **options: Unpack[Options]
) -> pd.Series:
    """Each cluster's colour, matched to those of the reference."""
    document = load(data, geometry=False, named=[[indicator], reference and [reference]], **options).document
    document = document.having(reference=document.find(reference), matched=True) if reference else document
    name = document.find(indicator)
    return pd.Series(
        np.array(colouring.colours(document, name), object),
        pd.Index(document.all_labels(name).values, name=name),
        name="colour",
    )
