"""Adding the columns of a table to a layer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, NeedsChoice, listed
from geomatch.core.names import find_name, free_name, is_taken
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId, NameOf, Plain, columns_in
from geomatch.document import edits
from geomatch.document.columns import Column, Repetition, SharedLegend
from geomatch.document.document import Document
from geomatch.document.legends import adopted, recognised
from geomatch.document.repeats import is_one_to_one
from geomatch.document.values import Values, measurements
from geomatch.geometry.wkb_kernels import POINT
from geomatch.io import frames, keys, widening
from geomatch.io.cells import ROW_NAMES
from geomatch.io.layer import WORKSPACE_KEY, Layer
from geomatch.io.reading import Reading
from geomatch.io.storable import storable
from geomatch.maps import arranging
from geomatch.stats import detect
from geomatch.stats.labels import is_text
from geomatch.steps.base import Made
from geomatch.steps.join_keys import Keys, missing_key, title_of
from geomatch.steps.second_layer import ReadsFile, naming_column, other_document, other_layer, with_prefix
from geomatch.storage.reopening import opened


@dataclass(frozen=True)
class Join(ReadsFile):
    """Add the columns of a `table`, matched `on` keys such as `"ID"` or `"ID=GEOID"`, `by_row_order` or `by_location`.

    Either side of a key may be an expression, as in `"code=left(Municipio, 6)"`. A Series needs no key: it is aligned
    on the index. `columns` names the table's columns to take, and `indicators` those of the new ones that are compared.
    `widen` names the column of times, in a table that has a row for each place and time.
    `layer`, `encoding` and the like say how to read it. `names` renames its columns, where the new name is free.
    """

    kind = "join"
    sees_all_rows = True

    table: Attachment
    on: tuple[str, ...] | Keys = ()
    by_row_order: bool = False
    indicators: tuple[str, ...] | None = None
    reading: Reading = field(default_factory=Reading)
    by_location: bool = False
    names: dict[str, str] = field(default_factory=dict)
    columns: tuple[str, ...] | None = None

    def title(self, name_of: NameOf) -> str:
        return f"Join {self.table.name}"

    @property
    def replayable(self) -> bool:
        """No file can stand in for a Series that was aligned on the index."""
        return bool(self.on or self.by_row_order or self.by_location)

    def settings_read(self) -> set[str]:
        expressions = self.on.expressions if isinstance(self.on, Keys) else []
        return super().settings_read().union(*(expression.settings_read() for expression in expressions))

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        keywords = super().keywords(name_of)
        if isinstance(self.on, Keys):
            keywords["on"] = [part.text(name_of) for part in self.on.parts]
        return keywords

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        if isinstance(on := keywords.get("on"), Mapping):
            keywords = {**keywords, "on": [f"{ours}={theirs}" for ours, theirs in on.items()]}
        return super().from_keywords(document, keywords)

    def taking_only(self, made: Sequence[str]) -> Self:
        """The step that makes just the columns that it has `made`, whichever others the layer has by then."""
        if self.columns is not None or self.by_location:
            return self
        own_names = {name: own_name for own_name, name in self.names.items()}
        return replace(self, columns=tuple(own_names.get(name, name) for name in made))

    def _planned(self, document: Document, progress: Progress) -> "JoinPlan":
        given = self.table.given()
        if self.by_location:
            if self.on or self.by_row_order:
                raise GeomatchError("Match rows by location, by a key or by their order, but in only one way.")
            other = other_document(given, self.reading, "join", progress.part(0, 0.2))
            return plan_by_location(document, other, self.indicators, progress.part(0.2, 1), self.columns)
        if self.on and self.by_row_order:
            raise GeomatchError("Match rows either by a key or by their order, not both.")
        table = as_table(given, self.reading if self.by_row_order else replace(self.reading, widen=None), progress)
        if isinstance(given, pd.Series) and not self.on and _index_counts(document, given.index, self.by_row_order):
            plan = _plan(
                document,
                table,
                _on_index(document, given.index),
                list(map(str, given.index.names)),
                chosen=_chosen(table, self.columns),
            )
            return replace(plan, key=(str(given.index.name),) if given.index.name in document.by_name else ())
        if self.by_row_order:
            plan = plan_in_order(document, table, self.columns)
        elif self.on:
            on = self.on if isinstance(self.on, Keys) else Keys.typed(self.on, document, table)
            plan = plan_on_keys(document, table, on, self.reading.widen, self.columns)
        else:
            raise missing_key(document.key_table(), table.with_ids(table.table), title_of(table))
        if isinstance(given, Document):
            return plan.handing_on(given)
        return plan.handing_on(opened(table, self.reading)[0]) if WORKSPACE_KEY in table.metadata else plan

    def run(self, document: Document, progress: Progress) -> Made:
        plan = self._planned(document, progress).naming(self.names, edits.taken_names(document))
        if self.indicators is not None:
            plan = replace(plan, indicators=[find_name(name, plan.values, plan.table) for name in self.indicators])
        ids = {name: ColumnId() for name in plan.values}
        keys_used = [column for column in document.columns.values() if column.name in plan.key]
        piece_of = _polygons_of(keys_used)
        repeated = plan.repetitions(document, keys_used)
        columns = {
            ids[name]: Column(
                name,
                values,
                "joined",
                order=plan.orders.get(name),
                piece_of=piece_of,
                repeated=repeated[name],
                label=plan.labels.get(plan.own_names.get(name, "")),
            )
            for name, values in plan.values.items()
        }
        columns = {column_id: recognised(column) for column_id, column in columns.items()}
        for column_id, legend in adopted({ids[name]: legend for name, legend in plan.legends.items()}).items():
            columns[column_id] = replace(columns[column_id], legend=legend)
        indicators = tuple(ids[name] for name in plan.indicators)
        for indicator in indicators:
            columns[indicator].labels()
        # What took a name, and the table's own name, may both differ when a script does this again.
        names = {own_name: name for name, own_name in plan.own_names.items() if name != own_name}
        taken = None if self.columns is None else tuple(plan.own_names.values())
        settled = replace(self, names=names, on=plan.on or self.on, columns=taken)
        geographies = tuple(ids[name] for name in plan.geographies)

        def edit(document: Document) -> Document:
            marked = document.having(geographies=document.state.geographies + geographies)
            return arranging.filling_maps(marked, indicators=indicators)

        return Made(columns, indicators, notes=(plan.describe(),), edit=edit, settled=settled)


def _polygons_of(key: Sequence[Column]) -> ColumnId | None:
    """Where a key tells the polygons of one of an overlay's layers apart, the column that numbers them."""
    layers = {column.piece_of for column in key}
    return layers.pop() if len(layers) == 1 else None


