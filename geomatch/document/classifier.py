"""All that it takes to give rows the labels of a clustering, apart from the document that it was made in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from geomatch.clustering.nesting import child_labels
from geomatch.clustering.rule import Rule
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import Custom, Find, NameOf, Plain, record_from_plain, record_to_plain
from geomatch.document.columns import Style
from geomatch.document.recipe import Scaling
from geomatch.stats.labels import Labels
from geomatch.stats.space import Transform


@dataclass(frozen=True)
class Classifier(Custom):
    """The clustering `name` of the file `source`. Its `variables` go by the names that they have there.

    The rows supply the `inputs`, and the `formulas` derive the other variables from those. A nested clustering has the
    name of its `parent`. `recovered` is how many of its own rows get their label back, and of how many.
    """

    name: str
    source: str
    variables: tuple[str, ...]
    standardize: Scaling
    transform: Transform
    rules: tuple[Rule, ...]
    components: str | None = None
    whiten: bool = False
    parent: str | None = None
    inputs: tuple[str, ...] = ()
    formulas: dict[str, str] = field(default_factory=dict)
    style: Style = field(default_factory=Style)
    recovered: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if not self._is_whole():
            raise GeomatchError(f"The fit of {self.name} is damaged. Classify with its file again.")

    def _is_whole(self) -> bool:
        scale = self.transform.scale
        rotation = self.transform.rotation
        count = len(self.variables)
        width = len(rotation.units) if rotation else count
        if not (count and self.rules and len(scale.offsets) == len(scale.units) == count):
            return False
        if rotation and (len(rotation.means) != count or list(map(len, rotation.loadings)) != [width] * count):
            return False
        return all(set(map(len, rule.centres)) == {width} for rule in self.rules)

    def to_plain(self, name_of: NameOf) -> Plain:
        return record_to_plain(self, name_of)

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        if not isinstance(value, Mapping):
            raise GeomatchError(f"“{value!s:.40}” is not the fit of a clustering.")
        return record_from_plain(cls, value, find)

    @property
    def title(self) -> str:
        return f"{self.name} of {self.source}"

    @property
    def labels(self) -> list[str]:
        """In the order of their numbers."""
        if self.parent is None:
            return [str(number) for number in range(1, len(self.rules[0].centres) + 1)]
        return [label for rule in self.rules for label in child_labels(rule.parent or "", len(rule.centres))]

    def assign(
        self, values: np.ndarray, parents: Labels | None, progress: Progress = SILENT
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Each row's number among the `labels`, or 0, and any memberships. `values` has a column for each variable."""
        rows = np.flatnonzero(~np.isnan(values).any(axis=1))
        with np.errstate(over="ignore", invalid="ignore"):
            x = self.transform.points(values[rows]).x
        if not (np.abs(x) < 1e150).all():
            raise GeomatchError(f"Some values are enormous beside those that {self.name} was made from.")
        numbers = np.zeros(len(values), np.int32)
        u = None
        first = 1
        for position, rule in enumerate(self.rules):
            ruled = np.ones(len(rows), bool) if parents is None else parents.codes[rows] == parents.find(rule.parent)
            if ruled.any():
                codes, shares = rule.assign(x[ruled], progress.step(position, len(self.rules)))
                numbers[rows[ruled]] = first + codes
                if shares is not None and parents is None:
                    u = np.full((len(values), shares.shape[1]), np.nan)
                    u[rows] = shares
            first += len(rule.centres)
        return numbers, u
