"""Running a method over a range of k or of compactness."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Unpack

import pandas as pd

from geomatch.analysis.curves import Curves, Point, Series
from geomatch.analysis.tradeoff import SweepPoint, Tradeoff
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import MAPS, Ks, Option, SavingOptions
from geomatch.api.settings import Method, SweepSettings, Variables, indicators_in, needs_shapes, settings_in
from geomatch.api.source import Data
from geomatch.clustering.methods.fcm import FuzzyCMeans
from geomatch.clustering.registry import method_named
from geomatch.core.errors import GeomatchError
from geomatch.results.sweep import CompactnessResult, SweepResult
from geomatch.steps.requests import sweep_step

SweptK = Annotated[Ks, Option("2..9", "The range of k. Default: 2..9.")]


class SweepOptions(SweepSettings, SavingOptions, total=False):
    """What `sweep` takes by keyword."""


@verb("sweep", without=MAPS | {"start"})
def sweep(
    data: Data | None = None,
    method: Method = "kmeans",
    variables: Variables = (),
    k: SweptK = None,
    **options: Unpack[SweepOptions],
) -> pd.DataFrame:
    """Validity over a range of k, or fit and shape over `compactness="0..1"`.

    There is a row for each k and, for `fcm`, each of a list of fuzzifiers. `attrs["best"]` has what each index prefers.
    `robustness`, a number of reruns or True for 20, adds each k's mean ARI with its reruns, and that of `noise`.
    """
    call = Call(data, options, named=indicators_in(options), geometry=needs_shapes(method))
    result = swept(call, {**settings_in(options), "method": method, "variables": variables, "k": k})
    call.finish(result)
    return _as_frame(result)


def swept(call: Call, settings: Mapping[str, object]) -> SweepResult | CompactnessResult:
    """Run the sweep that these settings ask for."""
    step = sweep_step(call.document, settings)
    (entry,) = call.do(step)
    return step.result(call.document, entry)


def _as_frame(result: SweepResult | CompactnessResult) -> pd.DataFrame:
    if isinstance(result, CompactnessResult):
        frame = pd.DataFrame(map(asdict, result.tradeoff.points)).set_index("compactness").astype({"ipq": float})
        frame.attrs = {"title": result.tradeoff.title, "notes": list(result.notes), "method": result.method}
        return frame
    curves = result.curves
    frame = pd.DataFrame(curves.records()).set_index([*curves.series[0].settings, "k"])
    frame.attrs = {"best": curves.verdicts(), "notes": list(result.notes), "method": curves.method.kind}
    return frame


def result_in(frame: pd.DataFrame) -> SweepResult | CompactnessResult:
    """The sweep in what `sweep` returned, or in some of its rows."""
    notes = frame.attrs.get("notes", [])
    if frame.index.name == "compactness":
        rows = frame[["k", "bss_tss", "join_count_ratio", "ipq"]].itertuples()
        points = (SweepPoint(value, k, fit, ratio, None if pd.isna(ipq) else ipq) for value, k, fit, ratio, ipq in rows)
        tradeoff = Tradeoff(frame.attrs.get("title", "Regions"), tuple(points))
        return CompactnessResult(frame.attrs.get("method", ""), tradeoff, notes)
    if "method" not in frame.attrs or "k" not in frame.index.names or frame.empty:
        raise GeomatchError("That frame is no result of a sweep. To run one on it, give `method=` and `variables=`.")
    frame = frame.sort_index()
    if "fuzzifier" not in frame.index.names:
        return SweepResult(Curves((Series(method_named(frame.attrs["method"])(), _points(frame)),)), notes)
    groups = frame.groupby(level="fuzzifier")
    series = (Series(FuzzyCMeans(fuzzifier=fuzzifier), _points(rows)) for fuzzifier, rows in groups)
    return SweepResult(Curves(tuple(series)), notes)


def _points(rows: pd.DataFrame) -> tuple[Point, ...]:
    ks = rows.index.get_level_values("k")
    return tuple(Point(k, values, {}, {}) for k, values in zip(ks, rows.to_dict("records"), strict=True))