def as_table(data: object, reading: Reading, progress: Progress = SILENT) -> Layer:
    """A file, a frame, or a Series or array such as scikit-learn's `labels_`, which is a table of one column."""
    if not isinstance(data, str | PathLike | pd.DataFrame | Layer | Document):
        data = pd.Series(data, name=getattr(data, "name", None) or "CL").to_frame()
    return other_layer(data, reading, "join", progress, geometry=False)


@dataclass(frozen=True)
class JoinPlan:
    """What a join would add, under the names that it would have. Nothing has changed yet.

    `sources` has the table's row that each row takes, or -1. `repeated` names those of the table's own columns that
    an earlier join had repeated. `key` names the layer's columns that `on` uses, and `families` has the columns that
    widening made of each. `legends` has those that the new columns had in the table's own document.
    `places` are the table's own names for the columns that name its zones, in a join by location.
    """

    table: str
    matching: keys.RowMatching
    values: dict[str, Values]
    indicators: list[str]
    categorical: list[str]
    notes: tuple[str, ...]
    orders: dict[str, tuple[str, ...]]
    own_names: dict[str, str]
    sources: np.ndarray
    key: tuple[str, ...] = ()
    repeated: frozenset[str] = frozenset()
    on: Keys | None = None
    families: dict[str, list[str]] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    legends: dict[str, SharedLegend] = field(default_factory=dict)
    places: tuple[str, ...] = ()

    @property
    def geographies(self) -> list[str]:
        """The new columns that name places, and are not compared as clusterings."""
        naming = [name for name, own_name in self.own_names.items() if own_name in self.places]
        return [name for name in naming if name not in self.indicators]

    def handing_on(self, table: Document) -> Self:
        """With what the table's own document knows to be repeated, and to share a legend."""
        columns = {
            name: column for column in table.columns.values() for name in self.families.get(column.name, [column.name])
        }
        repeated = frozenset(name for name, column in columns.items() if column.repetition)
        legends = {name: column.legend for name, column in columns.items() if column.legend}
        taken = {name: legends[own_name] for name, own_name in self.own_names.items() if own_name in legends}
        return replace(self, repeated=repeated, legends=taken)

    def repetitions(self, document: Document, key: Sequence[Column]) -> dict[str, Repetition | None]:
        """How each new column repeats, where these columns of the document are the `key`."""
        matched = self.sources >= 0
        shares_source = matched & (np.bincount(self.sources + 1)[self.sources + 1] > 1)
        piece_of = _polygons_of(key)
        plain: Repetition | None = "never" if piece_of else None
        if piece_of and document.has(piece_of) and any(column.repetition == "pieces" for column in key):
            polygons = document.stored_numbers(piece_of)
            if is_one_to_one(self.sources[matched], polygons[matched]):
                plain = "pieces"
                shares_source[:] = False

        def repetition(name: str) -> Repetition | None:
            if name not in self.own_names:  # a row's share in its zone
                return None
            shared = self.values[name].array.filter(shares_source)
            return "rows" if self.own_names[name] in self.repeated or shared.null_count < len(shared) else plain

        return {name: repetition(name) for name in self.values}

    def naming(self, wanted: Mapping[str, str], taken: Sequence[str]) -> Self:
        """With the names that are `wanted` for the table's own, as far as they are not `taken`."""
        new = {name: name for name in self.values}
        for name, own_name in self.own_names.items():
            other = " ".join(wanted.get(own_name, "").split())
            if other and not is_taken(other, [*taken, *new.values()]):
                new[name] = other
        return replace(
            self,
            values={new[name]: values for name, values in self.values.items()},
            indicators=[new[name] for name in self.indicators],
            categorical=[new[name] for name in self.categorical],
            orders={new[name]: order for name, order in self.orders.items()},
            own_names={new[name]: own_name for name, own_name in self.own_names.items()},
            legends={new[name]: legend for name, legend in self.legends.items()},
        )

    def outcome(self) -> str:
        return " ".join([self.matching.describe(), *self.notes])

    def describe(self) -> str:
        others = [name for name in self.values if name not in (*self.indicators, *self.geographies)]
        text = f"{self.table}: {self.outcome()} New indicators: {listed(self.indicators) or 'none'}."
        if self.geographies:
            text += f" New reference geographies: {listed(self.geographies)}."
        return text + (f" Other new columns: {listed(others)}." if others else "")


