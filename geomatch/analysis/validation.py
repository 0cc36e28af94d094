"""Everything that is measured of one clustering, and what each measure means."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from geomatch.analysis import scoring
from geomatch.analysis.boundary_silhouette import boundary_scores
from geomatch.analysis.sums import Sums, sums_with_bounds
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.formatting import decimals, number
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.recipe import Recipe
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.stats.labels import Label
from geomatch.stats.validity import Scores


class Measure(NamedTuple):
    """`better` is 1 where higher is better, -1 where lower is, and 0 where neither is."""

    title: str
    better: int
    help: str

    @property
    def heading(self) -> str:
        return self.title + {1: " ↑", -1: " ↓", 0: ""}[self.better]

    @property
    def direction(self) -> str:
        return {1: "higher is better", -1: "lower is better", 0: ""}[self.better]


_OF_ESTIMATE = "The standard error of the silhouette, which is estimated from a sample of rows."
MEASURES = {
    "k": Measure("Clusters", 0, "The number of clusters."),
    "n": Measure("Rows", 0, "The rows that have a label."),
    "size": Measure("Size", 0, "The rows in the cluster, or on an overlay its area or weight."),
    "entropy": Measure("Entropy", 0, "The entropy of the cluster sizes. Higher means more even sizes."),
    "entropy_std": Measure("Entropy, std.", 0, "Entropy divided by ln k. It is 1 when all clusters are equal in size."),
    "simpson": Measure(
        "Simpson", 0, "The sum of the clusters' squared shares of the total size. Lower means more even sizes."
    ),
    "simpson_std": Measure("Simpson, std.", 0, "Simpson's index times k. It is 1 when all clusters are equal in size."),
    "parts": Measure(
        "Parts",
        -1,
        "The number of contiguous pieces. A region has one. "
        "With queen weights, shapes that touch at a corner are contiguous.",
    ),
    "join_count_ratio": Measure(
        "Join count ratio", 1, "The share of a cluster's neighbour links that stay inside the cluster."
    ),
    "ipq": Measure(
        "IPQ",
        1,
        "The isoperimetric quotient (Polsby-Popper) shows how compact a cluster's outline is. A circle scores 1.",
    ),
    "diameter": Measure(
        "Diameter",
        -1,
        "The number of steps from neighbour to neighbour between the two farthest members of a contiguous cluster.",
    ),
    "diameter_ratio": Measure("Diameter / size", -1, "The diameter divided by the cluster's size."),
    "part_entropy": Measure("Parts' entropy", -1, "Entropy of the sizes of the cluster's parts."),
    "part_entropy_std": Measure(
        "Parts' entropy, std.", 0, "The parts' entropy divided by the logarithm of their number."
    ),
    "part_simpson": Measure("Parts' Simpson", 1, "Simpson's index of the sizes of the cluster's parts."),
    "part_simpson_std": Measure("Parts' Simpson, std.", 0, "The parts' Simpson index times their number."),
    "bss_tss": Measure(
        "BSS/TSS", 1, "The share of the variance that lies between clusters. It grows with the number of clusters."
    ),
    "bss_tss_original": Measure(
        "BSS/TSS, all variables", 1, "BSS/TSS on the original variables instead of their principal components."
    ),
    "pc": Measure(
        "PC",
        1,
        "The partition coefficient is 1 when each row is wholly in one cluster, and 1/k when all memberships are "
        "equal.",
    ),
    "xb": Measure(
        "XB", -1, "The Xie-Beni index divides the scatter within clusters by the gap between the two nearest centres."
    ),
    "fhv": Measure(
        "FHV", -1, "The fuzzy hypervolume is the volume that the clusters fill in the space of the variables."
    ),
    "pbm": Measure(
        "PBM",
        1,
        "The Pakhira-Bandyopadhyay-Maulik index compares the separation of the centres with the scatter within "
        "clusters.",
    ),
    "sil": Measure(
        "Sil",
        1,
        "The mean silhouette, from -1 to 1, shows how much closer rows are to their own cluster than to the next "
        "nearest. In a fuzzy clustering, a row's own cluster is that of its largest membership.",
    ),
    "sil_se": Measure("Sil, std. error", 0, _OF_ESTIMATE),
    "esil": Measure(
        "eSil", 1, "The mean silhouette, with each row weighted by the gap between its two largest memberships."
    ),
    "gsil": Measure("gSil", 1, "The generalised silhouette uses all memberships. On a crisp partition it equals Sil."),
    "gsil_se": Measure("gSil, std. error", 0, _OF_ESTIMATE),
    "boundary_sil": Measure(
        "Boundary Sil", 1, "Mean silhouette of the rows on a border, against the clusters that they touch."
    ),
    "boundary_sil_se": Measure("Boundary Sil, std. error", 0, _OF_ESTIMATE),
    "robustness": Measure("Robustness", 1, "The mean ARI with reruns on disturbed data."),
    "noise": Measure("Noise", 0, "The robustness of the same method on random data that has no clusters."),
    "border_share": Measure("On a border", 0, "The share of the rows that have a neighbour in another cluster."),
}
# Computed from the memberships, so that a fuzzier partition scores otherwise however well it fits.
OF_MEMBERSHIPS = ("pc", "xb", "fhv", "pbm", "esil", "gsil")
# These rise or fall with the number of clusters, however well those fit.
FOLLOWING_K = ("bss_tss", "bss_tss_original", "pc", "parts", "join_count_ratio")
_COUNTS = ("k", "n", "size", "parts", "diameter")
_HOWEVER_CUT = ("parts", "ipq")  # by cluster, what does not depend on how an overlay has cut it


def shown(key: str, value: float) -> str:
    """A value of the measure `key`, as text."""
    return number(value) if key in (*_COUNTS, "xb", "fhv", "pbm") else decimals(value)


def overall_text(scores: Scores, key: str) -> str:
    """An overall value, marked where it is undefined or an estimate."""
    if key in scores.undefined:
        return "undefined"
    value = shown(key, scores.overall.get(key, np.nan))
    return f"≈ {value} ± {scores.errors[key]:.3f}" if key in scores.errors else value


@dataclass(frozen=True, eq=False)
class Validation:
    """`basis` says in words what the clustering was judged on. Only scores with an equal `space` can be ranked.

    `sums` are those that its constraints bound, with columns that `name_of` names. On an overlay, sizes have a `unit`.
    The measures `OF_MEMBERSHIPS` also need an equal `fuzzifier`, which is None for a crisp clustering.
    People read the `title` for the `name`, the `cluster_names` for the `labels`, and `label_of` for `name_of`.
    """

    indicator: ColumnId
    name: str
    labels: list[Label]
    scores: Scores
    recipe: Recipe | None
    basis: str
    sums: tuple[Sums, ...] = ()
    name_of: NameOf = str
    unit: str = ""
    fuzzifier: float | None = None
    title: str = field(kw_only=True)
    cluster_names: list[Label] = field(kw_only=True)
    label_of: NameOf = field(kw_only=True)

    @property
    def fuzziness(self) -> str:
        return "crisp" if self.fuzzifier is None else f"m = {self.fuzzifier:g}"

    @property
    def note(self) -> str:
        """How an overlay's measures differ. Empty for any other layer."""
        return self.unit and f"Sizes are in {self.unit}. Measures that would count the overlay's pieces are left out."

    @property
    def space(self) -> object:
        return self.recipe and self.recipe.space

    def text(self, key: str) -> str:
        return overall_text(self.scores, key)

    def remark(self, key: str) -> str:
        if key in self.scores.undefined:
            return f"Undefined: {self.scores.undefined[key]}."
        return "An estimate from a sample of rows, with its standard error." if key in self.scores.errors else ""

    def cluster_columns(self) -> dict[str, list[str]]:
        clusters = self.scores.clusters
        return {key: [shown(key, value) for value in clusters[key]] for key in MEASURES if key in clusters}

    def cluster_records(self) -> list[dict[str, object]]:
        def plain(key: str, value: float) -> object:
            return int(value) if key in _COUNTS and float(value).is_integer() else float(value)

        keys = [key for key in MEASURES if key in self.scores.clusters]
        records = [
            {"label": label} | {key: plain(key, self.scores.clusters[key][i]) for key in keys}
            for i, label in enumerate(self.labels)
        ]
        for sums in self.sums:
            for record, value, verdict in zip(records, sums.values, sums.verdicts(), strict=True):
                record[f"sum_{sums.name(self.name_of)}"] = value
                record["within_bounds"] = record.get("within_bounds", True) and not verdict
        return records


