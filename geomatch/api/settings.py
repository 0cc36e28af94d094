"""The settings of a run, which the verbs and a document's methods take alike."""

from collections.abc import Mapping
from typing import Annotated

from geomatch.api.generated.method_options import MethodOptions
from geomatch.api.options import Ks, Names, Option, SampleRows, names_in
from geomatch.clustering.registry import METHODS

Method = Annotated[object, Option("M", f"{', '.join(METHODS)}.")]
Variables = Annotated[Names, Option("X,Y", "The numeric variables to cluster on.")]
K = Annotated[Ks, Option("K", "The number of clusters, or a range such as 2..9.")]


class RunSettings(MethodOptions, total=False):
    """How the variables are prepared, and the methods' own parameters."""

    standardize: Annotated[str | None, Option("z|mad|range|none", "How variables are scaled.", default="z")]
    components: Annotated[
        int | float | str | None, Option("4|90%", "Cluster on principal components, by number or variance.")
    ]
    whiten: Annotated[bool, Option("", "Standardise the components again.", needs="components")]


class SweepSettings(RunSettings, total=False):
    """What a sweep over k takes beside those."""

    sample_rows: SampleRows
    robustness: Annotated[int | None, Option("RUNS", "Rerun each k on disturbed data, this often.")]


def settings_in(options: Mapping[str, object]) -> dict[str, object]:
    """Those of a verb's options that are settings of its step."""
    return {name: value for name, value in options.items() if name in names_in(SweepSettings)}


def needs_shapes(methods: object) -> bool:
    """Whether any of the methods, as a verb is given them, may make regions."""
    named = str(methods).lower().replace("-", "")
    return any(method.makes_regions and name in named for name, method in METHODS.items())
