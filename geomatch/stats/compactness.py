"""The isoperimetric quotient of dissolved clusters."""

import numpy as np
import pyarrow as pa

from geomatch.core.progress import SILENT, Progress, in_parallel
from geomatch.geometry.contiguity import Contacts, tolerance
from geomatch.geometry.graph import Graph
from geomatch.geometry.measures import measures
from geomatch.geometry.shapes import Shapes, shapes_from_wkb
from geomatch.stats.labels import Labels


def isoperimetric_quotients(
    labels: Labels, shapes: Shapes, contacts: Contacts, progress: Progress = SILENT
) -> np.ndarray:
    """4π area / perimeter². Dissolving takes each inner border off twice, so no union, and no sliver, is needed."""
    area = contacts.measures.area.copy()
    perimeter = contacts.measures.perimeter.copy()
    codes = labels.codes
    a = contacts.a
    b = contacts.b
    inner = (codes[a] == codes[b]) & (codes[a] < labels.k) & (area[a] > 0) & (area[b] > 0)

    # Only members that overlap need a true union. It takes in their neighbours, so that no border counts twice.
    tangled = np.zeros(len(codes), bool)
    tangled[a[inner & contacts.overlap]] = tangled[b[inner & contacts.overlap]] = True
    if tangled.any():
        joined = inner & (tangled[a] | tangled[b])
        group = Graph.from_pairs(len(codes), a[joined], b[joined]).components
        rows = np.union1d(a[joined], b[joined])
        rows = rows[np.argsort(group[rows], kind="stable")]
        groups = np.split(rows, np.flatnonzero(np.diff(group[rows])) + 1)
        unions = in_parallel(lambda members: _union(shapes, members), groups, progress)
        sizes = measures(shapes_from_wkb(pa.array(unions, pa.binary()), shapes.crs))
        first = [members[0] for members in groups]
        area[rows] = perimeter[rows] = 0
        area[first] = sizes.area
        perimeter[first] = sizes.perimeter
        inner &= ~((group[a] == group[b]) & np.isin(a, rows))

    def total(of: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(of, values, labels.k + 1)[:-1]

    outline = total(codes, perimeter) - 2 * total(codes[a[inner]], contacts.border[inner])
    return np.asarray(
        np.divide(4 * np.pi * total(codes, area), outline**2, out=np.full(labels.k, np.nan), where=outline > 0)
    )


def _union(shapes: Shapes, rows: np.ndarray) -> bytes:
    import shapely

    valid = shapely.make_valid(shapely.force_2d(shapes.geometries(rows)), method="structure", keep_collapsed=False)
    return bytes(
        shapely.to_wkb(shapely.union_all(shapely.buffer(valid, tolerance(shapes), join_style="mitre")), byte_order=1)
    )
