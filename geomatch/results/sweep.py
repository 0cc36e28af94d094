"""The indices over a range of k, and the fit and shape over a range of compactness."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from geomatch.analysis.curves import Curves, Point
from geomatch.analysis.tradeoff import Tradeoff
from geomatch.analysis.validation import MEASURES, overall_text
from geomatch.core.formatting import decimals
from geomatch.core.tables import Field, Result, Table, label_field

_VERDICTS = {"best": "best at k = {}", "elbow": "elbow at k = {}"}
_NO_OPTIMUM = "no optimum, since the best value is at the end of the range (k = {})"


@dataclass(frozen=True)
class SweepResult(Result):
    curves: Curves
    notes: Sequence[str] = ()

    def tables(self) -> list[Table]:
        curves = self.curves
        points = [point for series in curves.series for point in series.points]
        fields = []
        if curves.series[0].settings:
            fuzzifiers = [series.method.centre_power for series in curves.series for _ in series.points]
            fields.append(Field("Fuzzifier", fuzzifiers))
        fields.append(label_field("k", [point.k for point in points]))
        for key in self._keys():
            fields.append(_index_field(MEASURES[key].title, key, points))
            if any(key in point.errors for point in points):
                errors = [point.errors.get(key) for point in points]
                fields.append(Field(f"{MEASURES[key].title}, standard error", errors))
        verdicts = curves.verdicts()
        best = [label_field("Index", [MEASURES[str(verdict["index"])].title for verdict in verdicts])]
        for key in (*curves.series[0].settings, "k", "verdict"):
            best.append(Field(key if key == "k" else key.capitalize(), [verdict[key] for verdict in verdicts]))
        return [Table("runs", fields, curves.method.title, " ".join(self.notes)), Table("best", best)]

    def text(self) -> list[str | Table]:
        curves = self.curves
        blocks: list[str | Table] = []
        for position, series in enumerate(curves.series):
            title = ", ".join(filter(None, [curves.method.title, series.title]))
            fields = [label_field("k", curves.ks)]
            fields += [_index_field(MEASURES[key].heading, key, series.points) for key in self._keys()]
            blocks += [f"{title} (↑ higher is better, ↓ lower is better)", Table("runs", fields)]
            blocks += [*self._verdict_lines(position), ""]
        return blocks

    def _verdict_lines(self, position: int) -> list[str]:
        """For the series at this position. Indices that say the same share a line."""
        curves = self.curves
        indices_by_verdict: dict[str, list[str]] = {}
        for key in curves.keys:
            if best := curves.bests(key)[position]:
                verdict = _VERDICTS.get(best.verdict, _NO_OPTIMUM).format(curves.ks[best.position])
            elif key == "robustness":
                verdict = "no k is clearly beyond noise"
            else:
                continue
            indices_by_verdict.setdefault(verdict, []).append(MEASURES[key].title)
        return [f"{', '.join(indices)}: {verdict}" for verdict, indices in indices_by_verdict.items()]

    def facts(self) -> dict[str, object]:
        curves = self.curves
        return {
            "method": curves.method.kind,
            "runs": curves.records(),
            "best": curves.verdicts(),
            "notes": list(self.notes),
        }

    def _keys(self) -> tuple[str, ...]:
        keys = self.curves.keys
        return (*keys, "noise") if "robustness" in keys else keys


def _index_field(heading: str, key: str, points: Sequence[Point]) -> Field:
    texts = ["collapsed" if point.collapsed else overall_text(point.scores, key) for point in points]
    return Field(heading, [point.values.get(key) for point in points], texts)


@dataclass(frozen=True)
class CompactnessResult(Result):
    """`method` is its name on the command line."""

    method: str
    tradeoff: Tradeoff
    notes: Sequence[str] = ()

    def tables(self) -> list[Table]:
        return [tradeoff_table(self.tradeoff)]

    def facts(self) -> dict[str, object]:
        return {"method": self.method, "runs": list(map(asdict, self.tradeoff.points)), "notes": list(self.notes)}


def tradeoff_table(tradeoff: Tradeoff) -> Table:
    """The fit and the shape at each compactness."""
    points = tradeoff.points
    fields = [
        Field("Compactness", [point.compactness for point in points], "{:g}".format),
        Field("Regions", [point.k for point in points]),
        Field("BSS/TSS", [point.bss_tss for point in points], decimals),
        Field("Join count ratio", [point.join_count_ratio for point in points], decimals),
        Field("Mean IPQ", [math.nan if point.ipq is None else point.ipq for point in points], decimals),
    ]
    return Table("runs", fields, f"{tradeoff.title} (higher is better)")
