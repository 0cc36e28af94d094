"""A document in Python."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Unpack

import pandas as pd

from geomatch.api.given import Data, Held, Options, Source, as_mask, unwrapped
from geomatch.api.history import history_frame, write_script
from geomatch.api.save import Output, read, save_result
from geomatch.api.source import load
from geomatch.records import fields_of
from geomatch.steps.apply import apply
from geomatch.steps.base import Step
from geomatch.steps.catalogue import step_kinds
from geomatch.steps.cluster import Cluster
from geomatch.steps.script import script
from geomatch.steps.several import cluster_steps
from geomatch.workspace.comparison import weighting_name

_NO_VERBS = ("open", "unrecorded")


class Document(Held):
    """A layer with its variables, its history and its settings. Every verb takes it, and leaves it as it is.

    Its own methods, such as `cluster`, `match`, `derive` and `rename`, each add a step and return the document.
    """

    def __init__(self, source: Source) -> None:
        self._source = source

    @property
    def frame(self) -> pd.DataFrame:
        """A copy of all rows and columns, as a GeoDataFrame where there is geometry."""
        return read(self, notify=lambda _: None)

    @property
    def history(self) -> pd.DataFrame:
        """A row for each step: its `verb`, `title`, `settings`, what it `made`, `version` and `replayable`."""
        return history_frame(self._source.document)

    @property
    def indicators(self) -> list[str]:
        """The columns that are compared."""
        document = self._source.document
        return [document.name(indicator) for indicator in document.state.indicators]

    @property
    def weight_by(self) -> str | None:
        """What a row counts for: a column's name, `area`, or None."""
        document = self._source.document
        return weighting_name(document, document.state.weight_by)

    def script(self, output: Output | None = None, *, overwrite: bool = False) -> str | Path:
        """The history as a Python script: its text, or the path of the `output` that it was written to."""
        document = self._source.document
        return script(document.state.history) if output is None else write_script(document, output, overwrite)

    def save(self, output: Output, *, overwrite: bool = False, output_layer: str | None = None) -> None:
        """Write it to a GeoPackage, as the layer `output_layer` if that is given, or its table to a CSV file."""
        saved = save_result(replace(self._source, output_layer=output_layer), output, overwrite)
        if saved.layer is not None:
            document = reduce(apply, saved.renames, self._source.document)
            self._source = replace(self._source, document=replace(document, layer=saved.layer))

    def __len__(self) -> int:
        return len(self._source.document)

    def __repr__(self) -> str:
        document = self._source.document
        lines = [f"Document {document.layer.name}: {len(document):,} rows, {len(document.columns):,} columns"]
        lines.append(f"Indicators: {', '.join(self.indicators) or 'none'}")
        if self.weight_by:
            lines.append(f"Weighted by {self.weight_by}")
        if subset := document.state.subset:
            lines.append(f"Subset: {subset.rows.count:,} rows, {subset.description}")
        return "\n".join([*lines, *(f"{number}. {title}" for number, title in self.history["title"].items())])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(verb for verb in step_kinds() if verb not in _NO_VERBS)]

    def __getattr__(self, verb: str) -> Callable[..., "Document"]:
        if verb.startswith("_") or verb in _NO_VERBS or verb not in step_kinds():
            raise AttributeError(f"A document has no attribute {verb!r}.")
        kind = step_kinds()[verb]

        def do(*arguments: object, **keywords: object) -> Document:
            names = [field.name for field in fields_of(kind)]
            if len(arguments) > len(names):
                raise TypeError(f"{verb} takes at most {len(names)} arguments: {', '.join(names)}.")
            return self._do(kind, dict(zip(names, arguments, strict=False), **keywords))

        do.__name__, do.__doc__ = verb, kind.__doc__
        return do

    def _do(self, kind: type[Step], keywords: dict[str, object]) -> "Document":
        source, keywords = replace(self._source), {key: unwrapped(value) for key, value in keywords.items()}
        if isinstance(keywords.get("rows"), pd.Series):
            keywords["rows"] = as_mask(keywords["rows"], source.index)
        if kind is Cluster:
            steps, notes = cluster_steps(source.document, keywords.pop("method", "kmeans"), keywords)
            for step in steps:
                source.do(step)
            for note in notes:
                source.notify(note)
        else:
            source.do(kind.from_keywords(source.document, keywords))
        self._source = source
        return self


def open(data: Data | None = None, *, original: bool = False, **options: Unpack[Options]) -> Document:
    """Open a path, a frame or a `sample` as a document, with the history and the weighting that its file keeps.

    With `original`, the variables and steps of a saved document are left out, as for replaying them.
    """
    return Document(replace(load(data, original=original, **options), afterwards=None))
