"""Choosing the spatial weights."""

from dataclasses import dataclass
from os import PathLike
from typing import Literal, Self

import numpy as np

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError
from geomatch.core.folders import bundled
from geomatch.core.progress import Progress
from geomatch.core.records import NameOf
from geomatch.document.document import Document
from geomatch.document.packed import Links
from geomatch.document.state import Weights, is_rule
from geomatch.geometry.graph import Graph
from geomatch.io.weights_files import read_links
from geomatch.io.weights_keys import on_rows
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class UseWeights(Step):
    """Take neighbours by a `rule`, which is `queen`, `rook` or `knn:6`, or from a GAL, GWT or KWT `file`.

    `file` may also be libpysal's W or Graph, or what `neighbours` returns. `key` names the column that holds its ids,
    or is `rows-from-0` or `rows-from-1`. `sample="ceara"` takes the file that comes with that sample.
    """

    kind = "use_weights"
    sets = "weights"
    sees_all_rows = True

    rule: str | None = None
    file: Attachment | None = None
    key: str | None = None
    sample: Literal["ceara"] | None = None

    @classmethod
    def of(cls, weights: object, key: str | None = None) -> Self:
        """From a rule, a path or an object, as a user gives any of them."""
        if not isinstance(weights, str | PathLike):
            return cls(file=Attachment(type(weights).__name__, weights), key=key)
        rule = str(weights).strip().lower()
        rule = "knn:6" if rule == "knn" else rule
        return cls(rule, key=key) if is_rule(rule) else cls(file=Attachment.of(weights), key=key)

    @property
    def _file(self) -> Attachment | None:
        return Attachment.of(bundled("data") / self.sample / f"{self.sample}_queen.gal") if self.sample else self.file

    def title(self, name_of: NameOf) -> str:
        return f"Use the weights {self._file.name if self._file else self.rule}"

    def run(self, document: Document, progress: Progress) -> Made:
        note = None
        if file := self._file:
            graph, note = self._graph(file.given(), document, progress)
            weights = Weights(file.name, Links.of(graph))
        elif self.key is not None:
            raise GeomatchError(f"Only a weights file has a key, and {self.rule} is a rule.")
        else:
            weights = Weights(str(self.rule))
        return Made(notes=(note,) if note else (), edit=lambda document: document.having(weights=weights))

    def _graph(self, given: object, document: Document, progress: Progress) -> tuple[Graph, str | None]:
        def places() -> np.ndarray | None:
            from geomatch.geometry.measures import in_space

            return in_space(document.shapes(progress)) if document.has_geometry else None

        if isinstance(given, str | PathLike):
            links = read_links(given, "utf-8" if self.sample else None)
            return on_rows(links, document.key_table(), self.key, places)
        from geomatch.io import frames, weights_objects

        return weights_objects.graph_of(given, frames.index_of(document.layer), document.key_table(), self.key, places)
