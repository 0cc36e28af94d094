"""How a clustering survived its reruns, which the document keeps."""

from dataclasses import dataclass, replace

from geomatch.analysis.renumbered import original_of
from geomatch.core.errors import counted
from geomatch.core.formatting import decimals
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.history import Entry, Finding
from geomatch.document.packed import LinkShares
from geomatch.stats.labels import Label
from geomatch.stats.robustness import DISSOLVED, STABLE, Disturbance

_DISTURBED = {
    "bootstrap": "on a bootstrap sample of the rows",
    "distinct": "on the distinct rows of a bootstrap sample",
    "neighbours": "with a random fifth of the rows given a neighbour's values",
}
KEY = (
    "A cluster's score is its mean overlap (Jaccard index) with the closest cluster of each rerun. "
    f"A score of {STABLE} or more is stable, and {DISSOLVED} or less is dissolved. "
    "Noise is what a cluster of that size scores in random data that has no clusters."
)


@dataclass(frozen=True)
class Score:
    """A mean over the reruns, what `noise` gets, and whether the one is clearly better than the other."""

    value: float
    noise: float
    beyond_noise: bool


@dataclass(frozen=True)
class ClusterScore:
    """One cluster's mean Jaccard index with its best partner."""

    label: Label
    size: int
    jaccard: Score

    @property
    def is_finding(self) -> bool:
        """Whether it is stable, and clearly more so than noise."""
        return self.jaccard.value >= STABLE and self.jaccard.beyond_noise

    @property
    def reading(self) -> str:
        """Hennig's, and what noise says of it."""
        if self.jaccard.value <= DISSOLVED:
            return "dissolved"
        if self.jaccard.value < STABLE:
            return "doubtful"
        return "stable" if self.is_finding else "stable, but near noise"


@dataclass(frozen=True)
class Robustness(Finding):
    """`apart` holds the share of the reruns that put two neighbours in different clusters, on a map.

    Earlier releases held the reruns against noise that had no skew and no smoothness.
    """

    kind = "robustness"

    indicator: ColumnId
    disturbance: Disturbance
    runs: int
    failed: int
    ari: Score
    clusters: tuple[ClusterScore, ...]
    apart: LinkShares | None = None
    noise_is_skewed: bool = False

    def __post_init__(self) -> None:
        if not self.clusters:
            raise ValueError("a robustness has no clusters")

    def summary(self, name: str) -> str:
        """What was done and found, in two sentences."""
        failed = f" ({self.failed:,} failed)" if self.failed else ""
        verdict = "clearly beyond noise" if self.ari.beyond_noise else "not clearly beyond noise"
        noise = "noise"
        if self.noise_is_skewed:
            noise += (
                " with the data's skew and smoothness"
                if self.apart or self.disturbance == "neighbours"
                else " with the data's skew"
            )
        return (
            f"{name} was rerun {counted(self.runs, 'time')}{failed} {_DISTURBED[self.disturbance]}. Its mean ARI with "
            f"the reruns is {decimals(self.ari.value)}, where {noise} gets {decimals(self.ari.noise)}: {verdict}."
        )

    def records(self) -> list[dict[str, object]]:
        """A row for each cluster, in label order."""
        return [
            {
                "label": cluster.label,
                "size": cluster.size,
                "jaccard": cluster.jaccard.value,
                "noise": cluster.jaccard.noise,
                "beyond_noise": cluster.jaccard.beyond_noise,
                "reading": cluster.reading,
            }
            for cluster in self.clusters
        ]


def _reruns(document: Document) -> list[tuple[Entry, Robustness]]:
    """The robustness steps that are up to date, with what they found, the last one first."""
    current = (entry for entry in reversed(document.state.history) if not entry.outdated)
    return [(entry, entry.outcome) for entry in current if isinstance(entry.outcome, Robustness)]


def last_rerun(document: Document, indicator: ColumnId) -> Entry | None:
    """The last robustness step on an indicator that is up to date, and whose variables are still there."""
    entries = (entry for entry, outcome in _reruns(document) if outcome.indicator is indicator)
    return next((entry for entry in entries if all(map(document.has, entry.made))), None)


def latest_robustness(document: Document, indicator: ColumnId) -> Robustness | None:
    """What the last robustness step on this indicator found, or on the one that it was renumbered from.

    One that is out of date is passed over.
    """
    original = original_of(document, indicator)
    for _, outcome in _reruns(document):
        if outcome.indicator is indicator:
            return outcome
        if outcome.indicator is original and document.has(original):
            old = document.whole.all_labels(original)
            new = document.whole.all_labels(indicator)
            if (old.labelled != new.labelled).any():
                continue
            codes = dict(zip(old.codes.tolist(), new.codes.tolist(), strict=True))
            places = {label: codes[code] for code, label in enumerate(old.values)}
            scores = {places[cluster.label]: cluster for cluster in outcome.clusters if cluster.label in places}
            clusters = tuple(replace(scores[code], label=new.values[code]) for code in sorted(scores))
            return replace(outcome, indicator=indicator, clusters=clusters)
    return None


def ari_with_reruns(document: Document, indicator: ColumnId) -> float | None:
    """The mean ARI that robustness found. None once other rows are compared, as in a subset or without a label."""
    robustness = latest_robustness(document, indicator)
    if robustness is None:
        return None
    sizes = document.narrowed().labels(indicator).counts[:-1]
    is_same = sizes[sizes > 0].tolist() == [cluster.size for cluster in robustness.clusters if cluster.size]
    return robustness.ari.value if is_same else None
