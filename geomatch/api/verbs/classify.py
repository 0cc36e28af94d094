"""Giving rows the labels of a clustering that exists."""

from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import Names, NewName, Option, SavingOptions
from geomatch.api.source import Data, unwrapped
from geomatch.steps.classify import Classify

Using = Annotated[object, Option("DOCUMENT.gpkg", "The document that has the clustering. Default: the data itself.")]
Clustering = Annotated[str | None, Option("A", "The clustering. Default: the only one that was made there.")]
StandIns = Annotated[
    Names, Option("X,Y", "The columns that stand for its variables, in their order. Default: those of the same names.")
]


@verb("classify")
def classify(
    data: Data | None = None,
    using: Using = None,
    indicator: Clustering = None,
    variables: StandIns = (),
    *,
    using_layer: Annotated[str | None, Option("NAME", "As `layer=`, for that document.", needs="using")] = None,
    within: Annotated[str | None, Option("B", "For a nested clustering, the column of the rows' parents.")] = None,
    rescale: Annotated[
        bool, Option("", "Scale the variables among these rows, as for another year of the whole area.")
    ] = False,
    name: NewName = None,
    **options: Unpack[SavingOptions],
) -> pd.Series:
    """Give other rows, another year or another file the labels of a clustering.

    Nothing is fitted again, so a row's label does not depend on the rows that come with it. `result.attrs` has the
    counts.
    """
    call = Call(data, options, named=[[within]], geometry=using is not None, makes="variables")
    settings = {"using": unwrapped(using), "using_layer": using_layer, "indicator": indicator, "variables": variables}
    step = Classify.from_keywords(call.document, settings | {"within": within, "rescale": rescale, "name": name})
    (entry,) = call.do(step)
    result = step.result(call.document, entry)
    call.finish(result)
    variable = call.source.series(entry.made[0])
    variable.attrs = result.facts()
    return variable
