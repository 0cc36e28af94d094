"""The options that verbs share. Nothing heavy is imported here, since the window starts from them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeAlias, TypedDict

from geomatch.core.folders import SAMPLES
from geomatch.core.progress import Progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Option(NamedTuple):
    """Says what a parameter does, and makes it an option of the command. `metavar` stands for its value there.

    One that takes `many` may be repeated. One that `needs` another is refused without it. The command must be given
    one that is `required`, and takes a `positional` one without a flag. `default` is for one that has no signature.
    """

    metavar: str
    help: str
    many: bool = False
    needs: str = ""
    required: bool = False
    positional: bool = False
    default: object = None


Names: TypeAlias = str | Sequence[str]
Output: TypeAlias = str | PathLike[str]
Ks: TypeAlias = int | str | Iterable[int] | None

Indicators = Annotated[
    Names | None, Option("A,B", "The columns of cluster labels (indicators). Default: all that the layer has.")
]
Indicator = Annotated[str | None, Option("A", "The clustering. Default: the layer's only one.")]
Origin = Annotated[str, Option("A", "The Origin Cluster Indicator.", required=True)]
Target = Annotated[str, Option("B", "The Target Cluster Indicator.", required=True)]
Clusters = Annotated[object, Option("2[,3]", "The origin's clusters to follow.", many=True, required=True)]
OwnVariables = Annotated[Names | None, Option("X,Y", "The variables. Default: the clustering's own.")]
Outcomes = Annotated[
    Names | None,
    Option("Y,Z", "Variables that the clustering was not made from. Each gets an R² and its chance level."),
]
Memberships = Annotated[Names | None, Option("U1,U2", "The membership columns of a fuzzy partition.")]
Standardize = Annotated[str | None, Option("z|mad|range|none", "How variables are scaled. Default: as recorded, or z.")]
SampleRows = Annotated[
    int | str | None,
    Option("N|all", "Estimate silhouettes from N rows. Default: all up to 50,000 rows, and else 5,000."),
]
Chance = Annotated[bool, Option("", "Test against chance: the null distribution of unrelated clusterings of this map.")]
Draws = Annotated[int | None, Option("N", "How many draws give the chance level. Default: 199.")]
BySimilarity = Annotated[bool, Option("", "Put similar clusterings side by side.")]
Shares = Annotated[str, Option("counts|rows|columns", "Counts, or the shares of rows or of columns.")]
NewName = Annotated[str | None, Option("NAME", "The new variable's name.")]
Overwrite = Annotated[bool, Option("", "Replace a layer or a file of the same name.")]
Columns = Annotated[
    Names | None, Option("A,B", "The columns of a CSV or XLSX output, in this order. Default: all.", needs="output")
]
WeightBy = Annotated[
    str | None,
    Option("COLUMN|area|none", "Weight rows by a column, or by their true area. Default: as the document does."),
]


class FileOptions(TypedDict, total=False):
    """Which data is opened."""

    sample: Annotated[str | None, Option("|".join(SAMPLES), "A bundled sample, in place of a file.")]
    layer: Annotated[str | None, Option("NAME", "The layer or sheet, in a file that has several.")]


class ReadingOptions(TypedDict, total=False):
    """How the file is read."""

    encoding: Annotated[str | None, Option("NAME", "The encoding of its text, such as cp1252.")]
    header: Annotated[int | None, Option("LINE", "The line of a table that names its columns, or 0 for none.")]
    separator: Annotated[str | None, Option("SIGN|tab|space", "The character that separates a table's cells.")]
    decimal: Annotated[str | None, Option(".|,", "What marks decimals.")]
    points: Annotated[Names | None, Option("X,Y", "Make points from these two columns.")]
    crs: Annotated[object, Option("CRS", "Its coordinate reference system, such as EPSG:27700.")]
    partial: Annotated[bool, Option("", "Accept a file which says that it holds only some of the rows.")]
    widen: Annotated[
        str | None, Option("COLUMN", "The time column of long data, which is reshaped to one row for each place.")
    ]


class JoinOptions(TypedDict, total=False):
    """A table whose columns are added."""

    join: Annotated[object, Option("TABLE", "Add a table's columns.", many=True)]
    on: Annotated[
        Names | Mapping[str, str] | None,
        Option("KEY[=TABLE_KEY]", "The key: one or more columns, or expressions.", many=True, needs="join"),
    ]
    join_columns: Annotated[Names | None, Option("A,B", "The table's columns to take. Default: all.", needs="join")]
    by_row_order: Annotated[bool, Option("", "Match rows by their order.", needs="join")]
    by_location: Annotated[
        bool, Option("", "Join by location: each row gets the zone that covers most of it.", needs="join")
    ]
    join_layer: Annotated[str | None, Option("NAME", "As `layer=`, for the table.", needs="join")]
    join_encoding: Annotated[str | None, Option("NAME", "As `encoding=`, for the table.", needs="join")]
    join_header: Annotated[int | None, Option("LINE", "As `header=`, for the table.", needs="join")]
    join_separator: Annotated[str | None, Option("SIGN|tab|space", "As `separator=`, for the table.", needs="join")]
    join_decimal: Annotated[str | None, Option(".|,", "As `decimal=`, for the table.", needs="join")]
    join_crs: Annotated[object, Option("CRS", "As `crs=`, for the table.", needs="join")]
    join_partial: Annotated[bool, Option("", "As `partial=`, for the table.", needs="join")]
    join_widen: Annotated[str | None, Option("COLUMN", "As `widen=`, for the table.", needs="join")]


class PreparingOptions(TypedDict, total=False):
    """Steps that are done before the verb's own work."""

    missing: Annotated[
        object, Option("[COLUMN=]CODE|none", "A number that stands for a missing value, such as -999.", many=True)
    ]
    per_row: Annotated[
        Names | None,
        Option("COLUMN", "A joined value that applies in full to each row, so it can be added up.", many=True),
    ]
    derive: Annotated[
        Names | Mapping[str, str] | None, Option("NAME=EXPRESSION", "Add a variable, such as lp=log(price).", many=True)
    ]
    where: Annotated[str | None, Option("EXPRESSION", 'Work on these rows only, such as "SOUTH == 1".')]
    geographies: Annotated[
        Names | None, Option("A,B", "Reference geographies, such as states. They are compared only when named.")
    ]
    population: Annotated[str | None, Option("COLUMN", "Each row's population, which chance levels allow for.")]
    label: Annotated[
        Names | Mapping[str, str] | None, Option("COLUMN=TEXT", "What people read in place of a name.", many=True)
    ]
    labels: Annotated[object, Option("DICTIONARY", "A table that lists columns' names and their labels.")]
    ignore: Annotated[object, Option("[COLUMN=]LABEL", "A label that means not clustered.", many=True)]
    same_legend: Annotated[object, Option("A,B|none", "Columns whose labels mean the same.", many=True)]


