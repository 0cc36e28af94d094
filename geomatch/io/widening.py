"""Long data, with a row for each place and time, as one row for each place."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from geomatch.core.errors import GeomatchError, counted, listed
from geomatch.core.names import find_name, free_name
from geomatch.io import keys
from geomatch.io.cells import ROW_NAMES, starts_as_numbers
from geomatch.io.layer import WORKSPACE_KEY, Layer, no_columns
from geomatch.io.reading import Reading
from geomatch.io.storable import storable
from geomatch.stats.detect import named_like_a_key
from geomatch.stats.labels import is_text, natural_key

_MOST_TIMES = 1000
_MOST_CELLS_FOR_A_ROW = 50
_PROBES = 6
_LONGEST_POINT = 37  # bytes of WKB, with Z and M
_TIME_NAMES = re.compile(r"(?i)year|yr|time|date|period|month|quarter|wave|ano|año|ann[éeo]|jahr")


class Groups(NamedTuple):
    """For each row, the number of its group, from 0 in the order of first appearance."""

    codes: np.ndarray
    size: int

    @classmethod
    def of(cls, column: keys.Column) -> "Groups":
        """Rows with equal values. Those with none are one group."""
        if pa.types.is_null(column.type):
            return cls(np.zeros(len(column), np.int64), 1)
        distinct = pc.unique(column)
        return cls(np.asarray(pc.index_in(column, distinct), np.int64), len(distinct))

    @property
    def largest(self) -> int:
        """The number of rows in the largest group."""
        return int(np.bincount(self.codes).max())

    @property
    def first_rows(self) -> np.ndarray:
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.codes), prepend=-1))

    def clash(self, other: "Groups") -> int | None:
        """A row that shares both of its groups with another row, if there is one."""
        cells = Groups.of(pa.array(self.codes * other.size + other.codes))
        return None if cells.size == len(self.codes) else int(np.argmax(np.bincount(cells.codes)[cells.codes] > 1))

    def lie_within(self, other: "Groups") -> bool:
        """Whether the rows of each group are all in one group of the other."""
        return bool((other.codes[self.first_rows][self.codes] == other.codes).all())


class Times(NamedTuple):
    """The `column` of times, its rows by time, and each of these groups' `texts`."""

    column: str
    groups: Groups
    texts: list[str]

    @classmethod
    def of(cls, layer: Layer, name: str) -> "Times":
        """Refuses a column that cannot hold the times."""
        column = find_name(name, layer.table.column_names, layer.name)
        written = pc.replace_substring_regex(keys.as_written(layer.table[column]), r" 00:00:00[.0]*Z?$", "")
        groups = Groups.of(written)
        refusal = f"{layer.name} cannot be widened by {column}"
        if written.null_count:
            raise GeomatchError(f"{refusal}, which is empty in {counted(written.null_count, 'row')}.")
        if not 2 <= groups.size <= _MOST_TIMES:
            values = counted(groups.size, "different value")
            raise GeomatchError(f"{refusal}, which has {values}. It needs from 2 to {_MOST_TIMES:,} times.")
        return cls(column, groups, written.take(groups.first_rows).to_pylist())

    @property
    def in_order(self) -> list[int]:
        """The groups, earliest first."""
        return sorted(range(len(self.texts)), key=lambda code: natural_key(self.texts[code]))


class Widened(NamedTuple):
    """A table with a row for each place. `families` has the columns that each of the long table's became."""

    layer: Layer
    families: dict[str, list[str]]
    first_rows: np.ndarray


def widened(layer: Layer, reading: Reading) -> Layer:
    """The layer with one row for each place, if the reading asks for that.

    It is another layer than the file's, with another name, so that no save takes the long one's place.
    """
    if reading.widen is None:
        return layer
    times = Times.of(layer, reading.widen)
    places, known_by = _places(layer, times)
    rows = _rows_by_time(layer, places, times)
    wide = _spread(layer, places, times, rows, known_by).layer
    if layer.geometry is not None:
        has_shape = np.append(np.asarray(layer.geometry.is_valid()), False)[rows]
        latest = len(rows) - 1 - has_shape[::-1].argmax(axis=0)
        shown = np.where(has_shape.any(axis=0), rows[latest, np.arange(places.size)], places.first_rows)
        linear = None if layer.linear is None else layer.linear.take(shown)
        wide = replace(wide, geometry=layer.geometry.take(shown), linear=linear)
        if known_by != "their shapes" and not places.lie_within(Groups.of(layer.geometry)):
            wide = wide.noting("A place whose shape changes has its latest one.")
    if WORKSPACE_KEY in layer.metadata:
        wide = wide.noting("The steps that were saved with the long rows are left out.")
    source = layer.name if layer.in_geopackage else reading.layer
    return replace(wide, name=f"{layer.name}_wide", reading=replace(reading, layer=source))


