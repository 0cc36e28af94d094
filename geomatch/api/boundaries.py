"""Other sets of boundaries: overlay, dissolve, and how far one clustering splits another."""

from collections.abc import Mapping
from typing import Unpack

import pandas as pd

from geomatch.api.document import Document
from geomatch.api.given import Data, Names, Options, Source, as_list, unwrapped, wants_area
from geomatch.api.save import Output, check_new_layer, read, save_result
from geomatch.api.source import load
from geomatch.stats.splitting import inhomogeneity
from geomatch.steps.base import Step
from geomatch.steps.dissolve import Dissolve
from geomatch.steps.missing import missing_steps
from geomatch.steps.overlay import Overlay, codes_of
from geomatch.steps.weigh import Weigh


def overlay(
    data: Data | None = None,
    other: Data | None = None,
    *,
    spread: Names | None = None,
    indicators: Names | None = None,
    weight_by: str | None = None,
    other_layer: str | None = None,
    other_encoding: str | None = None,
    other_crs: object = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> Document:
    """A document of the pieces that two polygon layers cut each other into, with the columns of both.

    It is weighted by area, or as `weight_by` says. `spread` names counts to divide among the pieces by area, and
    `indicators` the label columns. With `output`, it is saved there.
    """
    codes = _as_texts(options.pop("missing", None))
    source = load(data, **options)
    for step in missing_steps(source.document.whole, codes_of(source.document, codes)):
        source.do(step)
    keywords = {"other": unwrapped(other), "spread": spread, "indicators": indicators, "missing": codes}
    reading = {"layer": other_layer, "encoding": other_encoding, "crs": other_crs and str(other_crs)}
    _replace_rows(source, Overlay.from_keywords(source.document, keywords | reading), output, overwrite)
    _weigh(source, weight_by)
    if output is not None:
        save_result(source, output, overwrite)
    return Document(source)


def dissolve(
    data: Data | None = None,
    indicator: str = "",
    *,
    sum: Names = (),
    mean: Names = (),
    weight_by: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A GeoDataFrame with one valid shape for each cluster: its label, `name`, `size`, and `X_sum` and `Y_mean`.

    `weight_by` weights the means. With `output`, the regions are saved there, with the map's colours for QGIS.
    """
    source = load(data, named=[[indicator]], **options)
    _weigh(source, weight_by)
    find_all = source.document.find_all
    step = Dissolve(source.document.find(indicator), tuple(find_all(sum)), tuple(find_all(mean)))
    _replace_rows(source, step, output, overwrite)
    if output is not None:
        save_result(source, output, overwrite)
    return read(Document(source))


def _as_texts(missing: object) -> list[str]:
    if isinstance(missing, Mapping):
        return [f"{name}={code}" for name, codes in missing.items() for code in as_list(codes)]
    return [] if missing is None else list(map(str, as_list(missing)))


def _replace_rows(source: Source, step: Step, output: Output | None, overwrite: bool) -> None:
    """Apply a step that makes a new layer. What can be told of its `output` is told first."""
    if output is not None:
        check_new_layer(source.document, output, source.output_layer or "?", overwrite)
    source.do(step)


def _weigh(source: Source, weight_by: str | None) -> None:
    if (weighting := source.weighting(weight_by)) != source.document.state.weight_by:
        source.do(Weigh(weighting))


def splitting(
    data: Data | None = None,
    origin: str = "",
    target: str = "",
    *,
    weight_by: str | None = None,
    **options: Unpack[Options],
) -> pd.Series:
    """How far the target splits each cluster of the origin: 0 if not at all, 1 if it is as mixed as the whole map."""
    source = load(data, geometry=wants_area(weight_by), named=[[origin, target]], **options)
    document = source.document
    pair = document.find(origin), document.find(target)
    index = pd.Index(document.labels(pair[0]).values, name=document.name(pair[0]))
    return pd.Series(inhomogeneity(document.crosstab(*pair, source.weighting(weight_by))), index, name="inhomogeneity")
