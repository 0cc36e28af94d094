"""How far every pair of clusterings agrees."""

from dataclasses import dataclass, replace
from itertools import combinations

from geomatch.analysis.comparison import Comparison
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.results.chance import BAND, HOW_TO_TEST, pair_fields
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES


@dataclass(frozen=True)
class AgreementResult(Result):
    comparison: Comparison

    def tables(self) -> list[Table]:
        matrices = [self.matrix_table(index) for index in self.comparison.matrices]
        levels = [self.chance_table(index) for index in self.comparison.matrices if self._has_chance(index)]
        return [Table.of("pairs", self.comparison.pairs()), *matrices, *levels]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The positions of each pair, in the order of the tables' rows."""
        return list(combinations(range(len(self.comparison.names)), 2))

    def matrix_table(self, index: str) -> Table:
        """One index of every pair."""
        comparison = self.comparison
        fields = [label_field("", comparison.titles)]
        for j, name in enumerate(comparison.titles):
            texts = [comparison.text(index, i, j) for i in range(len(comparison.names))]
            fields.append(Field(name, comparison.matrices[index][:, j].tolist(), texts))
        note = f"{comparison.reading(index)} {comparison.ceiling_note(index)}".strip()
        return Table(index, fields, comparison.title(index), note)

    def chance_table(self, index: str) -> Table:
        """Each pair's index beside its chance level."""
        comparison = self.comparison
        chances = comparison.chances
        assert chances
        fields = [
            label_field("Pair", [f"{comparison.titles[i]} and {comparison.titles[j]}" for i, j in self.pairs]),
            Field(comparison.title(index), [float(comparison.matrices[index][pair]) for pair in self.pairs], decimals),
            *pair_fields(index, [(comparison, i, j) for i, j in self.pairs]),
        ]
        return Table(f"{index} chance", fields, "Against chance", f"{chances.basis} {BAND} of {chances.draws:,} draws.")

    def text(self) -> list[str | Table]:
        comparison = self.comparison
        blocks: list[str | Table] = []
        for index in comparison.matrices:
            table = self.matrix_table(index)
            extremes = comparison.summary(index) if len(self.pairs) > 1 else []
            blocks += [f"{table.title}. {table.note}", table, *extremes, ""]
            blocks += self._against_chance(index)
        if tested := next(filter(self._has_chance, comparison.matrices), None):
            blocks.append(self.chance_table(tested).note)
        if comparison.chances is None and comparison.can_be_tested:
            blocks.append(HOW_TO_TEST)
        if typical := comparison.typical_title():
            blocks.append(f"Most typical: {typical}, which agrees best with the others on average.")
        if comparison.n.min() == comparison.n.max():
            return [*blocks, f"Every pair is compared on {comparison.n.max():,} rows."]
        counts = map(Field, comparison.titles, comparison.n.T.tolist())
        rows = Table("rows", [label_field("", comparison.titles), *counts])
        return [*blocks, "Rows on which each pair is compared:", rows]

    def _has_chance(self, index: str) -> bool:
        return self.comparison.chances is not None and index in CHANCE_INDICES

    def _against_chance(self, index: str) -> list[str | Table]:
        if not self._has_chance(index):
            return []
        table = self.chance_table(index)
        pair, observed, *others = table.fields
        return [replace(table, fields=[pair, replace(observed, heading=INDICES[index].title), *others]), ""]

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
        if comparison.reruns:
            summary["reruns"] = comparison.reruns_by_name()
        if comparison.chances:
            summary["verdicts"] = comparison.verdicts()
            summary["draws"] = comparison.chances.draws
            summary["chance_notes"] = comparison.chances.notes
        return summary
