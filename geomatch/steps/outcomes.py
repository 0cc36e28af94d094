"""Choosing the outcomes."""

from dataclasses import dataclass

from geomatch.errors import listed
from geomatch.progress import Progress
from geomatch.records import ColumnId, NameOf
from geomatch.steps.base import Made, Step
from geomatch.workspace.document import Document
from geomatch.workspace.outcomes import OutcomeChoice


@dataclass(frozen=True)
class ChooseOutcomes(Step):
    """Take these `variables` as the outcomes, which profiles and the report hold against every clustering."""

    kind = "choose_outcomes"

    variables: tuple[ColumnId, ...] = ()

    def title(self, name_of: NameOf) -> str:
        return f"Take {listed(map(name_of, self.variables), 4) or 'no variables'} as outcomes"

    def run(self, document: Document, progress: Progress) -> Made:
        for variable in self.variables:
            document.numbers(variable)
        return Made(outcome=OutcomeChoice(self.variables))
