"""What each cluster is like, and how much the clusters explain of other variables."""

from dataclasses import dataclass
from typing import Unpack

import pandas as pd

from geomatch.api.given import Data, Names, Options
from geomatch.api.save import Output, check_output, write
from geomatch.api.source import load
from geomatch.api.validate import partition_of
from geomatch.errors import GeomatchError
from geomatch.formatting import UNDEFINED, number
from geomatch.steps.dissolve import SaveNames
from geomatch.steps.name_clusters import NameClusters
from geomatch.steps.outcomes import ChooseOutcomes
from geomatch.workspace import outcomes as judging
from geomatch.workspace import profiles as profiling
from geomatch.workspace.outcomes import Outcomes
from geomatch.workspace.profiles import OVERALL, STATISTICS, Profile


@dataclass(frozen=True, eq=False, repr=False)
class ClusterProfiles:
    """`means`, `medians`, `sds` and `index_scores` have a row for each cluster and a column for each variable."""

    of_variables: Profile
    of_outcomes: Outcomes

    def _frame(self, found: Profile, statistic: str) -> pd.DataFrame:
        index = pd.Index(found.labels.values, name=found.name)
        return pd.DataFrame(found.figures(statistic)[:-1], index, list(found.variables))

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
        found = self.of_variables
        result = pd.DataFrame({"size": found.sizes[:-1]}, self.means.index)
        if found.totals is not None:
            result["weight"] = found.totals[:-1]
        return result.assign(description=found.descriptions) if found.variables else result

    @property
    def overall(self) -> pd.DataFrame:
        """The `means`, `medians` and `sds` of all rows that have a cluster."""
        rows = {key: self.of_variables.figures(key)[-1] for key in ("means", "medians", "sds")}
        return pd.DataFrame(rows, list(self.of_variables.variables)).T

    @property
    def outcomes(self) -> pd.DataFrame:
        """Each outcome's `r2`, the mean (`chance`) and the 5% and 95% points (`low`, `high`) of chance, and `p`."""
        rows = {name: one.figures() for name, one in self.of_outcomes.explained.items()}
        return pd.DataFrame.from_dict(rows, "index", columns=["r2", "chance", "low", "high", "p"])

    @property
    def outcome_means(self) -> pd.DataFrame:
        """Each cluster's means of the outcomes."""
        return self._frame(self.of_outcomes.profile, "means")

    def facts(self) -> dict[str, object]:
        """All of it in plain values. An outcome's means, medians and spreads are lists in the clusters' order."""
        found, others = self.of_variables, self.of_outcomes
        tables = {key: found.figures(key).tolist() for key in STATISTICS}

        def row(i: int) -> dict[str, object]:
            figures = {key: dict(zip(found.variables, table[i], strict=True)) for key, table in tables.items()}
            weight = None if found.totals is None else float(found.totals[i])
            return {"size": int(sizes[i]), "weight": weight, **figures}

        def outcome(name: str) -> dict[str, object]:
            summary, explained = others.profile.variables[name], others.explained[name]
            figures = {key: getattr(summary, key)[:-1].tolist() for key in STATISTICS}
            return {**explained.figures(), "no_chance": explained.reason or None, **figures}

        sizes = found.sizes
        return {
            "indicator": found.name,
            "weight_by": found.weighting,
            "overall": row(-1),
            "clusters": [
                {"label": label, "description": found.descriptions[i] if found.variables else None, **row(i)}
                for i, label in enumerate(found.labels.values)
            ],
            "outcomes": {name: outcome(name) for name in others.explained},
        }

    def _tables(self) -> list[pd.DataFrame]:
        overall = self.overall.loc[["means"]].set_axis([OVERALL])
        means = pd.concat([self.means, overall]).rename_axis(columns=f"Means{self.of_variables.weighted}")
        return [table for table in (self.clusters, means, self.outcomes) if not table.empty]

    def __repr__(self) -> str:
        return "\n\n".join(
            table.to_string(max_rows=60, na_rep=UNDEFINED, float_format=number, line_width=120)
            for table in self._tables()
        )

    def _repr_html_(self) -> str:
        return "".join(table.to_html(max_rows=60, na_rep=UNDEFINED, float_format=number) for table in self._tables())


def profile(
    data: Data | None = None,
    indicator: str | None = None,
    variables: Names = (),
    *,
    outcomes: Names = (),
    weight_by: str | None = None,
    name_clusters: bool = False,
    save_names: bool = False,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Unpack[Options],
) -> ClusterProfiles:
    """Describe the clusters by the `variables`, which default to those that they were made from.

    Each of the `outcomes`, which they were not made from, gets an R² and its chance level. With `name_clusters`, the
    clusters that have no name are named by their descriptions in the layer that is saved to `output`. With
    `save_names`, that layer gets a column of each row's cluster name.
    """
    if (name_clusters or save_names) and output is None:
        raise GeomatchError("The names would not be kept. Say where to save them with `output=`.")
    source = load(data, named=[indicator and [indicator]], **options)
    column, weighting = partition_of(source, indicator, None, None), source.weighting(weight_by)
    document, progress = source.document, source.progress
    if output is not None:
        check_output(document, output, overwrite)
    others, chosen = (document.find_all(() if names is None else names) for names in (outcomes, variables))
    if others and output is not None:
        source.do(ChooseOutcomes(tuple(others)))
    others = others or judging.chosen_outcomes(document)
    describing = (profiling.describing if others else profiling.needed_variables)(document, column, chosen)
    found = ClusterProfiles(
        profiling.profile(document, column, describing, weighting, progress.part(0, 0.3)),
        judging.outcomes(document, column, others, weighting, progress.part(0.3, 1)),
    )
    for note in found.of_outcomes.notes:
        source.notify(note)
    if name_clusters:
        source.do(NameClusters(column, tuple(chosen), weighting))
    if save_names:
        source.do(SaveNames(column))
    if output is not None:
        write(source.finished(), output, overwrite=overwrite, progress=progress)
    return found
