"""The settings of a run, which the verbs and a document's methods take alike."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from geomatch.api.generated.method_options import MethodOptions
from geomatch.api.options import Ks, Names, Option, SampleRows, names_in
from geomatch.clustering.registry import METHODS
from geomatch.document.families import TIME, parse_times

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
    times: Annotated[
        str | Sequence[str | int] | None,
        Option("60,70", "Make one typology of these times. {t} in a variable's name stands for each, as in HR{t}."),
    ]
    scale_over: Annotated[
        str | None, Option("each|all", "Scale within each time, or over all of them. Default: each.", needs="times")
    ]
    within: Annotated[
        Names | None, Option("A", "Divide each cluster of this indicator on its own, into 1a, 1b and so on.")
    ]


class SweepSettings(RunSettings, total=False):
    """What a sweep over k takes beside those."""

    sample_rows: SampleRows
    robustness: Annotated[int | None, Option("RUNS", "Rerun each k this many times on disturbed data.")]


def settings_in(options: Mapping[str, object]) -> dict[str, object]:
    """Those of a verb's options that are settings of its step."""
    return {name: value for name, value in options.items() if name in names_in(SweepSettings)}


def indicators_in(options: Mapping[str, object]) -> list[list[str]]:
    """The indicators that a run's options name."""
    names = [name for name in (options.get("start"), options.get("within")) if isinstance(name, str)]
    times = () if options.get("times") is None else parse_times(options["times"])
    return [[name.replace(TIME, time) for name in names for time in times] or names]


def needs_shapes(methods: object) -> bool:
    """Whether any of the methods, as a verb is given them, may make regions."""
    named = str(methods).lower().replace("-", "")
    return any(method.makes_regions and name in named for name, method in METHODS.items())
