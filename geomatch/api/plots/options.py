"""The options of figures beyond their size and their words."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

from geomatch.api.options import MAPS, Names, Option, Output, PlotOptions, names_in


class MapPanelOptions(TypedDict, total=False):
    """How a figure's maps are drawn."""

    extent: Annotated[
        str | Sequence[float] | None,
        Option("W,S,E,N|EXPRESSION", "Show these bounds, or the area around the rows where a condition holds."),
    ]
    places: Annotated[Names | None, Option("A,B", "Show the area around the places of these names.")]
    line_weight: Annotated[float, Option("TIMES", "The weight of the shapes' outlines, from 0 to 5.", default=1)]
    label_size: Annotated[float | None, Option("POINTS", "The size of names on a map. Default: just under the text's.")]
    as_image: Annotated[bool, Option("", "In a PDF or SVG, draw the shapes as an image.")]


class KeepingOptions(TypedDict, total=False):
    """What is done with a figure afterwards."""

    editable_text: Annotated[bool, Option("", "In an SVG, leave the text as text.")]
    keep: Annotated[
        Output | None, Option("OUT.gpkg", "Save the document too, with the figure kept in it.", needs="output")
    ]


class FigureOptions(MapPanelOptions, KeepingOptions, PlotOptions, total=False):
    """What every figure takes."""


OF_MAPS = MAPS | names_in(MapPanelOptions)
