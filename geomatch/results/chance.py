"""What chance gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from geomatch.analysis.standing import UNTESTED, standing
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table
from geomatch.stats.chance import Level

BAND = "From and To are the 5th and 95th percentiles"
NONE_TESTED = "Not tested against chance."
_FIGURES = {"mean": "Chance", "low": "From", "high": "To", "p": "p"}


@dataclass(frozen=True)
class ChanceResult(Result):
    """The draws behind one chance level. `title` says what was observed."""

    title: str
    level: Level

    def tables(self) -> list[Table]:
        observed = Field(self.title, [self.level.observed], decimals)
        return [
            Table("draws", [Field("Draw", self.level.draws.tolist(), decimals)], self.title),
            Table("chance", [observed, *level_fields([self.level], [""])], note=f"{BAND} of the draws."),
        ]


def level_fields(levels: Sequence[Level | None], reasons: Sequence[str]) -> list[Field]:
    """The figures of each level, and last its reading or the reason why there is none."""
    fields = [
        Field(heading, [getattr(level, figure, math.nan) for level in levels], decimals)
        for figure, heading in _FIGURES.items()
    ]
    return [*fields, Field("Reading", list(map(_reading, levels, reasons)), words=True)]


def _reading(level: Level | None, reason: str) -> str:
    return f"{UNTESTED}: {reason}" if level is None and reason else standing(level)