def widened_by_key(table: Layer, time: str, key: Sequence[keys.Column], key_names: Collection[str]) -> Widened:
    """A table with one row for each value of a join's `key`. Its columns `key_names` stay single."""
    times = Times.of(table, time)
    if times.column in key_names:
        raise GeomatchError(f"{table.name} cannot be widened by {times.column}, which is part of the key.")
    loose, written = keys.spellings(key)
    for spelling in (loose, written):
        places = _places_of_key(spelling)
        clash = places.clash(times.groups)
        if clash is None:
            return _spread(table, places, times, _rows_by_time(table, places, times), "the key", key_names)
    assert clash is not None
    raise GeomatchError(
        f"{table.name} cannot be widened by {times.column}: it has several rows for {written[clash]} in "
        f"{times.texts[times.groups.codes[clash]]}. Keep one row for each place and time."
    )


def time_column_for_key(table: pa.Table, key: Sequence[keys.Column]) -> str | None:
    """The column that tells apart the rows which have one key, if it could hold their times."""
    return _time_column(table, _places_of_key(keys.spellings(key)[1]))


class RepeatedShapes(NamedTuple):
    """What to tell of a layer whose shapes repeat, and the column that it could be widened by."""

    note: str
    time: str | None


def repeated_shapes(layer: Layer) -> RepeatedShapes | None:
    """None unless much of the layer is hidden under equal shapes. A few rows are tried first, which is quick."""
    shapes = layer.geometry
    if shapes is None or len(shapes) < 4 or WORKSPACE_KEY in layer.metadata:
        return None
    probes = [shapes[int(row)] for row in np.linspace(0, len(shapes) - 1, _PROBES)]
    if sum(pc.sum(pc.equal(shapes, probe), min_count=0).as_py() > 1 for probe in probes) < 2:
        return None
    places = _places_of_key(shapes)
    if not 1 < places.size <= 0.75 * len(shapes):
        return None
    time = _time_column(layer.table, places)
    note = f"The shapes repeat: {len(shapes):,} rows have {places.size:,} shapes, and a map shows one row of each."
    if time:
        return RepeatedShapes(f'{note} They differ by {time}. Make one row of each place with `widen="{time}"`.', time)
    are_points = pc.max(pc.binary_length(shapes)).as_py() <= _LONGEST_POINT  # as the flats of a building are
    return None if are_points else RepeatedShapes(note, None)


def _places_of_key(key: keys.Column) -> Groups:
    """A row without a key is a place of its own."""
    return Groups.of(pa.array(np.where(np.asarray(key.is_null()), -1 - np.arange(len(key)), Groups.of(key).codes)))


def _time_column(table: pa.Table, places: Groups) -> str | None:
    most = min(2 * places.largest, _MOST_TIMES)
    ranks = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if keys.can_be_key(column.type) and not column.null_count and len(pc.unique(column[:5000])) <= most:
            times = Groups.of(column)
            if times.size <= most and places.clash(times) is None:
                ranks[name] = not _TIME_NAMES.search(name), times.size
    return min(ranks, key=ranks.__getitem__, default=None)


def _places(layer: Layer, times: Times) -> tuple[Groups, str]:
    """The rows of each place, and what it is known by. A column also finds a place whose border has moved."""
    shapes = None
    if layer.geometry is not None and not layer.geometry.null_count:
        shapes = Groups.of(layer.geometry)
        if shapes.size == len(layer) or shapes.clash(times.groups) is not None:
            shapes = None
    if shapes and shapes.size == times.groups.largest:
        return shapes, "their shapes"
    columns = _place_columns(layer.table, times)
    columns = {name: places for name, places in columns.items() if not shapes or shapes.lie_within(places)}
    for name, places in columns.items():
        if all(np.array_equal(places.codes, other.codes) for other in columns.values()):
            return places, name
    if shapes:
        return shapes, "their shapes"
    if columns:
        why = f"{listed(columns)} could each name the places, and they disagree. Keep only one of them"
    else:
        why = f"neither a shape nor any one column names each place just once for each {times.column}"
    raise GeomatchError(f"{layer.name} cannot be widened by {times.column}: {why}.")


