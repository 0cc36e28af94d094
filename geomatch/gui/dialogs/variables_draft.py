"""What the Variables sheet holds until OK, and the steps that this comes to."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, Self

from geomatch.analysis.outcomes import chosen_outcomes
from geomatch.core.names import free_name, is_taken
from geomatch.core.records import ColumnId
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.stats.missing import code_text
from geomatch.steps.base import Step
from geomatch.steps.delete import Delete
from geomatch.steps.geographies import MarkGeographies
from geomatch.steps.indicators import ChooseIndicators
from geomatch.steps.label import SetLabels
from geomatch.steps.missing import Missing, parsed_codes
from geomatch.steps.outcomes import ChooseOutcomes
from geomatch.steps.per_row import PerRow
from geomatch.steps.population import UsePopulation
from geomatch.steps.rename import Rename


class Part(Enum):
    """A column of the sheet, with its heading and its tooltip."""

    NAME = "Name", "What expressions, scripts and files call it. Only an added variable can be renamed"
    LABEL = "Label", "What people read in place of the name. Type one, or paste a column of them"
    VALUES = "Values", "A histogram of the numbers, or the sizes of the largest categories"
    CODES = (
        "Missing codes",
        "Numbers that stand for a missing value, such as -999. Add the word none if all others are real values",
    )
    INDICATOR = "Indicator", "A clustering, which is compared with the others"
    GEOGRAPHY = "Geography", "A reference geography, such as states. It is in Agreement only if it is an indicator too"
    OUTCOME = "Outcome", "A variable that the clusters were not made from, to see how much of it they explain"
    POPULATION = (
        "Population",
        ("The number of people in each row, which chance levels allow for. It does not weight the rows"),
    )
    PER_ROW = (
        "Per row",
        "A join or an overlay repeated this value on several rows. "
        "Tick it if it applies in full to each row, so that it can be added up",
    )


class Codes(NamedTuple):
    """A column's codes for a missing value. Where they are `complete`, every other value is a true one."""

    numbers: tuple[float, ...] = ()
    complete: bool = False

    @classmethod
    def of(cls, column: Column) -> Self:
        """Those that the user has set."""
        return cls() if column.missing is None else cls(column.missing, bool(column.vouched))

    @classmethod
    def parsed(cls, text: str) -> Self:
        """From numbers with commas, among which `none` makes them complete."""
        codes = parsed_codes(text.strip(" ,") or "none")
        return cls(tuple(dict.fromkeys(code for code in codes if code is not None)), None in codes)

    @property
    def text(self) -> str:
        return ", ".join([*map(code_text, self.numbers), *(["none"] if self.complete else [])])


@dataclass
class Draft:
    """`roles` has the columns that are ticked in each part, as the keys of a dictionary, which keeps their order."""

    names: dict[ColumnId, str]
    labels: dict[ColumnId, str]
    codes: dict[ColumnId, Codes]
    roles: dict[Part, dict[ColumnId, None]]
    deleted: dict[ColumnId, None] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Document) -> Self:
        """With everything as the document has it."""
        columns = document.columns
        state = document.state
        roles = {
            Part.INDICATOR: state.indicators,
            Part.GEOGRAPHY: state.geographies,
            Part.OUTCOME: tuple(chosen_outcomes(document)),
            Part.POPULATION: (state.population,) if state.population else (),
            Part.PER_ROW: tuple(key for key, column in columns.items() if column.per_row),
        }
        return cls(
            names={key: column.name for key, column in columns.items()},
            labels={key: column.label or "" for key, column in columns.items()},
            codes={key: Codes.of(column) for key, column in columns.items()},
            roles={part: dict.fromkeys(ticked) for part, ticked in roles.items()},
        )

    def tick(self, part: Part, column: ColumnId, ticked: bool) -> None:
        """There is one population, and a new geography is no indicator until it is ticked as one again."""
        if not ticked:
            self.roles[part].pop(column, None)
            return
        if part is Part.POPULATION:
            self.roles[part].clear()
        if part is Part.GEOGRAPHY and column not in self.roles[part]:
            self.roles[Part.INDICATOR].pop(column, None)
        self.roles[part][column] = None

    def having(self, part: Part) -> tuple[ColumnId, ...]:
        """The columns that have a role, and are not to be deleted."""
        return tuple(column for column in self.roles[part] if column not in self.deleted)

    def steps(self, before: "Draft") -> list[Step]:
        """What leads from `before` to this. Codes and repeated values are settled before a role needs the numbers."""
        steps: list[Step] = [*self.code_steps(before)]
        if holding := tuple(key for key in self.having(Part.PER_ROW) if key not in before.roles[Part.PER_ROW]):
            steps.append(PerRow(holding))
        if labels := self.new_labels(before):
            steps.append(SetLabels(labels))
        indicators = tuple(key for key in before.roles[Part.INDICATOR] if key not in self.deleted)
        if self._differs(before, Part.GEOGRAPHY):
            marking = self.geography_step()
            steps.append(marking)
            indicators = tuple(key for key in indicators if key not in marking.columns)
            indicators += marking.columns if marking.compare else ()
        if set(indicators) != set(self.having(Part.INDICATOR)):
            steps.append(ChooseIndicators(self.having(Part.INDICATOR)))
        if self._differs(before, Part.POPULATION):
            steps.append(self.population_step())
        steps += map(Delete, self.deleted)
        if lapsed := tuple(
            key for key in before.roles[Part.PER_ROW] if key not in self.roles[Part.PER_ROW] | self.deleted
        ):
            steps.append(PerRow(lapsed, holds=False))
        steps += self._renames(before)
        if self._differs(before, Part.OUTCOME):
            steps.append(ChooseOutcomes(self.having(Part.OUTCOME)))
        return steps

    def new_labels(self, before: "Draft") -> dict[ColumnId, str]:
        """Those that differ from `before`."""
        return {
            key: text for key, text in self.labels.items() if text != before.labels[key] and key not in self.deleted
        }

    def code_steps(self, before: "Draft") -> list[Missing]:
        """One step for all the columns that get the same codes."""
        alike: dict[Codes, list[ColumnId]] = {}
        for column, codes in self.codes.items():
            if codes != before.codes[column] and column not in self.deleted:
                alike.setdefault(codes, []).append(column)
        return [Missing(tuple(columns), *codes) for codes, columns in alike.items()]

    def geography_step(self) -> MarkGeographies:
        """They are compared if all of them are indicators too."""
        columns = self.having(Part.GEOGRAPHY)
        return MarkGeographies(columns, bool(columns) and all(key in self.roles[Part.INDICATOR] for key in columns))

    def population_step(self) -> UsePopulation:
        return UsePopulation(next(iter(self.having(Part.POPULATION)), None))

    def _differs(self, before: "Draft", part: Part) -> bool:
        return set(self.having(part)) != before.roles[part].keys() - self.deleted.keys()

    def _renames(self, before: "Draft") -> list[Rename]:
        """A variable whose old name another is to get steps aside first, so that two can exchange their names."""
        new = {key: name for key, name in self.names.items() if name != before.names[key] and key not in self.deleted}
        renames: list[Rename] = []
        for column in new:
            if is_taken(before.names[column], [name for key, name in new.items() if key is not column]):
                taken = [*before.names.values(), *new.values(), *(rename.to for rename in renames)]
                renames.append(Rename(column, free_name(before.names[column], taken)))
        return renames + [Rename(column, name) for column, name in new.items()]