class LongTable(NeedsChoice):
    """The key repeats in a table that has a row for each place and `time`."""

    def __init__(self, repeats: keys.RepeatedKey, time: str) -> None:
        fact = f"{str(repeats).rpartition('. Choose')[0]}. Those rows differ by {time}."
        super().__init__(fact, "join_widen", [time])
        self.args = (f'{fact} Make a column for each {time} with `join_widen="{time}"`, or choose another key.',)


def plan_in_order(document: Document, table: Layer, columns: Sequence[str] | None = None) -> JoinPlan:
    """Match a table to the layer by row order, and name its columns."""
    matching = _in_order(len(document), table, title_of(table))
    return _plan(document, table, matching, (), chosen=_chosen(table, columns))


def plan_on_keys(
    document: Document, table: Layer, on: Keys, widen: str | None = None, columns: Sequence[str] | None = None
) -> JoinPlan:
    """Match a table to the layer by a key, and name its columns. With `widen`, it has a row for each key and time."""
    ours = [part.in_layer(document) for part in on.parts]
    theirs = [part.in_table(table) for part in on.parts]
    sides = [part.table for part in on.parts]
    key_names = [side for side in sides if side in table.table.column_names]
    key_names += [name for name in table.table.column_names if is_taken(name, set(sides) - set(key_names))]
    families: dict[str, list[str]] = {}
    if widen is not None:
        table, families, first_rows = widening.widened_by_key(table, widen, theirs, key_names)
        theirs = [column.take(first_rows) for column in theirs]
    try:
        matching = keys.match_rows(ours, theirs, (document.layer.name, title_of(table)))
    except keys.RepeatedKey as repeats:
        if time := widening.time_column_for_key(table.table, theirs):
            raise LongTable(repeats, time) from None
        raise
    plan = _plan(document, table, matching, key_names, chosen=_chosen(table, columns, families))
    return replace(plan, key=tuple(map(document.name, columns_in(on))), on=on, families=families)


