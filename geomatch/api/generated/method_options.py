# Written by `python -m tools.generate`. Do not edit.
# ruff: noqa
# fmt: off
"""The parameters of the methods."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack

from geomatch.api.options import Names, Option


class MethodOptions(TypedDict, total=False):
    seed: Annotated[int | None, Option('N', 'The same seed gives the same result. For kmeans, fcm, gmm, azp, maxp.', many=False, default=123456789)]
    linkage: Annotated[Literal['ward', 'single', 'complete', 'average'] | None, Option('ward|single|complete|average', 'How the distance between two clusters is measured. For hierarchical.', many=False, default='ward')]
    fuzzifier: Annotated[float | str | Iterable[float] | None, Option('FUZZIFIER', 'A number above 1. Higher values blend the clusters more. The default is 2, which is lowered if centres coincide. For fcm.', many=False, default=None)]
    covariance: Annotated[Literal['full', 'tied', 'diag', 'spherical'] | None, Option('full|tied|diag|spherical', 'The covariance that a cluster may have. For gmm.', many=False, default='full')]
    min_cluster_size: Annotated[int | None, Option('N', 'The fewest rows that make a cluster. For hdbscan.', many=False, default=5)]
    min_samples: Annotated[int | None, Option('N', 'How many similar rows a row needs to count as dense. Default: the size of the smallest cluster. For hdbscan.', many=False, default=None)]
    islands: Annotated[Literal['link', 'separate', 'drop'] | None, Option('link|separate|drop', 'If the map has disconnected parts, link them by their nearest shapes, keep them separate as extra regions, or drop all but the largest. For schc, skater, redcap, azp, maxp.', many=False, default='link')]
    floor: Annotated[float | str | Iterable[float | str] | None, Option('FLOOR', 'The minimum size of a region: 10 rows, COLUMN=50000 or COLUMN=5% of the total. For skater, redcap, azp, maxp.', many=True, default=None)]
    balance: Annotated[float | str | Iterable[float | str] | None, Option('BALANCE', "How far a region's size may differ from the mean: 5% in rows, or COLUMN=5%. For azp.", many=True, default=None)]
    ceiling: Annotated[float | str | Iterable[float | str] | None, Option('CEILING', 'The maximum size of a region: 50 rows, COLUMN=90000 or COLUMN=20% of the total. For azp, maxp.', many=True, default=None)]
    compactness: Annotated[float | str | Iterable[float] | None, Option('COMPACTNESS', 'How much compact shapes count against similar values, from 0 to 1. At 1, no variables are needed. For azp, maxp.', many=False, default=0.0)]
    start: Annotated[str | None, Option('COLUMN', 'An indicator of contiguous regions to start from and improve. For azp.', many=False, default=None)]
