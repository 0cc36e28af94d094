"""Naming, colouring and ignoring clusters."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.columns import Style
from geomatch.document.document import Document
from geomatch.document.legends import restyled
from geomatch.maps.regions import regions_of
from geomatch.stats.labels import Label, natural_key
from geomatch.steps.base import Follow, Made, Step

Counterparts = Callable[[ColumnId], dict[str, Label] | None]


@dataclass(frozen=True)
class Restyle(Step):
    """Set the `names` and `colours` of an indicator's clusters, by label, and the labels `ignored` as not clustered.

    What is not given stays as it is. `unplaced` keeps the names and colours whose cluster a change has taken away.
    """

    kind = "style"
    is_quick = True
    sees_all_rows = True

    indicator: ColumnId
    names: dict[str, str] | None = None
    colours: dict[str, str] | None = None
    ignored: frozenset[str] | None = None
    unplaced: tuple[str, ...] | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Edit the clusters of {name_of(self.indicator)}"

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        parts = {"names": self.names, "colours": self.colours, "ignored": self.ignored}
        return {(self.indicator, part): value for part, value in parts.items() if value is not None}

    def carried_over(self, old: Style, new: Style, counterparts: Counterparts, follow: Follow) -> Self:
        """The step that does to the `new` style what this did to the `old`, to the counterpart of each cluster."""
        labels = counterparts(self.indicator)
        unplaced = list(self.unplaced or ())

        def carried(given: dict[str, str] | None, was: dict[str, str], now: dict[str, str]) -> dict[str, str] | None:
            if given is None:
                return None
            result = dict(now)
            for text in dict.fromkeys([*given, *was]):
                if given.get(text) == was.get(text):
                    continue
                label = text if labels is None else labels.get(text)
                if label is None:
                    unplaced.extend([given[text]] if text in given else [])
                elif text in given:
                    result[str(label)] = given[text]
                else:
                    result.pop(str(label), None)
            return {text: result[text] for text in sorted(result, key=natural_key)}

        names = carried(self.names, old.names, new.names)
        colours = carried(self.colours, old.colours, new.colours)
        ignored = self.ignored
        if ignored is not None:
            added = {str(follow(self.indicator, text)) for text in ignored - old.ignored}
            taken_back = {text if labels is None else str(labels.get(text)) for text in old.ignored - ignored}
            ignored = new.ignored - taken_back | added
        return replace(self, names=names, colours=colours, ignored=ignored, unplaced=tuple(unplaced) or None)

    def run(self, document: Document, progress: Progress) -> Made:
        if self._repeats_a_colour(document) and not regions_of(document, self.indicator):
            name = document.name(self.indicator)
            raise GeomatchError(f"You gave that colour to another cluster of {name}. Choose a different one.")
        return Made(edit=self._styled)

    def _repeats_a_colour(self, document: Document) -> bool:
        """Only new colours count, since dissolved regions come with repeated ones."""
        colours = self.colours or {}
        uses = Counter(colours.values())
        old = document.style(self.indicator).colours
        return any(uses[colour] > 1 for text, colour in colours.items() if old.get(text) != colour)

    def _styled(self, document: Document) -> Document:
        old = document.style(self.indicator)
        style = Style(
            old.names if self.names is None else self.names,
            old.colours if self.colours is None else self.colours,
            old.ignored if self.ignored is None else self.ignored,
        )
        return document.having(columns=restyled(document.columns, self.indicator, style))
