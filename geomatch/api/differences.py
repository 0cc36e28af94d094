"""How and where clusterings differ."""

from typing import Unpack

import numpy as np
import pandas as pd

from geomatch.analysis import differences
from geomatch.analysis.arranged import arranged, best_partners
from geomatch.api.source import Data, Names, Options, load, wants_area, weight_column
from geomatch.errors import GeomatchError
from geomatch.io.frames import to_series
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
    now = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options).now
    origin, target, weight_by = now.find(origin), now.find(target), weight_column(now, weight_by)
    a, b = now.labels(origin), now.labels(target)
    if a.k * b.k > MAX_CELLS:
        raise GeomatchError(f"That table would have {a.k * b.k:,} cells; the limit is {MAX_CELLS:,}. Use partners().")
    found = arranged(now.crosstab(origin, target, weight_by), values)
    result = pd.DataFrame(
        found.values, pd.Index(a.values, name=origin)[found.rows], pd.Index(b.values, name=target)[found.columns]
    )
    result.attrs = {"n": found.table.n, "weight_by": weight_by}
    return result


def partners(
    data: Data | None, origin: str, target: str, *, weight_by: str | None = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """For each origin cluster, the target cluster that holds most of it, and their Jaccard index."""
    now = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options).now
    origin, target = now.find(origin), now.find(target)
    a, b = now.labels(origin), now.labels(target)
    found = best_partners(now.crosstab(origin, target, weight_column(now, weight_by)))
    rows = [(b.values[partner], jaccard) for partner, jaccard in found.values()]
    return pd.DataFrame(rows, pd.Index([a.values[code] for code in found], name=origin), ["partner", "jaccard"])


def disagreement(data: Data | None, origin: str, target: str, **options: Unpack[Options]) -> pd.Series:
    """1 where a row lies outside its origin cluster's best partner, 0 inside it, and null without both labels."""
    source = load(data, geometry=False, named=[[origin, target]], **options)
    values = differences.disagreement(*(source.now.labels(source.now.find(name)) for name in (origin, target)))
    return to_series(flags(values).values, source.index, "disagreement")


def stability(data: Data | None = None, indicators: Names | None = None, **options: Unpack[Options]) -> pd.Series:
    """For each row, the mean over pairs of indicators of the Jaccard index between its two clusters."""
    source = load(data, geometry=False, named=[indicators], **options)
    names = indicators_or_default(source.now, indicators, 2, "Stability")
    return pd.Series(themes.stability(source.now, names, source.progress), source.index, name="stability")


def profiles(data: Data | None, indicator: str, variables: Names, **options: Unpack[Options]) -> pd.DataFrame:
    """Each cluster's means."""
    now = load(data, geometry=False, named=[[indicator]], **options).now
    name, variables = now.find(indicator), now.find_all(variables)
    return pd.DataFrame(
        profiling.profiles(now, name, variables).means, pd.Index(now.labels(name).values, name=name), variables
    )


def colours(
    data: Data | None, indicator: str, *, reference: str | None = None, **options: Unpack[Options]
) -> pd.Series:
    """Each cluster's colour, matched to those of the reference."""
    now = load(data, geometry=False, named=[[indicator], reference and [reference]], **options).now
    now = now.having(reference=now.find(reference), matched=True) if reference else now
    name = now.find(indicator)
    return pd.Series(
        np.array(colouring.colours(now, name), object), pd.Index(now.all_labels(name).values, name=name), name="colour"
    )
