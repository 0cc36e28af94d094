"""A request to cluster or to sweep, as the steps that it stands for."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from geomatch.clustering.registry import PARAMETERS, method_named
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.names import is_taken
from geomatch.document import edits
from geomatch.document.document import Document
from geomatch.steps.cluster import DEFAULT_NAME, Cluster
from geomatch.steps.sweep import Sweep
from geomatch.steps.tradeoff import SweepCompactness, several_values


def cluster_steps(
    document: Document, methods: object, keywords: Mapping[str, object]
) -> tuple[list[Cluster], list[str]]:
    """A step for each of the `methods`, with the keywords that it takes, and notes on those that did not reach it.

    `methods` is a name, several with commas or in a list, or an estimator. Each of several adds its name to `name`.
    """
    if isinstance(methods, str):
        methods = methods.split(",")
    names = list(methods) if isinstance(methods, Iterable) and not hasattr(methods, "fit_predict") else [methods]
    if not names:
        raise GeomatchError("Choose at least one method.")
    if len(names) == 1:
        steps = [Cluster.from_keywords(document, {**keywords, "method": names[0]})]
    else:
        steps = _one_each(document, [str(name) for name in names], keywords)
    given = [key for key, value in keywords.items() if key in PARAMETERS and value is not None]
    notes = []
    for step in steps:
        method = step.method
        if unused := [key for key in given if key not in method.parameters()]:
            notes.append(f"{method.title} takes no {listed(unused)}, so it ran without.")
        if keywords.get("k") is not None and not method.takes_k:
            notes.append(f"{method.title} finds its own number of clusters, so k was not used.")
    return steps, notes


def _one_each(document: Document, names: list[str], keywords: Mapping[str, object]) -> list[Cluster]:
    kinds = list(dict.fromkeys(map(method_named, names)))
    for key, value in keywords.items():
        if key in PARAMETERS and key != "seed" and value is not None and all(key not in k.parameters() for k in kinds):
            raise GeomatchError(f"{listed(kind.kind for kind in kinds)} takes no {key}.")
    steps = []
    for kind in kinds:
        settings = {key: value for key, value in keywords.items() if key not in PARAMETERS or key in kind.parameters()}
        step = Cluster.from_keywords(document, settings | {"method": kind.kind})
        if len(kinds) > 1:
            name = f"{step.name or DEFAULT_NAME}_{kind.kind}"
            step = freely_named(document, step, name)
        steps.append(step)
    return steps


def freely_named(document: Document, step: Cluster, stem: str) -> Cluster:
    """The step under this name, with a number if a column of it would be taken. A range of k adds its own endings."""
    taken = edits.taken_names(document)
    step = replace(step, name=stem)
    number = 1
    while len(step.k) < 2 and any(is_taken(name, taken) for name in step.names()[0]):
        number += 1
        step = replace(step, name=f"{stem}_{number}")
    return step


def sweep_step(document: Document, keywords: Mapping[str, object]) -> Sweep | SweepCompactness:
    """A sweep over k, from 2 to 9 by default; or over compactness, where that has several values."""
    if not several_values(keywords.get("compactness")):
        k = keywords.get("k")
        return Sweep.from_keywords(document, {**keywords, "k": "2..9" if k is None else k})
    for name in ("sample_rows", "robustness"):
        if keywords.get(name):
            raise GeomatchError(f"A sweep over compactness gives fit and shape only, so `{name}=` has no effect.")
    return SweepCompactness.from_keywords(document, {**keywords, "sample_rows": None, "robustness": None})
