"""What a map shows: a legend entry for every row. The screen, the figures and the QGIS styles all draw from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from geomatch.errors import GeomatchError, counted, listed
from geomatch.formatting import number
from geomatch.progress import SILENT, Progress
from geomatch.stats import differences
from geomatch.stats.labels import Labels
from geomatch.workspace import scoring
from geomatch.workspace.colours import NO_LABEL, UNMATCHED, colours, reference_of, scheme
from geomatch.workspace.columns import Variable, flags, measurements
from geomatch.workspace.document import Document
from geomatch.workspace.state import MapSpec

SILHOUETTES = {"sil": "Silhouette", "gsil": "Generalised silhouette"}


@dataclass(frozen=True, eq=False)
class Theme:
    """`codes` gives each row's entry in `texts` and `colours`.

    On a cluster map the first entries are the `labels` of the column `styled`. On a graded one they are the classes
    of `values` between `breaks`. `strength`, from 0 to 1, fades a row, and a line is drawn where `borders` changes.
    """

    title: str
    codes: np.ndarray
    texts: list[str]
    colours: list[str]
    note: str = ""
    styled: str | None = None
    labels: Sequence[str] = ()
    values: np.ndarray | None = None
    breaks: Sequence[float] = ()
    strength: np.ndarray | None = None
    borders: np.ndarray | None = None

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    def entry(self, i: int, selected: np.ndarray | None = None) -> str:
        share = "" if selected is None else f"{selected[i]:,}/"
        return f"{self.texts[i]} ({share}{self.counts[i]:,})"


def theme(document: Document, spec: MapSpec, progress: Progress = SILENT) -> Theme:
    found = _base(document, spec, progress)
    if spec.borders:
        note = " · ".join(filter(None, [f"Borders of {spec.borders}", found.note]))
        labels = document.labels(spec.borders)
        found = replace(found, borders=np.where(labels.labelled, labels.codes, -1), note=note)
    return found


def _base(document: Document, spec: MapSpec, progress: Progress) -> Theme:
    name = spec.column
    if spec.kind == "stability":
        values = stability(document, spec.others, progress)
        note = "Mean Jaccard index of a shape's clusters, in quantiles: 1 never varies"
        return _quantiles(f"Stability over {len(spec.others)} clusterings", values, note)
    if name is None:
        return Theme(document.layer.name, np.zeros(len(document), np.int32), ["all shapes"], ["#8fb0d6"])
    if spec.kind == "disagreement":
        return _disagreement(document, name, spec.others[0])
    if spec.kind == "quantiles":
        return _quantiles(name, document.numbers(name))
    if spec.kind == "membership":
        return _graded(f"Membership {name}", document.numbers(name), np.arange(11) / 10, "sequential")
    if spec.kind in SILHOUETTES:
        found = scoring.scores(document, name, spec.others, spec.standardize, progress=progress)
        if spec.kind not in found.rows:
            raise GeomatchError(f"{name} has no silhouettes: {found.undefined[spec.kind]}.")
        title = f"{SILHOUETTES[spec.kind]} of {name}: mean {found.overall[spec.kind]:.3f}"
        breaks = np.array([-1, -0.5, -0.3, -0.1, 0, 0.1, 0.3, 0.5, 1])
        return _graded(title, found.rows[spec.kind], breaks, "diverging", f"On {listed(spec.others)}")
    return _match(document, name) or _clusters(document, name, spec.faded)


def as_variable(document: Document, spec: MapSpec, progress: Progress = SILENT) -> Variable:
    """The values of a disagreement, stability or silhouette map."""
    values = _base(document, spec, progress).values
    assert values is not None
    if spec.kind == "disagreement":
        return Variable(flags(values), "disagreement", {"origin": spec.column, "target": spec.others[0]})
    made: dict[str, object] = {"measure": spec.kind, "variables": list(spec.others)}
    made |= {"indicator": spec.column, "standardize": spec.standardize} if spec.column else {}
    return Variable(measurements(values), "measure", made)


def stability(document: Document, names: Sequence[str], progress: Progress = SILENT) -> np.ndarray:
    if len(names) < 2:
        raise GeomatchError("Stability needs at least two clusterings.")
    clusterings = tuple(document.labels(name) for name in names)
    progress.update(0, "Computing stability")
    return document.memos.rows.get(
        ("stability", clusterings), lambda: differences.stability(clusterings, progress), progress
    )


def _entries(document: Document, name: str) -> list[str]:
    labels, ignored = document.all_labels(name), document.style(name).ignored
    shown = document.cluster_names(name, labels)
    return [
        f"{text}, not clustered" if label in ignored else text for label, text in zip(labels.texts, shown, strict=True)
    ]


def _colour_note(document: Document, name: str) -> str:
    reference = reference_of(document)
    return "" if reference is None else "Reference for colours" if reference == name else f"Colours follow {reference}"


def _clusters(document: Document, name: str, faded: bool) -> Theme:
    labels = document.all_labels(name)
    nulls = int(labels.counts[-1] > 0)
    texts = _entries(document, name) + ["no label"] * nulls
    if document.role(name) in ("selection", "disagreement"):
        tints = [UNMATCHED if text == "0" else "#d6453d" for text in labels.texts]
        return Theme(name, labels.codes, texts, tints + [NO_LABEL] * nulls, labels=labels.texts)
    found = Theme(
        name,
        labels.codes,
        texts,
        colours(document, name) + [NO_LABEL] * nulls,
        _colour_note(document, name),
        name,
        labels.texts,
    )
    if faded and (u := scoring.memberships_of(document, name)) is not None:
        least = 1 / u.shape[1]
        strength = np.nan_to_num((u.max(axis=1) - least) / (1 - least), nan=1)
        return replace(found, strength=strength, note="Faded where the top membership is weak")
    return found


def _match(document: Document, name: str) -> Theme | None:
    """None where it is no match variable, or no longer fits its origin and target."""
    made = document.state.variables[name].made if document.role(name) == "match" else {}
    source, goal, clusters = str(made.get("origin")), str(made.get("target")), made.get("clusters")
    if not (isinstance(clusters, list) and document.has(source) and document.has(goal)):
        return None
    origin, target = document.all_labels(source), document.all_labels(goal)
    chosen, recode = _found(origin, clusters), _found(target, document.all_labels(name).texts)
    if chosen is None or recode is None:
        return None
    ticked = differences.ticked_rows(origin, chosen)
    codes = np.array([*recode, target.k], np.int32)[document.all_labels(name).codes]
    blank = codes == target.k
    lacking = int((blank & ticked).any())
    codes[blank & ~ticked] += lacking
    return Theme(
        f"{source} cluster{'s' * (len(clusters) > 1)} {listed(clusters, 6)} in {goal}",
        codes,
        _entries(document, goal) + [f"no label in {goal}"] * lacking + ["unmatched"],
        colours(document, goal) + [NO_LABEL] * lacking + [UNMATCHED],
        f"Cluster Match Map, in the colours of {goal}",
        goal,
        target.texts,
        borders=np.where(ticked, origin.codes, -1),
    )


def _found(labels: Labels, wanted: Sequence[object]) -> list[int] | None:
    codes = [code for label in wanted if (code := labels.find(label)) is not None]
    return codes if len(codes) == len(wanted) else None


def _disagreement(document: Document, origin: str, target: str) -> Theme:
    values = differences.disagreement(document.labels(origin), document.labels(target))
    codes = np.nan_to_num(1 - values, nan=2).astype(np.int32)
    size = 2 + int(np.isnan(values).any())
    count = int(np.count_nonzero(codes == 0))
    return Theme(
        f"{origin} → {target}: {counted(count, 'shape')} disagree{'s' * (count == 1)}",
        codes,
        ["disagrees", "agrees", "no label"][:size],
        ["#d6453d", UNMATCHED, NO_LABEL][:size],
        f"Outside its {origin} cluster's best partner in {target}",
        values=values,
    )


def _quantiles(name: str, values: np.ndarray, note: str = "Quantiles") -> Theme:
    known = values[np.isfinite(values)]
    if not len(known):
        raise GeomatchError(f"{name} has no values.")
    cuts = np.quantile(known, np.linspace(0, 1, 6), method="inverted_cdf")
    breaks = np.array([cuts[0], *np.unique(cuts[1:])])
    return _graded(name, values, breaks, "sequential", note)


def _graded(title: str, values: np.ndarray, breaks: np.ndarray, ramp: str, note: str = "") -> Theme:
    """A class takes in its upper limit."""
    classes, missing = len(breaks) - 1, np.isnan(values)
    codes = np.searchsorted(breaks[1:-1], values).astype(np.int32)
    codes[missing] = classes
    tints = [scheme(ramp)[i] for i in np.linspace(0, len(scheme(ramp)) - 1, classes).round().astype(int)]
    texts = [f"{number(low)} to {number(high)}" if low < high else number(low) for low, high in pairwise(breaks)]
    nulls = int(missing.any())
    return Theme(
        title,
        codes,
        texts + ["no value"] * nulls,
        tints + [NO_LABEL] * nulls,
        note,
        values=values,
        breaks=breaks.tolist(),
    )
