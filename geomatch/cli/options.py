"""The options that commands share. Nothing heavy is imported here, so that `--help` is instant."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from typer import Argument, Option

from geomatch.clustering.method import Parameter
from geomatch.clustering.registry import METHODS, PARAMETERS
from geomatch.folders import SAMPLES

File = Annotated[
    str | None, Argument(metavar="[FILE]", help="A shapefile, zip, GeoPackage, GeoJSON, GeoParquet or table.")
]
Indicators = Annotated[str | None, Option(metavar="A,B", help="The indicators. Default: all that the layer has.")]
Variables = Annotated[
    str | None, Option(metavar="X,Y", help="Judge on these. Default: each clustering's own variables.")
]
MethodVariables = Annotated[str, Option(metavar="X,Y", help="The numeric variables to cluster on.")]
Method = Annotated[str, Option(metavar="M", help=", ".join(METHODS) + ".")]
Memberships = Annotated[str | None, Option(metavar="U1,U2", help="The membership columns of a fuzzy partition.")]
Fuzzifier = Annotated[float | None, Option(metavar="M", help="The fuzzifier of those memberships. Default: 2.")]
Standardize = Annotated[
    str | None, Option(metavar="z|mad|range|none", help="How variables are scaled. Default: as recorded, or z.")
]
SampleRows = Annotated[int | None, Option(metavar="N", help="Estimate silhouettes from this many rows.")]
WeightBy = Annotated[
    str | None,
    Option(
        metavar="COLUMN|area|none",
        help="Weight rows by a column, or by their true area. Default: as the document does.",
    ),
]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="OUT.gpkg", help="Save the layer with its new variables.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a layer or a file of the same name.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

_Added = dict[str, tuple[object, object]]


def _text(metavar: str, text: str) -> tuple[object, object]:
    return Annotated[str | None, Option(metavar=metavar, help=text)], None


SOURCE: _Added = {
    "sample": (
        Annotated[str | None, Option(metavar="|".join(SAMPLES), help="A bundled sample, in place of FILE.")],
        None,
    ),
    "layer": _text("NAME", "The layer or sheet, in a file that has several."),
    "encoding": _text("NAME", "The encoding of its text, such as cp1252."),
    "header": _text("LINE", "The line of a table that names its columns, or 0 for none."),
    "separator": _text("SIGN|tab|space", "What stands between a table's cells."),
    "decimal": _text(".|,", "What marks decimals."),
    "points": _text("X,Y", "Make points from these two columns."),
    "crs": _text("CRS", "What its coordinates are in, such as EPSG:27700."),
    "join": (
        Annotated[list[str] | None, Option(metavar="TABLE", help="Add a table's columns. May be repeated.")],
        None,
    ),
    "on": (Annotated[list[str] | None, Option(metavar="KEY[=TABLE_KEY]", help="The key: one or more columns.")], None),
    "by_row_order": (Annotated[bool, Option("--by-row-order", help="Match rows by their order.")], False),
    "by_location": (
        Annotated[bool, Option("--by-location", help="Give each row the zone that holds most of it.")],
        False,
    ),
    "join_layer": _text("NAME", "As --layer, for the table."),
    "join_encoding": _text("NAME", "As --encoding."),
    "join_header": _text("LINE", "As --header."),
    "join_separator": _text("SIGN|tab|space", "As --separator."),
    "join_decimal": _text(".|,", "As --decimal."),
    "join_crs": _text("CRS", "As --crs."),
    "missing": (
        Annotated[
            list[str] | None,
            Option(metavar="[COLUMN=]CODE|none", help="A number that stands for a missing value, such as -999."),
        ],
        None,
    ),
    "derive": (
        Annotated[list[str] | None, Option(metavar="NAME=EXPRESSION", help="Add a variable, such as lp=log(price).")],
        None,
    ),
    "where": (
        Annotated[str | None, Option(metavar="EXPRESSION", help='Work on these rows only, such as "SOUTH == 1".')],
        None,
    ),
    "geographies": (
        Annotated[str | None, Option(metavar="A,B", help="Columns such as states, compared only when named.")],
        None,
    ),
    "ignore": (Annotated[list[str] | None, Option(metavar="LABEL", help="A label that means not clustered.")], None),
}
MAPS: _Added = {
    "projection": (
        Annotated[str | None, Option(metavar="CRS|auto|none", help="Show maps in this CRS, such as EPSG:5070.")],
        None,
    ),
    "context": (
        Annotated[list[str] | None, Option(metavar="LAYER", help="Draw its outlines over the maps. May be repeated.")],
        None,
    ),
    "context_labels": (Annotated[str | None, Option(metavar="COLUMN|none", help="The labels of --context.")], None),
    "label_clusters": (Annotated[bool, Option("--label-clusters", help="Name each cluster on the maps.")], False),
}
_SAVING: _Added = {"output_layer": _text("NAME", "The name of the layer in the output. Default: its own.")}
WEIGHTS: _Added = {
    "weights": (
        Annotated[
            str | None, Option(metavar="queen|rook|knn:6|FILE", help="Neighbours. Default: queen; knn:6 for points.")
        ],
        None,
    ),
    "weights_key": _text("COLUMN", "What a weights file's ids are: a column, rows-from-0 or rows-from-1."),
}


def _method_option(parameter: Parameter) -> tuple[object, object]:
    users = [method.kind for method in METHODS.values() if parameter.name in method.parameters()]
    text = f"{parameter.help} For {', '.join(users)}."
    if parameter.default not in (None, ()):
        text += f" Default: {parameter.default}."
    option = Option(metavar="|".join(parameter.choices) or parameter.name.upper(), help=text)
    if get_origin(parameter.type) is tuple:
        return Annotated[list[str] | None, option], None
    return Annotated[str | None, option], None


METHOD: _Added = {
    "k": (Annotated[str | None, Option("-k", "--k", help="The number of clusters, or a range such as 2..9.")], None),
    "standardize": (Standardize, None),
    "components": (
        Annotated[str | None, Option(metavar="4|90%", help="Cluster on principal components, by number or variance.")],
        None,
    ),
    "whiten": (Annotated[bool, Option("--whiten", help="Standardise the components again.")], False),
    **{name: _method_option(parameter) for name, parameter in PARAMETERS.items()},
}


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed. In Python, None can mean more than that: a seed of None is drawn afresh."""
    return {name: value for name, value in options.items() if value is not None}


def taking(*groups: _Added) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options. They reach it through its `**options`.

    One that saves a GeoPackage also gets --output-layer.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        saves = any(p.name == "output" and ".gpkg" in get_args(p.annotation)[1].metavar for p in own)
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
            for group in (_SAVING if saves else {}, *groups)
            for name, (annotation, default) in group.items()
        ]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in [*own, *added]}
        return command

    return decorate
