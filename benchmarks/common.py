"""Generated layers, timing and the table that every benchmark prints."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import geopandas as gpd
import numpy as np
import psutil
import shapely
from scipy.spatial import KDTree

ROOT = Path(__file__).parent.parent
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
        with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:  # so that a stopped run leaves no half of it
            frame(n, **options).to_file(Path(folder, path.name), use_arrow=suffix == ".gpkg")
            for part in Path(folder).iterdir():
                part.replace(SCRATCH / part.name)
    return path


def clocked(work):
    """The result of one run, and its seconds."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def timed(work):
    """The one rule for both sides: a run to warm up, and then the median of up to 25 runs that fill 1.5 seconds.

    A run of over three seconds is not repeated, so work that compiles must have been called before.
    """
    first = clocked(work)[1]
    if first > 3:
        return first
    times = []
    while sum(times) < 1.5 and len(times) < 25:
        times.append(clocked(work)[1])
    return statistics.median(times)


def with_result(work):
    """What `work` returns, and its time."""
    results = []
    seconds = timed(lambda: results.append(work()))
    return results[0], seconds


def skip(peer):
    print(f"| Skipped: {peer} is not installed |", flush=True)


def installed(module):
    """Whether a peer can be imported. If not, a row says so."""
    if find_spec(module) is None:
        skip(module)
        return False
    return True


def report(what, ours, peer, target):
    """One row of a Markdown table: our time, the peer's, and how many times faster we are."""
    ratio = f"{peer / ours:.1f}" if peer >= ours else f"{peer / ours:.2g}"
    verdict = "" if peer / ours >= target else " (short)"
    print(f"| {what} | {duration(ours)} | {duration(peer)} | {ratio}× | {target:g}×{verdict} |", flush=True)


def latency(what, times):
    """One row for a response to the mouse, which has no peer."""
    median, worst = np.percentile(times, [50, 95])
    print(f"| {what} | median {duration(median)} | 95th percentile {duration(worst)} |", flush=True)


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


@cache
def _byte_compile(checkout):
    compileall.compile_dir(checkout / "geomatch", quiet=1)  # as pip does for every library


def printed(*arguments, checkout=ROOT):
    """Run Python with the geomatch of a checkout, and return its output."""
    _byte_compile(checkout)
    return subprocess.check_output([sys.executable, *map(str, arguments)], cwd=checkout, text=True)


def process(*arguments, checkout=ROOT):
    """The seconds that a whole Python process takes."""
    _byte_compile(checkout)
    return timed(lambda: printed(*arguments, checkout=checkout))


def process_once(*arguments):
    """The seconds and the peak megabytes of one run of a Python process."""
    _byte_compile(ROOT)
    start, peak = time.perf_counter(), 0
    child = psutil.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, stdout=subprocess.DEVNULL)
    with suppress(psutil.NoSuchProcess):
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.002)
    assert child.wait() == 0, arguments
    return time.perf_counter() - start, peak / 1e6
