"""Which links hold a region together: none at a corner where shape counts, and bridges to islands."""

from typing import TYPE_CHECKING

import numpy as np

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.progress import Progress
from geomatch.geometry.graph import Graph
from geomatch.geometry.shapes import Shapes

if TYPE_CHECKING:
    from geomatch.geometry.contiguity import Contacts


def without_corners(graph: Graph, contacts: "Contacts") -> Graph:
    """The graph less its links between polygons that touch at points only."""
    polygon = contacts.measures.area > 0
    n = len(graph)
    corner = (contacts.border == 0) & ~contacts.overlap & polygon[contacts.a] & polygon[contacts.b]
    corners = np.append(np.sort(contacts.a[corner].astype(np.int64) * n + contacts.b[corner]), n * n)
    a, b = graph.pairs()
    keys = np.minimum(a, b).astype(np.int64) * n + np.maximum(a, b)
    return graph.where(corners[np.searchsorted(corners, keys)] != keys)


def bridged(graph: Graph, rows: np.ndarray, shapes: Shapes, progress: Progress) -> Graph:
    """The graph of these rows of the shapes, with its components linked across the shortest gaps."""
    from geomatch.geometry.bridges import bridges

    components = np.full(len(shapes), -1)
    position = np.full(len(shapes), -1)
    components[rows] = graph.components
    position[rows] = np.arange(len(rows))
    links = np.concatenate([np.column_stack(graph.pairs()), position[bridges(shapes, components, progress, rows)]])
    return Graph.from_pairs(len(rows), *links.T)


def join_islands(
    whole: Graph,
    rows: np.ndarray,
    shapes: Shapes | None,
    islands: str,
    subject: str,
    notes: list[str],
    progress: Progress,
) -> tuple[np.ndarray, Graph]:
    """Those of the rows that are kept under the setting `islands`, and their links. What was done goes into `notes`."""
    if shapes is not None and (lost := np.isnan(shapes.centres[rows, 0]) & whole.islands[rows]).any():
        notes.append(f"{counted(np.count_nonzero(lost), 'row')} without geometry got no label.")
        rows = rows[~lost]
    graph = whole.subset(rows)
    count = graph.component_count
    if count < 2:
        return rows, graph
    finding = f"{subject} have {count:,} disconnected components"
    if islands == "separate":
        notes.append(f"{finding}. They were kept apart, which adds {counted(count - 1, 'region')}.")
        return rows, graph
    if islands == "drop":
        largest = graph.components == np.bincount(graph.components).argmax()
        notes.append(f"{finding}. {counted(np.count_nonzero(~largest), 'row')} outside the largest got no label.")
        return rows[largest], whole.subset(rows[largest])
    if shapes is not None:
        graph = bridged(graph, rows, shapes, progress)
    if graph.component_count > 1:
        raise GeomatchError(f"{finding}, and no geometry to link them by. Set islands to separate or drop.")
    notes.append(f"{finding}. They were linked by their nearest shapes.")
    return rows, graph
