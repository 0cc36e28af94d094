"""The options that commands share. Nothing heavy is imported here, so that `--help` is instant."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from geomatch.clustering.registry import METHODS, PARAMETERS
from geomatch.folders import SAMPLES

File = Annotated[
    str | None, Argument(metavar="[FILE]", help="A shapefile, zip, GeoPackage, GeoJSON, GeoParquet or table.")
]
Indicators = Annotated[str | None, Option(metavar="A,B", help="The indicators. Default: all that the layer has.")]
Variables = Annotated[
    str | None, Option(metavar="X,Y", help="Numeric variables, for BSS/TSS and the validity indices.")
]
MethodVariables = Annotated[str, Option(metavar="X,Y", help="The numeric variables to cluster on.")]
Method = Annotated[str, Option(metavar="M", help=", ".join(METHODS) + ".")]
Memberships = Annotated[str | None, Option(metavar="U1,U2", help="The membership columns of a fuzzy partition.")]
Fuzzifier = Annotated[float | None, Option(metavar="M", help="The fuzzifier of those memberships. Default: 2.")]
Standardize = Annotated[
    str, Option(metavar="|".join(PARAMETERS["standardize"].choices), help=PARAMETERS["standardize"].help)
]
SampleRows = Annotated[int | None, Option(metavar="N", help="Estimate silhouettes from this many rows.")]
WeightBy = Annotated[str | None, Option(metavar="COLUMN|area", help="Weight rows by a column, or by their true area.")]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="OUT.gpkg", help="Save the layer with its new variables.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a layer or a file of the same name.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

_Added = dict[str, tuple[Any, Any]]
SOURCE: _Added = {
    "sample": (
        Annotated[str | None, Option(metavar="|".join(SAMPLES), help="A bundled sample, in place of FILE.")],
        None,
    ),
    "layer": (Annotated[str | None, Option(metavar="NAME", help="The layer, in a file that has several.")], None),
    "encoding": (
        Annotated[str | None, Option(metavar="NAME", help="The encoding of FILE's text, such as cp1252.")],
        None,
    ),
    "join": (
        Annotated[list[str] | None, Option(metavar="TABLE", help="Add a table's columns. May be repeated.")],
        None,
    ),
    "on": (
        Annotated[list[str] | None, Option(metavar="KEY[=TABLE_KEY]", help="The key of --join: one or more columns.")],
        None,
    ),
    "by_row_order": (Annotated[bool, Option("--by-row-order", help="Match the rows of --join by their order.")], False),
    "join_layer": (Annotated[str | None, Option(metavar="NAME", help="The sheet or layer of --join.")], None),
    "join_encoding": (Annotated[str | None, Option(metavar="NAME", help="The encoding of --join.")], None),
    "ignore": (Annotated[list[str] | None, Option(metavar="LABEL", help="A label that means not clustered.")], None),
}
WEIGHTS: _Added = {
    "weights": (
        Annotated[
            str | None, Option(metavar="queen|rook|knn:6|FILE", help="Neighbours. Default: queen; knn:6 for points.")
        ],
        None,
    )
}


def _method_option(name: str) -> tuple[Any, Any]:
    parameter = PARAMETERS[name]
    users = [method.name for method in METHODS.values() if name in method.own]
    text = parameter.help + (f" For {', '.join(users)}." if users else "")
    text += "" if parameter.default is None else f" Default: {parameter.default}."
    flags = ["-k", "--k"] if name == "k" else [f"--{name}"]
    option = Option(*flags, metavar="|".join(parameter.choices) or name.upper(), help=text)
    return (Annotated[int | None, option] if name == "seed" else Annotated[str | None, option]), None


METHOD: _Added = {name: _method_option(name) for name in PARAMETERS}


def taking(*groups: _Added) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. They reach it through its `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for group in groups
            for name, (annotation, default) in group.items()
        ]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in [*own, *added]}
        return command

    return decorate
