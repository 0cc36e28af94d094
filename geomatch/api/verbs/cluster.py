"""Making clusterings."""

from typing import Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import NewName, SavingOptions
from geomatch.api.settings import K, Method, RunSettings, Variables, indicators_in, needs_shapes, settings_in
from geomatch.api.source import Data
from geomatch.results.runs import RunsResult
from geomatch.steps.cluster import runs_of
from geomatch.steps.requests import cluster_steps


class ClusterOptions(RunSettings, SavingOptions, total=False):
    """What `cluster` takes by keyword."""


@verb("cluster")
def cluster(
    data: Data | None = None,
    method: Method = "kmeans",
    variables: Variables = (),
    k: K = None,
    *,
    name: NewName = None,
    **options: Unpack[ClusterOptions],
) -> pd.DataFrame:
    """Make clusterings, by one or more methods.

    The result has a column for each method, k and time, and any memberships. `attrs["runs"]` has their fit. `method`
    may also be an estimator with `fit_predict`, and `seed=None` draws a fresh seed.
    """
    call = Call(data, options, named=indicators_in(options), geometry=needs_shapes(method), makes="variables")
    settings = {**settings_in(options), "variables": variables, "k": k, "name": name}
    steps, notes = cluster_steps(call.document, method, settings)
    for note in notes:
        call.source.notify(note)
    entries = call.do(*steps)
    result = RunsResult([runs_of(entry, call.document) for entry in entries])
    call.finish(result)
    frame = pd.concat(map(call.source.series, call.made), axis=1)
    frame.attrs = result.facts()
    return frame