def _place_columns(table: pa.Table, times: Times) -> dict[str, Groups]:
    """The columns that are unique within each time, and recur.

    A measurement can be so by chance. So names and codes come first, and any other must nearly always recur.
    """
    identifiers = {}
    others = {}
    has_identifier = False
    for name in keys.key_columns(table.drop_columns(times.column), repeating=True):
        column = table[name]
        loose, written = keys.spellings([column])
        is_identifier = named_like_a_key(name) or _holds_names(column)
        spellings = (Groups.of(spelling) for spelling in (loose, written))
        places = next((groups for groups in spellings if groups.clash(times.groups) is None), None)
        if places is None or written.null_count:
            has_identifier |= is_identifier and Groups.of(written).size > 0.8 * times.groups.largest
        elif is_identifier and places.size < len(table):
            identifiers[name] = places
        elif places.size <= 1.1 * times.groups.largest and places.size < len(table):
            others[name] = places
    return identifiers if identifiers or has_identifier else others


def _holds_names(column: pa.ChunkedArray) -> bool:
    """Whether it is text, and not amounts that a stray word or a mark has kept from being numbers."""
    if not is_text(column.type) or starts_as_numbers(column):
        return False
    are_amounts = pc.match_substring_regex(column[:2000], r"^-?(0|[1-9][0-9]*)([.,][0-9]+)?$")
    return bool(np.mean(np.asarray(are_amounts.fill_null(False))) < 0.5)


def _rows_by_time(layer: Layer, places: Groups, times: Times) -> np.ndarray:
    """For each time in order, each place's row, or -1."""
    if places.size * times.groups.size > _MOST_CELLS_FOR_A_ROW * max(len(layer), 1000):
        raise GeomatchError(
            f"{layer.name} cannot be widened by {times.column}: its {places.size:,} places share too few of its "
            f"{times.groups.size:,} values, so nearly all cells would be empty."
        )
    rows = np.full((times.groups.size, places.size), -1)
    rows[times.groups.codes, places.codes] = np.arange(len(layer))
    return np.asarray(rows[times.in_order])


def _spread(
    layer: Layer, places: Groups, times: Times, rows: np.ndarray, known_by: str, key_names: Collection[str] = ()
) -> Widened:
    """The attributes alone, with a column for each time of those that vary within a place."""
    table = layer.table.drop_columns(
        [name for name in layer.table.column_names if name in (times.column, ROW_NAMES) and name not in key_names]
    )
    first_rows = places.first_rows
    varying = [
        name
        for name in table.column_names
        if name not in (*key_names, known_by) and not places.lie_within(Groups.of(storable(table[name])))
    ]
    texts = [times.texts[code] for code in times.in_order]
    taken = {name.casefold() for name in table.column_names if name not in varying}
    takes = [pa.array(at, mask=at < 0) for at in rows]
    families: dict[str, list[str]] = {}
    fields = []
    columns = []
    for field in table.schema:
        if field.name not in varying:
            families[field.name] = [field.name]
            fields.append(field)
            columns.append(table[field.name].take(first_rows))
            continue
        families[field.name] = []
        for text, take in zip(texts, takes, strict=True):
            name = field.name + "_" + re.sub(r"\W+", "_", text)
            name = free_name(name, taken) if name.casefold() in taken else name
            taken.add(name.casefold())
            families[field.name].append(name)
            fields.append(pa.field(name, field.type))
            columns.append(table[field.name].take(take))
    note = (
        f"Widened by {times.column} ({listed(texts, 6)}): {len(layer):,} rows became {counted(places.size, 'place')}, "
        f"identified by {known_by}."
    )
    if incomplete := int((rows < 0).any(axis=0).sum()):
        note += f" A time is missing for {counted(incomplete, 'place')}, so its values are missing there."
    wide = replace(
        layer,
        table=pa.Table.from_arrays(columns, schema=pa.schema(fields)) if columns else no_columns(places.size),
        geometry=None,
        linear=None,
        fids=None,
        index=None,
        metadata={key: text for key, text in layer.metadata.items() if not key.startswith("GEOMATCH_")},
        in_geopackage=False,
        orders={name: order for stem, order in layer.orders.items() for name in families.get(stem, ())},
    )
    return Widened(wide.noting(note), families, first_rows)
