"""What has been done to a document. The steps themselves are in `geomatch.steps`."""

from dataclasses import dataclass, field

from geomatch.core.errors import listed
from geomatch.core.records import ColumnId, NameOf, Tagged


class StepRecord(Tagged):
    """A step as data."""


class Finding(Tagged):
    """What a step found, beside any columns, that is worth keeping: a run's summary, or a sweep's curves."""


@dataclass(frozen=True)
class CarriedOver(Finding):
    """What the histories of an overlay's layers knew of their columns, said of the columns of the pieces.

    `sources` has what a column was made from, and `describing` the variables that were chosen for its profile.
    """

    kind = "carried_over"

    sources: dict[ColumnId, tuple[ColumnId, ...]] = field(default_factory=dict)
    describing: dict[ColumnId, tuple[ColumnId, ...]] = field(default_factory=dict)
    outcomes: tuple[ColumnId, ...] = ()


@dataclass(frozen=True)
class Outdated:
    """Why a step's result no longer fits the data: another program has `edited` these columns, or changed the rows.

    Or it was `left_behind` when an earlier step was changed, since it could not run again.
    """

    edited: tuple[ColumnId, ...] = ()
    other_rows: bool = False
    left_behind: bool | None = None

    def concerns_inputs(self, made: tuple[ColumnId, ...]) -> bool:
        """Whether what the step took has changed, and not just the variables that it `made`."""
        return self.other_rows or bool(self.left_behind) or any(column not in made for column in self.edited)

    def reason(self, name_of: NameOf) -> str:
        """In a sentence."""
        if self.left_behind:
            return "Made from earlier values: a step before it has changed, and it could not run again."
        what = "the rows" if self.other_rows else listed(map(name_of, self.edited), 4)
        return f"Out of date: another program has changed {what} since."


@dataclass(frozen=True, eq=False)
class Entry:
    """One step of the history, and the `version` of geomatch that ran it.

    `names` holds what the columns that it took and `made` were called at the time.
    """

    step: StepRecord
    version: str
    made: tuple[ColumnId, ...] = ()
    names: dict[ColumnId, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    outcome: Finding | None = None
    outdated: Outdated | None = None

    def name(self, column: ColumnId) -> str:
        """What a column was called at the time."""
        return self.names.get(column, "(deleted)")

    def caveats(self, name_of: NameOf) -> list[str]:
        """What must be said wherever its result is shown."""
        return [self.outdated.reason(name_of)] if self.outdated else []
