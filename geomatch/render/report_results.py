"""The results in a report, from which come both its page and its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import Comparison, comparison, weighted_in
from geomatch.analysis.outcomes import inputs_of, outcomes
from geomatch.analysis.profiles import describing, profile
from geomatch.analysis.robustness import latest_robustness
from geomatch.analysis.scoring import check_sample
from geomatch.analysis.validation import validation
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.document.legends import spot_key
from geomatch.document.state import Weighting
from geomatch.maps.disagreement import DisagreementMap
from geomatch.render.charts.drawing import Chart
from geomatch.render.report_sections import of_one_kind, rivals_among, without_hot_spots
from geomatch.results.agreement import AgreementResult
from geomatch.results.crosstab import CrosstabResult
from geomatch.results.places import MakeUpResult, PlacesResult
from geomatch.results.profiles import ProfileResult, share_table
from geomatch.results.robustness import RobustnessResult
from geomatch.results.validity import JointValidityResult
from geomatch.stats.differences import share_of


@dataclass(frozen=True)
class Contents:
    """What a report is about. `sample` rows estimate the silhouettes, and `methods` has a paragraph for each step.

    `sections` are keys of `SECTIONS`, and the `geographies` name places. It rests on the `used` columns.
    `sweeps` are the charts of those that were run on the clusterings' variables.
    """

    indicators: Sequence[ColumnId]
    sections: Sequence[str]
    outcomes: Sequence[ColumnId] = ()
    geographies: Sequence[ColumnId] = ()
    weight_by: Weighting | None = None
    sample: int | None = None
    title: str | None = None
    text: str = ""
    methods: Sequence[str] = ()
    used: Sequence[ColumnId] = ()
    sweeps: Sequence[Chart] = ()


@dataclass(frozen=True)
class ClusteringResults:
    """What the report tells of one clustering alone."""

    description: ProfileResult
    robustness: RobustnessResult | None

    def tables(self, sections: Sequence[str]) -> list[Table]:
        tables = []
        if "profiles" in sections:
            tables += self.description.tables()
        elif "clusters" in sections:
            tables.append(share_table(self.description.profile))
        if self.robustness:
            tables += [replace(table, name=f"robustness {table.name}") for table in self.robustness.tables()]
        return [table.under(self.description.profile.name) for table in tables]


@dataclass(frozen=True)
class PairDifference:
    """The `share` of the rows in which two clusterings differ, None if they have none in common, and its places."""

    origin: ColumnId
    target: ColumnId
    subject: str
    reason: str
    share: float | None
    weighted: str
    places: Sequence[PlacesResult]


@dataclass(frozen=True)
class MainPair:
    """A pair whose cross-table is shown, with the `reason` where one is called for."""

    crosstab: CrosstabResult
    reason: str

    def tables(self) -> list[Table]:
        return [table.under(self.crosstab.subject) for table in self.crosstab.tables()]


@dataclass(frozen=True)
class ReportResult(Result):
    """What a section that was left out would have shown is None, or empty. `places` has a list for each geography."""

    contents: Contents
    clusterings: Sequence[ClusteringResults]
    places: Sequence[Sequence[MakeUpResult]]
    differences: Sequence[PairDifference]
    agreement: AgreementResult | None
    pairs: Sequence[MainPair]
    validity: JointValidityResult | None

    def tables(self) -> list[Table]:
        """Those of the page, with every cluster and place. The summary is the agreement, or else the profiles."""
        contents = self.contents
        tables = self.agreement.tables() if self.agreement else []
        tables += [table for clustering in self.clusterings for table in clustering.tables(contents.sections)]
        for make_up in (make_up for geography in self.places for make_up in geography):
            tables += _named_after(make_up, make_up.clustering)
        tables += self._difference_tables()
        tables += [table for pair in self.pairs for table in pair.tables()]
        tables += self.validity.tables() if self.validity else []
        tables += [table.under(chart.title) for chart in contents.sweeps for table in chart.tables()]
        if "methods" in contents.sections:
            tables.append(Table("methods", [label_field("Methods", contents.methods)]))
        return tables

    def _difference_tables(self) -> list[Table]:
        pairs = self.differences
        if not pairs:
            return []
        shares = [np.nan if pair.share is None else pair.share for pair in pairs]
        fields = [
            label_field("Pair", [pair.subject for pair in pairs]),
            Field(f"Share that differs{pairs[0].weighted}", shares, "{:.1%}".format),
        ]
        tables = [Table("differences", fields)]
        for places in (places for pair in pairs for places in pair.places):
            tables += _named_after(places, places.origin, places.target)
        return tables


def _named_after(result: MakeUpResult | PlacesResult, *clusterings: ColumnId) -> list[Table]:
    name_of = result.document.name
    subject = f"{' '.join(map(name_of, clusterings))} by {name_of(result.geography)}"
    return [table.under(subject) for table in result.tables()]


def report_result(document: Document, contents: Contents, progress: Progress) -> ReportResult:
    """Compute all that the report tells, and nothing for a section that is left out."""
    check_sample(contents.sample)
    columns = contents.indicators
    sections = contents.sections
    rivals = rivals_among(document, columns, contents.geographies)
    agreement = None
    pairs = []
    if "agreement" in sections:
        agreement = _agreement(document, contents, progress.part(0, 0.4))
        for (origin, target), reason in _main_pairs(document, agreement.comparison).items():
            pairs.append(MainPair(CrosstabResult(document, origin, target, weight_by=contents.weight_by), reason))
    validity = None
    if "validity" in sections:
        validity = _validity(document, contents, progress.part(0.4, 0.75))
    clusterings = [
        _clustering(document, column, contents, progress.part(0.75, 0.95).step(i, len(columns)))
        for i, column in enumerate(columns)
    ]
    places = [
        [MakeUpResult(document, geography, column, contents.weight_by) for column in rivals]
        for geography in contents.geographies
        if "places" in sections
    ]
    differences = []
    if "differences" in sections:
        differences = _differences(document, of_one_kind(document, rivals), contents, progress.part(0.95, 1))
    return ReportResult(contents, clusterings, places, differences, agreement, pairs, validity)


def _validity(document: Document, contents: Contents, progress: Progress) -> JointValidityResult:
    """Hot spots are judged by their test, so they are left out where there is a clustering to judge."""
    columns = without_hot_spots(document, contents.indicators) or contents.indicators
    validations = [
        validation(document, column, contents.sample, progress=progress.step(i, len(columns)))
        for i, column in enumerate(columns)
    ]
    return JointValidityResult(validations)


def _differences(
    document: Document, rivals: Sequence[ColumnId], contents: Contents, progress: Progress
) -> list[PairDifference]:
    weight_by = contents.weight_by or document.ground
    weights = document.row_weights(weight_by)
    compared = comparison(document, rivals, weight_by=contents.weight_by, progress=progress)
    differences = []
    for (origin, target), reason in (_main_pairs(document, compared) or {(rivals[0], rivals[1]): ""}).items():
        flags = DisagreementMap(origin, target).values(document)
        share = None if np.isnan(flags).all() else share_of(flags, np.ones(len(flags)) if weights is None else weights)
        subject = f"{document.label(origin)} and {document.label(target)}"
        places = [PlacesResult(document, place, origin, target, contents.weight_by) for place in contents.geographies]
        differences.append(
            PairDifference(origin, target, subject, reason, share, weighted_in(document, weight_by), places)
        )
    return differences


def _agreement(document: Document, contents: Contents, progress: Progress) -> AgreementResult:
    pairs = comparison(document, contents.indicators, weight_by=contents.weight_by, progress=progress.part(0, 0.2))
    levels = chances(document, contents.indicators, contents.weight_by, progress=progress.part(0.2, 1))
    return AgreementResult(replace(pairs, chances=levels))


def _clustering(document: Document, indicator: ColumnId, contents: Contents, progress: Progress) -> ClusteringResults:
    described = profile(document, indicator, describing(document, indicator), contents.weight_by, progress.part(0, 0.3))
    explained = None
    chosen = contents.outcomes
    if spot_key(document.column(indicator)):  # their own variable would repeat their profile
        chosen = [outcome for outcome in chosen if outcome not in inputs_of(document, indicator)]
    if chosen and "profiles" in contents.sections:
        explained = outcomes(document, indicator, chosen, contents.weight_by, progress.part(0.3, 1))
    reruns = latest_robustness(document, indicator) if "validity" in contents.sections else None
    robustness = RobustnessResult.of(document, reruns) if reruns else None
    return ClusteringResults(ProfileResult(described, explained), robustness)


def _main_pairs(document: Document, compared: Comparison) -> dict[tuple[ColumnId, ColumnId], str]:
    pairs: dict[tuple[ColumnId, ColumnId], str] = {}
    if len(compared.columns) > 2:
        for key, (a, b, _) in compared.extremes("ari").items():
            pairs.setdefault(
                (document.find(a), document.find(b)), f"Of all the pairs, this is the {key} by the adjusted Rand index."
            )
    mapped = [spec.column for spec in document.state.maps if spec.column and spec.column in compared.columns]
    candidates = compared.columns if len(compared.columns) < 4 else list(dict.fromkeys(mapped))[:2]
    for origin, target in combinations(candidates, 2):
        if (target, origin) not in pairs:
            pairs.setdefault((origin, target), "")
    return pairs
