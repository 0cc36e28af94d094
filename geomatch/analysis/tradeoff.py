"""What shape costs: the fit of regions at several values of compactness, which the document keeps."""

from dataclasses import dataclass

from geomatch.document.history import Finding


@dataclass(frozen=True)
class SweepPoint:
    """The regions that were found at one compactness. `ipq` is their mean, and None without polygons."""

    compactness: float
    k: int
    bss_tss: float
    join_count_ratio: float
    ipq: float | None = None


@dataclass(frozen=True)
class Tradeoff(Finding):
    """By rising compactness, for a method with this `title`."""

    kind = "tradeoff"

    title: str
    points: tuple[SweepPoint, ...]

    def __post_init__(self) -> None:
        if not self.points:
            raise ValueError("a sweep over compactness has no points")