def _chosen(
    table: Layer, columns: Sequence[str] | None, families: Mapping[str, list[str]] | None = None
) -> list[str] | None:
    """The table's columns of these names, which commas may part. A widened one stands for all its times."""
    if columns is None:
        return None
    known = {**(families or {}), **{name: [name] for name in table.table.column_names}}
    names = [name for text in columns for name in ([text] if text in known else text.split(",")) if name.strip()]
    if not names:
        raise GeomatchError(f"Choose at least one column of {title_of(table)}.")
    return list(dict.fromkeys(column for name in names for column in known[find_name(name, known, title_of(table))]))


def plan_by_location(
    document: Document,
    other: Document,
    indicators: Sequence[str] | None = None,
    progress: Progress = SILENT,
    columns: Sequence[str] | None = None,
) -> JoinPlan:
    """Give each row the columns of the zone that holds most of it, and that share.

    Polygons with one label in one of the `indicators`, which default to the other layer's clusterings, are one zone.
    With none, each polygon is a zone. The share is that of the first indicator's zone.
    """
    from geomatch.analysis.overlay import place

    table = other.table()
    stem = other.layer.name
    zoning = zoning_names(other)
    if zoning[0] not in other.names:
        table = table.append_column(zoning[0], pa.array(np.arange(1, len(other) + 1)))
    chosen = _chosen(replace(other.layer, table=table), columns)
    zones = zone_columns(other, indicators)
    if chosen is not None:
        zones = [column for column in zones if other.name(column) in chosen]
    numbering = free_name("source", table.column_names)
    table = table.append_column(numbering, pa.array(np.arange(len(other))))
    placement, table = place(document, other, table, zones, progress)
    plan = _plan(document, replace(other.layer, table=table.drop_columns(numbering)), placement, (), zoning, chosen)
    plan = replace(plan, sources=table[numbering].fill_null(-1).to_numpy()).handing_on(other)
    places = filter(None, [naming_column(other), *other.state.geographies])
    plan = replace(plan, places=tuple(map(other.name, places)))
    if document.shapes().kind == POINT:
        return plan
    share = free_name(f"{stem}_share", [*edits.taken_names(document), *plan.values])
    return replace(plan, values=plan.values | {share: measurements(placement.shares)})


def zoning_names(other: Document) -> list[str]:
    """What a join by location proposes to compare: the layer's clusterings, or else its polygons' names or rows."""
    if other.state.indicators:
        return list(map(other.name, other.state.indicators))
    naming = naming_column(other)
    return [other.name(naming) if naming else free_name(f"{other.layer.name}_row", other.names)]


def zone_columns(other: Document, indicators: Sequence[str] | None) -> list[ColumnId]:
    """The columns of the other layer whose labels make zones, where these new columns are the `indicators`."""
    if indicators is None:
        return list(other.state.indicators)
    added = {name.removesuffix(f"_{other.layer.name}").casefold() for name in indicators}
    return [column_id for column_id, column in other.columns.items() if column.name.casefold() in added]


