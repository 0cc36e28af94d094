"""The curves of a sweep, which the document keeps."""

from dataclasses import dataclass

import numpy as np

from geomatch.analysis.validation import MEASURES
from geomatch.clustering.method import Method
from geomatch.document.history import Finding
from geomatch.stats import optima
from geomatch.stats.validity import Scores

INDICES = ("bss_tss", "pc", "xb", "fhv", "pbm", "sil", "esil", "gsil")


@dataclass(frozen=True)
class Point:
    """The indices at one k, the reasons for those that are undefined, and the standard errors of estimates.

    Where it was rerun, the values include its `robustness`, that of `noise`, and `beyond_noise` as 1 or 0. A fuzzy run
    whose centres `collapsed` has no values.
    """

    k: int
    values: dict[str, float]
    undefined: dict[str, str]
    errors: dict[str, float]
    collapsed: bool = False

    @property
    def scores(self) -> Scores:
        return Scores(dict.fromkeys(INDICES, np.nan) | self.values, self.undefined, self.errors)


@dataclass(frozen=True)
class Series:
    """One method, with all its parameters, at each k."""

    method: Method
    points: tuple[Point, ...]

    @property
    def settings(self) -> dict[str, float]:
        """What tells it from the other series of its sweep."""
        return {"fuzzifier": self.method.centre_power} if "fuzzifier" in self.method.parameters() else {}

    @property
    def title(self) -> str:
        return f"m = {self.method.centre_power:g}" if self.settings else ""


@dataclass(frozen=True)
class Curves(Finding):
    """A series for each fuzzifier, or a single one."""

    kind = "curves"

    series: tuple[Series, ...]

    def __post_init__(self) -> None:
        if len({len(series.points) for series in self.series}) != 1 or not self.series[0].points:
            raise ValueError("the curves of a sweep are uneven")

    @property
    def method(self) -> Method:
        return self.series[0].method

    @property
    def ks(self) -> list[int]:
        return [point.k for point in self.series[0].points]

    @property
    def keys(self) -> tuple[str, ...]:
        """What is worth plotting. On a crisp partition PC is 1, and eSil and gSil equal Sil."""
        keys = INDICES[1:] if self.method.gives_memberships else ("bss_tss", "sil", "xb", "fhv", "pbm")
        return (*keys, "robustness") if np.isfinite(self.curve("robustness")).any() else keys

    def curve(self, key: str) -> np.ndarray:
        """One index, as series by values of k."""
        return np.array([[point.values.get(key, np.nan) for point in series.points] for series in self.series])

    def bests(self, key: str) -> list[optima.Best | None]:
        """The k that an index prefers, in each series."""
        if key == "bss_tss":
            return [optima.elbow(np.array(self.ks), row) for row in self.curve(key)]
        if key == "robustness":
            lasting = np.where(self.curve("beyond_noise") == 1, self.curve(key), -np.inf)
            return [optima.Best(int(row.argmax()), "best") if np.isfinite(row).any() else None for row in lasting]
        return [optima.best(row, MEASURES[key].better) for row in self.curve(key)]

    def records(self) -> list[dict[str, float]]:
        """A row for each run."""
        return [
            {**series.settings, "k": point.k, **point.scores.overall}
            | {f"{key}_se": error for key, error in point.errors.items()}
            | ({"collapsed": point.collapsed} if series.settings else {})
            for series in self.series
            for point in series.points
        ]

    def verdicts(self) -> list[dict[str, object]]:
        """A row for each index and series that has a best k."""
        return [
            {**series.settings, "index": key, "k": self.ks[best.position], "verdict": best.verdict}
            for key in self.keys
            for series, best in zip(self.series, self.bests(key), strict=True)
            if best
        ]
