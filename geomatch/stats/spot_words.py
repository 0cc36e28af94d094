"""The usual words for hot spots, however a program spells them."""

import re
from collections.abc import Sequence
from typing import Literal

Statistic = Literal["moran", "gi"]
Significance = Literal["fdr", "0.05"]
RULES: dict[Significance, str] = {"fdr": "5% false discovery rate", "0.05": "GeoDa's 0.05"}
NOT_SIGNIFICANT = "Not significant"
DEFAULT_NAMES = {"moran": "LISA", "gi": "GI"}
SPOT_KEYS = {
    "moran": "High-High is a high value among high neighbours (a hot spot), Low-High a low value among high ones, "
    "and so on.",
    "gi": "High is a hot spot: a place and its neighbours have high values together. Low is a cold spot.",
}
HOT_WORDS = "High-High", "High"
COLD_WORDS = "Low-Low", "Low"
SPOT_COLOURS = {
    "High-High": "#ff0000",
    "Low-Low": "#0000ff",
    "Low-High": "#9696ff",
    "High-Low": "#ff9696",
    "High": "#ff0000",
    "Low": "#0000ff",
    NOT_SIGNIFICANT: "#dcdcdc",
    "Undefined": "#464646",
    "Neighbourless": "#8c8c8c",
}
SPOT_ORDER = tuple(SPOT_COLOURS)
_SPELLINGS = {
    "High-High": ("highhigh", "hh"),
    "Low-Low": ("lowlow", "ll"),
    "Low-High": ("lowhigh", "lh"),
    "High-Low": ("highlow", "hl"),
    "High": ("high", "hotspot", "hot"),
    "Low": ("low", "coldspot", "cold"),
    NOT_SIGNIFICANT: ("notsignificant", "nonsignificant", "insignificant", "notsig", "nonsig", "ns"),
    "Undefined": ("undefined",),
    "Neighbourless": ("neighbourless", "neighborless", "isolated"),
}
_WORDS = {spelling: word for word, spellings in _SPELLINGS.items() for spelling in spellings}
_QUADRANTS = {"High-High", "Low-Low", "Low-High", "High-Low"}


def _letters(text: str) -> str:
    return re.sub(r"[\s._/–-]+", "", text.casefold())


def usual_word(text: str) -> str | None:
    """Such as `High-High` for `HH`. None for a label that is no word for a hot spot."""
    return _WORDS.get(_letters(text))


def statistic_of(texts: Sequence[str]) -> Statistic | None:
    """The statistic whose words these labels are. High and Low alone may be classes of anything, and HH a town."""
    words = set(map(usual_word, texts))
    if None in words or len(words) < len(texts) or (len(texts) == 1 and len(_letters(texts[0])) == 2):
        return None
    if words & {"High", "Low"}:
        is_tested = NOT_SIGNIFICANT in words or any(_letters(text).endswith("spot") for text in texts)
        return "gi" if is_tested and not words & _QUADRANTS else None
    return "moran" if words & {*_QUADRANTS, NOT_SIGNIFICANT} else None
