"""What has been done to a document. The steps themselves are in `geomatch.steps`."""

from dataclasses import dataclass, field

from geomatch.records import ColumnId, Tagged


class StepRecord(Tagged):
    """A step as data."""


class Outcome(Tagged):
    """What a step found, beside any columns, that is worth keeping: a run's summary, or a sweep's curves."""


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
    outcome: Outcome | None = None

    def name(self, column: ColumnId) -> str:
        """What a column was called at the time."""
        return self.names.get(column, "(deleted)")
