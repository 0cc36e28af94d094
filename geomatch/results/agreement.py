"""How far every pair of clusterings agrees."""

from dataclasses import dataclass
from itertools import combinations

from geomatch.analysis.comparison import Comparison
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.stats.agreement import INDICES


@dataclass(frozen=True)
class AgreementResult(Result):
    comparison: Comparison

    def tables(self) -> list[Table]:
        matrices = [self.matrix_table(index) for index in self.comparison.matrices]
        return [Table.of("pairs", self.comparison.pairs()), *matrices]

    def matrix_table(self, index: str) -> Table:
        """One index of every pair."""
        comparison = self.comparison
        fields = [label_field("", comparison.names)]
        for j, name in enumerate(comparison.names):
            texts = [comparison.text(index, i, j) for i in range(len(comparison.names))]
            fields.append(Field(name, comparison.matrices[index][:, j].tolist(), texts))
        return Table(index, fields, comparison.title(index), comparison.reading(index))

    def text(self) -> list[str | Table]:
        comparison = self.comparison
        blocks: list[str | Table] = []
        for index in comparison.matrices:
            table = self.matrix_table(index)
            blocks += [f"{table.title}. {table.note}", table, *comparison.summary(index), ""]
            blocks += self._against_chance(index)
        if typical := comparison.most_typical():
            blocks.append(f"Most typical: {typical}")
        if comparison.n.min() == comparison.n.max():
            return [*blocks, f"Every pair is compared on {comparison.n.max():,} rows."]
        counts = map(Field, comparison.names, comparison.n.T.tolist())
        rows = Table("rows", [label_field("", comparison.names), *counts])
        return [*blocks, "Rows on which each pair is compared:", rows]

    def _against_chance(self, index: str) -> list[str | Table]:
        comparison = self.comparison
        pairs = []
        levels = []
        for i, j in combinations(range(len(comparison.names)), 2):
            if level := comparison.level(index, i, j):
                pairs.append(f"{comparison.names[i]} and {comparison.names[j]}")
                levels.append(level)
        if not comparison.chances or not levels:
            return []
        fields = [
            label_field("Pair", pairs),
            Field(INDICES[index].title, [level.observed for level in levels], decimals),
            Field("Chance", [level.mean for level in levels], decimals),
            Field("From", [level.low for level in levels], decimals),
            Field("To", [level.high for level in levels], decimals),
            Field("p", [level.p for level in levels], decimals),
            Field("", ["within chance" if level.is_within else "beyond chance" for level in levels]),
        ]
        basis = (
            f"{comparison.chances.basis} From and To are the 5% and 95% points of {comparison.chances.draws:,} draws."
        )
        return [basis, Table("chance", fields), ""]

    def facts(self) -> dict[str, object]:
        comparison = self.comparison
        levels = {"chance": comparison.chance_matrices()} if comparison.chances else {}
        return {"indicators": comparison.names, **comparison.tables(), **levels, **self.summary()}

    def summary(self) -> dict[str, object]:
        """The closest and farthest pair and the most typical clustering, by the first index."""
        comparison = self.comparison
        summary: dict[str, object] = {"closest": None, "farthest": None}
        for key, (a, b, _) in comparison.extremes(next(iter(comparison.matrices))).items():
            summary[key] = [a, b]
        summary["most_typical"] = comparison.most_typical()
        summary["weight_by"] = comparison.weight_by
        if comparison.chances:
            summary["draws"] = comparison.chances.draws
            summary["chance_notes"] = comparison.chances.notes
        return summary
