"""What each cluster is like, and how much the clusters explain of other variables."""

from dataclasses import dataclass
from typing import Annotated, Unpack

import pandas as pd

from geomatch.analysis import outcomes as judging
from geomatch.analysis import profiles as profiling
from geomatch.analysis.profiles import Profile
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import ShowsTables, Tables
from geomatch.api.options import Indicator, Option, Outcomes, OwnVariables, SavingOptions, WeightBy
from geomatch.api.source import Data
from geomatch.results.profiles import ProfileResult
from geomatch.steps.describe_by import DescribeBy
from geomatch.steps.dissolve import SaveNames
from geomatch.steps.name_clusters import NameClusters
from geomatch.steps.outcomes import ChooseOutcomes


@dataclass(frozen=True, eq=False, repr=False)
class ClusterProfiles(ShowsTables):
    """`means`, `medians`, `sds` and `index_scores` have a row for each cluster and a column for each variable."""

    of_variables: Profile
    of_outcomes: judging.Outcomes
    tables: Tables

    def _frame(self, described: Profile, statistic: str) -> pd.DataFrame:
        index = pd.Index(described.labels.values, name=described.name)
        return pd.DataFrame(described.figures(statistic)[:-1], index, list(described.variables))

    @property
    def means(self) -> pd.DataFrame:
        return self._frame(self.of_variables, "means")

    @property
    def medians(self) -> pd.DataFrame:
        return self._frame(self.of_variables, "medians")

    @property
    def sds(self) -> pd.DataFrame:
        return self._frame(self.of_variables, "sds")

    @property
    def index_scores(self) -> pd.DataFrame:
        return self._frame(self.of_variables, "index_scores")

    @property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's `size` in rows, its `weight` where rows are weighted, and its `description`."""
        described = self.of_variables
        result = pd.DataFrame({"size": described.sizes[:-1]}, self.means.index)
        if described.totals is not None:
            result["weight"] = described.totals[:-1]
        return result.assign(description=described.descriptions) if described.variables else result

    @property
    def overall(self) -> pd.DataFrame:
        """The `means`, `medians` and `sds` of all rows that have a cluster."""
        rows = {key: self.of_variables.figures(key)[-1] for key in ("means", "medians", "sds")}
        return pd.DataFrame(rows, list(self.of_variables.variables)).T

    @property
    def outcomes(self) -> pd.DataFrame:
        """Each outcome's `r2`, the mean (`chance`) and the 5% and 95% points (`low`, `high`) of chance, and `p`."""
        rows = {name: explained.figures() for name, explained in self.of_outcomes.explained.items()}
        return pd.DataFrame.from_dict(rows, "index", columns=["r2", "chance", "low", "high", "p"])

    @property
    def outcome_means(self) -> pd.DataFrame:
        """Each cluster's means of the outcomes."""
        return self._frame(self.of_outcomes.profile, "means")


@verb("profile")
def profile(
    data: Data | None = None,
    indicator: Indicator = None,
    variables: OwnVariables = None,
    *,
    outcomes: Outcomes = None,
    weight_by: WeightBy = None,
    name_clusters: Annotated[bool, Option("", "Name the clusters by their descriptions.", needs="output")] = False,
    save_names: Annotated[bool, Option("", "Add a column of the clusters' names.", needs="output")] = False,
    **options: Unpack[SavingOptions],
) -> ClusterProfiles:
    """What each cluster is like, and what the clusters explain.

    The result has `means`, `medians`, `sds`, `index_scores`, `clusters` and `overall`. Each of the `outcomes` gets an
    R² and its chance level, in `outcomes`, and its means in `outcome_means`. With an `output`, the document
    keeps the choice of `variables` and of `outcomes`.
    """
    call = Call(data, options, named=[[indicator]], weight_by=weight_by, makes="variables" if save_names else "nothing")
    column = call.clustering(indicator)
    document = call.document
    chosen = call.columns(variables)
    explained = call.columns(outcomes)
    if chosen and call.output is not None and list(chosen) != profiling.describing(document, column):
        call.do(DescribeBy(tuple(chosen), column))
    if explained and call.output is not None:
        call.do(ChooseOutcomes(tuple(explained)))
    explained = explained or judging.chosen_outcomes(document)
    describing = (profiling.describing if explained else profiling.needed_variables)(document, column, chosen)
    of_variables = profiling.profile(document, column, describing, call.weighting, call.progress.part(0, 0.3))
    of_outcomes = judging.outcomes(document, column, explained, call.weighting, call.progress.part(0.3, 1))
    for note in filter(None, [*of_outcomes.notes, of_outcomes.hint]):
        call.source.notify(note)
    if name_clusters:
        call.do(NameClusters(column, tuple(chosen), call.weighting))
    if save_names:
        call.do(SaveNames(column))
    result = ProfileResult(of_variables, of_outcomes)
    call.finish(result)
    return ClusterProfiles(of_variables, of_outcomes, Tables(result))