def _plan(
    document: Document,
    table: Layer,
    matching: keys.RowMatching,
    key_names: Sequence[str],
    zoning: Sequence[str] = (),
    chosen: Sequence[str] | None = None,
) -> JoinPlan:
    """Those in `zoning` are ticked, or else those named like clusterings, or else those that may be clusterings.

    Unless columns are `chosen`, all are taken but the key and those that only repeat the layer's.
    """
    rows = pa.array(matching.rows, mask=matching.rows < 0)
    variables: dict[str, Values] = {}
    plain = []
    possible = []
    categorical = []
    orders = {}
    own_names = {}
    for name in chosen or [name for name in table.table.column_names if name not in (ROW_NAMES, *key_names)]:
        column = Values(storable(table.table[name].take(rows)))
        is_plain = name in zoning if zoning else detect.is_clustering(name, column)
        namesakes = [old.values for old in document.columns.values() if old.name.casefold() == name.casefold()]
        if not chosen and not is_plain and any(_repeats(old, column, matching) for old in namesakes):
            continue
        taken = [*edits.taken_names(document), *variables]
        new = " ".join(name.split()) or "column"
        new = free_name(f"{new}_{table.name}", taken) if is_taken(new, taken) else new
        variables[new] = column
        own_names[new] = name
        if name in table.orders:
            orders[new] = table.orders[name]
        if is_plain:
            plain.append(new)
        if detect.may_be_clustering(name, column):
            possible.append(new)
        if is_plain or (detect.is_categorical(name, column) and not name.upper().startswith("CL_COM")):
            categorical.append(new)
    if not variables:
        raise GeomatchError(f"{title_of(table)} has no column that the layer lacks.")
    notes = tuple(with_prefix(note, "join") for note in table.notes)
    ticked = plain or possible
    plan = JoinPlan(title_of(table), matching, variables, ticked, categorical, notes, orders, own_names, matching.rows)
    return replace(plan, labels=table.labels)


def _index_counts(document: Document, index: pd.Index, by_row_order: bool) -> bool:
    """Whether to align a Series. Row order, where asked for, yields only to the layer's own labels in another order."""
    if not by_row_order:
        return True
    ours = frames.index_of(document.layer)
    is_default = index.equals(pd.RangeIndex(len(index)))
    return not is_default and index.is_unique and len(index) == len(ours) and bool(index.isin(ours).all())


def _on_index(document: Document, index: pd.Index) -> keys.RowMatching:
    """An index that is named after one of the layer's columns holds that column's keys."""
    ours = frames.index_of(document.layer)
    if index.name in document.by_name and index.name != ours.name:
        theirs = frames.from_frame(pd.DataFrame(index=index)).table.columns
        return keys.match_rows([document.table()[index.name]], theirs, (document.layer.name, "the Series' index"))
    if index.equals(ours):
        return keys.RowMatching(np.arange(len(ours)), len(ours), [], [])
    if not index.is_unique:
        raise GeomatchError(f"The index of the Series repeats: {listed(index[index.duplicated()], 5)}.")
    rows = index.get_indexer(ours)
    if (rows < 0).all():
        raise GeomatchError(
            f"The index of the Series ({listed(index, 3)}) shares no label with the layer's ({listed(ours, 3)}). "
            "Match them by position with `by_row_order=True`."
        )
    ours_left, theirs_left = (list(map(str, left[:6])) for left in (ours[rows < 0], index[~index.isin(ours)]))
    return keys.RowMatching(rows, len(index), ours_left, theirs_left)


def _repeats(old: Values, new: Values, matching: keys.RowMatching) -> bool:
    """Whether the table only repeats one of the layer's columns, as it does its names."""
    kinds = old.array.type, new.array.type
    if is_text(kinds[0]) != is_text(kinds[1]) or not all(map(keys.can_be_key, kinds)):
        return False
    return bool(
        keys.as_written(old.array.filter(matching.rows >= 0)) == keys.as_written(new.array.filter(matching.rows >= 0))
    )


def _in_order(n: int, table: Layer, title: str) -> keys.RowMatching:
    if len(table) != n:
        headless = len(table) == n - 1 and all(re.match(r"-?\d", name) for name in table.table.column_names)
        hint = (
            " Its first line was taken for the header. Say that it has none with `join_header=0`." if headless else ""
        )
        raise GeomatchError(
            f"Matching by row order needs equal counts: {title} has {len(table):,} rows, not {n:,}.{hint}"
        )
    return keys.RowMatching(np.arange(n), n, [], [])
