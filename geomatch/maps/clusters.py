"""The unique-values map, which for a match variable is the Cluster Match Map."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.analysis import scoring
from geomatch.analysis.sums import legend_of
from geomatch.core.errors import counted, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.columns import Matching
from geomatch.document.document import Document
from geomatch.document.legends import sharing, spot_key
from geomatch.maps.base import Map
from geomatch.maps.colours import NO_LABEL, UNMATCHED, colours, leading_regions, parent_of, reference_of
from geomatch.maps.regions import MOST_DISTINCT, regions_of
from geomatch.maps.themes import Theme
from geomatch.stats import differences
from geomatch.stats.spot_words import RULES

REGIONS_NOTE = "Colour only tells neighbours apart"


@dataclass(frozen=True)
class ClusterMap(Map):
    """One colour a label. With `faded`, a fuzzy clustering fades where its top membership is weak."""

    kind = "clusters"

    indicator: ColumnId
    faded: bool = False

    @property
    def column(self) -> ColumnId:
        return self.indicator

    def theme(self, document: Document, progress: Progress) -> Theme:
        matching = document.column(self.indicator).matching
        if matching and (found := _match(document, self.indicator, matching)):
            return _with_short_legend(document, found)
        found = _with_short_legend(document, _clusters(document, self.indicator))
        details, notes = legend_of(document, self.indicator, not found.unlisted, progress)
        if notes:
            found = replace(found, details=details, note=" · ".join(filter(None, [*notes, found.note])))
        if self.faded and (u := scoring.memberships_of(document, self.indicator)) is not None:
            least = 1 / u.shape[1]
            strength = np.nan_to_num((u.max(axis=1) - least) / (1 - least), nan=1)
            return replace(found, strength=strength, note="Faded where the top membership is weak")
        return found


def _entries(document: Document, column: ColumnId) -> list[str]:
    labels = document.all_labels(column)
    ignored = document.style(column).ignored
    shown = zip(labels.texts, document.cluster_names(column, labels), strict=True)
    return [f"{text}, not clustered" if label in ignored else text for label, text in shown]


def _with_short_legend(document: Document, drawn: Theme) -> Theme:
    """Of many regions, it lists only those that the user has marked, unless few are on the map."""
    if drawn.styled is None or not regions_of(document, drawn.styled):
        return drawn
    style = document.style(drawn.styled)
    present = np.flatnonzero(drawn.counts[: len(drawn.labels)]).tolist()
    count = sum(drawn.labels[code] not in style.ignored for code in present)
    not_clustered = [code for code in present if drawn.labels[code] in style.ignored]
    marked = [code for code in present if drawn.labels[code] in style.colours] + not_clustered
    shown = next((codes for codes in (present, marked) if len(codes) <= MOST_DISTINCT), not_clustered)
    scope = "in the subset" if document.narrowed_from else "in all"
    note = f"{counted(count, 'region')} {scope}. {REGIONS_NOTE}"
    return replace(drawn, note=note, unlisted=frozenset(range(len(drawn.labels))).difference(shown))


def _colour_note(document: Document, column: ColumnId) -> str:
    if regions_of(document, column):
        leader = leading_regions(document, column)
        return "" if leader == column else f"Colours follow {document.label(leader)}"
    legend = document.column(column).legend
    if legend and legend.words:
        return ""
    if any(other is not column for other in sharing(document.columns, column)):
        return "Shared legend"
    if parent := parent_of(document, column):
        return f"Shades of {document.label(parent)}"
    if legend:
        return "Colours go by label"
    reference = reference_of(document)
    if reference is None:
        return ""
    return "Reference for colours" if reference == column else f"Colours follow {document.label(reference)}"


def _spot_note(document: Document, column: ColumnId) -> str:
    """The rule of significance is known only of hot spots that were found here."""
    key = spot_key(document.column(column))
    entry = document.origin(column)
    rule = getattr(entry.step, "significance", None) if entry else None
    return f"{key} Significance: {RULES[rule]}." if key and rule else key


def _clusters(document: Document, column: ColumnId) -> Theme:
    labels = document.all_labels(column)
    texts = _entries(document, column)
    is_flag = document.role(column) in ("selection", "disagreement")
    tints = colours(document, column)
    if labels.counts[-1]:
        texts.append("no label")
        tints.append(NO_LABEL)
    found = Theme(document.label(column), labels.codes, texts, tints, labels=labels.texts)
    if is_flag:
        return found
    return replace(found, note=_spot_note(document, column), hint=_colour_note(document, column), styled=column)


def _match(document: Document, column: ColumnId, matching: Matching) -> Theme | None:
    """None where the variable no longer fits its target. Where the origin or target is gone, it stands in for them."""
    own = document.all_labels(column)
    shown = matching.target if document.has(matching.target) else column
    target = document.all_labels(shown)
    target_name = document.label(matching.target)
    recode = [target.find(text) for text in own.texts]
    if None in recode:
        return None
    ticked = own.labelled
    borders = np.where(own.labelled, 0, -1)
    if document.has(matching.origin):
        origin = document.all_labels(matching.origin)
        chosen = [code for label in matching.clusters if (code := origin.find(label)) is not None]
        # Where the target has a label and the variable has none, the row lay outside the subset that it was made on.
        ticked = differences.ticked_rows(origin, chosen) & (own.labelled | ~document.labels(shown).labelled)
        borders = np.where(ticked, origin.codes, -1)
    codes = np.array([*recode, target.k], np.int32)[own.codes]
    texts = _entries(document, shown)
    tints = colours(document, shown)
    blank = codes == target.k
    if (blank & ticked).any():
        codes[blank & ~ticked] += 1
        texts.append(f"no label in {target_name}")
        tints.append(NO_LABEL)
    noun = "clusters" if len(matching.clusters) > 1 else "cluster"
    title = f"{document.label(matching.origin)} {noun} {listed(matching.clusters, 6)} in {target_name}"
    hint = f"Cluster Match Map, in the colours of {document.label(shown)}"
    texts = [*texts, "unmatched"]
    tints = [*tints, UNMATCHED]
    return Theme(title, codes, texts, tints, styled=shown, labels=target.texts, borders=borders, hint=hint)
