"""The Cluster Match Map: where the members of some clusters of one indicator lie in another."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

from geomatch.api.save import Output, write
from geomatch.api.source import Data, Options, Source, as_list, load, wants_area, weight_column
from geomatch.errors import GeomatchError
from geomatch.io.frames import to_series
from geomatch.io.storable import storable
from geomatch.names import free_name
from geomatch.stats.differences import MatchCounts, match_counts, ticked_rows
from geomatch.workspace import edits
from geomatch.workspace.columns import Column, Variable
from geomatch.workspace.document import Document
from geomatch.workspace.state import MapSpec

DEFAULT_NAME = "CL_COM"


@dataclass(frozen=True, eq=False)
class Match:
    """`counts.by_target` follows `labels`, the target's."""

    origin: str
    target: str
    clusters: list[object]
    ticked: np.ndarray
    labels: list[object]
    counts: MatchCounts
    weight_by: str | None

    def facts(self) -> dict[str, object]:
        return {
            "origin": self.origin,
            "target": self.target,
            "clusters": self.clusters,
            "counts": dict(zip(self.labels, self.counts.by_target.tolist(), strict=True)),
            "no_target": self.counts.no_target,
            "unmatched": self.counts.unmatched,
            "weight_by": self.weight_by,
        }


def find_match(document: Document, origin: str, target: str, clusters: object, weight_by: str | None = None) -> Match:
    origin, target = document.find(origin), document.find(target)
    source, goal = document.labels(origin), document.labels(target)
    wanted = [
        part
        for label in as_list(clusters)
        for part in (label.split(",") if isinstance(label, str) and source.find(label) is None else [label])
    ]
    if not wanted:
        raise GeomatchError(f"Choose at least one cluster of {origin}.")
    codes = sorted({source.code_of(label, origin) for label in wanted})
    ticked = ticked_rows(source, codes)
    counts = match_counts(ticked, goal, document.row_weights(weight_by))
    return Match(origin, target, [source.values[code] for code in codes], ticked, list(goal.values), counts, weight_by)


def with_match(document: Document, found: Match, name: str) -> Document:
    """With the variable, and a map of it."""
    keep = found.ticked & document.labels(found.target).labelled
    values = document.column(found.target).values.take(pa.array(np.arange(len(document)), mask=~keep))
    made = {"origin": found.origin, "target": found.target, "clusters": found.clusters}
    return edits.with_map(
        edits.added(document, {name: Variable(Column(storable(values)), "match", made)}), MapSpec(name)
    )


def matched(
    data: Data | None,
    origin: str,
    target: str,
    cluster: object,
    name: str | None,
    weight_by: str | None,
    output: Output | None,
    overwrite: bool,
    **options: Unpack[Options],
) -> tuple[Source, Match, str, pa.ChunkedArray]:
    source = load(data, geometry=output is not None or wants_area(weight_by), named=[[origin, target]], **options)
    found = find_match(source.document, origin, target, cluster, weight_column(source.document, weight_by))
    if name is None:
        name = free_name(DEFAULT_NAME, edits.taken_names(source.document))
        if name != DEFAULT_NAME:
            source.notify(f"There is already a column {DEFAULT_NAME}, so the variable is called {name}.")
    document = with_match(source.document, found, name)
    if output is not None:
        write(document, output, overwrite=overwrite, progress=source.progress)
    return source, found, name, document.column(name).values


def match(
    data: Data | None = None,
    origin: str = "",
    target: str = "",
    cluster: object = (),
    *,
    name: str | None = None,
    weight_by: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> pd.Series:
    """The target's label where the origin's is `cluster` (one, or a list), and null elsewhere.

    `result.attrs` has the counts. With `output`, the layer is saved there with the new variable.
    """
    source, found, name, values = matched(data, origin, target, cluster, name, weight_by, output, overwrite, **options)
    result = to_series(values, source.index, name)
    result.attrs = found.facts()
    return result
