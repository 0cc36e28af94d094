"""Generated layers, timing and the table that every benchmark prints."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import geopandas as gpd
import numpy as np
import psutil
import shapely
from scipy.spatial import KDTree

SCRATCH = Path(tempfile.gettempdir()) / "geomatch-benchmarks"


def polygons(n, vertices=28, seed=0):
    """A wobbly tessellation of n polygons whose neighbours share their vertices exactly."""
    rng = np.random.default_rng(seed)
    side, steps = int(np.ceil(np.sqrt(n))), max(vertices // 4, 1)
    corners = np.stack(np.meshgrid(np.arange(side + 1.0), np.arange(side + 1.0)), -1)
    corners += rng.uniform(-0.25, 0.25, corners.shape)
    t = np.linspace(0, 1, steps + 1)[:, None]

    def edges(a, b):
        line = a[:, :, None] * (1 - t) + b[:, :, None] * t
        line[:, :, 1:-1] += rng.uniform(-0.15, 0.15, line[:, :, 1:-1].shape) / steps
        return line

    across, up = edges(corners[:, :-1], corners[:, 1:]), edges(corners[:-1], corners[1:])
    rings = np.concatenate([across[:-1, :, :-1], up[:, 1:, :-1], across[1:, :, :0:-1], up[:, :-1, :0:-1]], axis=2)
    return shapely.polygons(rings.reshape(side * side, -1, 2)[:n] * 500 + np.array([400_000, 5_000_000]))


def frame(n, vertices=28, indicators=8, clusters=12, variables=5, points=False, seed=0):
    """A layer with patchy indicators CL1, CL2, ..., spatially smooth variables x1, x2, ... and `pop`."""
    rng = np.random.default_rng(seed)
    shapes = (
        shapely.points(rng.normal(0, 5e4, (n, 2)) + np.array([5e5, 5e6])) if points else polygons(n, vertices, seed)
    )
    xy = shapely.bounds(shapes)[:, :2]
    xy = (xy - xy.min(0)) / np.ptp(xy, axis=0)
    columns = {"id": np.arange(n), "pop": rng.integers(100, 5000, n)}
    for i in range(indicators):
        nearest = KDTree(rng.random((clusters, 2))).query(xy + rng.normal(0, 0.02, xy.shape))[1]
        columns[f"CL{i + 1}"] = nearest + 1
    for i in range(variables):
        waves = np.sin(xy @ rng.normal(0, 8, (2, 3)) + rng.uniform(0, 6, 3)).sum(1)
        columns[f"x{i + 1}"] = waves + rng.normal(0, 0.7, n)
    return gpd.GeoDataFrame(columns, geometry=shapes, crs=32632)


def layer_file(n, suffix=".gpkg", **options):
    """`frame` as a file, written once."""
    SCRATCH.mkdir(exist_ok=True)
    path = SCRATCH / ("_".join([f"layer{n}", *(f"{key}{value}" for key, value in options.items())]) + suffix)
    if not path.exists():
        frame(n, **options).to_file(path, use_arrow=suffix == ".gpkg")
    return path


def timed(work, repeat=3):
    """The median of several runs, in seconds."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(what, ours, peer, target):
    """One row of a Markdown table: our time, the peer's, and how many times faster we are."""
    verdict = "" if peer / ours >= target else " (short)"
    print(f"| {what} | {duration(ours)} | {duration(peer)} | {peer / ours:.1f}× | {target:g}×{verdict} |", flush=True)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def with_indicators(path):
    """A copy of a real layer, with two clusterings of its places."""
    SCRATCH.mkdir(exist_ok=True)
    layer, rng = gpd.read_file(path), np.random.default_rng(0)
    xy = layer.bounds.to_numpy()[:, :2]
    for name in ("CL1", "CL2"):
        layer[name] = KDTree(xy[rng.choice(len(xy), 12, replace=False)]).query(xy)[1] + 1
    copy = SCRATCH / f"{Path(path).stem}.gpkg"
    copy.unlink(missing_ok=True)
    layer.to_file(copy)
    return copy


def process(*arguments, repeat=5):
    """The median seconds and the peak megabytes of a Python process."""
    compileall.compile_dir(Path(__file__).parent.parent / "geomatch", quiet=1)  # as pip does for every library
    times, peak = [], 0
    for _ in range(repeat):
        start = time.perf_counter()
        child = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
        with suppress(psutil.NoSuchProcess):
            while child.poll() is None:
                peak = max(peak, child.memory_info().rss)
                time.sleep(0.002)
        times.append(time.perf_counter() - start)
        assert child.wait() == 0, arguments
    return statistics.median(times), peak / 1e6
