"""One call of a verb: it opens the data, checks where things will go, and at the end saves and tells the result."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from geomatch.api.arrays import is_array
from geomatch.api.loading import load
from geomatch.api.options import Names, Options, Output, names_in
from geomatch.api.source import Data, Named, check_columns, wants_area
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import ColumnId
from geomatch.core.tables import Result
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.io import files, table_files
from geomatch.steps.base import Step
from geomatch.steps.memberships import declared_partition
from geomatch.storage.exporting import is_table
from geomatch.storage.saving import check_new_layer, check_output

TO_SCREEN = "-"


@dataclass
class Answer:
    """A verb's result, and a line for each file that it wrote."""

    result: Result | None = None
    written: list[str] = field(default_factory=list)


_listener: ContextVar[Answer | None] = ContextVar("listener", default=None)


@contextmanager
def listening() -> Iterator[Answer]:
    """Hear the result of the verb that is called inside, whatever it returns to Python."""
    answer = Answer()
    token = _listener.set(answer)
    try:
        yield answer
    finally:
        _listener.reset(token)


class Call:
    """`options` are the verb's, of which it reads the shared ones, `table`, `output` and those that go with them.

    `named` are the columns that the verb takes as indicators. Without `geometry`, shapes are read only if an option
    needs them. `weight_by` is the verb's own. A verb `makes` variables, a new layer or neither.
    """

    def __init__(
        self,
        data: Data | None,
        options: Mapping[str, Any],
        *,
        named: Named = (),
        geometry: bool = True,
        weight_by: str | None = None,
        makes: Literal["variables", "layer", "nothing"] = "nothing",
    ) -> None:
        named = list(named)
        _check_names(named)
        self.output: Output | None = options.get("output")
        self.table: Output | None = options.get("table")
        self.overwrite = bool(options.get("overwrite"))
        self.exported: Names | None = options.get("columns")
        self.made: list[ColumnId] = []
        self._written: list[str] = []
        shared = {name: value for name, value in options.items() if name in names_in(Options)}
        geometry = geometry or self.output is not None or wants_area(weight_by)
        self.source = load(data, geometry=geometry, named=named, **shared)
        self.source.output_layer = options.get("output_layer")
        self.progress = self.source.progress
        self.weighting = self.source.weighting(weight_by)
        if self.output is not None:
            self._check_output(files.destination(self.output), makes)
        if self.table not in (None, TO_SCREEN):
            self._check_table(files.destination(str(self.table)))

    @property
    def document(self) -> Document:
        return self.source.document

    def _check_output(self, path: Path, makes: str) -> None:
        check_columns(path, self.exported)
        if is_table(path) and makes == "nothing":
            raise GeomatchError(
                f"This makes no variable, so {path.name} would hold the rows as they came, and not the result. "
                f'Keep the result with `table="{path.name}"`.'
            )
        if is_table(path) and self.source.output_layer:
            raise GeomatchError(f"{path.name} is not a GeoPackage, so `output_layer=` has no effect.")
        if is_table(path):
            self.check_file(path)
        elif makes == "layer":
            check_new_layer(self.document, path, self.source.output_layer or "?", self.overwrite)
        else:
            check_output(self.document, path, self.overwrite, self.source.output_layer)

    def _check_table(self, path: Path) -> None:
        table_files.check_suffix(path)
        self.check_file(path)
        if self.output is not None and path == files.destination(self.output):
            raise GeomatchError(f"The rows and the result cannot both be saved as {path.name}. Choose two names.")

    def check_file(self, path: Output) -> Path:
        """Raise what writing there would, so that a mistake shows before long work."""
        return files.check_output(path, self.document.input_paths, self.overwrite)

    def write(self, content: bytes, path: Output) -> Path:
        """Write a file, but never over an input."""
        written = files.publish(content, path, self.overwrite, self.document.input_paths)
        self._written.append(f"Wrote {path}.")
        return written

    def do(self, *steps: Step) -> list[Entry]:
        """Apply the verb's own steps. A note that several of them give is told once."""
        notify = self.source.notify
        notes: list[str] = []
        self.source.notify = notes.append
        entries = [self.source.do(step, self.progress.step(i, len(steps))) for i, step in enumerate(steps)]
        self.source.notify = notify
        for note in dict.fromkeys(notes):
            notify(note)
        self.made += [column for entry in entries for column in entry.made]
        return entries

    def columns(self, names: Names | None) -> list[ColumnId]:
        """The columns of these names, if any are given."""
        return self.document.find_all(() if names is None else names)

    def clustering(
        self, indicator: str | None, memberships: Names | None = None, fuzzifier: float | None = None
    ) -> ColumnId:
        """The indicator that stands for what the caller named. For `memberships`, one is made."""
        document = self.document
        if indicator is not None and memberships is not None:
            raise GeomatchError("Give either `indicator=` or `memberships=`, not both.")
        if memberships is not None:
            return self.source.do(declared_partition(document, memberships, fuzzifier)).made[0]
        if indicator is None and len(document.state.indicators) != 1:
            names = listed(map(document.name, document.state.indicators))
            known = f" The layer's indicators are {names}." if names else ""
            raise GeomatchError(f"Name the clustering, with `indicator=`.{known}")
        column = document.find(indicator or document.state.indicators[0])
        if fuzzifier is not None:
            self.source.use_fuzzifier(column, fuzzifier)
        return column

    def finish(self, result: Result) -> None:
        """Save the document and the table where they were asked for, and tell whoever listens."""
        table_content = None
        if self.table not in (None, TO_SCREEN):  # first, so that nothing is saved if a table is refused
            table_content = table_files.file_bytes(result.tables(), Path(str(self.table)).suffix)
        if self.output is not None:
            self.source.save(self.output, self.overwrite, self.exported)
            self._written.append(result.saved(self._made_names(), str(self.output)))
        if table_content is not None:
            self.write(table_content, str(self.table))
        if self.table == TO_SCREEN:
            print(table_files.as_text(result.tables()[0]), end="")
        if answer := _listener.get():
            answer.result = result
            answer.written = self._written

    def _made_names(self) -> Sequence[str]:
        saved = self.document.columns if self.exported is None else self.columns(self.exported)
        made = [column for column in self.made if column in saved and self.document.role(column) != "membership"]
        return list(map(self.document.name, made))


def _check_names(named: Named) -> None:
    for names in named:
        for name in [] if names is None or isinstance(names, str) else names:
            if is_array(name):
                raise GeomatchError(
                    "Give the name of a column, and not its labels. "
                    "Add labels to the layer with `join=` and `by_row_order=True`."
                )
