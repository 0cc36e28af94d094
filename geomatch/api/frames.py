"""Results as pandas shows them, in a terminal and in a notebook."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.source import Data
from geomatch.core.names import free_name
from geomatch.core.tables import Result, Table
from geomatch.document.document import Document
from geomatch.replay.listing import HistoryResult
from geomatch.steps.catalogue import step_kinds, step_of

_MOST_ROWS = 60


class Tables(Mapping[str, pd.DataFrame]):
    """The tables of a result, as data frames by name. The first is its summary."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self._tables: dict[str, Table] = {}
        for table in result.tables():
            self._tables[free_name(table.name, self._tables)] = table

    def __getitem__(self, name: str) -> pd.DataFrame:
        table = self._tables[name]
        return _frame(table, [list(field.values) for field in table.fields])

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return _as_text(self._blocks())

    def _repr_html_(self) -> str:
        return _as_html(self._blocks())

    def _blocks(self) -> list[str | Table]:
        blocks: list[str | Table] = []
        for name, table in self._tables.items():
            blocks += [f"[{name}] {table.title}".rstrip(), table, *filter(None, [table.note]), ""]
        return blocks


class ShowsTables:
    """A verb's result of several parts, which shows what the command prints. Its `tables` are data frames."""

    tables: Tables

    def __repr__(self) -> str:
        return _as_text(self.tables.result.text())

    def _repr_html_(self) -> str:
        return _as_html(self.tables.result.text())


def _as_text(blocks: list[str | Table]) -> str:
    lines = []
    for block in blocks:
        if isinstance(block, Table):
            block = _as_shown(block).to_string(index=False, max_rows=_MOST_ROWS, line_width=120)
        lines.append(block)
    return "\n".join(lines).rstrip()


def _as_html(blocks: list[str | Table]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            parts.append(_as_shown(block).to_html(index=False, max_rows=_MOST_ROWS))
        elif block:
            parts.append(f"<p>{escape(block)}</p>")
    return "\n".join(parts)


def _as_shown(table: Table) -> pd.DataFrame:
    return _frame(table, [list(field.texts) for field in table.fields])


def _frame(table: Table, columns: list[list[object]]) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(columns)))
    return frame.set_axis([field.heading for field in table.fields], axis="columns")


def one_step(
    kind: str, data: Data | None, settings: Mapping[str, Any], options: Mapping[str, Any]
) -> pd.Series | pd.DataFrame:
    """The verb of a step. It returns the step's variables, or else its summary table, with its facts as `attrs`."""
    step_type = step_kinds()[kind]
    named = [settings[name] for name in ("indicator", "reference") if name in settings]
    call = Call(data, options, named=[named], geometry=step_type.uses_weights, makes="variables")
    (entry,) = call.do(step_type.from_keywords(call.document, settings))
    result = step_of(entry).result(call.document, entry)
    assert result is not None, "a step that is a verb has a result"
    call.finish(result)
    variables = [call.source.series(column) for column in entry.made]
    if len(variables) == 1:
        returned = variables[0]
    else:
        returned = pd.concat(variables, axis=1) if variables else next(iter(Tables(result).values()))
    returned.attrs = result.facts()
    return returned


def history_frame(document: Document) -> pd.DataFrame:
    """A row for each step, numbered from 1."""
    records = HistoryResult(document).records()
    return pd.DataFrame(records, pd.RangeIndex(1, len(records) + 1, name="step"))
