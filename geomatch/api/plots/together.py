"""Any maps and charts in one figure."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Unpack

from matplotlib.figure import Figure

from geomatch.api.declaring import plot
from geomatch.api.options import Option, WeightBy
from geomatch.api.plots.maps import Matched, Palette
from geomatch.api.plots.options import FigureOptions
from geomatch.api.plots.paper import Plot
from geomatch.api.source import Data
from geomatch.api.verbs.differences import Reference
from geomatch.core.errors import GeomatchError
from geomatch.core.records import from_plain
from geomatch.document.figures import PanelSpec
from geomatch.render.panels import coloured_in
from geomatch.steps.catalogue import step_kinds


@plot()
def figure(
    data: Data | None = None,
    panels: Annotated[
        Sequence[str | Mapping[str, object]],
        Option('"KIND COLUMN..."', 'A map or a chart, such as "map CL" or "profiles CL".', many=True, required=True),
    ] = (),
    *,
    reference: Reference = None,
    matched: Matched = None,
    palette: Palette = None,
    weight_by: WeightBy = None,
    **options: Unpack[FigureOptions],
) -> Figure:
    """Any maps and charts together. A panel is text such as `profiles CL show=boxes`, or a dictionary with a `kind`."""
    step_kinds()  # which makes the kinds of map known
    call = Plot(data, options, weight_by=weight_by)
    specs = from_plain(tuple[PanelSpec, ...], panels, call.document.find, "panels")
    if not specs:
        raise GeomatchError('Name at least one panel, such as `panels="map CL"`.')
    call.colour_together(coloured_in(specs), reference, matched, palette)
    return call.draw(*specs)
