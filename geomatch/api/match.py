"""The Cluster Match Map: where the members of some clusters of one indicator lie in another."""

from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from geomatch.api.given import Data, Options, as_list, wants_area
from geomatch.api.save import Output, save_result
from geomatch.api.source import load
from geomatch.stats.differences import MatchCounts
from geomatch.stats.labels import Label
from geomatch.steps.match import Match
from geomatch.workspace.comparison import weighting_name
from geomatch.workspace.document import Document


@dataclass(frozen=True, eq=False)
class MatchResult:
    """`counts.by_target` follows `labels`, the target's."""

    variable: pd.Series
    origin: str
    target: str
    clusters: list[Label]
    labels: list[Label]
    counts: MatchCounts
    weight_by: str | None

    def facts(self) -> dict[str, object]:
        """All but the variable, in plain values."""
        return {
            "origin": self.origin,
            "target": self.target,
            "clusters": self.clusters,
            "counts": dict(zip(self.labels, self.counts.by_target.tolist(), strict=True)),
            "no_target": self.counts.no_target,
            "unmatched": self.counts.unmatched,
            "weight_by": self.weight_by,
        }


def match_step(document: Document, origin: str, target: str, cluster: object, name: str | None = None) -> Match:
    """The step for one `cluster` of the origin, or a list of them."""
    return Match(document.find(origin), document.find(target), tuple(map(str, as_list(cluster))), name)


def run_match(
    data: Data | None,
    origin: str,
    target: str,
    cluster: object,
    name: str | None,
    weight_by: str | None,
    output: Output | None,
    overwrite: bool,
    **options: Unpack[Options],
) -> MatchResult:
    """Make the match variable, count it, and save it if there is an `output`."""
    source = load(data, geometry=output is not None or wants_area(weight_by), named=[[origin, target]], **options)
    document, weighting = source.document, source.weighting(weight_by)
    step = match_step(document, origin, target, cluster, name)
    counts, entry = step.counts(document, weighting), source.do(step)
    if output is not None:
        save_result(source, output, overwrite)
    return MatchResult(
        source.series(entry.made[0]),
        document.name(step.origin),
        document.name(step.target),
        [document.labels(step.origin).values[code] for code in step.codes(document)],
        document.labels(step.target).values,
        counts,
        weighting_name(document, weighting),
    )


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
    found = run_match(data, origin, target, cluster, name, weight_by, output, overwrite, **options)
    found.variable.attrs = found.facts()
    return found.variable
