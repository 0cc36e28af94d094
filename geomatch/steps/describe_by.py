"""Choosing the variables that describe clusters."""

from dataclasses import dataclass

from geomatch.analysis.profiles import DescribingChoice
from geomatch.core.errors import listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class DescribeBy(Step):
    """Describe the clusters of an `indicator`, or else of every one, by these `variables`. No score changes.

    With no variables, clusters are described by those that they are judged on.
    """

    kind = "describe_by"
    is_quick = True
    loose_fields = ("variables",)

    variables: tuple[ColumnId, ...] = ()
    indicator: ColumnId | None = None

    def title(self, name_of: NameOf) -> str:
        subject = f"the clusters of {name_of(self.indicator)}" if self.indicator else "clusters"
        return f"Describe {subject} by {listed(map(name_of, self.variables), 4) or 'their own variables'}"

    def run(self, document: Document, progress: Progress) -> Made:
        if self.indicator:
            document.labels(self.indicator)
        for variable in self.variables:
            document.numbers(variable)
        return Made(outcome=DescribingChoice(self.variables, self.indicator))
