"""The numbers behind maps and the scatter plot."""

from collections.abc import Sequence

import numpy as np

from geomatch.analysis.scatter import Scatter
from geomatch.core.progress import SILENT, Progress
from geomatch.core.tables import Field, Table, label_field
from geomatch.document.document import Document
from geomatch.document.state import MapSpec
from geomatch.maps.base import theme
from geomatch.maps.themes import Theme


def legend_tables(document: Document, specs: Sequence[MapSpec], progress: Progress = SILENT) -> list[Table]:
    """One table, with a row for each entry of each map's legend."""
    themes = [theme(document, spec, progress) for spec in specs]
    fields = [
        label_field("Map", [shown.title for shown in themes for _ in shown.texts]),
        label_field("Entry", [text for shown in themes for text in shown.texts]),
        label_field("Colour", [colour for shown in themes for colour in shown.colours]),
        Field(themes[0].unit or "Rows", [total for shown in themes for total in shown.totals.tolist()]),
    ]
    return [Table("legends", fields)]


def scatter_tables(scatter: Scatter, colouring: Theme) -> list[Table]:
    """One table, with a row for each point."""
    values = scatter.low + scatter.span * scatter.points.centres
    rows = np.flatnonzero(np.isfinite(values[:, 0]))
    fields = [
        label_field("Row", (rows + 1).tolist()),
        *map(Field, scatter.titles, values[rows].T.tolist()),
        label_field(colouring.title, [colouring.texts[code] for code in colouring.codes[rows]]),
    ]
    return [Table("points", fields)]
