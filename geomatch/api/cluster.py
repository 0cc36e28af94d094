"""Making clusterings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

import pandas as pd

from geomatch.api.given import Data, Names, Options, Source
from geomatch.api.save import Output, check_output, save_result
from geomatch.api.source import load
from geomatch.clustering.registry import METHODS, PARAMETERS
from geomatch.steps.catalogue import step_of
from geomatch.steps.cluster import Cluster
from geomatch.steps.runs import Runs
from geomatch.steps.several import cluster_steps
from geomatch.workspace.history import Entry

Ks = int | str | Iterable[int] | None
_SETTINGS = (*PARAMETERS, "k", "name", "standardize", "components", "whiten")


def split_options(options: Mapping[str, object]) -> tuple[dict[str, object], Options]:
    """The settings of a run, and the options that all verbs share."""
    settings = {key: value for key, value in options.items() if key in _SETTINGS}
    return settings, cast(Options, {key: value for key, value in options.items() if key not in settings})


def needs_shapes(methods: object) -> bool:
    """Whether any of the methods, as a verb is given them, may make regions."""
    named = str(methods).lower().replace("-", "")
    return any(method.makes_regions and name in named for name, method in METHODS.items())


def run_records(entry: Entry) -> list[dict[str, object]]:
    """The summary of each run of a cluster step, in plain values."""
    step, outcome = step_of(entry), entry.outcome
    assert isinstance(step, Cluster) and isinstance(outcome, Runs)
    variables, records = [entry.name(variable) for variable in step.variables], []
    for run in outcome.runs:
        record: dict[str, object] = {**step.keywords(entry.name), "name": entry.name(run.indicator), "k": run.k}
        if outcome.weights:
            record["weights"] = outcome.weights
        if run.components:
            record["explained"] = [component.share for component in run.components]
            record["loadings"] = [dict(zip(variables, one.loadings, strict=True)) for one in run.components]
        clusters = [
            {"label": i + 1, "size": size, "wss": within, "centre": dict(zip(variables, centre, strict=True))}
            for i, (size, within, centre) in enumerate(zip(run.sizes, run.within, run.centres, strict=True))
        ]
        if run.sums:
            record["bounds"] = [sums.bounds_record(entry.name) for sums in run.sums]
            for i, cluster_record in enumerate(clusters):
                cluster_record["sums"] = {sums.name(entry.name): sums.values[i] for sums in run.sums}
        records.append(
            {**record, **run.fit, "unlabelled": run.unlabelled, "notes": list(run.notes), "clusters": clusters}
        )
    return records


def clustered(
    data: Data | None, method: object, variables: Names, output: Output | None, overwrite: bool, **options: object
) -> tuple[Source, list[Entry]]:
    """Run the methods, save the result if there is an `output`, and return the entries that they made."""
    settings, shared = split_options(options)
    start = settings.get("start")
    named = [None if start is None else [str(start)]]
    source = load(data, geometry=output is not None or needs_shapes(method), named=named, **shared)
    steps, notes = cluster_steps(source.document, method, {**settings, "variables": variables})
    if output is not None:
        check_output(source.document, output, overwrite, source.output_layer)
    said: list[str] = []
    notify, source.notify = source.notify, said.append
    entries = [source.do(step, source.progress.step(i, len(steps))) for i, step in enumerate(steps)]
    for note in dict.fromkeys([*notes, *said]):
        notify(note)
    if output is not None:
        save_result(replace(source, notify=notify), output, overwrite)
    return source, entries


def cluster(
    data: Data | None = None,
    method: object = "kmeans",
    variables: Names = (),
    k: Ks = None,
    *,
    name: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: object,
) -> pd.DataFrame:
    """Cluster the `variables`: a column for each method and k, and any memberships. `attrs["runs"]` has their fit.

    `method` is a name, several, or an estimator with `fit_predict`. Beside the shared options it takes `standardize`,
    `components` and `whiten`, and the methods' own parameters, such as `seed` and `linkage`. For regions, `floor`,
    `ceiling` and `balance` each take one bound or a list, and `compactness` is from 0 to 1. With `output`,
    the layer is saved there with the new variables.
    """
    source, entries = clustered(data, method, variables, output, overwrite, k=k, name=name, **options)
    result = pd.concat([source.series(column) for entry in entries for column in entry.made], axis=1)
    result.attrs = {"runs": [record for entry in entries for record in run_records(entry)]}
    return result
