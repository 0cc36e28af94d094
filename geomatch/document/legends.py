"""Which columns share a legend, and the names and colours that they then have in common."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from geomatch.core.records import ColumnId
from geomatch.document.columns import Column, SharedLegend, Style
from geomatch.stats.labels import is_text
from geomatch.stats.spot_words import DEFAULT_NAMES, SPOT_KEYS, SPOT_ORDER, statistic_of, usual_word

Columns = Mapping[ColumnId, Column]
_GLANCE = 50


def sharing(columns: Columns, column: ColumnId) -> list[ColumnId]:
    """The column and all that share its legend, in the layer's order."""
    legend = columns[column].legend
    if legend is None:
        return [column]
    return [other for other, record in columns.items() if record.legend == legend]


def meaning(legend: SharedLegend | None, text: str) -> str:
    """Equal for the labels that are one entry of the legend, such as `HH` and `High-High`."""
    return (legend and legend.words and usual_word(text)) or unicodedata.normalize("NFC", text)


def spot_key(column: Column) -> str:
    """What the labels of hot spots mean. Empty for any other column."""
    return SPOT_KEYS[column.legend.words] if column.legend and column.legend.words else ""


def spots_label(variable: str) -> str:
    """What readers see for the hot spots of a variable with this label."""
    return f"Hot spots of {variable}"


def label_of(columns: Columns, column: Column) -> str | None:
    """Its own label. Hot spots that the user has neither named nor labelled follow the label of their variable."""
    statistic = column.legend and column.legend.words
    if column.label or not statistic or not column.recipe or not column.recipe.variables:
        return column.label
    variable = columns.get(column.recipe.variables[0])
    if variable and variable.label and column.name.startswith(f"{DEFAULT_NAMES[statistic]}_"):
        return spots_label(variable.label)
    return None


def resolved_style(columns: Columns, column: ColumnId) -> Style:
    """A column's style, with the names and colours that were given in any column that shares its legend.

    Where two differ, the earlier column's holds. What is ignored stays each column's own.
    """
    record = columns[column]
    legend = record.legend
    if legend is None:
        return record.style
    names: dict[str, str] = {}
    colours: dict[str, str] = {}
    for member in sharing(columns, column):
        style = columns[member].style
        for text, name in style.names.items():
            names.setdefault(meaning(legend, text), name)
        taken = set(colours.values())
        for text, colour in style.colours.items():
            if colour not in taken:
                colours.setdefault(meaning(legend, text), colour)
    if not names and not colours:
        return record.style
    spellings = {meaning(legend, text): text for text in record.all_labels().texts}
    return Style(
        {spellings.get(entry, entry): name for entry, name in names.items()},
        {spellings.get(entry, entry): colour for entry, colour in colours.items()},
        record.style.ignored,
    )


def restyled(columns: Columns, column: ColumnId, style: Style) -> dict[ColumnId, Column]:
    """The columns with a new style for one. All that share its legend get its names and colours, so none is stale.

    An entry that this column lacks keeps what it had, unless the style names it or takes its colour.
    """
    record = columns[column]
    if record.legend:
        old = resolved_style(columns, column)
        labels = set(record.all_labels().texts)
        taken = set(style.colours.values())
        names = {text: name for text, name in old.names.items() if text not in labels}
        colours = {text: tint for text, tint in old.colours.items() if text not in labels and tint not in taken}
        style = Style(names | style.names, colours | style.colours, style.ignored)
    changed = dict(columns)
    for member in sharing(columns, column):
        ignored = style.ignored if member is column else columns[member].style.ignored
        changed[member] = replace(columns[member], style=replace(style, ignored=ignored))
    return changed


def adopted(foreign: Mapping[ColumnId, SharedLegend]) -> dict[ColumnId, SharedLegend]:
    """The legends in this document of new columns that had these in another. One that nothing shares stays behind."""
    legends = {}
    for column, legend in foreign.items():
        members = [other for other in foreign if foreign[other] == legend]
        if legend.words:
            legends[column] = legend
        elif len(members) > 1:
            legends[column] = SharedLegend(first=members[0])
    return legends


def recognised(column: Column) -> Column:
    """A column from a file, with the legend of hot spots if it holds the usual words for them."""
    array = column.values.array
    if not is_text(array.type):
        return column
    # A glance rules out nearly every column, before all its rows are read. Other short texts may be marks for null.
    glanced = set(array[:_GLANCE].to_pylist())
    if sum(usual_word(text) is None for text in glanced if text) > 1:
        return column
    if len(array.unique()) > 2 * len(SPOT_ORDER):
        return column
    texts = column.all_labels().texts
    statistic = statistic_of(texts)
    if statistic is None:
        return column
    order = tuple(sorted(texts, key=lambda text: SPOT_ORDER.index(str(usual_word(text)))))
    return replace(column, legend=SharedLegend(words=statistic), order=order)
