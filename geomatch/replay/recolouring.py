"""Letting clusters keep their automatic colours when a change to the history gives them other numbers."""

from collections.abc import Collection
from itertools import count

from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.legends import sharing
from geomatch.maps.colours import Places, colour_places
from geomatch.maps.regions import regions_of
from geomatch.replay.counterparts import counterparts
from geomatch.stats.labels import natural_key


def kept_places(old: Document, new: Document, rerun: Collection[ColumnId]) -> dict[ColumnId, Places]:
    """The `colour_places` that the columns which were `rerun` need, so that each counterpart looks as it did.

    A legend that is shared with other columns keeps the colours of its labels, or those columns would be recoloured.
    """
    kept: dict[ColumnId, Places] = {}
    seen: set[ColumnId] = set()
    for column in new.columns:
        if column in seen or column not in rerun or not old.has(column):
            continue
        members = sharing(new.columns, column)
        seen.update(members)
        if not all(member in rerun or not old.has(member) for member in members):
            continue
        places = _followed(old, new, column)
        if places is not None:
            kept |= dict.fromkeys(members, places)
    return kept


def _followed(old: Document, new: Document, column: ColumnId) -> Places | None:
    """A cluster without a counterpart gets a colour that no old one had. None where the usual order will do."""
    had_places = old.column(column).colour_places
    labels = counterparts(old, new, column)
    if labels is None or new.role(column) == "match":
        return had_places
    if not labels:
        return had_places and {}
    before = colour_places(old, column)
    places = {str(label): before[text] for text, label in labels.items() if text in before}
    used = set(before.values())
    unused = (place for place in count() if place not in used)
    members = sharing(new.columns, column)
    texts = sorted({text for member in members for text in new.column(member).all_labels().texts}, key=natural_key)
    if not regions_of(old, column):  # whose few colours mean nothing, and are used again and again
        places = {text: places[text] if text in places else next(unused) for text in texts}
    is_usual = places == {text: place for place, text in enumerate(texts)}
    return None if is_usual and not had_places else places
