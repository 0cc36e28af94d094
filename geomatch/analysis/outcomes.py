"""How much a clustering explains of variables that it was not made from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geomatch.analysis.chance import chances, outcome_chance, reading, verdict
from geomatch.analysis.nesting import lineage
from geomatch.analysis.profiles import Profile, profile
from geomatch.core.formatting import decimals
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.history import CarriedOver, Finding
from geomatch.document.state import Weighting
from geomatch.stats.chance import Level, NoChance
from geomatch.stats.profiles import r_squared


@dataclass(frozen=True, eq=False)
class Explained:
    """An outcome's R², and its chance `level` or the `reason` why it has none."""

    r2: float
    level: Level | None = None
    reason: str = ""

    def figures(self) -> dict[str, float]:
        """`r2`; `chance`, `low` and `high`, the mean and the 5% and 95% points of chance; and `p`."""
        level = self.level
        chance = (level.mean, level.low, level.high, level.p) if level else (np.nan,) * 4
        return dict(zip(("r2", "chance", "low", "high", "p"), (self.r2, *chance), strict=True))

    @property
    def text(self) -> str:
        """Such as `R² 0.412; chance gives 0.09, up to 0.24: beyond chance, p = 0.005`."""
        if self.level is None:
            return f"R² {decimals(self.r2)}. Not tested: {self.reason}"
        return f"R² {reading(self.level)}: {verdict(self.level)}"


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcomes' profile, and how much is explained of each, by name. `notes` qualify the chance levels.

    `allowance` says what those allow for, where there are any. The `hint` is for the author, and not for readers.
    """

    profile: Profile
    explained: dict[str, Explained]
    notes: list[str]
    allowance: str = ""
    likely_population: ColumnId | None = None
    hint: str = ""


@dataclass(frozen=True)
class OutcomeChoice(Finding):
    """The variables that the user took as outcomes, which the history keeps."""

    kind = "outcome_choice"

    variables: tuple[ColumnId, ...]


def chosen_outcomes(document: Document) -> list[ColumnId]:
    """The outcomes that were last chosen, as far as they are still there."""
    for entry in reversed(document.state.history):
        if isinstance(entry.outcome, OutcomeChoice):
            return list(filter(document.has, entry.outcome.variables))
        if isinstance(entry.outcome, CarriedOver):
            return list(filter(document.has, entry.outcome.outcomes))
    return []


def outcomes(
    document: Document,
    indicator: ColumnId,
    variables: Sequence[ColumnId],
    weight_by: Weighting | None = None,
    progress: Progress = SILENT,
) -> Outcomes:
    """Describe these variables by the indicator's clusters, and hold each one's R² against chance."""
    cluster_profile = profile(document, indicator, variables, weight_by, progress.part(0, 0.2))
    explained = {}
    for i, variable in enumerate(variables):
        part = progress.part(0.2, 1).step(i, len(variables))
        explained[document.name(variable)] = _explained(document, indicator, variable, weight_by, part)
    notes = list(
        dict.fromkeys(f"Not tested: {explanation.reason}" for explanation in explained.values() if explanation.reason)
    )
    if not any(explanation.level for explanation in explained.values()):
        return Outcomes(cluster_profile, explained, notes)
    drawn = chances(document, [indicator], weight_by)
    if not document.has_geometry:
        return Outcomes(cluster_profile, explained, [*notes, drawn.basis], "", drawn.likely_population, drawn.hint)
    return Outcomes(cluster_profile, explained, notes, drawn.allowance, drawn.likely_population, drawn.hint)


def inputs_of(document: Document, indicator: ColumnId) -> list[ColumnId]:
    """The variables that a clustering was made from, with those of any clustering that it divides."""
    recipes = (document.column(clustering).recipe for clustering in lineage(document, indicator))
    return [variable for recipe in recipes if recipe for variable in recipe.variables]


def is_used(document: Document, indicator: ColumnId, variable: ColumnId) -> bool:
    """Whether a clustering was made from the variable or from a form of it, or the variable from the clustering."""
    inputs = inputs_of(document, indicator)
    return variable in document.sources(inputs) or any(
        column in document.sources([variable]) for column in (indicator, *inputs)
    )


def _explained(
    document: Document, indicator: ColumnId, variable: ColumnId, weight_by: Weighting | None, progress: Progress
) -> Explained:
    labels = document.labels(indicator)
    name = document.label(variable)
    r2 = r_squared(document.numbers(variable), labels.codes, labels.k, document.row_weights(weight_by))
    if np.isnan(r2):
        return Explained(r2, reason=f"{name} does not vary among the clustered rows.")
    if is_used(document, indicator, variable):
        return Explained(
            r2,
            reason=f"{name} is not an independent outcome, because it and the clustering come from the same variables.",
        )
    try:
        return Explained(r2, outcome_chance(document, indicator, variable, r2, weight_by, progress))
    except NoChance as error:
        return Explained(r2, reason=str(error))
