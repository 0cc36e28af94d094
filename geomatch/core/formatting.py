"""Numbers and text as people read them."""

import math
from collections.abc import Mapping

UNDEFINED = "–"


def number(value: float) -> str:
    """Four significant digits, and all of a large number's whole part."""
    if math.isnan(value):
        return UNDEFINED
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def decimals(value: float, places: int = 3) -> str:
    """A number with so many decimal places, or a dash where it is undefined."""
    return UNDEFINED if math.isnan(value) else f"{value:z.{places}f}"


def sums_of_squares(figures: Mapping[str, float]) -> str:
    """The fit of a run in a line. One without variables has none."""
    if not figures:
        return "Made by shape alone"
    parts = ", ".join(f"{key.upper()} {number(figures[key])}" for key in ("tss", "wss", "bss"))
    original = figures.get("bss_tss_original")
    on_variables = "" if original is None else f" on the components, and {decimals(original)} on the variables"
    return f"BSS/TSS {decimals(figures['bss_tss'])} ({parts}){on_variables}"


def short(value: float) -> str:
    """At most five or six characters, for the cell of a chart."""
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size * 0.9995, 1e4):
            return f"{value / size:.3g}{suffix}"
    return UNDEFINED if math.isnan(value) else f"{value:.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def stepped(value: float, step: float, brief: bool = False) -> str:
    """With the decimals of `step`, a power of ten. If `brief`, in thousands or more where the step is that coarse."""
    if math.isnan(value):
        return UNDEFINED
    if not 1e-7 < step < 1e15:
        return f"{value:.3g}"
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if brief and step >= size / 10:
            return stepped(value / size, step / size) + suffix
    comma = "," if abs(value) >= 1e4 or not brief else ""
    return f"{value:z{comma}.{max(-round(math.log10(step)), 0)}f}"


def printable(text: object) -> str:
    """The text on one line, with a space for each character that cannot be printed."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def heading_of(name: str, longest: int = 24) -> str:
    """A cluster's name, cut short to head a column of numbers. A table nearby has it in full."""
    return name if len(name) <= longest else f"{name[: longest - 1].rstrip(' ,')}…"
