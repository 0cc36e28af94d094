"""The Cluster Match Map: where the members of some clusters of one indicator lie in another."""

from typing import Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import Clusters, NewName, Origin, SavingOptions, Target, WeightBy
from geomatch.api.source import Data, as_list
from geomatch.document.document import Document
from geomatch.steps.match import Match


def match_step(document: Document, origin: str, target: str, cluster: object, name: str | None = None) -> Match:
    """The step for one `cluster` of the origin, or a list of them."""
    return Match(document.find(origin), document.find(target), tuple(map(str, as_list(cluster))), name)


@verb("match")
def match(
    data: Data | None = None,
    origin: Origin = "",
    target: Target = "",
    cluster: Clusters = (),
    *,
    name: NewName = None,
    weight_by: WeightBy = None,
    **options: Unpack[SavingOptions],
) -> pd.Series:
    """Where clusters of one indicator lie in another.

    The variable, `CL_COM` by default, has the target's label where the origin's is `cluster`, and null elsewhere.
    `result.attrs` has the counts.
    """
    call = Call(data, options, named=[[origin, target]], geometry=False, weight_by=weight_by, makes="variables")
    step = match_step(call.document, origin, target, cluster, name)
    (entry,) = call.do(step)
    result = step.result(call.document.having(weight_by=call.weighting), entry)
    call.finish(result)
    variable = call.source.series(entry.made[0])
    variable.attrs = result.facts()
    return variable
