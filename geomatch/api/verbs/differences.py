"""How and where clusterings differ."""

from typing import Annotated, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from geomatch.analysis.comparison import indicators_or_default, weighting_name
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import Tables
from geomatch.api.labelling import tell_of_common_words
from geomatch.api.options import Indicators, Option, Options, Origin, Shares, TableOptions, Target, WeightBy
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.document.values import flags
from geomatch.io.frames import to_series
from geomatch.maps import colours as colouring
from geomatch.maps.colocation import ColocationMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.stability import StabilityMap
from geomatch.results.crosstab import CrosstabResult
from geomatch.results.places import by_place
from geomatch.stats import differences
from geomatch.stats.splitting import inhomogeneity

Reference = Annotated[str | None, Option("A", "The indicator that the colours follow.")]
Places = Annotated[str | None, Option("COLUMN", "Rank these places, such as districts, by how much the two differ.")]


@verb("crosstab")
def crosstab(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    *,
    values: Shares = "counts",
    places: Places = None,
    weight_by: WeightBy = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """The cross-table of two indicators, with the best matches on the diagonal.

    Where they share a legend it is a transition table, with the same labels in the same order on both sides.
    With `places`, it has a row for each place instead, ranked by the share of it where the two differ. If `places` is
    one of the two, the rows give each place's main cluster in the other.
    """
    call = Call(data, options, named=[[origin, target]], geometry=False, weight_by=weight_by)
    document = call.document
    if places is not None:
        if values != "counts":
            raise GeomatchError("`values=` has no effect with `places=`, which gives both counts and shares.")
        ranked = by_place(document, document.find(places), document.find(origin), document.find(target), call.weighting)
        tell_of_common_words(call.source, document.find_all([origin, target]))
        call.finish(ranked)
        (table,) = Tables(ranked).values()
        return table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0], name=document.name(ranked.geography)))
    result = CrosstabResult(document, document.find(origin), document.find(target), values, call.weighting)
    tell_of_common_words(call.source, [result.origin, result.target])
    rows = pd.Index(result.row_labels, name=document.name(result.origin))
    columns = pd.Index(result.column_labels, name=document.name(result.target))
    frame = pd.DataFrame(result.cells, rows, columns)
    frame.attrs = {"n": result.crosstab.n, "weight_by": weighting_name(document, call.weighting)}
    call.finish(result)
    return frame


@verb()
def partners(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    *,
    weight_by: WeightBy = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """For each origin cluster, the target cluster that holds most of it (`partner`), and their `jaccard` index."""
    call = Call(data, options, named=[[origin, target]], geometry=False, weight_by=weight_by)
    document = call.document
    result = CrosstabResult(document, document.find(origin), document.find(target), weight_by=call.weighting)
    labels, partner, jaccard = result.partners_table().fields
    index = pd.Index(labels.values, name=document.name(result.origin))
    return pd.DataFrame({"partner": partner.values, "jaccard": jaccard.values}, index)


@verb()
def disagreement(
    data: Data | None = None, origin: Origin = "", target: Target = "", **options: Unpack[Options]
) -> pd.Series:
    """1 where a row lies outside its origin cluster's best partner, 0 inside it, and null without both labels.

    Where the two share a legend, 1 is a row whose label changed.
    """
    call = Call(data, options, named=[[origin, target]], geometry=False)
    document = call.document
    spec = DisagreementMap(document.find(origin), document.find(target))
    tell_of_common_words(call.source, [spec.origin, spec.target])
    return to_series(flags(spec.values(document)).array, call.source.index, "disagreement")


@verb()
def colocation(data: Data | None = None, indicators: Indicators = None, **options: Unpack[Options]) -> pd.Series:
    """The label that a row has in all the indicators, which must share a legend. Null where they differ."""
    call = Call(data, options, named=[indicators], geometry=False)
    columns = indicators_or_default(call.document, indicators, 2, "Co-location")
    clusterings = ColocationMap(tuple(columns)).labels(call.document)
    is_colocated = differences.changed(clusterings) == 0
    rows = pa.array(np.arange(len(is_colocated)), mask=~is_colocated)
    return to_series(call.document.column(columns[0]).values.array.take(rows), call.source.index, "colocation")


@verb()
def splitting(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    *,
    weight_by: WeightBy = None,
    **options: Unpack[Options],
) -> pd.Series:
    """How far the target splits each cluster of the origin: 0 if not at all, 1 if it is as mixed as the whole map."""
    call = Call(data, options, named=[[origin, target]], geometry=False, weight_by=weight_by)
    document = call.document
    column = document.find(origin)
    table = document.crosstab(column, document.find(target), call.weighting)
    index = pd.Index(document.labels(column).values, name=document.name(column))
    return pd.Series(inhomogeneity(table), index, name="inhomogeneity")


@verb()
def stability(data: Data | None = None, indicators: Indicators = None, **options: Unpack[Options]) -> pd.Series:
    """For each row, the mean over pairs of indicators of the Jaccard index between its two clusters."""
    call = Call(data, options, named=[indicators], geometry=False)
    columns = indicators_or_default(call.document, indicators, 2, "Stability")
    values = StabilityMap(tuple(columns)).values(call.document, call.progress)
    return pd.Series(values, call.source.index, name="stability")


@verb()
def colours(
    data: Data | None = None,
    indicator: Annotated[str, Option("A", "The clustering.")] = "",
    *,
    reference: Reference = None,
    **options: Unpack[Options],
) -> pd.Series:
    """Each cluster's colour, matched to those of the reference."""
    document = Call(data, options, named=[[indicator, reference]]).document
    if reference:
        document = document.having(reference=document.find(reference), matched=True)
    column = document.find(indicator)
    index = pd.Index(document.all_labels(column).values, name=document.name(column))
    return pd.Series(np.array(colouring.colours(document, column), object), index, name="colour")
