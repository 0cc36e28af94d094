"""The measures of one clustering, overall and by cluster, and of several side by side."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from geomatch.analysis.sums import FROM_THE_MEAN
from geomatch.analysis.validation import MEASURES, Validation, overall_keys
from geomatch.core.tables import Field, Result, Table, label_field

# What most choices between clusterings rest on. The window folds the other measures away.
DECIDING = ("k", "size", "bss_tss", "sil", "parts", "join_count_ratio", "ipq")
FOR_FUZZY = ("pc", "esil", "gsil")


def says_something(validation: Validation, key: str) -> bool:
    """Of a crisp clustering, PC is always 1, and eSil and gSil repeat Sil."""
    is_crisp = validation.scores.overall.get("pc", 1) == 1
    return not (is_crisp and key.removesuffix("_se") in FOR_FUZZY)


def deciding_first(keys: Iterable[str], only: bool = False) -> list[str]:
    """These measures with the deciding ones in front, or `only` those."""
    keys = list(keys)
    deciding = [key for key in DECIDING if key in keys]
    return deciding if only else list(dict.fromkeys([*deciding, *keys]))


@dataclass(frozen=True)
class ValidityResult(Result):
    validation: Validation

    def tables(self) -> list[Table]:
        validation = self.validation
        keys = overall_keys([validation])
        fields = self._overall_fields(keys)
        if validation.scores.errors:
            fields.append(Field("Standard error", [validation.scores.errors.get(key) for key in keys]))
        fields.append(Field("Reading", [validation.remark(key) or MEASURES[key].direction for key in keys], words=True))
        return [Table("overall", fields, self._title()), self.cluster_table()]

    def cluster_table(self) -> Table:
        """Every measure of each cluster, and the sums that its constraints bound."""
        return Table("clusters", [*self.cluster_fields(list(self.validation.cluster_columns())), *self.sum_fields()])

    def text(self) -> list[str | Table]:
        validation = self.validation
        keys = [key for key in overall_keys([validation]) if says_something(validation, key)]
        directions = Field("", [MEASURES[key].direction for key in keys])
        blocks: list[str | Table] = [self._title(), Table("overall", [*self._overall_fields(keys), directions])]
        blocks += [f"{MEASURES[key].title}: {validation.remark(key)}" for key in keys if validation.remark(key)]
        telling = [key for key in validation.cluster_columns() if says_something(validation, key)]
        brief = [key for key in telling if not key.endswith("_std")]
        blocks += ["", Table("clusters", self.cluster_fields(brief))]
        if validation.sums:
            blocks += ["", Table("sums", [*self.cluster_fields([]), *self.sum_fields()]), FROM_THE_MEAN]
        return blocks

    def facts(self) -> dict[str, object]:
        validation = self.validation
        return {
            "indicator": validation.name,
            "overall": validation.scores.overall,
            "clusters": validation.cluster_records(),
            "judged_on": validation.basis,
            "undefined": validation.scores.undefined,
            "standard_errors": validation.scores.errors,
        }

    def _title(self) -> str:
        return f"{self.validation.title} is judged on {self.validation.basis}. {self.validation.note}".rstrip()

    def _overall_fields(self, keys: list[str]) -> list[Field]:
        validation = self.validation
        values = [validation.scores.overall[key] for key in keys]
        return [
            label_field("Measure", [MEASURES[key].title for key in keys]),
            Field(validation.title, values, [validation.text(key) for key in keys]),
        ]

    def cluster_fields(self, keys: list[str]) -> list[Field]:
        """The clusters' labels, and then these measures of each."""
        validation = self.validation
        texts = validation.cluster_columns()
        measures = [Field(MEASURES[key].title, validation.scores.clusters[key].tolist(), texts[key]) for key in keys]
        return [label_field("Cluster", validation.cluster_names), *measures]

    def sum_fields(self) -> list[Field]:
        """The sums that its constraints bound, for each cluster."""
        return [
            Field(sums.heading(self.validation.label_of), sums.values, sums.cells()) for sums in self.validation.sums
        ]


@dataclass(frozen=True)
class JointValidityResult(Result):
    """Several clusterings side by side."""

    validations: Sequence[Validation]

    def tables(self) -> list[Table]:
        """A row for each clustering, and then the table of each one's clusters."""
        validations = self.validations
        fields = [label_field("Clustering", [validation.title for validation in validations])]
        for key in overall_keys(validations):
            fields.append(self.measure_field(key))
            if any(key in validation.scores.errors for validation in validations):
                errors = [validation.scores.errors.get(key) for validation in validations]
                fields.append(Field(f"{MEASURES[key].title}, standard error", errors))
        if any(validation.fuzzifier for validation in validations):
            fields.append(Field("Fuzzifier", [validation.fuzzifier for validation in validations]))
        fields.append(Field("Judged on", [validation.basis for validation in validations], words=True))
        tables = [Table("validity", fields)]
        for validation in validations:
            tables.append(ValidityResult(validation).cluster_table().under(validation.name))
        return tables

    def measure_field(self, key: str) -> Field:
        """One overall measure of each clustering."""
        values = [validation.scores.overall.get(key, math.nan) for validation in self.validations]
        return Field(MEASURES[key].title, values, [validation.text(key) for validation in self.validations])
