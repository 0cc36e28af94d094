"""Whether a clustering survives a rerun on disturbed data."""

from dataclasses import dataclass
from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import ShowsTables, Tables
from geomatch.api.options import Indicator, Option, SavingOptions
from geomatch.api.source import Data
from geomatch.clustering.method import DEFAULT_SEED
from geomatch.core.errors import GeomatchError
from geomatch.steps.robustness import RUNS, Rerun


@dataclass(frozen=True, eq=False, repr=False)
class RobustnessScores(ShowsTables):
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
    tables: Tables


@verb("robustness")
def robustness(
    data: Data | None = None,
    indicator: Indicator = None,
    runs: Annotated[int, Option("N", "How many times to rerun it.")] = RUNS,
    *,
    seed: Annotated[int, Option("N", "The same seed gives the same result.")] = DEFAULT_SEED,
    name: Annotated[str | None, Option("NAME", "The name of the rows' scores. Default: A_ROBUST.")] = None,
    **options: Unpack[SavingOptions],
) -> RobustnessScores:
    """Whether one clustering survives reruns on disturbed data.

    `data` is a document, or a file that holds one, since that keeps the step. The result has `ari`, `noise`,
    `beyond_noise`, `failed`, `clusters`, `rows` and `summary`. For how alike different clusterings are, see
    `stability`.
    """
    call = Call(data, options, named=[[indicator]], makes="variables")
    column = call.clustering(indicator)
    document = call.document
    cuts_it = document.inside is not None and document.whole.all_labels(column).labelled[~document.inside].any()
    if cuts_it and options.get("where") is not None:
        raise GeomatchError(
            f"{document.name(column)} is rerun on the rows that it was made on, and the subset leaves some out. "
            "Give `where=` when you make the clustering."
        )
    step = Rerun.from_keywords(document, {"indicator": column, "runs": runs, "seed": seed, "name": name})
    (entry,) = call.do(step)
    result = step.result(call.document, entry)
    call.finish(result)
    scores = result.robustness
    return RobustnessScores(
        ari=scores.ari.value,
        noise=scores.ari.noise,
        beyond_noise=scores.ari.beyond_noise,
        failed=scores.failed,
        clusters=pd.DataFrame(scores.records()).set_index("label"),
        rows=call.source.series(entry.made[0]),
        summary=scores.summary(result.name),
        tables=Tables(result),
    )
