"""Generated layers, and the published figures."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow as pa
import pytest
import shapely

from geomatch.api.loading import load
from geomatch.cli.main import main
from geomatch.geometry.shapes import shapes_from_wkb
from geomatch.stats.labels import encode
from geomatch.steps.apply import apply
from geomatch.steps.catalogue import step_kinds

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
CEARA = ROOT / "data" / "ceara" / "ceara.shp"
PUBLISHED = json.loads((DATA / "ceara_published.json").read_text())
GEORGIA = ["PctRural", "PctBach", "PctEld", "PctFB", "PctPov", "PctBlack"]
ODD_TEXTS = ["<b>x</b>", r"$\frac$", "_x", "a&b", "=1+1"]


def squares(columns, rows):
    x, y = np.meshgrid(np.arange(columns), np.arange(rows))
    return shapely.box(x.ravel(), y.ravel(), x.ravel() + 1, y.ravel() + 1)


def cells(n, seed=0):
    """Irregular polygons that tile a square."""
    return _tiles(np.random.default_rng(seed).random((n, 2)) * 1000)


def city(n, seed=0):
    """Polygons that are small and many in the middle of a square, and large and few around that."""
    rng = np.random.default_rng(seed)
    return _tiles(np.vstack([rng.normal(500, 25, (n - n // 5, 2)), rng.random((n // 5, 2)) * 1000]))


def _tiles(xy):
    points = shapely.multipoints(xy)
    frame = shapely.box(0, 0, 1000, 1000)
    return shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(points, extend_to=frame)), frame)


def grid_frame(side=6, seed=0):
    """Row i lies at column i % side. CLa is halves, CLb is stripes across them, and CLc is noise."""
    rng, n = np.random.default_rng(seed), side * side
    x, y = np.arange(n) % side, np.arange(n) // side
    columns = {
        "code": np.arange(n) + 1001,
        "name": [f"Place {i}" for i in range(n)],
        "CLa": 1 + (2 * x >= side),
        "CLb": 1 + 3 * y // side,
        "CLc": rng.integers(1, 5, n),
        "pop": rng.integers(10, 500, n),
        "u": x + rng.normal(0, 0.5, n),
        "v": y + rng.normal(0, 0.5, n),
    }
    return gpd.GeoDataFrame(columns, geometry=squares(side, side), crs=32632)


def odd_frame():
    frame = grid_frame()[["name", "u", "geometry"]]
    for i, name in enumerate(ODD_TEXTS):
        frame[name] = np.roll(np.repeat(ODD_TEXTS, 8), 3 * i)[:36]
    return frame


def turned(geometries, degrees, cut=False):
    """Turned east about the pole. A shape that then lies across 180° is cut there, or else its edges jump."""
    if not cut:
        return shapely.transform(
            geometries, lambda xy: np.column_stack([(xy[:, 0] + degrees + 180) % 360 - 180, xy[:, 1]])
        )
    copies = [
        shapely.transform(geometries, lambda xy, x=degrees + turn: xy + np.array([x, 0])) for turn in (-360, 0, 360)
    ]
    pieces = shapely.intersection(np.array(copies).T, shapely.box(-180, -90, 180, 90))
    return np.array([shapely.multipolygons(row[shapely.area(row) > 0]) for row in pieces])


def shapes_of(geometries, crs=None):
    return shapes_from_wkb(pa.array(shapely.to_wkb(geometries), pa.binary()), crs)


def labels_of(values):
    return encode(pa.array(values))


def snapshot(data=None, **options):
    return load(data, **options).document


def done(document, verb, **keywords):
    """The document after a step, which is given as in Python."""
    return apply(document, step_kinds()[verb].from_keywords(document, keywords))


def command(arguments):
    """Run the command line, and give its exit code."""
    with pytest.raises(SystemExit) as ended:
        main(arguments)
    return ended.value.code


def links(graph):
    return set(zip(*(end.tolist() for end in graph.pairs()), strict=True))


def sql(path, query, *values):
    with closing(sqlite3.connect(path)) as db, db:
        for name in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            db.create_function(name, 1, lambda _: 0)
        return db.execute(query, values).fetchall()
