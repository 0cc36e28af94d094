"""How far each clustering agrees with one reference."""

from dataclasses import dataclass

from geomatch.analysis.comparison import SHUFFLED, SHUFFLED_TITLE
from geomatch.analysis.ranking import Ranking
from geomatch.analysis.standing import standing
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.results.chance import BAND, HOW_TO_TEST, pair_fields
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES

_SUFFIXES = {"mean": "chance", "low": "low", "high": "high", "p": "p"}


@dataclass(frozen=True)
class RankingResult(Result):
    ranking: Ranking

    def tables(self) -> list[Table]:
        """The ranking with all its figures, and then each index beside its chance level."""
        table = self._ranking_table()
        fields = list(table.fields)
        levels = [self._chance_table(index) for index in self._tested_indices()]
        for index, level_table in zip(self._tested_indices(), levels, strict=True):
            title = INDICES[index].title
            fields += [Field(f"{title}: {f.heading}", f.values, f.shown, f.words) for f in level_table.fields[2:]]
        return [Table(table.name, fields, table.title, table.note), *levels]

    def text(self) -> list[str | Table]:
        table = self._ranking_table()
        blocks: list[str | Table] = [f"{table.title}. {table.note}", table]
        level_tables = [self._chance_table(index) for index in self._tested_indices()]
        for levels in level_tables:
            blocks += ["", levels]
        if level_tables:
            blocks += ["", level_tables[0].note]
        if self.ranking.chances is None and self.ranking.first.can_be_tested:
            blocks.append(HOW_TO_TEST)
        return blocks

    def _tested_indices(self) -> list[str]:
        return [index for index in self.ranking.first.matrices if self.ranking.chances and index in CHANCE_INDICES]

    def _titles(self) -> Field:
        return label_field("Indicator", [pair.titles[1] for pair in self.ranking.pairs])

    def _ranking_table(self) -> Table:
        ranking = self.ranking
        pairs = ranking.pairs
        first = ranking.first
        fields = [self._titles()]
        for index in first.matrices:
            fields.append(Field(INDICES[index].title, ranking.values(index), [p.text(index, 0, 1) for p in pairs]))
        if shuffled := [float(pair.shuffled[0, 1]) for pair in pairs if pair.shuffled is not None]:
            fields.append(Field(SHUFFLED_TITLE, shuffled, decimals))
        fields.append(Field("Rows", [int(pair.n[0, 1]) for pair in pairs]))
        note = f"The closest by {INDICES[next(iter(first.matrices))].title} comes first."
        if first.columns[0] in first.reruns:
            note += f" The reference's mean ARI with its own reruns is {decimals(first.reruns[first.columns[0]])}."
        return Table("ranking", fields, f"Against {first.titles[0]}{first.weighted}", note)

    def _chance_table(self, index: str) -> Table:
        ranking = self.ranking
        chances = ranking.chances
        assert chances
        levels = pair_fields(index, [(pair, 0, 1) for pair in ranking.pairs])
        observed = Field(INDICES[index].title, ranking.values(index), decimals)
        note = f"{chances.basis} {BAND} of {chances.draws:,} draws."
        return Table(f"{index} chance", [self._titles(), observed, *levels], "Against chance", note)

    def records(self) -> list[dict[str, object]]:
        """A row for each clustering, under the keys of JSON and of Python."""
        records = []
        for pair in self.ranking.pairs:
            record: dict[str, object] = {"indicator": pair.names[1]}
            record |= {index: float(matrix[0, 1]) for index, matrix in pair.matrices.items()}
            if pair.shuffled is not None:
                record[SHUFFLED] = float(pair.shuffled[0, 1])
            for index, figures in pair.chance_matrices().items():
                record |= {f"{index}_{_SUFFIXES[key]}": float(matrix[0, 1]) for key, matrix in figures.items()}
                record[f"{index}_verdict"] = standing(pair.level(index, 0, 1))
            records.append(record | {"n": int(pair.n[0, 1])})
        return records

    def summary(self) -> dict[str, object]:
        """What holds for the whole ranking."""
        first = self.ranking.first
        summary: dict[str, object] = {"reference": first.names[0], "weight_by": first.weight_by}
        if reruns := {name: ari for pair in self.ranking.pairs for name, ari in pair.reruns_by_name().items()}:
            summary["reruns"] = reruns
        if chances := self.ranking.chances:
            summary |= {"draws": chances.draws, "chance_notes": chances.notes}
        return summary

    def facts(self) -> dict[str, object]:
        return {"ranking": self.records(), **self.summary()}
