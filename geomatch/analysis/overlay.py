"""A document's shapes against another layer's, with the messages for layers that do not go together."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError, NeedsChoice, counted, listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.geometry import overlay
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.io.keys import RowMatching

# Borders that were digitised apart leave slivers, so a row with this share in one zone lies wholly in it.
WHOLLY = 0.99
_MANY_SPLIT = 0.1


@dataclass(frozen=True)
class Placement(RowMatching):
    """Rows matched by location. `shares` is how much of each row its zone holds.

    `polygons` has the position of the other layer's polygon that holds most of each row, or -1.
    """

    shares: np.ndarray
    of_polygons: bool
    notes: tuple[str, ...]
    polygons: np.ndarray

    @property
    def whole(self) -> int:
        return int(np.count_nonzero(self.shares >= WHOLLY))

    @property
    def split(self) -> int:
        return self.matched - self.whole

    @property
    def needs_overlay(self) -> bool:
        """Whether so many polygons are split that one zone a row would mislead."""
        return self.of_polygons and self.split > _MANY_SPLIT * self.matched

    def describe(self) -> str:
        counts = f"{self.whole:,} wholly in one zone, {self.split:,} split, {len(self.rows) - self.matched:,} outside"
        advice = ["Many are split, and get only their largest zone. An overlay is exact."] if self.needs_overlay else []
        return " ".join([f"Of {counted(len(self.rows), 'row')}: {counts}.", *advice, *self.notes])


def title_of(document: Document) -> str:
    """What a message calls the layer."""
    return document.layer.path.name if document.layer.path else f"“{document.layer.name}”"


def place(
    document: Document, other: Document, table: pa.Table, labelled: Sequence[ColumnId], progress: Progress
) -> tuple[Placement, pa.Table]:
    """How the rows lie in the zones of `other`, and its `table` on those rows.

    Polygons with one label in a `labelled` column are one zone, and columns that describe such zones go with them.
    Any other value is that of the polygon that holds most of the row.
    """
    progress.update(0, "Finding each row's zone")
    with _together(document, other, "join_crs", progress.part(0, 0.1)):
        located = overlay.locate(document.shapes(), other.shapes(), progress.part(0.1, 1))
    unplaced = _unplaced((document, other), located.lost)
    if not len(located.rows):
        raise _apart(document, other, "join_crs", unplaced)
    zonings = [*(other.all_labels(column).codes.astype(np.int64) for column in labelled), np.arange(len(other))]
    best_zones = [located.best(zone_of) for zone_of in zonings]
    zoning_by_name = {other.name(column): i for i, column in enumerate(labelled)}
    fellows = [np.unique(zone_of, return_index=True, return_inverse=True)[1:] for zone_of in zonings[:-1]]
    columns = []
    for name, values in zip(table.column_names, table.columns, strict=True):
        fitting = (i for i, (first, zone) in enumerate(fellows) if values.take(first[zone]).equals(values))
        polygons = best_zones[zoning_by_name[name] if name in zoning_by_name else next(fitting, -1)][0]
        columns.append(values.take(pa.array(polygons, mask=polygons < 0)))
    polygons, shares = best_zones[0]
    rows = np.where(polygons < 0, -1, np.arange(len(document)))
    notes = (*_repairs((document, other), located.repaired), *unplaced, *located.notes)
    placement = Placement(
        rows, len(document), [], [], shares, document.shapes().kind == POLYGON, notes, best_zones[-1][0]
    )
    return placement, pa.table(columns, table.column_names)


def cut_up(document: Document, other: Document, progress: Progress) -> tuple[overlay.Pieces, list[str]]:
    """The pieces that two polygon layers cut each other into, and notes on the ground that they leave out."""
    progress.update(0, "Cutting the layers into pieces")
    if document.shapes(progress.part(0, 0.05)).kind != POLYGON:
        raise GeomatchError(f"{title_of(document)} has no polygons to cut. Join the other layer by location instead.")
    with _together(document, other, "other_crs", progress.part(0.05, 0.1)):
        pieces = overlay.overlay(document.shapes(), other.shapes(), progress.part(0.1, 1))
    unplaced = _unplaced((document, other), (pieces.first.lost, pieces.second.lost))
    if not len(pieces.area):
        raise _apart(document, other, "other_crs", unplaced)
    common = float(pieces.area.sum())
    notes = [f"{counted(len(pieces.area), 'piece')} cover the {_ground(document, common)} that both layers share."]
    for layer, side in ((document, pieces.first), (other, pieces.second)):
        if side.alone > 1e-6 * common:
            share = side.alone / (side.alone + common)
            of_it = f" ({share:.1%} of it)" if 0.001 <= share <= 0.999 else ""
            notes.append(f"Only {title_of(layer)} covers {_ground(document, side.alone)}{of_it}, which is left out.")
    repairs = _repairs((document, other), (pieces.first.repaired, pieces.second.repaired))
    return pieces, [*notes, *repairs, *unplaced, *pieces.notes]


def _ground(document: Document, area: float) -> str:
    size = document.in_area_unit(area)
    unit = document.area_unit
    return f"{size:,.0f} {unit}" if size >= 100 else f"{size:.3g} {unit}"


def _repairs(layers: tuple[Document, Document], counts: tuple[int, int]) -> tuple[str, ...]:
    return tuple(repair_note(layer, count) for layer, count in zip(layers, counts, strict=True) if count)


def _unplaced(layers: tuple[Document, Document], lost: tuple[np.ndarray, np.ndarray]) -> list[str]:
    return [
        f"{counted(len(rows), 'shape')} of {title_of(layer)} cannot be placed on Earth, being off the map of its CRS: "
        f"{listed(map(layer.row_name, map(int, rows)))}."
        for layer, rows in zip(layers, lost, strict=True)
        if len(rows)
    ]


def repair_note(document: Document, count: int) -> str:
    """That invalid polygons were repaired, and only for this work."""
    return f"Repaired {counted(count, 'invalid polygon')} of {title_of(document)} for this work only."


@contextmanager
def _together(document: Document, other: Document, crs_option: str, progress: Progress) -> Iterator[None]:
    """Refuse layers that cannot be laid over each other, before the work and during it."""
    ours = document.shapes(progress)
    theirs = other.shapes(progress)
    if theirs.kind != POLYGON:
        raise GeomatchError(
            f"{title_of(other)} has no polygons, so it has no zones. Open it first, and add this layer to it."
        )
    if (ours.crs is None) != (theirs.crs is None):
        lacking, having, option = (other, document, crs_option) if ours.crs else (document, other, "crs")
        crs = ours.crs or theirs.crs
        assert crs is not None
        fact = f"{title_of(lacking)} has no CRS that fits its coordinates, and {title_of(having)} is in {crs.name}."
        raise NeedsChoice(f"{fact} It needs one, to be placed on the other.", option, [crs.to_string()], "Give it")
    try:
        yield
    except overlay.Overlapping as error:
        layer = (document, other)[error.side]
        names = " and ".join(layer.row_name(row) for row in error.rows)
        raise GeomatchError(
            f"Zones of {title_of(layer)} overlap each other, so some area would count twice: {names} share "
            f"{error.share:.0%} of the smaller one. "
            "Keep one zoning in the layer, without duplicates, or remove the overlaps in a GIS."
        ) from error
    except overlay.Torn as error:
        raise GeomatchError(
            f"The projection of {title_of(document)} tears the pieces of {counted(len(error.rows), 'shape')}: "
            f"{listed(map(document.row_name, map(int, error.rows)))}. Open {title_of(other)} first, and add this "
            "layer to it."
        ) from error


def _apart(document: Document, other: Document, crs_option: str, unplaced: Sequence[str]) -> GeomatchError:
    def place_of(layer: Document) -> str:
        shapes = layer.shapes()
        x0, y0, x1, y1 = shapes.extent
        crs = f" in {shapes.crs.name}" if shapes.crs else ""
        return f"{title_of(layer)} lies around ({(x0 + x1) / 2:.7g}, {(y0 + y1) / 2:.7g}){crs}"

    fact = f"The layers do not overlap: {place_of(document)}, and {place_of(other)}."
    check = "Check that they show the same place, and that each has its true CRS."
    return GeomatchError(" ".join([fact, *unplaced, check, f"Correct one with `crs=` or `{crs_option}=`."]))
