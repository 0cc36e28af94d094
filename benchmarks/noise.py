"""How often robustness finds groups in data without any: python -m benchmarks.noise tuning|held-out [--sets 10].

Each kind of data is drawn anew for each method and set. A run cries wolf if it is beyond noise or has a stable cluster,
which at most 5% may. Groups that lie 5 standard deviations apart should be beyond noise 95% of the time.
"""

import argparse
from itertools import product

import geopandas as gpd
import numpy as np
from libpysal.examples import get_path
from scipy.spatial import KDTree

import geomatch
from benchmarks.common import ROOT
from benchmarks.unrelated import field
from tests.support import CEARA, cells

METHODS = ("kmeans", "hierarchical", "schc", "skater")
VARIABLES = ["u", "v", "w"]
GEORGIA = ROOT / "data" / "georgia" / "georgia.shp"


def correlated(xy, rng):
    return (rng.normal(size=(len(xy), 3)) + rng.uniform(0, 1) * rng.normal(size=(len(xy), 1))) / 1.2


def smooth(xy, rng):
    waves, noise = rng.choice([1.5, 3]), rng.choice([0.1, 0.5])
    return np.column_stack([field(xy, waves, rng) + rng.normal(0, noise, len(xy)) for _ in VARIABLES])


def census(xy, rng):
    """Georgia's population, graduates and foreign-born, each shuffled on its own."""
    table = gpd.read_file(GEORGIA, columns=["TotPop90", "PctBach", "PctFB"], ignore_geometry=True).to_numpy(float)
    return np.column_stack([rng.choice(values, len(xy), replace=len(xy) > len(values)) for values in table.T])


def groups(xy, k, apart, rng):
    """Regions of like size, whose means are the corners of a simplex that is turned at random."""
    codes = np.zeros(len(xy), int)
    while np.bincount(codes, minlength=k).min() < len(xy) / (2 * k):
        codes = KDTree(xy[rng.choice(len(xy), k, replace=False)]).query(xy)[1]
    corners = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) * apart / 8**0.5
    return corners[codes] @ np.linalg.qr(rng.normal(size=(3, 3)))[0] + rng.normal(size=(len(xy), 3))


DATA = {
    "normal": lambda xy, k, rng: correlated(xy, rng),
    "skewed": lambda xy, k, rng: np.exp(correlated(xy, rng)),
    "heavy-tailed": lambda xy, k, rng: rng.standard_t(2.5, (len(xy), 3)),
    "mostly zero": lambda xy, k, rng: np.maximum(correlated(xy, rng) - 0.5, 0),
    "smooth": lambda xy, k, rng: smooth(xy, rng),
    "smooth and skewed": lambda xy, k, rng: np.exp(smooth(xy, rng)),
    "shuffled census": lambda xy, k, rng: census(xy, rng),
    "groups 5 apart": lambda xy, k, rng: groups(xy, k, 5, rng),
    "groups 3 apart": lambda xy, k, rng: groups(xy, k, 3, rng),
}


def trials(which, sets, names=tuple(DATA)):
    """The kind of data, the method and its robustness. The two sets share no map and no seed."""
    is_tuning = which == "tuning"
    outlines = (CEARA, GEORGIA, get_path("tokyomet262.shp")) if is_tuning else (get_path("virginia.shp"),)
    tiles = (cells(120, 1), cells(300, 8), cells(150, 12)) if is_tuning else (cells(240, 31),)
    maps = [*(gpd.read_file(path).geometry for path in outlines), *map(gpd.GeoSeries, tiles)]
    for number, name, method in product(range(sets), names, METHODS):
        rng = np.random.default_rng([1 if is_tuning else 3, number, list(DATA).index(name), METHODS.index(method)])
        shapes, k = maps[number % len(maps)], int(rng.integers(2, 5))
        xy = shapes.bounds.to_numpy().reshape(-1, 2, 2).mean(axis=1)
        xy = (xy - xy.mean(axis=0)) / np.sqrt(xy.var(axis=0).sum())
        layer = gpd.GeoDataFrame(DATA[name](xy, k, rng), columns=VARIABLES, geometry=shapes)
        document = geomatch.open(layer, notify=lambda note: None).cluster(method, VARIABLES, k)
        yield name, method, geomatch.robustness(document, "CL")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tuning", "held-out"])
    parser.add_argument("--sets", type=int, default=10)
    parser.add_argument("--data", action="append", choices=DATA, help="Only this kind of data.")
    arguments = parser.parse_args()
    names = arguments.data or tuple(DATA)
    counts = {name: np.zeros((len(METHODS), 3), int) for name in names}
    for name, method, result in trials(arguments.set, arguments.sets, names):
        is_stable = "stable" in result.clusters["reading"].tolist()
        counts[name][METHODS.index(method)] += result.beyond_noise, is_stable, result.beyond_noise or is_stable
    print(f"| Data | Runs | Beyond noise | A stable cluster | Either | {' | '.join(METHODS)} |")
    for name, by_method in counts.items():
        cells_of_row = name, arguments.sets * len(METHODS), *by_method.sum(axis=0), *by_method[:, 2]
        print("|", *(f"{cell} |" for cell in cells_of_row))


if __name__ == "__main__":
    main()
