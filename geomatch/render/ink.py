"""The colours of everything that is not data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ink:
    """The colours around the data. Shapes that are not selected fade towards `haze`."""

    paper: str
    haze: str
    text: str
    muted: str
    rule: str
    accent: str
    canvas: str


SELECTED = "#f57c14"
LIGHT = Ink("#ffffff", "#dce1e8", "#1f2630", "#5f6b7a", "#d5dae1", "#2563c9", "#eaeef4")
DARK = Ink("#23272e", "#30353d", "#e6e9ee", "#9aa5b3", "#3c434d", "#6ea8ff", "#1a1d22")


def mixed(a: str, b: str, share: float) -> str:
    """From a at 0 to b at 1."""
    return (
        "#"
        + bytes(
            round(x + (y - x) * share) for x, y in zip(bytes.fromhex(a[1:7]), bytes.fromhex(b[1:7]), strict=True)
        ).hex()
    )


def readable_on(colour: str) -> str:
    """The colour of text on this background."""
    red, green, blue = bytes.fromhex(colour[1:7])
    return "#14181e" if 0.299 * red + 0.587 * green + 0.114 * blue > 140 else "#ffffff"
