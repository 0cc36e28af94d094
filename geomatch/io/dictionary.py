"""Reading the labels of columns from a data dictionary."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from os import PathLike
from typing import NamedTuple

from geomatch.core.errors import GeomatchError, NeedsChoice, counted, listed
from geomatch.core.names import tidy_label
from geomatch.io.layer import Layer
from geomatch.io.layout import census_label, is_word
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading

_NAME_HEADING = r"(?i)name|variable|field|column|attribute|code|id|label|description|type"
# The best comes first: a dictionary with both a label and a description has the shorter text in the label.
_LABEL_HEADINGS = (
    r"\blabel|alias|libell|r[oó]tulo|etiquet",
    r"title|caption|(long|full|display) name|bezeichnung",
    r"descri|beschreibung|omschrijving",
    r"definition|meaning",
)
_NOT_OF_A_COLUMN = r"\b(values?|table|category)\b"


class Dictionary(NamedTuple):
    """`labels` go by the layer's own names. `unknown` are the names in the file that the layer does not have."""

    source: str
    labels: dict[str, str]
    unknown: list[str]

    @property
    def note(self) -> str:
        text = f"{self.source} has labels for {counted(len(self.labels), 'column')}."
        return f"{text} It also lists what the layer lacks: {listed(self.unknown, 6)}." if self.unknown else text


def read_dictionary(path: str | PathLike[str], names: Collection[str]) -> Dictionary:
    """The labels that a file has for these `names`. Of several sheets, the one that has the most is taken."""
    try:
        sheets = [read_layer(path, geometry=False)]
    except NeedsChoice as error:
        if error.option != "layer":
            raise GeomatchError(f"{error.fact} Save the dictionary as a workbook, or as CSV in UTF-8.") from error
        sheets = []
        for sheet in error.candidates:
            with suppress(GeomatchError):  # a sheet of notes may hold no table
                sheets.append(read_layer(path, Reading(sheet), geometry=False))
    return dictionary_in(sheets, names)


def dictionary_in(tables: Sequence[Layer], names: Collection[str]) -> Dictionary:
    """The labels in the table that lists the most of these `names`."""
    spellings = _spellings(names)
    candidates = [(table, columns) for table in tables for columns in _arrangements(table)]

    def naming_rows(cells: Sequence[str]) -> list[int]:
        """A heading such as `name` is no entry, though the layer may have a column of that name."""
        first = 1 if re.fullmatch(_NAME_HEADING, cells[0]) else 0
        return [row for row in range(first, len(cells)) if _key(cells[row], spellings)]

    def known(cells: Sequence[str]) -> int:
        return len({cells[row] for row in naming_rows(cells)})

    scores = [max(map(known, columns), default=0) for _, columns in candidates]
    if not any(scores):
        raise GeomatchError(
            "The dictionary names none of the layer's columns. It needs a row for each, "
            f"with its name and its label. The columns are: {listed(names, 8)}."
        )
    table, columns = candidates[scores.index(max(scores))]
    source = table.path.name if table.path else "The dictionary"
    name_cells = max(columns, key=known)
    rows = naming_rows(name_cells)
    label_cells = _label_cells([cells for cells in columns if cells is not name_cells], rows, source)
    labels: dict[str, str] = {}
    for row in rows:
        name = spellings[_key(name_cells[row], spellings)]
        label = census_label(label_cells[row])
        if label and labels.setdefault(name, label) != label:
            raise GeomatchError(f"{source} gives {name} two labels: “{labels[name]:.60}” and “{label:.60}”. Keep one.")
    unknown = [cell for cell in name_cells[1:] if cell and not _key(cell, spellings)]
    return Dictionary(source, labels, unknown)


def _spellings(names: Collection[str]) -> dict[str, str]:
    """Each name by itself and, where no other has the same, by its lower case."""
    by_lower_case: dict[str, list[str]] = {}
    for name in names:
        by_lower_case.setdefault(name.casefold(), []).append(name)
    return {lower: fits[0] for lower, fits in by_lower_case.items() if len(fits) == 1} | {name: name for name in names}


def _key(cell: str, spellings: Collection[str]) -> str:
    return next((key for key in (cell, cell.casefold()) if key in spellings), "")


def _arrangements(table: Layer) -> list[list[list[str]]]:
    """The ways to read a table as columns of text, each with its heading first, which may be an entry itself.

    It may have labels of its own, or list the names down a column, or across its header above one row.
    """
    down = [
        [name, *("" if value is None else tidy_label(str(value)) for value in column.to_pylist())]
        for name, column in zip(table.table.column_names, table.table.columns, strict=True)
    ]
    if table.labels:
        return [[["Name", *table.labels], ["Label", *table.labels.values()]], down]
    if len(table) == 1:
        return [down, [["Name", *(cells[0] for cells in down)], ["Label", *(cells[1] for cells in down)]]]
    return [down]


def _label_cells(columns: Sequence[list[str]], rows: Sequence[int], source: str) -> list[str]:
    """The column that is headed as labels are, or else the only one whose words tell these rows apart."""
    worded = [cells for cells in columns if any(is_word(cells[row]) for row in rows)]
    for pattern in _LABEL_HEADINGS:
        for cells in worded:
            heading = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", cells[0]).casefold()
            if re.search(pattern, heading) and not re.search(_NOT_OF_A_COLUMN, heading):
                return cells
    if len(worded) > 1:
        worded = [cells for cells in worded if len({cells[row] for row in rows}) == len(rows)] or worded
    if not worded:
        raise GeomatchError(f"{source} has no column of labels beside the names.")
    if len(worded) > 1:
        headings = listed(cells[0] for cells in worded)
        raise GeomatchError(f"The labels in {source} could be any of {headings}. Head their column with “Label”.")
    return worded[0]
