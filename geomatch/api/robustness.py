"""Whether a clustering survives a rerun on disturbed data."""

from dataclasses import dataclass
from html import escape
from typing import Unpack

import pandas as pd

from geomatch.api import display
from geomatch.api.given import Data, Options, Source
from geomatch.api.save import Output, check_output, save_result
from geomatch.api.source import load
from geomatch.api.validate import partition_of
from geomatch.clustering.method import DEFAULT_SEED
from geomatch.errors import GeomatchError
from geomatch.records import ColumnId
from geomatch.steps.robustness import RUNS, Rerun
from geomatch.workspace.robustness import Robustness


@dataclass(frozen=True)
class RobustnessResult:
    """`ari` is the mean over the reruns that did not fail, and `noise` what data without structure gets.

    `clusters` has each one's `size`, `jaccard`, `noise`, `beyond_noise` and `reading`, and `rows` each row's score.
    """

    ari: float
    noise: float
    beyond_noise: bool
    failed: int
    clusters: pd.DataFrame
    rows: pd.Series
    summary: str

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.clusters.round(3)}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{display.as_html({'clusters': self.clusters})}"


def rerun(
    data: Data | None,
    indicator: str | None,
    runs: int,
    seed: int,
    name: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> tuple[Source, Robustness, ColumnId]:
    """The source after the step, what it found, and the variable of the rows' scores."""
    source = load(data, named=[indicator and [indicator]], **options)
    column, document = partition_of(source, indicator, None, None), source.document
    cuts_it = document.inside is not None and document.whole.all_labels(column).labelled[~document.inside].any()
    if cuts_it and options.get("where") is not None:
        raise GeomatchError(
            f"{document.name(column)} is rerun on the rows that it was made on, and the subset leaves some out. "
            "Give `where=` when you make the clustering."
        )
    keywords = {"indicator": column, "runs": runs, "seed": seed, "name": name}
    step = Rerun.from_keywords(source.document, keywords)
    if output is not None:
        check_output(source.document, output, overwrite, source.output_layer)
    entry = source.do(step)
    if output is not None:
        save_result(source, output, overwrite)
    assert isinstance(entry.outcome, Robustness)
    return source, entry.outcome, entry.made[0]


def robustness(
    data: Data | None = None,
    indicator: str | None = None,
    runs: int = RUNS,
    *,
    seed: int = DEFAULT_SEED,
    name: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> RobustnessResult:
    """Rerun the step that made a clustering on disturbed data, and score how it survives, beside how noise does.

    `data` is a document, or a file that holds one, since that keeps the step. `output` saves it with the scores.
    For how alike different clusterings are, see `stability`.
    """
    source, found, scores = rerun(data, indicator, runs, seed, name, output, overwrite, **options)
    clusters, ari = pd.DataFrame(found.records()).set_index("label"), found.ari
    summary = found.summary(source.document.name(found.indicator))
    return RobustnessResult(
        ari.value, ari.noise, ari.beyond_noise, found.failed, clusters, source.series(scores), summary
    )
