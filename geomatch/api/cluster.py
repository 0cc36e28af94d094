"""Making clusterings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from geomatch.api.parameters import Ks, checked, methods_named, parse_floor, parse_ks, split_options
from geomatch.api.save import Output, check_output, write
from geomatch.api.source import Data, Names, Options, Source, load
from geomatch.clustering.registry import PARAMETERS, Method
from geomatch.clustering.run import Clustering, run
from geomatch.io.frames import to_series
from geomatch.names import is_taken
from geomatch.progress import SILENT, Progress
from geomatch.workspace import edits
from geomatch.workspace.columns import Variable, cluster_numbers, measurements
from geomatch.workspace.document import Document
from geomatch.workspace.profiles import profiles
from geomatch.workspace.state import MapSpec, Memberships

DEFAULT_NAME = "CL"


@dataclass(frozen=True, eq=False)
class Run:
    """One clustering that has been made, and is not yet part of the layer. `made` is its record."""

    method: Method
    k: int
    made: dict[str, Any]
    found: Clustering

    def columns(self, name: str) -> list[str]:
        return [name, *(f"{name}_u{i + 1}" for i in range(0 if self.found.u is None else self.found.u.shape[1]))]

    def added_to(self, document: Document, name: str) -> Document:
        variables = {name: Variable(cluster_numbers(self.found.numbers), "clustering", self.made)}
        if self.found.u is None:
            return edits.added(document, variables, [name])
        columns = self.columns(name)[1:]
        for i, column in enumerate(columns):
            made = {"indicator": name, "cluster": i + 1} | self.made
            variables[column] = Variable(measurements(self.found.u[:, i]), "membership", made)
        return edits.added(document, variables, [name], {name: Memberships(tuple(columns), self.made["fuzzifier"])})


def make_runs(
    document: Document,
    methods: Sequence[Method],
    variables: Names,
    given: Mapping[str, Any],
    progress: Progress = SILENT,
) -> list[Run]:
    """Each method takes those of the `given` parameters that it has."""
    given = checked(methods, given)
    progress.update(0, "Preparing the variables")
    names = document.find_all(variables)
    columns, ks, runs = {name: document.numbers(name) for name in names}, parse_ks(given.get("k")), []
    for i, method in enumerate(methods):
        part = progress.step(i, len(methods))
        settings = {key: given.get(key, PARAMETERS[key].default) for key in method.parameters if key != "k"}
        settings = {key: np.asarray(value).item() for key, value in settings.items() if value is not None}
        made = {"method": method.name, "variables": names, **settings}
        if "floor" in settings:
            settings["floor"] = parse_floor(document, settings["floor"])
        if "start" in settings:
            made["start"] = document.find(settings["start"])
            settings["start"] = document.labels(made["start"])
        if method.makes_regions:
            settings |= {
                "graph": document.graph(part.part(0, 0.2)),
                "shapes": document.shapes() if document.has_geometry else None,
            }
            made["weights"], part = document.weights().name, part.part(0.2, 1)
        own = ks if "k" in method.own else []
        for j, found in enumerate(run(method, columns, own, **settings, progress=part)):
            k = own[j] if own else int(found.numbers.max())
            runs.append(Run(method, k, {"method": method.name, "k": k} | made, found))
    return runs


def run_names(document: Document, runs: Sequence[Run], name: str | None, give_way: bool = False) -> list[str]:
    """`CL`; or with the method, k or both added where they differ. The default gives way to a name that is taken."""
    methods, taken = [run.method for run in runs], edits.taken_names(document)
    names = []
    for one in runs:
        parts = [
            name or DEFAULT_NAME,
            *[one.method.name] * (len(set(methods)) > 1),
            *[f"k{one.k}"] * (methods.count(one.method) > 1),
        ]
        names.append(base := "_".join(parts))
        number = 1
        while (give_way or name is None or len(runs) > 1) and any(
            is_taken(column, taken) for column in one.columns(names[-1])
        ):
            number += 1
            names[-1] = f"{base}_{number}"
        taken += one.columns(names[-1])
    return names


def with_runs(document: Document, runs: Sequence[Run], names: Sequence[str]) -> Document:
    """With their variables. The first few are also mapped."""
    for i, (one, name) in enumerate(zip(runs, names, strict=True)):
        document = one.added_to(document, name)
        document = edits.with_map(document, MapSpec(name)) if i < 4 else document
    return edits.repaired(document)


def summary(document: Document, one: Run, name: str) -> dict[str, Any]:
    """Sizes, centres in the variables' own units, and sums of squares in the standardised ones."""
    variables = one.made["variables"]
    centres = profiles(document, name, variables).means.tolist()
    clusters = [
        {"label": i + 1, "size": size, "wss": within, "centre": dict(zip(variables, centre, strict=True))}
        for i, (size, within, centre) in enumerate(
            zip(document.labels(name).counts[:-1].tolist(), one.found.fit.within.tolist(), centres, strict=True)
        )
    ]
    left_out = int(document.labels(name).counts[-1])
    return {
        "name": name,
        **one.made,
        **one.found.fit.figures(),
        "unlabelled": left_out,
        "notes": list(one.found.notes),
        "clusters": clusters,
    }


def clustered(
    data: Data | None,
    method: Names,
    variables: Names,
    parameters: Mapping[str, Any],
    name: str | None,
    output: Output | None,
    overwrite: bool,
    **options: Unpack[Options],
) -> tuple[Source, Document, list[dict[str, Any]]]:
    methods, start = methods_named(method), parameters.get("start")
    geometry = output is not None or any(method.makes_regions for method in methods)
    source = load(data, geometry=geometry, named=[start and [start]], **options)
    if name is not None and len(methods) == 1 and len(parse_ks(parameters.get("k"))) < 2:
        edits.check_name(source.document, name)
    if output is not None:
        check_output(source.document, output, overwrite)
    runs = make_runs(source.document, methods, variables, parameters, source.progress)
    if parameters.get("k") is not None and not any("k" in method.own for method in methods):
        source.notify(f"{methods[0].title} finds its own number of regions, so k was not used.")
    for note in dict.fromkeys(note for one in runs for note in one.found.notes):
        source.notify(note)
    names = run_names(source.document, runs, name)
    document = with_runs(source.document, runs, names)
    if output is not None:
        write(document, output, overwrite=overwrite, progress=source.progress)
    return source, document, [summary(document, *pair) for pair in zip(runs, names, strict=True)]


def cluster(
    data: Data | None = None,
    method: Names = "kmeans",
    variables: Names = (),
    k: Ks = None,
    *,
    name: str | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """A column for each method and k, and for `fcm` a membership column a cluster. `attrs["runs"]` has their fit.

    Beside the source's options it takes the methods' parameters: standardize, seed, linkage, fuzzifier, floor, start
    and islands.
    """
    parameters, rest = split_options(options)
    source, document, summaries = clustered(
        data, method, variables, parameters | {"k": k}, name, output, overwrite, **rest
    )
    new = [name for name in document.state.variables if not source.document.has(name)]
    result = pd.DataFrame(
        {name: to_series(document.column(name).values, source.index, name) for name in new}, source.index
    )
    result.attrs = {"runs": summaries}
    return result
