"""Renumbering a clustering after a reference."""

from typing import Unpack

import pandas as pd

from geomatch.api.given import Data, Options
from geomatch.api.save import Output, save_result
from geomatch.api.source import load
from geomatch.steps.renumber import Renumber


def renumber(
    data: Data | None,
    indicator: str,
    reference: str,
    *,
    name: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> pd.Series:
    """The `indicator` with the labels of its clusters' counterparts in the `reference`, and new ones for the rest.

    `result.attrs["labels"]` has the new label of each old one. With `output`, the layer is saved with the variable.
    """
    source = load(data, geometry=output is not None, named=[[indicator, reference]], **options)
    step = Renumber(source.document.find(indicator), source.document.find(reference), name)
    old, labels = source.document.all_labels(step.indicator).values, step.new_labels(source.document)
    result = source.series(source.do(step).made[0])
    if output is not None:
        save_result(source, output, overwrite)
    result.attrs = {"labels": dict(zip(old, labels.values(), strict=True))}
    return result
