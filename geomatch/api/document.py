"""A document in Python."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Self, Unpack, cast

import pandas as pd

from geomatch.analysis.comparison import weighting_name
from geomatch.api import revising
from geomatch.api.declaring import spelled_out
from geomatch.api.frames import history_frame
from geomatch.api.generated.step_methods import StepMethods, StepReading
from geomatch.api.notebook import default_progress
from geomatch.api.options import Ks, Names, NewName, Output, WeightBy
from geomatch.api.revising import RevisingOptions
from geomatch.api.settings import K, Method, RunSettings, SweepSettings, Variables
from geomatch.api.source import Data, Held, Source, as_mask, unwrapped
from geomatch.io import files
from geomatch.replay.script import script, script_bytes, steps_to_replay
from geomatch.steps.apply import apply
from geomatch.steps.catalogue import step_kinds
from geomatch.steps.requests import cluster_steps, sweep_step


class Document(Held, StepMethods):
    """A layer with its variables, its history and its settings. Every verb takes it, and leaves it as it is.

    Its own methods, such as `cluster`, `match`, `derive` and `rename`, each add a step and return the document.
    """

    def __init__(self, source: Source) -> None:
        self._source = source

    @property
    def frame(self) -> pd.DataFrame:
        """A copy of all rows and columns, as a GeoDataFrame where there is geometry."""
        return self._source.frame()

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
        if output is None:
            return script(steps_to_replay(document))
        return files.publish(script_bytes(steps_to_replay(document), output), output, overwrite, document.input_paths)

    def save(
        self, output: Output, *, columns: Names | None = None, overwrite: bool = False, output_layer: str | None = None
    ) -> None:
        """Write it to a GeoPackage, as the layer `output_layer` if that is given, or its `columns` to CSV or XLSX."""
        saved = replace(self._working_copy(), output_layer=output_layer).save(output, overwrite, columns)
        if saved.layer is not None:
            document = reduce(apply, saved.renames, self._source.document)
            self._source = replace(self._source, document=replace(document, layer=saved.layer))

    @spelled_out
    def cluster(
        self,
        method: Method = "kmeans",
        variables: Variables = (),
        k: K = None,
        *,
        name: NewName = None,
        **settings: Unpack[RunSettings],
    ) -> Self:
        """Make clusterings, by one or more methods, as `geomatch.cluster` does."""
        source = self._working_copy()
        steps, notes = cluster_steps(
            source.document, method, {"variables": variables, "k": k, "name": name, **settings}
        )
        for step in steps:
            source.do(step)
        for note in notes:
            source.notify(note)
        return self._become(source)

    @spelled_out
    def sweep(
        self, method: Method = "kmeans", variables: Variables = (), k: K = None, **settings: Unpack[SweepSettings]
    ) -> Self:
        """Score a method for each k, or for each compactness, and keep the curves, as `geomatch.sweep` does."""
        source = self._working_copy()
        source.do(sweep_step(source.document, {"method": method, "variables": variables, "k": k, **settings}))
        return self._become(source)

    @spelled_out
    def sweep_compactness(
        self, method: str = "azp", variables: Variables = (), k: Ks = None, **settings: Unpack[RunSettings]
    ) -> Self:
        """Run `azp` or `maxp` at each `compactness`, from 0 to 1 by default, and keep its fit and shape."""
        return self._add("sweep_compactness", {"method": method, "variables": variables, "k": k, **settings})

    @spelled_out
    def dissolve(self, indicator: str, sum: Names = (), mean: Names = (), *, weight_by: WeightBy = None) -> Self:
        """Become one shape for each cluster of `indicator`. `sum` and `mean` name columns to add up and to average."""
        source = self._working_copy()
        source.weigh(weight_by)
        _add_to(source, "dissolve", {"indicator": indicator, "sum": sum, "mean": mean})
        return self._become(source)

    @spelled_out
    def overlay(
        self,
        other: Data,
        spread: Names = (),
        indicators: Names = (),
        missing: Names = (),
        *,
        weight_by: WeightBy = None,
        **reading: Unpack[StepReading],
    ) -> Self:
        """Become the pieces that this layer and an `other` cut each other into, as `geomatch.overlay` makes them.

        `missing`, `layer`, `crs` and the like say how to read the other.
        """
        source = self._working_copy()
        settings = {"other": other, "spread": spread, "indicators": indicators, "missing": missing, **reading}
        _add_to(source, "overlay", settings)
        source.weigh(weight_by)
        return self._become(source)

    def change(self, number: int, /, **settings: object) -> Self:
        """Give the step of that `number` in `history` other settings, and run again all that rests on it.

        It also takes `files`, `choose` and `drop`, as `remove` does, and `source` for a step before an overlay.
        """
        options = {key: settings.pop(key) for key in RevisingOptions.__annotations__ if key in settings}
        source = self._working_copy()
        revising.change(source, number, settings, cast(RevisingOptions, options))
        return self._become(source)

    @spelled_out
    def remove(self, number: int, **options: Unpack[RevisingOptions]) -> Self:
        """Take out the step of that `number`, with those that use its variables. What rested on it runs again."""
        source = self._working_copy()
        revising.remove(source, number, options)
        return self._become(source)

    @spelled_out
    def update(self, **options: Unpack[RevisingOptions]) -> Self:
        """Run again what rests on columns that another program has edited, or on the `files` that are named afresh."""
        source = self._working_copy()
        revising.update(source, options)
        return self._become(source)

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

    def _add(self, kind: str, settings: Mapping[str, object]) -> Self:
        source = self._working_copy()
        _add_to(source, kind, settings)
        return self._become(source)

    def _working_copy(self) -> Source:
        """The document is left as it was if the work fails."""
        source = replace(self._source, progress=default_progress())
        source.document.memos.notify = source.notify
        return source

    def _become(self, source: Source) -> Self:
        self._source = source
        return self


def _add_to(source: Source, kind: str, settings: Mapping[str, object]) -> None:
    keywords = {name: unwrapped(value) for name, value in settings.items()}
    if isinstance(keywords.get("rows"), pd.Series):
        keywords["rows"] = as_mask(keywords["rows"], source.index)
    source.do(step_kinds()[kind].from_keywords(source.document, keywords))
