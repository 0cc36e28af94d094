"""Choosing what clusterings are judged on."""

from dataclasses import dataclass

from geomatch.core.errors import listed
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.recipe import Recipe, Scaling
from geomatch.steps.base import Made, Step


@dataclass(frozen=True)
class JudgeOn(Step):
    """Judge every clustering on these `variables`, scaled by `standardize`. With none, each is judged on its own."""

    kind = "judge_on"
    is_quick = True
    sets = "common"
    loose_fields = ("variables",)

    variables: tuple[ColumnId, ...] = ()
    standardize: Scaling = "z"

    def title(self, name_of: NameOf) -> str:
        return f"Judge on {listed(map(name_of, self.variables), 4) or 'own variables'}"

    def settings_in_words(self, name_of: NameOf) -> dict[str, str]:
        return {"standardize": Recipe((), self.standardize).describe(name_of).capitalize()}

    def run(self, document: Document, progress: Progress) -> Made:
        for variable in self.variables:
            document.numbers(variable)
        common = Recipe(self.variables, self.standardize) if self.variables else None
        return Made(edit=lambda document: document.having(common=common))
