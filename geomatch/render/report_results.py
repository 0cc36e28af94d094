"""The results in a report, from which come both its page and its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import Comparison, comparison
from geomatch.analysis.outcomes import outcomes
from geomatch.analysis.profiles import describing, profile
from geomatch.analysis.robustness import latest_robustness
from geomatch.analysis.scoring import check_sample
from geomatch.analysis.validation import validation
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.core.tables import Result, Table
from geomatch.document.document import Document
from geomatch.document.state import Weighting
from geomatch.render.charts.drawing import Chart
from geomatch.results.agreement import AgreementResult
from geomatch.results.crosstab import CrosstabResult
from geomatch.results.profiles import ProfileResult
from geomatch.results.robustness import RobustnessResult
from geomatch.results.validity import JointValidityResult


@dataclass(frozen=True)
class Contents:
    """What a report is about. `sample` rows estimate the silhouettes, and `methods` has a paragraph for each step.

    `sweeps` are the charts of those that were run on the clusterings' variables.
    """

    indicators: Sequence[ColumnId]
    outcomes: Sequence[ColumnId] = ()
    weight_by: Weighting | None = None
    sample: int | None = None
    title: str | None = None
    methods: Sequence[str] = ()
    sweeps: Sequence[Chart] = ()


@dataclass(frozen=True)
class ClusteringResults:
    """What the report tells of one clustering alone."""

    description: ProfileResult
    robustness: RobustnessResult | None

    def tables(self) -> list[Table]:
        tables = self.description.tables()
        if self.robustness:
            tables += [replace(table, name=f"robustness {table.name}") for table in self.robustness.tables()]
        return [table.under(self.description.profile.name) for table in tables]


@dataclass(frozen=True)
class MainPair:
    """A pair whose cross-table is shown, with the `reason` where one is called for."""

    crosstab: CrosstabResult
    reason: str

    def tables(self) -> list[Table]:
        return [table.under(self.crosstab.subject) for table in self.crosstab.tables()]


@dataclass(frozen=True)
class ReportResult(Result):
    """A report on one clustering has no `agreement`."""

    agreement: AgreementResult | None
    clusterings: Sequence[ClusteringResults]
    pairs: Sequence[MainPair]
    validity: JointValidityResult
    sweeps: Sequence[Chart]

    def tables(self) -> list[Table]:
        """Those of the page, with every cluster and measure. The summary is the agreement, or else the profiles."""
        tables = self.agreement.tables() if self.agreement else []
        tables += [table for clustering in self.clusterings for table in clustering.tables()]
        tables += [table for pair in self.pairs for table in pair.tables()]
        tables += self.validity.tables()
        return tables + [table.under(chart.title) for chart in self.sweeps for table in chart.tables()]


def report_result(document: Document, contents: Contents, progress: Progress) -> ReportResult:
    """Compute all that the report tells."""
    check_sample(contents.sample)
    columns = contents.indicators
    agreement = None
    pairs = []
    if len(columns) > 1:
        agreement = _agreement(document, contents, progress.part(0, 0.4))
        for (origin, target), reason in _main_pairs(document, agreement.comparison).items():
            pairs.append(MainPair(CrosstabResult(document, origin, target, weight_by=contents.weight_by), reason))
    validations = [
        validation(document, column, contents.sample, progress=progress.part(0.4, 0.75).step(i, len(columns)))
        for i, column in enumerate(columns)
    ]
    clusterings = [
        _clustering(document, column, contents, progress.part(0.75, 1).step(i, len(columns)))
        for i, column in enumerate(columns)
    ]
    return ReportResult(agreement, clusterings, pairs, JointValidityResult(validations), contents.sweeps)


def _agreement(document: Document, contents: Contents, progress: Progress) -> AgreementResult:
    pairs = comparison(document, contents.indicators, weight_by=contents.weight_by, progress=progress.part(0, 0.2))
    levels = chances(document, contents.indicators, contents.weight_by, progress=progress.part(0.2, 1))
    return AgreementResult(replace(pairs, chances=levels))


def _clustering(document: Document, indicator: ColumnId, contents: Contents, progress: Progress) -> ClusteringResults:
    described = profile(document, indicator, describing(document, indicator), contents.weight_by, progress.part(0, 0.3))
    explained = None
    if contents.outcomes:
        explained = outcomes(document, indicator, contents.outcomes, contents.weight_by, progress.part(0.3, 1))
    reruns = latest_robustness(document, indicator)
    robustness = RobustnessResult.of(document, reruns) if reruns else None
    return ClusteringResults(ProfileResult(described, explained), robustness)


def _main_pairs(document: Document, compared: Comparison) -> dict[tuple[ColumnId, ColumnId], str]:
    pairs: dict[tuple[ColumnId, ColumnId], str] = {}
    if len(compared.columns) > 2:
        for key, (a, b, _) in compared.extremes("ari").items():
            pairs.setdefault((document.find(a), document.find(b)), f"The {key} pair by ARI.")
    mapped = [spec.column for spec in document.state.maps if spec.column and spec.column in compared.columns]
    candidates = compared.columns if len(compared.columns) < 4 else list(dict.fromkeys(mapped))[:2]
    for origin, target in combinations(candidates, 2):
        if (target, origin) not in pairs:
            pairs.setdefault((origin, target), "")
    return pairs