class WeightsOptions(TypedDict, total=False):
    """Which rows are neighbours."""

    weights: Annotated[
        object,
        Option(
            "queen|rook|knn:6|FILE",
            "The spatial weights, which say which rows are neighbours. Default: queen; knn:6 for points.",
        ),
    ]
    weights_key: Annotated[
        str | None,
        Option("COLUMN", "What a weights file's ids are: a column, rows-from-0 or rows-from-1.", needs="weights"),
    ]


class MapOptions(TypedDict, total=False):
    """How maps are drawn."""

    projection: Annotated[str | None, Option("CRS|auto|none", "Show maps in this projection, such as EPSG:5070.")]
    context: Annotated[object, Option("LAYER", "Another layer, whose outlines are drawn over the maps.", many=True)]
    context_labels: Annotated[
        str | None, Option("COLUMN|none", "The column that labels the context layer.", needs="context")
    ]
    label_clusters: Annotated[bool, Option("", "Name each cluster on the maps.")]


class Options(FileOptions, ReadingOptions, JoinOptions, PreparingOptions, WeightsOptions, MapOptions, total=False):
    """What every verb takes beside its data. Notes go to `notify`, or else to the logger `geomatch`."""

    notify: Callable[[str], None]
    progress: Progress


class TableOptions(Options, total=False):
    """What every verb takes whose result is made of tables."""

    table: Annotated[
        Output | None,
        Option("OUT.csv|OUT.xlsx|-", "Keep the result's summary table, or in a workbook all of them. - prints CSV."),
    ]
    overwrite: Overwrite


class SavingOptions(TableOptions, total=False):
    """What every verb takes that adds to the document."""

    output: Annotated[Output | None, Option("OUT.gpkg", "Save the layer with its new variables and steps.")]
    columns: Columns
    output_layer: Annotated[
        str | None, Option("NAME", "The name of the layer in the output. Default: its own.", needs="output")
    ]


class PaperOptions(TypedDict, total=False):
    """How a figure is drawn. `figsize` is in inches, and `selected` has a boolean for each row."""

    output: Annotated[Output | None, Option("OUT.pdf", "A .png, .svg or .pdf file to save the figure as.")]
    width: Annotated[float | None, Option("MM", "The width: 85 suits one column, and 170 two.")]
    height: Annotated[float | None, Option("MM", "The height. Default: as the content needs.")]
    dpi: Annotated[float, Option("DPI", "The resolution of a PNG.", default=300)]
    text_size: Annotated[float, Option("POINTS", "The size of the text.", default=8)]
    title: Annotated[str | Sequence[str] | None, Option("TEXT", "The figure's title.")]
    ncols: Annotated[int | None, Option("N", "Panels side by side.")]
    letters: Annotated[bool, Option("", "Mark the panels (a), (b) and so on.")]
    legend: Annotated[bool, Option("", "Draw legends.", default=True)]
    notes: Annotated[bool, Option("", "Say how to read each panel.", default=True)]
    figsize: tuple[float, float | None] | None
    selected: object
    ax: "Axes | None"


class PlotOptions(PaperOptions, TableOptions, total=False):
    """What every figure takes."""


def names_in(*groups: type) -> frozenset[str]:
    """The keywords of these groups of options."""
    return frozenset(name for group in groups for name in group.__annotations__)


MAPS = names_in(MapOptions)
