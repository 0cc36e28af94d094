"""The maps that verdicts are calibrated on: those that constants were set on, and those that are held out."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely
from libpysal.examples import get_path

from benchmarks.common import ROOT, SCRATCH
from benchmarks.unrelated import KINDS, clusterings, plane, towns
from geomatch.api.loading import load
from geomatch.document.document import Document
from geomatch.stats.labels import Labels
from tests.support import CEARA, cells, city, squares

UNRELATED, TWINS = 24, 6


@dataclass(frozen=True)
class Map:
    """A map whose name gives its seeds, and so the angle of its stretched fields. No two maps share either."""

    name: str
    document: Document
    population: np.ndarray

    @property
    def shapes(self):
        return self.document.shapes()

    @property
    def seed(self):
        return zlib.crc32(self.name.encode()) % 1_000_000 * 1000

    @property
    def angle(self):
        return np.random.default_rng(self.seed).uniform(0, np.pi)

    def cases(self, kinds):
        """Each kind and k that this map can hold. AZP takes too long on a large one."""
        for kind in kinds:
            for k in KINDS[kind].ks:
                is_too_slow = KINDS[kind].method == "azp" and len(self.shapes) > 4000
                is_too_uneven = KINDS[kind].is_balanced and self.population.max() > self.population.sum() / k
                if not is_too_slow and not is_too_uneven and 3 * k < len(self.shapes):
                    yield kind, k

    def labels(self, kind, k):
        """The unrelated clusterings, and the pairs of twins. They are kept, since making them takes longest."""
        path = SCRATCH / "chance" / f"{self.name} {kind}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            seeds = [(i, i, False) for i in range(UNRELATED)]
            seeds += [(100 + i // 2, 100 + i, True) for i in range(2 * TWINS)]
            setting = self.document, KINDS[kind], self.population, self.angle
            np.save(path, [clusterings(*setting, self.seed + a, self.seed + b, related) for a, b, related in seeds])
        labels = [Labels(codes.astype(np.int32), list(range(k))) for codes in np.load(path)[:, KINDS[kind].ks.index(k)]]
        return labels[:UNRELATED], list(zip(labels[UNRELATED::2], labels[UNRELATED + 1 :: 2], strict=True))


def read(name, source, population=None, where=None):
    """Without a column of `population`, the map gets made-up towns."""
    document = load(source, where=where).document.narrowed()
    if population:
        return Map(name, document, document.numbers(document.find(population)))
    return Map(name, document, towns(plane(document.shapes()), np.random.default_rng(len(document))))


def generated(name, geometries):
    return read(name, gpd.GeoDataFrame({"id": range(len(geometries))}, geometry=geometries))


def given(text):
    """A map from `FILE[,POPULATION[,WHERE]]`."""
    path, *settings = text.split(",", 2)
    name = "".join(filter(str.isalnum, Path(path).stem + "".join(settings[1:])))
    return read(name, path, *settings)


def tuning_maps():
    return [
        generated("squares", shapely.transform(squares(20, 20), lambda xy: xy * 50)),
        read("ceara", CEARA),
        generated("cells", cells(700, seed=7)),
        read("georgia", ROOT / "data" / "georgia" / "georgia.shp", "TotPop90"),
        read("carolina", get_path("sids2.shp"), "BIR74"),
        read("tokyo", get_path("tokyomet262.shp")),
        read("albuquerque", get_path("10740.shp")),
        generated("polygons", cells(500, seed=11)),
        read("virginia", get_path("virginia.shp")),
        read("st louis", get_path("stl_hom.shp"), "PO8893"),
    ]


def held_out_maps():
    """Nothing may be changed for what these show. If something is, they move to the others, and new ones are found."""
    strip = cells(900, seed=19)
    return [
        generated("plots", cells(450, seed=17)),
        generated("strip", strip[shapely.get_y(shapely.centroid(strip)) < 200]),
        read("chicago", get_path("Chicago77.shp")),
        generated("city", city(250, seed=23)),
    ]
