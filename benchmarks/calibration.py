"""How often the chance level cries wolf: python -m benchmarks.calibration [LAYER ...] [--only TEXT] [--draws 199].

Each case makes 24 unrelated clusterings of one map and tests all their pairs. The pairs' own mean is the truth, and
every p of 0.05 or less is a false alarm. Six twins, each made from one of the fields with other noise, should be found.
A case fails with more than 8% of false alarms or, for ARI without weights, a mean that is more than 0.02 off.
The clusterings are kept in the temporary folder, since making them takes longer than testing them.
"""

import argparse
import sys
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

from benchmarks.common import SCRATCH
from benchmarks.unrelated import KINDS, KS, clusterings, field, plane
from geomatch.api.loading import load
from geomatch.document.document import Document
from geomatch.geometry.measures import true_area
from geomatch.geometry.overlay import overlay
from geomatch.geometry.shapes import shapes_from_wkb
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.stats.chance import ALARM, outcome_level, pair_levels
from geomatch.stats.crosstab import crosstab
from geomatch.stats.ground import lattice_ground, map_ground
from geomatch.stats.labels import Labels
from tests.support import CEARA, cells, squares

UNRELATED, TWINS, OUTCOMES = 24, 6, 10
MOST_ERROR, MOST_ALARMS = 0.02, 0.08


@dataclass(frozen=True)
class Map:
    name: str
    document: Document

    @property
    def shapes(self):
        return self.document.shapes()

    def ground(self, weights, draws):
        return map_ground(self.shapes, self.document.graph(), weights, draws)

    def labels(self, kind, k, rows=slice(None)):
        """The unrelated clusterings, and then the twins of the first few."""
        path = SCRATCH / "chance" / f"{self.name} {kind}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            seeds = [(i, i) for i in range(UNRELATED)] + [(i, 100 + i) for i in range(TWINS)]
            np.save(path, [clusterings(self.document, KINDS[kind], *pair) for pair in seeds])
        return [Labels(codes[rows].astype(np.int32), list(range(k))) for codes in np.load(path)[:, KS.index(k)]]

    @property
    def is_small(self):
        """Enough for AZP and outcomes, which take longest."""
        return len(self.shapes) <= 4000

    def cases(self):
        kinds = [kind for kind in KINDS if kind != "AZP" or self.is_small]
        return product(kinds, KS)


def read(name, source):
    return Map(name, load(source).document)


def generated(name, geometries):
    return read(name, gpd.GeoDataFrame({"id": range(len(geometries))}, geometry=geometries))


def with_gaps(labels, rng):
    """A tenth of the rows lose their label, the same ones in every clustering."""
    lost = rng.random(len(labels[0].codes)) < 0.1
    return [Labels(np.where(lost, one.k, one.codes), one.values) for one in labels]


def pairs(ground, unrelated, twins, weights):
    null, related = (
        [pair_levels(ground, a, b, crosstab(a, b, weights)) for a, b in group] for group in (unrelated, twins)
    )
    return {index: ([one[index] for one in null], [one[index] for one in related]) for index in ("ari", "nid")}


def on_one_map(layer, variant, draws):
    rng, weights = np.random.default_rng(0), None
    if variant == "area":
        weights = true_area(layer.shapes)
    if variant == "population":
        weights = rng.lognormal(0, 1.2, len(layer.shapes))
    for kind, k in layer.cases():
        labels = with_gaps(layer.labels(kind, k), rng) if variant == "gaps" else layer.labels(kind, k)
        ground = layer.ground(weights, draws)
        twins = zip(labels, labels[UNRELATED:], strict=False)
        yield kind, k, pairs(ground, combinations(labels[:UNRELATED], 2), twins, weights)


def on_an_overlay(first, second, draws):
    """Clusterings of one layer against those of another that cuts across it."""
    pieces = overlay(first.shapes, second.shapes)
    ground = lattice_ground(shapes_from_wkb(pieces.wkb), pieces.area, draws)
    for kind, k in first.cases():
        ours, theirs = first.labels(kind, k, pieces.first.rows), second.labels(kind, k, pieces.second.rows)
        half = UNRELATED // 2
        twins = zip(ours, ours[UNRELATED:], strict=False)
        yield kind, k, pairs(ground, product(ours[:half], theirs[half:UNRELATED]), twins, pieces.area)


def outcomes(layer, draws):
    """Smooth outcomes with more or less noise. A related one is the first field that a clustering was made from."""
    xy, rng, ground = plane(layer.shapes), np.random.default_rng(3), layer.ground(None, draws)

    def level(labels, y):
        means = np.bincount(labels.codes, y, labels.k) / np.maximum(labels.counts[:-1], 1)
        return outcome_level(ground, labels, y, means[labels.codes].var() / y.var())

    for kind, k in layer.cases():
        labels, null = layer.labels(kind, k)[:UNRELATED], []
        for one, _ in product(labels, range(OUTCOMES)):
            y = field(xy, rng.choice([1.5, 3, 6]), rng) + rng.normal(0, rng.choice([0.2, 1]), len(xy))
            null.append(level(one, y))
        own = [field(xy, KINDS[kind].waves, np.random.default_rng([1, i])) for i in range(TWINS)]
        related = [] if kind == "compact" else [level(one, y) for one, y in zip(labels, own, strict=False)]
        yield kind, k, {"r2": (null, related)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="Run the groups whose name holds this text.")
    parser.add_argument("--draws", type=int, default=199)
    arguments = parser.parse_args()
    draws = arguments.draws
    grid = generated("squares", shapely.transform(squares(20, 20), lambda xy: xy * 50))
    irregular, ceara = generated("cells", cells(1500)), read("ceara", CEARA)
    layers = [grid, irregular, ceara, *(read(path.stem, path) for path in arguments.layers)]
    groups = {f"{layer.name}, rows": on_one_map(layer, "rows", draws) for layer in layers}
    for layer in layers[2:]:
        if layer.shapes.kind == POLYGON:
            variant = "area" if len(layer.shapes) > 1000 else "population"
            groups[f"{layer.name}, {variant}"] = on_one_map(layer, variant, draws)
    groups |= {f"{layer.name}, gaps": on_one_map(layer, "gaps", draws) for layer in (grid, ceara)}
    groups["squares over cells"] = on_an_overlay(grid, irregular, draws)
    groups |= {f"{layer.name}, outcomes": outcomes(layer, draws) for layer in layers[2:] if layer.is_small}

    print("| Map | Kind | k | Index | Pairs | Truth | Error | False alarms | Twins found |\n" + "|---" * 9 + "|")
    failures = 0
    for name, cases in groups.items():
        for kind, k, results in cases if arguments.only in name else ():
            for index, (null, related) in results.items():
                truth = np.mean([level.observed for level in null])
                error = np.mean([level.mean for level in null]) - truth
                alarms = np.mean([level.p <= ALARM for level in null])
                found = f"{sum(level.p <= ALARM for level in related)} of {len(related)}"
                must_be_close = index == "ari" and not name.endswith(("area", "population"))
                failed = alarms > MOST_ALARMS or (must_be_close and abs(error) > MOST_ERROR)
                failures += failed
                cells_of_row = name, kind, k, index, len(null), f"{truth:.3f}", f"{error:+.3f}", f"{alarms:.1%}", found
                print("|", *(f"{cell} |" for cell in cells_of_row), "FAILED" if failed else "", flush=True)
    sys.exit(f"{failures} failed" if failures else 0)


if __name__ == "__main__":
    main()
