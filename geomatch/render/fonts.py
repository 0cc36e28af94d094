"""The fonts that draw a text in a figure."""

import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

FAMILY = "DejaVu Sans"
_UNKNOWN = "\N{REPLACEMENT CHARACTER}"


def lettered(text: str, size: float, bold: bool) -> tuple[str, font_manager.FontProperties]:
    """The text as it can be drawn, and its font of `size` points.

    A control character becomes a space, since SVG cannot hold it, and one that no installed font has becomes �.
    """
    characters = []
    families = [FAMILY]
    for character in text:
        if unicodedata.category(character) in ("Cc", "Zl", "Zp"):
            characters.append(" ")
        elif family := _family_with(character):
            characters.append(character)
            families.append(family)
        else:
            characters.append(_UNKNOWN)
    families = list(dict.fromkeys(families))
    weight = "bold" if bold and len(families) == 1 else "normal"  # fonts for other scripts often have no bold face
    return "".join(characters), font_manager.FontProperties(family=families, weight=weight, size=size)


def is_truetype(family: str) -> bool:
    """Whether a family from `lettered` has TrueType outlines, and not the PostScript ones of many OpenType fonts."""
    table = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family]))).get_sfnt_table(
        "maxp"
    )
    return table is not None and table["version"][0] == 1


@cache
def _family_with(character: str) -> str | None:
    if unicodedata.category(character) in ("Cs", "Cn"):
        return None
    if font_manager.get_font(font_manager.findfont(FAMILY)).get_char_index(ord(character)):
        return FAMILY
    for path in _installed():
        family, characters = _contents(path)
        if ord(character) in characters:
            _register(path)
            return family
    return None


@cache
def _installed() -> list[str]:
    """The system's font files, since matplotlib's own list is never renewed. TrueType and plain faces come first."""

    def rank(path: str) -> tuple[bool, bool, bool, str]:
        name = Path(path).name.lower()
        styled = any(word in name for word in ("bold", "italic", "oblique", "light", "thin", "black", "mono"))
        return not name.endswith(".ttf"), "serif" in name, styled, name

    return sorted(font_manager.findSystemFonts(), key=rank)


@cache
def _contents(path: str) -> tuple[str, frozenset[int]]:
    """A font's family and its characters. Fonts of bitmaps, such as coloured emoji, count as empty."""
    with suppress(OSError, RuntimeError):
        font = FT2Font(path)
        if font.scalable and "lastresort" not in font.family_name.replace(" ", "").lower():
            return font.family_name, frozenset(font.get_charmap())
    return "", frozenset()


@cache
def _register(path: str) -> None:
    font_manager.fontManager.addfont(path)
