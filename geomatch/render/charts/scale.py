"""An axis of numbers: its round ticks, and where a value lies on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geomatch.render.charts.drawing import LINE, Mark, Text, line, text_width
from geomatch.render.ink import Ink


@dataclass(frozen=True)
class Scale:
    """`low` lies at the pixel `start`, and `high` at `end`."""

    low: float
    high: float
    start: float
    end: float

    def at(self, value: np.ndarray | float) -> np.ndarray:
        """The pixel of a value. The middle, where the axis spans nothing."""
        span = self.high - self.low
        share = (np.asarray(value) - self.low) / span if span else np.asarray(value) * 0 + 0.5
        return np.asarray(self.start + share * (self.end - self.start))

    def ticks(self, apart: float) -> dict[float, str]:
        """Round values at least `apart` pixels from each other, with labels that tell them apart."""
        span = self.high - self.low
        if not math.isfinite(span):
            return {}
        if span <= 1e-13 * abs(self.high):
            return {self.low: f"{self.low:.4g}"}
        least = span * apart / max(abs(self.end - self.start), 1)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        first = math.ceil(self.low / step - 1e-9)
        last = math.floor(self.high / step + 1e-9)
        largest = max(abs(self.low), abs(self.high))
        if last > first:
            return {i * step: _label(i * step, step, largest) for i in range(first, last + 1)}
        step = 10.0 ** math.floor(math.log10(span) - 0.5)
        ends = math.ceil(self.low / step - 1e-9) * step, math.floor(self.high / step + 1e-9) * step
        return {value: _label(value, step, largest) for value in ends}

    @cached_property
    def _upright_ticks(self) -> dict[float, str]:
        return self.ticks(22)

    @property
    def label_width(self) -> float:
        """The room that the labels of an upright axis take."""
        return max(map(text_width, self._upright_ticks.values()), default=0) + 6

    def upright(self, left: float, right: float, ink: Ink) -> list[Mark]:
        """The ticks' labels before `left`, and their rules from there to `right`."""
        marks: list[Mark] = []
        for value, text in self._upright_ticks.items():
            y = float(self.at(value))
            width = self.label_width
            marks.append(line(left, y, right, y, ink.rule))
            marks.append(Text(left - width, y - LINE / 2, width - 4, LINE, text, ink.muted, "right"))
        return marks

    def level(self, top: float, bottom: float, ink: Ink) -> list[Mark]:
        """The ticks' rules from `top` to `bottom`, and their labels below, inside the axis's ends."""
        widest = max(map(text_width, self.ticks(30).values()), default=0)
        marks: list[Mark] = []
        free_from = -math.inf
        for value, text in self.ticks(max(1.5 * widest + 6, 30)).items():
            x = float(self.at(value))
            width = text_width(text)
            left = min(max(x - width / 2, self.start - 3), self.end + 3 - width)
            marks.append(line(x, top, x, bottom, ink.rule))
            if left >= free_from:
                marks.append(Text(left, bottom, width, LINE, text, ink.muted))
                free_from = left + width + 4
        return marks


def _label(value: float, step: float, largest: float) -> str:
    if not value:
        return "0"
    if not 1e-4 <= largest < 1e15:
        digits = math.floor(math.log10(largest)) - math.floor(math.log10(step) + 1e-9)
        return f"{value:.{max(digits, 0)}e}"
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if largest >= max(size, 1e4) and step >= size / 10:
            return f"{value / size:g}{suffix}"
    return f"{value:,.{max(-math.floor(math.log10(step) + 1e-9), 0)}f}"
