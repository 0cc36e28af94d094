"""Comparing with another layer, on the pieces that the two cut each other into."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from geomatch.analysis.outcomes import chosen_outcomes, inputs_of
from geomatch.analysis.profiles import kept_variables
from geomatch.analysis.sums import left_out_note
from geomatch.core import limits
from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, NeedsChoice, counted, listed
from geomatch.core.names import find_name, free_name, is_taken
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.columns import Column, RepeatedValues, Repetition
from geomatch.document.document import Document
from geomatch.document.history import CarriedOver
from geomatch.document.packed import Rows
from geomatch.document.recipe import Recipe
from geomatch.document.state import TRUE_AREA, State, Subset
from geomatch.document.values import Values, measurements
from geomatch.io.reading import Reading
from geomatch.maps.clusters import ClusterMap
from geomatch.steps.apply import apply
from geomatch.steps.base import Made
from geomatch.steps.missing import missing_steps
from geomatch.steps.new_layer import added, succeeded_by
from geomatch.steps.second_layer import ReadsFile, naming_column, other_document

if TYPE_CHECKING:
    from geomatch.geometry.overlay import Pieces, Side

ESTIMATE = "estimate"


class SideColumn(NamedTuple):
    """A column of one of the two layers. `side` is 0 for the document and 1 for the other."""

    side: int
    column: ColumnId


@dataclass(frozen=True)
class Overlay(ReadsFile):
    """Become the pieces that this layer and an `other` cut each other into, with the columns of both.

    `spread` names counts to divide among the pieces by area. `indicators` names the label columns, in place of a
    layer's own; a name that both have stands for both. `missing`, `layer`, `crs` and the like say how to read the
    other.
    """

    kind = "overlay"
    replaces_rows = True

    other: Attachment
    spread: tuple[str, ...] = ()
    indicators: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)

    def title(self, name_of: NameOf) -> str:
        return f"Overlay with {self.other.name}"

    def run(self, document: Document, progress: Progress) -> Made:
        from geomatch.analysis.overlay import cut_up

        layers = document, self._other(document, progress.part(0, 0.1))
        sources = column_names(layers)
        labelled = _label_columns(layers, _split(self.indicators, sources))
        spread = _find(_split(self.spread, sources), sources)
        population = _population(layers, labelled)
        spread += [population] if population and population not in spread else []
        counts = {source: _count(layers, source, labelled) for source in spread}
        pieces, notes = cut_up(*layers, progress.part(0.1, 0.95))
        numbering = ColumnId(), ColumnId()
        columns, made = _columns(layers, pieces, counts, numbering)

        indicators = []
        for side, layer in enumerate(layers):
            indicators.append([made[source] for source in labelled[side]])
            if not labelled[side]:
                naming = naming_column(layer)
                if naming and SideColumn(side, naming) not in counts:
                    indicators[-1].append(made[SideColumn(side, naming)])
                else:
                    indicators[-1].append(numbering[side])
                notes.append(f"In {layer.layer.name}, each polygon is a zone: {columns[indicators[-1][0]].name}.")
        if counts:
            names = listed(columns[made[source]].name for source in counts)
            notes.append(f"These counts are estimates, which assume an even spread over each polygon: {names}.")
        for source, values in counts.items():
            notes += _losses(columns[made[source]].name, values, (pieces.first, pieces.second)[source.side])
        maps = tuple(ClusterMap(layer_indicators[0]) for layer_indicators in indicators)
        state = State(columns, indicators=(*indicators[0], *indicators[1]), weight_by=TRUE_AREA, maps=maps)
        subset = _picked_by_agreement(document, made, len(pieces.area))
        marked = [SideColumn(side, column) for side, layer in enumerate(layers) for column in layer.state.geographies]
        geographies = tuple(made[source] for source in marked if source in made)
        state = replace(state, population=population and made[population], subset=subset, geographies=geographies)
        edit = succeeded_by("_".join(_stems(layers)), pieces.wkb, state)
        return Made(notes=tuple(notes), outcome=_carried_over(layers, made, counts), edit=edit)

    def _other(self, document: Document, progress: Progress) -> Document:
        other = other_document(self.other.given(), self.reading, "other", progress)
        if unknown := set(self.missing) - {*codes_of(document, self.missing), *codes_of(other, self.missing)}:
            raise GeomatchError(f"Neither layer has the column of {listed(unknown)}.")
        return reduce(apply, missing_steps(other, codes_of(other, self.missing)), other)


def _population(layers: Sequence[Document], labelled: Sequence[Sequence[SideColumn]]) -> SideColumn | None:
    """The first layer's population, or else the second's. It is spread, so that chance levels still allow for it."""
    for side, layer in enumerate(layers):
        column = layer.state.population
        if column and not layer.column(column).repetition and SideColumn(side, column) not in labelled[side]:
            return SideColumn(side, column)
    return None


def _picked_by_agreement(document: Document, made: dict[SideColumn, ColumnId], pieces: int) -> Subset | None:
    """A subset of all the pieces, where one must keep the record that their rows were chosen from clusterings."""
    subset = (document.narrowed_from or document).state.subset
    if subset is None or not subset.rests_on_two_of(document.state.indicators):
        return None
    chosen_from = tuple(made[SideColumn(0, column)] for column in subset.chosen_from if document.has(column))
    return Subset(Rows.of(np.ones(pieces, bool)), subset.description, chosen_from)


def _label_columns(layers: Sequence[Document], named: Sequence[str]) -> list[list[SideColumn]]:
    """For each layer, those that are `named` or else its own indicators. With none, each polygon is a zone."""
    numbering = row_names(layers)
    chosen = _find([name for name in named if name not in numbering], column_names(layers))
    if numbering[1] not in named and all(source.side == 0 for source in chosen):
        twins = {source: twin for source in chosen if (twin := _namesake(layers, source))}
        if numbering[0] in named:
            chosen = [source for source in chosen if source not in twins]
        chosen += twins.values()
    labelled = []
    for side, layer in enumerate(layers):
        of_layer = [source for source in chosen if source.side == side]
        if not of_layer and numbering[side] not in named:
            of_layer = [SideColumn(side, column) for column in layer.state.indicators]
        if not of_layer and len(layer) > limits.MAX_CLUSTERS:
            fact = f"{layer.layer.name} has no label column, and too many polygons for each to be a zone."
            raise NeedsChoice(fact, "indicators", map(layer.name, layer.categorical_columns()), "Name one")
        for source in of_layer:
            layer.labels(source.column)
        labelled.append(of_layer)
    return labelled


def _namesake(layers: Sequence[Document], source: SideColumn) -> SideColumn | None:
    """The second layer's column with the name of one of the first's."""
    name = layers[0].name(source.column)
    return SideColumn(1, layers[1].find(name)) if is_taken(name, layers[1].names) else None


def _count(layers: Sequence[Document], source: SideColumn, labelled: Sequence[Sequence[SideColumn]]) -> np.ndarray:
    """The numbers of a column that is to be spread."""
    if source in labelled[source.side]:
        name = next(name for name, other in column_names(layers).items() if other == source)
        raise GeomatchError(
            f"{name} holds the labels of zones, so it cannot also be spread as a count. "
            "Leave it out of `spread=`, or name other zones with `indicators=`."
        )
    layer = layers[source.side]
    try:
        layer.check_adds_up(source.column)
    except RepeatedValues as error:
        if source.side == 0:
            raise
        remedy = "If the value holds for each row, declare that in the other layer's own document."
        raise GeomatchError(f"{error.fact} {remedy}") from None
    return layer.numbers(source.column)


def _losses(name: str, values: np.ndarray, side: "Side") -> Iterator[str]:
    """Notes on how much of a spread count reaches no piece, and on the pieces that have none of it."""
    on_pieces = values[side.rows] * side.shares
    total = float(np.nansum(values))
    left_out = total - float(np.nansum(on_pieces))
    if abs(left_out) > 1e-6 * np.nansum(np.abs(values)):
        yield left_out_note(name, left_out, total, "outside the area that both layers cover")
    if len(unknown := side.rows[np.isnan(on_pieces)]):
        polygons = counted(len(np.unique(unknown)), "polygon")
        yield f"{name} is missing in {polygons}, and so in {counted(len(unknown), 'piece')}."


def _columns(
    layers: Sequence[Document], pieces: "Pieces", counts: dict[SideColumn, np.ndarray], numbering: Sequence[ColumnId]
) -> tuple[dict[ColumnId, Column], dict[SideColumn, ColumnId]]:
    """The columns of the pieces, and which of them each of the layers' has become.

    The `counts` are spread. `numbering` are the identities of the columns that number each layer's polygons.
    """
    sources = column_names(layers)
    sides = (pieces.first, pieces.second)
    columns: dict[ColumnId, Column] = {}
    made: dict[SideColumn, ColumnId] = {}
    cut = [_cut_polygons(side) for side in sides]
    for name, source in sources.items():
        side = sides[source.side]
        if source in counts:
            label = layers[source.side].column(source.column).label
            estimates = measurements(counts[source][side.rows] * side.shares)
            column = Column(name, estimates, vouched=True, note=ESTIMATE, label=label)
        else:
            whole = layers[source.side].column(source.column)
            column = _on_pieces(whole, name, side, numbering[source.side])
            column = replace(column, repeated=_repetition(whole, cut[source.side]))
        made[source] = added(columns, column)
    for source, column_id in made.items():
        if memberships := layers[source.side].column(source.column).memberships:
            members = tuple(made[SideColumn(source.side, member)] for member in memberships.columns)
            columns[column_id] = replace(columns[column_id], memberships=replace(memberships, columns=members))
        # So that profiles show them, and none is taken for an outcome. Pieces are never scored on them.
        if inputs := _among(made, source.side, _surviving_inputs(layers[source.side], source.column)):
            columns[column_id] = replace(columns[column_id], recipe=Recipe(inputs))
    for side, stem, name, numbers in zip(sides, _stems(layers), row_names(layers), numbering, strict=True):
        columns[numbers] = Column(name, Values(pa.array(side.rows + 1)), vouched=True, piece_of=numbers)
        # `workspace.repeats` knows whose share this is by its place.
        added(columns, Column(free_name(f"{stem}_share", sources), measurements(side.shares)))
    area = "piece_km2" if layers[0].area_unit == "km²" else "piece_area"
    added(columns, Column(free_name(area, sources), measurements(layers[0].in_area_unit(pieces.area))))
    return columns, made


def _among(made: dict[SideColumn, ColumnId], side: int, columns: Iterable[ColumnId]) -> tuple[ColumnId, ...]:
    """What these columns of one layer have become, as far as they are among those `made`."""
    sources = (SideColumn(side, column) for column in dict.fromkeys(columns))
    return tuple(made[source] for source in sources if source in made)


def _surviving_inputs(layer: Document, clustering: ColumnId) -> list[ColumnId]:
    """The variables that a clustering was made from. For one that was deleted, those that it was made from."""
    inputs = inputs_of(layer, clustering)
    deleted = [variable for variable in inputs if not layer.has(variable)]
    if not deleted:
        return inputs
    numeric = layer.numeric_columns()
    return inputs + [source for source in layer.sources(deleted) if source in numeric]


def _carried_over(
    layers: Sequence[Document], made: dict[SideColumn, ColumnId], counts: Collection[SideColumn]
) -> CarriedOver:
    """A count that is spread has other means on the pieces, so it is no longer an outcome, and describes nothing."""
    copied = {source: column for source, column in made.items() if source not in counts}
    sources = {}
    describing = {}
    outcomes: list[ColumnId] = []
    for side, layer in enumerate(layers):
        outcomes += _among(copied, side, chosen_outcomes(layer))
        for column in layer.columns:
            on_pieces = made[SideColumn(side, column)]
            if made_from := _among(made, side, layer.sources([column])[1:]):
                sources[on_pieces] = made_from
            is_clustering = column in layer.state.indicators or layer.role(column) == "clustering"
            if is_clustering and (chosen := _among(copied, side, kept_variables(layer, column))):
                describing[on_pieces] = chosen
    return CarriedOver(sources, describing, tuple(outcomes))


def _stems(layers: Sequence[Document]) -> tuple[str, str]:
    first, second = (layer.layer.name for layer in layers)
    return first, free_name(second, [first])


def column_names(layers: Sequence[Document]) -> dict[str, SideColumn]:
    """The columns of both layers, by their names on the pieces. A name that the first has gets the second's added."""
    sources = {column.name: SideColumn(0, column_id) for column_id, column in layers[0].columns.items()}
    for column_id, column in layers[1].columns.items():
        name = column.name
        if is_taken(name, sources):
            name = free_name(f"{name}_{_stems(layers)[1]}", [*sources, *layers[1].names])
        sources[name] = SideColumn(1, column_id)
    return sources


