"""An indicator's legend, with every colour that the script paints."""

from dataclasses import dataclass, replace

import numpy as np

from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.legends import spot_key
from geomatch.maps.base import theme
from geomatch.maps.clusters import REGIONS_NOTE, ClusterMap
from geomatch.maps.regions import regions_of
from geomatch.render.ink import LIGHT, mixed
from geomatch.stats.labels import Labels

_FADED = 0.22
_OUTLINES = 0, 0.16, 0.4


@dataclass(frozen=True)
class LegendEntry:
    """`shades` are its fill, a faint outline and a full one: first when it is faded, and then as it is."""

    text: str
    colour: str
    shades: list[str]
    is_cluster: bool
    is_listed: bool = True


@dataclass(frozen=True)
class PageLegend:
    """`codes` gives each row's entry. A `note` says why some are not listed, or what they mean."""

    name: str
    codes: np.ndarray
    entries: list[LegendEntry]
    note: str = ""

    def entries_of(self, labels: Labels) -> np.ndarray:
        """The entry of each of the indicator's `labels`, or -1 for one without rows."""
        entries = np.full(labels.k + 1, -1)
        entries[labels.codes] = self.codes
        return entries[:-1]


def legend_entry(text: str, colour: str, is_cluster: bool = False) -> LegendEntry:
    """An entry in the shades of one colour."""
    bright = [mixed(colour, LIGHT.text, share) for share in _OUTLINES]
    faded = [mixed(mixed(LIGHT.haze, colour, _FADED), LIGHT.text, share / 2) for share in _OUTLINES]
    return LegendEntry(text, colour, [*faded, *bright], is_cluster)


def page_legend(document: Document, column: ColumnId) -> PageLegend:
    """The entries that have rows. A theme's notes and details tell of other columns, so they stay out."""
    drawn = theme(document, ClusterMap(column))
    used, codes = np.unique(drawn.codes, return_inverse=True)
    clusters = set(np.unique(drawn.codes[document.labels(column).labelled]).tolist())
    entries = [legend_entry(drawn.texts[code], drawn.colours[code], code in clusters) for code in used.tolist()]
    entries = [replace(entry, is_listed=code not in drawn.unlisted) for code, entry in zip(used, entries, strict=True)]
    note = f"{REGIONS_NOTE}." if regions_of(document, column) else spot_key(document.column(column))
    return PageLegend(document.label(column), codes, entries, note)