def overall_keys(results: Sequence[Validation]) -> list[str]:
    """The measures that any of these results has, in their usual order."""
    return [key for key in MEASURES if any(key in result.scores.overall for result in results)]


def by_fuzzifier(results: Sequence[Validation]) -> list[list[Validation]]:
    """The groups inside which the measures `OF_MEMBERSHIPS` can be ranked."""
    groups: dict[float | None, list[Validation]] = {}
    for result in results:
        groups.setdefault(result.fuzzifier, []).append(result)
    return list(groups.values())


def validation(
    document: Document,
    indicator: ColumnId,
    sample: int | None = None,
    distances: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Validation:
    """As much as the inputs allow: the map gives the spatial measures, and the recipe or distances the indices.

    `sample` rows give estimates of the silhouettes.
    """
    from geomatch.stats.fragmentation import balance

    scoring.check_sample(sample)
    if document.inside is not None:
        inner = None if distances is None else distances[np.ix_(document.inside, document.inside)]
        narrowed = validation(document.narrowed(), indicator, sample, inner, progress)
        narrowed.scores.rows = {key: document.spread(values) for key, values in narrowed.scores.rows.items()}
        return narrowed
    name = document.name(indicator)
    recipe = scoring.usable_recipe(document, indicator)
    labels = document.labels(indicator)
    clusters = scoring.cluster_labels(document, indicator)
    if not labels.k:
        raise GeomatchError(f"{name} has no labels.")
    by_cluster: dict[str, np.ndarray] = {"size": document.cluster_sizes(indicator)[:-1]}
    overall: dict[str, float] = {"k": len(clusters), "n": int(labels.counts[:-1].sum())}
    sizes = by_cluster["size"][by_cluster["size"] > 0]
    overall |= {key: float(v[0]) for key, v in balance(sizes, np.zeros(len(sizes), int), 1).items()}
    undefined = {"entropy_std": "there is only one cluster"} if len(sizes) == 1 else {}
    borders = Scores()
    if document.has_geometry or (document.state.weights and document.state.weights.links is not None):
        key = "spatial", labels, document.weights()
        ratio, spatial = document.memos.results.get(
            key, lambda: _spatial(document, indicator, progress.part(0, 0.2)), progress
        )
        if document.is_overlay:
            by_cluster |= {key: spatial[key] for key in _HOWEVER_CUT}
        else:
            by_cluster |= spatial
            overall["join_count_ratio"] = ratio
            undefined |= {"join_count_ratio": "no row has a neighbour"} if np.isnan(ratio) else {}
            if recipe or distances is not None:
                borders = boundary_scores(document, indicator, recipe, sample, distances, progress.part(0.2, 0.4))
        overall["parts"] = int(spatial["parts"].sum())
    scores = deepcopy(scoring.scores(document, indicator, recipe, sample, distances, progress.part(0.4, 1)))
    by_cluster |= borders.clusters
    at = [labels.k if (code := labels.find(label)) is None else code for label in clusters]
    scores.clusters |= {
        key: np.append(v, 0 if key in ("size", "parts") else np.nan)[at] for key, v in by_cluster.items()
    }
    scores.overall = overall | scores.overall | borders.overall
    scores.undefined |= undefined | borders.undefined
    scores.errors |= borders.errors
    scores.rows |= borders.rows
    sums = sums_with_bounds(document, indicator)
    judged_on = basis(document, indicator)
    memberships = document.column(indicator).memberships
    fuzzifier = memberships.fuzzifier if memberships else None
    unit = document.ground_unit
    return Validation(
        indicator,
        name,
        clusters,
        scores,
        recipe,
        judged_on,
        sums,
        document.name,
        unit,
        fuzzifier,
        title=document.label(indicator),
        cluster_names=document.named_clusters(indicator, clusters),
        label_of=document.label,
    )


def basis(document: Document, indicator: ColumnId) -> str:
    """What a clustering is judged on, in words."""
    recipe = document.recipe(indicator)
    if recipe is None or not recipe.variables or document.column(indicator).piece_of:
        return "the map alone"
    if gone := [document.name(variable) for variable in recipe.variables if not document.has(variable)]:
        return f"the map alone, since {listed(gone)} has been deleted"
    return f"{'the common' if document.state.common else 'its own'} variables: {recipe.describe(document.label)}"


def _spatial(document: Document, indicator: ColumnId, progress: Progress) -> tuple[float, dict[str, np.ndarray]]:
    from geomatch.stats.compactness import isoperimetric_quotients
    from geomatch.stats.fragmentation import fragmentation

    labels = document.labels(indicator)
    fragments = fragmentation(labels, document.graph(progress.part(0, 0.5)), progress.part(0.5, 0.8))
    ipq = np.full(labels.k, np.nan)
    if document.has_geometry and document.shapes().kind == POLYGON:
        ipq = isoperimetric_quotients(
            labels, document.shapes(), document.contacts(progress.part(0.8, 0.9)), progress.part(0.9, 1)
        )
    return float(fragments.join_count_ratio), fragments.clusters | {"ipq": ipq}
