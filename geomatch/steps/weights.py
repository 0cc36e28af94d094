"""Choosing the spatial weights."""

from dataclasses import dataclass
from os import PathLike
from typing import Self

from geomatch.attachments import Attachment
from geomatch.io import weights_files
from geomatch.progress import Progress
from geomatch.records import NameOf
from geomatch.steps.base import Made, Step
from geomatch.workspace.document import Document
from geomatch.workspace.packed import Links
from geomatch.workspace.state import Weights, is_rule


@dataclass(frozen=True)
class UseWeights(Step):
    """Take neighbours by a `rule`, which is `queen`, `rook` or `knn:6`, or from a GAL or GWT `file`."""

    kind = "use_weights"
    sees_all_rows = True

    rule: str | None = None
    file: Attachment | None = None

    @classmethod
    def of(cls, weights: str | PathLike[str]) -> Self:
        """From a rule or a path, as a user gives either."""
        rule = str(weights).strip().lower()
        rule = "knn:6" if rule == "knn" else rule
        return cls(rule) if is_rule(rule) else cls(file=Attachment.of(weights))

    def title(self, name_of: NameOf) -> str:
        return f"Use the weights {self.file.name if self.file else self.rule}"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.file is None:
            weights = Weights(str(self.rule))
        else:
            graph = weights_files.read_weights(str(self.file.given()), document.key_table())
            weights = Weights(self.file.name, Links.of(graph))
        return Made(edit=lambda document: document.having(weights=weights))
