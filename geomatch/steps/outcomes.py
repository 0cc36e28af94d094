"""Choosing the outcomes."""

from dataclasses import dataclass

from geomatch.analysis.outcomes import OutcomeChoice
from geomatch.core.errors import listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class ChooseOutcomes(Step):
    """Take these `variables` as the outcomes, which profiles and the report hold against every clustering."""

    kind = "choose_outcomes"
    is_quick = True
    loose_fields = ("variables",)

    variables: tuple[ColumnId, ...] = ()

    def title(self, name_of: NameOf) -> str:
        role = "the outcome" if len(self.variables) == 1 else "outcomes"
        return f"Take {listed(map(name_of, self.variables), 4) or 'no variables'} as {role}"

    def run(self, document: Document, progress: Progress) -> Made:
        for variable in self.variables:
            document.numbers(variable)
        return Made(outcome=OutcomeChoice(self.variables))
