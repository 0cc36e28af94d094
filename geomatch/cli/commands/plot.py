"""`geomatch plot`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, working
from geomatch.errors import GeomatchError
from geomatch.names import find_name

_KINDS = (
    "maps", "match", "disagreement", "stability", "quantiles", "means", "memberships", "silhouettes", "agreement",
    "crosstab", "flow", "profiles", "outcomes", "scatter", "sweep", "splitting", "chance", "robustness",
    "boundary_silhouettes",
)  # fmt: skip


def _text(metavar: str, help: str) -> tuple[object, object]:
    return Annotated[str | None, Option(metavar=metavar, help=help)], None


def _number(metavar: str, help: str) -> tuple[object, object]:
    return Annotated[float | None, Option(metavar=metavar, help=help)], None


def _flag(flags: str, help: str) -> tuple[object, object]:
    return Annotated[bool | None, Option(flags, help=help, show_default=False)], None


_CONTENT = {
    "indicators": (o.Indicators, None),
    "indicator": _text("A", "The clustering, where the figure has one."),
    "variables": _text("X,Y", "The variables. Default: the clustering's own."),
    "outcomes": _text("Y,Z", "For outcomes."),
    "origin": _text("A", "For a figure of a pair."),
    "target": _text("B", "For a figure of a pair."),
    "cluster": _text("2[,3]", "For match."),
    "a": (Annotated[str | None, Option("--a", metavar="A", help="For chance: one of the pair.")], None),
    "b": (Annotated[str | None, Option("--b", metavar="B", help="For chance: the other.")], None),
    "chance": _flag("--chance", "For agreement: hatch the pairs within chance."),
    "columns": _text("U1,U2", "For memberships."),
    "x": (Annotated[str | None, Option("--x", metavar="X", help="For scatter. Default: the first component.")], None),
    "y": (Annotated[str | None, Option("--y", metavar="Y", help="For scatter. Default: the second.")], None),
    "show": _text("WHAT", "For profiles: means, medians, sds, index_scores, boxes, descriptions."),
    "values": _text("counts|rows|columns", "For crosstab."),
    "indices": _text("ari,nid", "For agreement."),
    "classes": (Annotated[int | None, Option(metavar="5", help="For quantiles, means and stability.")], None),
    "reference": _text("A", "For maps: the indicator that the colours follow."),
    "borders": _text("A", "For maps: draw this indicator's borders."),
    "palette": _text("standard|colour_blind", "For maps."),
    "as_map": _flag("--as-map", "For silhouettes."),
    "weight_by": (o.WeightBy, None),
}
_PAPER = {
    "width": _number("MM", "85 suits one column, and 170 two."),
    "height": _number("MM", "Default: as the content needs."),
    "dpi": _number("300", "The resolution of a PNG."),
    "text_size": _number("8", "In points."),
    "title": _text("TEXT", "The figure's title."),
    "ncols": (Annotated[int | None, Option(metavar="N", help="Panels side by side.")], None),
    "letters": _flag("--letters", "Mark the panels (a), (b) and so on."),
    "legend": _flag("--legend/--no-legend", "Draw legends."),
    "notes": _flag("--notes/--no-notes", "Say how to read each panel."),
}


@app.command("plot")
@o.taking(_CONTENT, _PAPER, o.WEIGHTS, o.SOURCE, o.MAPS)
def _plot(
    kind: Annotated[str, Argument(metavar="KIND", help=", ".join(_KINDS) + ".")],
    file: o.File = None,
    *,
    output: Annotated[str, Option("--output", "-o", metavar="OUT.pdf", help="A .png, .svg or .pdf file.")],
    overwrite: o.Overwrite = False,
    **options: Any,
) -> None:
    """A map or a chart as a figure."""
    from geomatch.api import plot
    from geomatch.io import files
    from geomatch.render.figures import format_of, to_bytes

    kind = find_name(kind, _KINDS, "geomatch plot", "kind")
    draw, given = getattr(plot, kind), o.given(options)
    takes = inspect.signature(draw).parameters
    for name in _CONTENT:
        if name in given and name not in takes:
            raise GeomatchError(f"A figure of {kind} takes no --{name.replace('_', '-')}.")
        if name in takes and name not in given and takes[name].default is inspect.Parameter.empty:
            raise GeomatchError(f"A figure of {kind} needs --{name}.")
    named = [file, given.get("weights"), *given.get("join", ())]
    inputs = [Path(name) for name in named if name]
    path = files.check_output(output, inputs, overwrite)
    format_of(path.suffix)
    with working() as reporting:
        files.publish(to_bytes(draw(file, **given, **reporting), path.suffix), path, overwrite, inputs)
    note(f"Wrote {output}.")
