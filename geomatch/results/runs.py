"""The sizes, centres and fit of the clusterings that were made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from geomatch.analysis.runs import Run
from geomatch.analysis.sums import FROM_THE_MEAN
from geomatch.core.formatting import decimals, sums_of_squares
from geomatch.core.records import NameOf, Plain
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.stats.labels import Label

_FIT = {"bss_tss": "BSS/TSS", "bss_tss_original": "BSS/TSS, all variables", "tss": "TSS", "wss": "WSS", "bss": "BSS"}


class MethodRuns(NamedTuple):
    """The runs of one step, with its `settings` as keywords. `weights` are those of a method that makes regions."""

    settings: Mapping[str, Plain]
    variables: Sequence[str]
    runs: Sequence[Run]
    weights: str | None
    name_of: NameOf
    document: Document
    variable_titles: Sequence[str]

    def cluster_names(self, run: Run) -> list[Label]:
        """A run's labels, with the names that they now have."""
        return self.document.named_clusters(run.indicator, run.cluster_labels)

    def size_fields(self, run: Run) -> list[Field]:
        """The clusters of one run, with their sizes, the sums that were bounded and the sums of squares."""
        fields = [label_field("Cluster", self.cluster_names(run)), Field("Size", run.sizes)]
        fields += [Field(f"Size at {time.name}", time.sizes) for time in run.times or ()]
        fields += [Field(sums.heading(self.document.label), sums.values, sums.cells()) for sums in run.sums]
        return [*fields, Field("WSS", run.within)] if self.variables else fields

    def cluster_table(self, run: Run) -> Table:
        """A row for each cluster of one run, which ends with its centre."""
        fields = self.size_fields(run)
        if self.variables:
            fields += map(Field, self.variable_titles, zip(*run.centres, strict=True))
        name = self.name(run)
        title = f"{name}: {self.settings['method']}, {len(run.sizes):,} clusters. {sums_of_squares(run.fit)}"
        return Table(name, fields, title)

    def name(self, run: Run) -> str:
        """Of a run's column, or those of all its times."""
        return ", ".join(map(self.name_of, run.indicators))

    def loadings_tables(self) -> list[Table]:
        """One table, where it clustered principal components."""
        fields = [label_field("Loadings", [*self.variable_titles, "Variance explained"])]
        for number, component in enumerate(self.runs[0].components, 1):
            texts = [*map(decimals, component.loadings), f"{component.share:.1%}"]
            fields.append(Field(f"PC{number}", [*component.loadings, component.share], texts))
        return [Table("loadings", fields)] if self.runs[0].components else []

    def record(self, run: Run) -> dict[str, object]:
        """One run in plain values."""
        record: dict[str, object] = {**self.settings, "name": self.name_of(run.indicator), "k": run.k}
        if run.times:
            record["names"] = list(map(self.name_of, run.indicators))
        if self.weights:
            record["weights"] = self.weights
        if run.components:
            record["explained"] = [component.share for component in run.components]
            record["loadings"] = [self._by_variable(component.loadings) for component in run.components]
        if run.sums:
            record["bounds"] = [sums.bounds_record(self.name_of) for sums in run.sums]
        clusters = []
        for i, size in enumerate(run.sizes):
            cluster: dict[str, object] = {"label": run.cluster_labels[i], "size": size, "wss": run.within[i]}
            cluster["centre"] = self._by_variable(run.centres[i])
            if run.times:
                cluster["sizes"] = {time.name: time.sizes[i] for time in run.times}
            if run.sums:
                cluster["sums"] = {sums.name(self.name_of): sums.values[i] for sums in run.sums}
            clusters.append(cluster)
        return {**record, **run.fit, "unlabelled": run.unlabelled, "notes": list(run.notes), "clusters": clusters}

    def _by_variable(self, values: Sequence[float]) -> dict[str, float]:
        return dict(zip(self.variables, values, strict=True))


@dataclass(frozen=True)
class RunsResult(Result):
    """The `methods` all ran on the same variables."""

    methods: Sequence[MethodRuns]

    def tables(self) -> list[Table]:
        return [self._clusters_table(), self._fit_table(), *self.methods[0].loadings_tables()]

    def _clusters_table(self) -> Table:
        clusters = [(method, run, i) for method in self.methods for run in method.runs for i in range(len(run.sizes))]
        fields = [
            label_field("Clustering", [method.name(run) for method, run, _ in clusters]),
            label_field(
                "Cluster",
                [name for method in self.methods for run in method.runs for name in method.cluster_names(run)],
            ),
            Field("Size", [run.sizes[i] for _, run, i in clusters]),
        ]
        for position, time in enumerate(self.methods[0].runs[0].times or ()):
            sizes = [run.times[position].sizes[i] for _, run, i in clusters if run.times]
            fields.append(Field(f"Size at {time.name}", sizes))
        sums = [
            {bounded.name(method.name_of): bounded.values[i] for bounded in run.sums} for method, run, i in clusters
        ]
        for name in dict.fromkeys(name for by_name in sums for name in by_name):
            fields.append(Field(f"Sum of {name}", [by_name.get(name) for by_name in sums]))
        if variables := self.methods[0].variable_titles:
            fields.append(Field("WSS", [run.within[i] for _, run, i in clusters]))
            for j, variable in enumerate(variables):
                fields.append(Field(f"Mean {variable}", [run.centres[i][j] for _, run, i in clusters]))
        return Table("clusters", fields)

    def _fit_table(self) -> Table:
        runs = [(method, run) for method in self.methods for run in method.runs]
        fields = [
            label_field("Clustering", [method.name(run) for method, run in runs]),
            label_field("Method", [method.settings["method"] for method, _ in runs]),
            Field("Clusters", [len(run.sizes) for _, run in runs]),
            Field("Rows without a label", [run.unlabelled for _, run in runs]),
        ]
        for key, heading in _FIT.items():
            if any(key in run.fit for _, run in runs):
                fields.append(Field(heading, [run.fit.get(key) for _, run in runs]))
        return Table("fit", fields)

    def text(self) -> list[str | Table]:
        blocks: list[str | Table] = []
        for method in self.methods:
            for table in map(method.cluster_table, method.runs):
                blocks += [table.title, table, ""]
            for table in method.loadings_tables():
                blocks += [table, ""]
        if any(method.variables for method in self.methods):
            blocks.append("WSS is the sum of squares within a cluster. Under each variable is the cluster's mean.")
        if any(run.sums for method in self.methods for run in method.runs):
            blocks.append(FROM_THE_MEAN)
        return blocks

    def facts(self) -> dict[str, object]:
        return {"runs": [method.record(run) for method in self.methods for run in method.runs]}
