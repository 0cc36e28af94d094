"""Everything about an open layer but its geometry. Values here are replaced, never changed.

Every field is stored, and is part of undo, with no further code.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, Self

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.records import ColumnId, Custom, Find, NameOf, Plain, Tagged
from geomatch.document.columns import Column
from geomatch.document.display import Display
from geomatch.document.history import Entry
from geomatch.document.packed import Links, Rows
from geomatch.document.recipe import Recipe

Box = tuple[float, float, float, float]
Palette = Literal["standard", "colour_blind"]
MAX_MAPS = 16


class MapSpec(Tagged):
    """A map as data. The kinds are in `geomatch.maps`."""

    borders: ColumnId | None

    @property
    def column(self) -> ColumnId | None:
        """The column that the map is about, if there is one."""
        return None


@dataclass(frozen=True)
class Weighting(Custom):
    """What a row counts for: its value in a column or, with none, its true area."""

    column: ColumnId | None = None

    def to_plain(self, name_of: NameOf) -> Plain:
        if self.column is None:
            return "area"
        name = name_of(self.column)
        return name.upper() if name in ("area", "none") else name

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """`area` always means the true area. A column of that name is reached in another letter case."""
        text = str(value)
        if text.lower() != "area":
            return cls(find(text))
        with suppress(GeomatchError):
            return cls(None if text == "area" else find(text))
        return cls()


TRUE_AREA = Weighting()


@dataclass(frozen=True)
class Weights:
    """`queen`, `rook` or `knn:6`; or a file's name, with the links that it held."""

    name: str
    links: Links | None = None

    def __post_init__(self) -> None:
        if self.links is None and not is_rule(self.name):
            raise GeomatchError(f"There are no weights “{self.name:.40}”. Choose queen, rook, knn:6 or a file.")


def weights_in_words(name: str) -> str:
    """The name of some weights as `queen contiguity` or `6 nearest neighbours`."""
    if not is_rule(name):
        return f"the links of {name}"
    rule, _, k = name.partition(":")
    return counted(int(k), "nearest neighbour") if k else f"{rule} contiguity"


def is_rule(name: str) -> bool:
    """Whether this names a rule for finding neighbours, and not a file."""
    return bool(re.fullmatch("queen|rook|knn:[0-9]{1,9}", name))


@dataclass(frozen=True)
class Subset:
    """The rows that work is restricted to, in words too, and the columns that the choice of them rests on."""

    rows: Rows
    description: str
    chosen_from: tuple[ColumnId, ...] = ()

    def rests_on_two_of(self, indicators: tuple[ColumnId, ...]) -> bool:
        """Whether the rows may have been chosen for the agreement of two clusterings."""
        return len(set(self.chosen_from) & set(indicators)) > 1


@dataclass(frozen=True)
class NamedCrs:
    """The CRS that the user `named`. It holds for as long as the file still says what it `declared` then."""

    named: str
    declared: str | None = None


@dataclass(frozen=True)
class State:
    """`common` replaces each clustering's own recipe in judging it. The chance level allows for the `population`.

    `viewports` has one box, or None for the whole layer, for each map.
    """

    columns: dict[ColumnId, Column] = field(default_factory=dict)
    history: tuple[Entry, ...] = ()
    indicators: tuple[ColumnId, ...] = ()
    weight_by: Weighting | None = None
    weights: Weights | None = None
    subset: Subset | None = None
    common: Recipe | None = None
    maps: tuple[MapSpec, ...] = ()
    viewports: tuple[Box | None, ...] = ()
    active: int = 0
    linked: bool = True
    matched: bool = True
    reference: ColumnId | None = None
    palette: Palette = "standard"
    geographies: tuple[ColumnId, ...] = ()
    display: Display = field(default_factory=Display)
    crs: NamedCrs | None = None
    population: ColumnId | None = None
