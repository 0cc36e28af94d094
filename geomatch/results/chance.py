"""What chance gives."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from geomatch.analysis.comparison import Comparison
from geomatch.analysis.standing import BEYOND, UNTESTED, standing
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table
from geomatch.stats.chance import Level

BAND = "From and To are the 5th and 95th percentiles"
NONE_TESTED = "Not tested against chance."
HOW_TO_TEST = f"{NONE_TESTED} Give --chance for that, or chance=True in Python."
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


def pair_fields(index: str, pairs: Sequence[tuple[Comparison, int, int]]) -> list[Field]:
    """The `level_fields` of some pairs. A reading by ARI or NID also says where the other of the two differs."""
    levels = [comparison.level(index, i, j) for comparison, i, j in pairs]
    *figures, reading = level_fields(levels, [comparison.reason(i, j) for comparison, i, j in pairs])
    readings = [
        _with_dissent(text, index) if comparison.conflict(i, j) else text
        for text, (comparison, i, j) in zip(reading.values, pairs, strict=True)
    ]
    return [*figures, replace(reading, values=readings)]


def _with_dissent(reading: str, index: str) -> str:
    other = {"ari": "NID", "nid": "ARI"}.get(index)
    if other is None:
        return reading
    return f"{reading}, but not by {other}" if reading == BEYOND else f"{reading}, but beyond it by {other}"


def _reading(level: Level | None, reason: str) -> str:
    return f"{UNTESTED}: {reason}" if level is None and reason else standing(level)
