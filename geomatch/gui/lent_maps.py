"""Keeping the maps readable over a long session: those that results have added give way to newer ones."""

from collections.abc import Iterable, Sequence

from geomatch.core.records import ColumnId, columns_in
from geomatch.document.document import Document
from geomatch.document.state import MAX_MAPS, MapSpec
from geomatch.maps import arranging
from geomatch.maps.base import PlainMap

LEAST_ROOM = 4


class LentMaps:
    """A map that a result added is lent until the user changes or moves it. All others are the user's, and stay.

    Maps are known by identity, since an equal map that the user chose is the user's. Those that have gone are
    remembered too, as Undo may bring them back. `room` is how many maps the window can show at a readable size.
    """

    def __init__(self) -> None:
        self.room = LEAST_ROOM
        self._oldest_first: dict[int, MapSpec] = {}

    def lend(self, specs: Iterable[MapSpec]) -> None:
        """Let these give way later."""
        for spec in specs:
            self.give(spec)
            self._oldest_first[id(spec)] = spec

    def give(self, spec: MapSpec) -> None:
        """Make this map the user's."""
        self._oldest_first.pop(id(spec), None)

    def indices(self, document: Document) -> list[int]:
        """Where the lent maps are among the document's, with the oldest first."""
        index_of = {id(spec): i for i, spec in enumerate(document.state.maps)}
        return [index_of[identity] for identity in self._oldest_first if identity in index_of]

    def spare(self, document: Document, about: Iterable[ColumnId]) -> list[int]:
        """The `indices` of those that show none of the columns that a new map is `about`."""
        needed = set(about)
        return [i for i in self.indices(document) if not needed.issuperset(columns_in(document.state.maps[i]))]

    def outworn(self, document: Document, about: Iterable[ColumnId]) -> list[int]:
        """The `spare` ones but for the newest and the active one, which the user may want beside the next result."""
        in_use = [document.state.active, *self.indices(document)[-1:]]
        return [i for i in self.spare(document, about) if i not in in_use]

    def placed(self, document: Document, specs: Sequence[MapSpec], spare: Sequence[int]) -> Document:
        """With these maps, for which as many of the `spare` ones give way as there is no room for."""
        if not specs:
            return document
        taken = sum(spec != PlainMap() for spec in document.state.maps)
        leaving = sorted(spare[: max(taken + len(specs) - self.room, 0)])
        free = MAX_MAPS - taken + len(leaving)
        for position, spec in enumerate(specs[:free]):
            document = arranging.with_map(document, spec, leaving[position] if position < len(leaving) else None)
        for index in reversed(leaving[len(specs) :]):
            document = arranging.without_map(document, index)
        return document