def row_names(layers: Sequence[Document]) -> list[str]:
    """The columns that number each layer's polygons. As an indicator, one makes each polygon a zone."""
    taken = column_names(layers)
    return [free_name(f"{stem}_row", taken) for stem in _stems(layers)]


def _split(names: Sequence[str], sources: dict[str, SideColumn]) -> list[str]:
    parts = [part for text in names for part in ([text] if text in sources else map(str.strip, text.split(",")))]
    return list(filter(None, parts))


def _find(names: Sequence[str], sources: dict[str, SideColumn]) -> list[SideColumn]:
    return list(dict.fromkeys(sources[find_name(name, sources, "The overlay")] for name in names))


def _on_pieces(column: Column, name: str, side: "Side", shape: ColumnId) -> Column:
    """Each piece with its polygon's value."""
    values = Values(column.values.array.take(side.rows))
    return Column(
        name,
        values,
        style=column.style,
        missing=column.missing,
        legend=column.legend,
        vouched=column.vouched,
        order=column.order,
        label=column.label,
        piece_of=shape,
    )


def _cut_polygons(side: "Side") -> np.ndarray:
    """The rows of the polygons that lie in several pieces, or of which only a part is kept."""
    from geomatch.analysis.overlay import WHOLLY

    has_several = np.bincount(side.rows)[side.rows] > 1
    return np.unique(side.rows[has_several | (side.shares < WHOLLY)])


def _repetition(column: Column, cut: np.ndarray) -> Repetition:
    """How a layer's column repeats, once these rows of it have been cut."""
    if column.repetition:
        return "rows"
    return "pieces" if column.values.array.take(cut).null_count < len(cut) else "never"


def codes_of(layer: Document, missing: Sequence[str]) -> list[str]:
    """Those missing-value codes that name no column, or one of this layer."""
    return [text for text in missing if "=" not in text or is_taken(text.rpartition("=")[0], layer.names)]
