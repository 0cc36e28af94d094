"""The three states in which a value can stand to chance."""

from geomatch.stats.chance import Level

BEYOND = "beyond chance"
WITHIN = "not distinguishable from chance"
UNTESTED = "not tested"


def standing(level: Level | None) -> str:
    """One of the three, in the words that are used everywhere."""
    if level is None:
        return UNTESTED
    return WITHIN if level.is_within else BEYOND
