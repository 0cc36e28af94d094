"""How many hot spots each rule of significance marks, and how many of them chance would."""

from dataclasses import dataclass

from geomatch.core.errors import counted
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.history import Finding
from geomatch.document.state import weights_in_words
from geomatch.stats.hotspots import LABELS
from geomatch.stats.spot_words import RULES, Significance, Statistic

STATISTICS: dict[Statistic, str] = {"moran": "Local Moran", "gi": "Gi*"}
SHORT_RULES: dict[Significance, str] = {"fdr": "FDR", "0.05": "0.05"}


@dataclass(frozen=True)
class SpotCounts:
    """The rows of each label under one rule, and how many of those that are marked would be so by chance."""

    by_label: tuple[int, ...]
    by_chance: float

    @property
    def marked(self) -> int:
        return sum(self.by_label[:-1])


@dataclass(frozen=True)
class SpotsFound(Finding):
    """`counts` has those of each variable under each rule."""

    kind = "hotspots"

    counts: tuple[dict[Significance, SpotCounts], ...]
    draws: int
    weights: str


@dataclass(frozen=True)
class HotspotsResult(Result):
    """`names` are the indicators' and `variables` what they were made of. People read `titles` for the latter."""

    names: list[str]
    variables: list[str]
    titles: list[str]
    statistic: Statistic
    significance: Significance
    spots: SpotsFound

    def tables(self) -> list[Table]:
        fields = [label_field("Label", [*LABELS[self.statistic], "Marked", "Marked by chance"])]
        for title, by_rule in zip(self.titles, self.spots.counts, strict=True):
            for rule, rule_name in SHORT_RULES.items():
                counts = by_rule[rule]
                fields.append(
                    Field(f"{title}, {rule_name}", [*counts.by_label, counts.marked, round(counts.by_chance)])
                )
        weights = weights_in_words(self.spots.weights)
        title = f"{STATISTICS[self.statistic]} on {weights}, with {counted(self.spots.draws, 'draw')}"
        note = (
            f"The labels follow {'a ' if self.significance == 'fdr' else ''}{RULES[self.significance]}. With the "
            "false discovery rate (FDR), at most 5% of the marked rows are expected to be false positives.\nGeoDa's "
            "0.05 is one-sided, so it marks up to 10% of all rows even where there is no pattern."
        )
        return [Table("counts", fields, title, note)]

    def facts(self) -> dict[str, object]:
        indicators = [self._facts_of(index) for index in range(len(self.names))]
        return {
            **indicators[0],
            "statistic": self.statistic,
            "significance": self.significance,
            "draws": self.spots.draws,
            "weights": self.spots.weights,
            "indicators": indicators,
        }

    def _facts_of(self, index: int) -> dict[str, object]:
        rules = {
            rule: {
                "counts": dict(zip(LABELS[self.statistic], counts.by_label, strict=True)),
                "marked": counts.marked,
                "by_chance": counts.by_chance,
            }
            for rule, counts in self.spots.counts[index].items()
        }
        return {
            "name": self.names[index],
            "variable": self.variables[index],
            "counts": rules[self.significance]["counts"],
            "rules": rules,
        }
