"""How often the chance level cries wolf: python -m benchmarks.calibration tuning|held-out [MAP ...] [--only TEXT].

A MAP is `FILE[,POPULATION[,WHERE]]`, and joins the set that is named. Constants are set on the tuning maps alone.

Each case makes 24 unrelated clusterings of one map and tests all their pairs. The pairs' own mean is the truth, and
every p of 0.05 or less is a false alarm. Six pairs of twins, made from one field with other noise, should be found.
A case misses the target with more than 8% of false alarms, or a level that is more than 0.03 off.
"""

import argparse
import re
import sys
from collections import defaultdict
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import shapely

from benchmarks.trial_maps import TWINS, UNRELATED, generated, given, held_out_maps, tuning_maps
from benchmarks.unrelated import BALANCED, DIRECTED, KINDS, ORDINARY, RATES, plane, variable
from geomatch.geometry.measures import true_area
from geomatch.geometry.overlay import overlay
from geomatch.geometry.shapes import shapes_from_wkb
from geomatch.geometry.wkb_kernels import POLYGON
from geomatch.stats.chance import ALARM, NoChance, outcome_level, pair_levels
from geomatch.stats.crosstab import crosstab
from geomatch.stats.ground import ChanceSample, lattice_sample, map_sample
from geomatch.stats.labels import Labels
from tests.support import squares

OUTCOMES = 10
MOST_ERROR, MOST_ALARMS = 0.03, 0.08
EVERYDAY = ("compact", "SCHC", "k-means")


class Case(NamedTuple):
    """What one index got on the unrelated pairs of a case, and on its twins. `refused` pairs got no level."""

    group: str
    map: str
    kind: str
    k: int
    index: str
    pairs: int
    refused: int
    truth: float
    error: float
    alarms: float
    found: int
    twins: int

    @property
    def misses(self):
        return self.alarms > MOST_ALARMS or abs(self.error) > MOST_ERROR


def sample_of(layer, weights, population, draws):
    return map_sample(layer.shapes, layer.document.graph(), weights, draws, population=population)


def among(labels, inside):
    return Labels(np.where(inside, labels.codes, labels.k), labels.values)


def pairs(sample, unrelated, twins, weights):
    def levels(a, b):
        try:
            return pair_levels(sample, a, b, crosstab(a, b, weights))
        except NoChance:
            return {}

    null, related = ([levels(*pair) for pair in group] for group in (unrelated, twins))
    return {
        index: ([pair.get(index) for pair in null], [pair.get(index) for pair in related]) for index in ("ari", "nid")
    }


def on_one_map(layer, kinds, draws, weights=None, population=None, inside=True):
    for kind, k in layer.cases(kinds):
        unrelated, twins = layer.labels(kind, k)
        unrelated = combinations([among(labels, inside) for labels in unrelated], 2)
        yield kind, k, pairs(sample_of(layer, weights, population, draws), unrelated, twins, weights)


def in_a_table(layer, draws):
    for kind, k in layer.cases(RATES):
        unrelated, twins = layer.labels(kind, k)
        sample = ChanceSample(len(layer.shapes), draws=draws, population=layer.population)
        yield kind, k, pairs(sample, combinations(unrelated[:16], 2), twins, None)


def in_whole_districts(layer, draws):
    """A subset of half of one clustering's clusters, or of three that may lie apart."""
    rng = np.random.default_rng(layer.seed)

    def some(districts):
        chosen = rng.choice(districts.k, rng.choice([3, max(districts.k // 2, 2)]), replace=False)
        return among(districts, np.isin(districts.codes, chosen))

    for kind, k in layer.cases(["compact", "SCHC", "plans"]):
        if k < 40:
            unrelated, twins = layer.labels(kind, k)
            sample = sample_of(layer, None, layer.population if kind in BALANCED else None, draws)
            subsets = [some(districts) for districts in unrelated]
            null = [(subsets[i], unrelated[(i + step) % UNRELATED]) for i in range(UNRELATED) for step in range(1, 7)]
            yield kind, k, pairs(sample, null, [(some(a), b) for a, b in twins], None)


def on_an_overlay(first, draws, has_people=False):
    """Clusterings of one layer against those of a grid that cuts across it, weighted by area or by people."""
    grid = generated(f"grid over {first.name}", shapely.transform(squares(20, 20), lambda xy: xy * 53 - 20))
    pieces = overlay(first.shapes, grid.shapes)
    rows = pieces.first.rows
    people = first.population[rows] * pieces.area / np.bincount(rows, pieces.area)[rows] if has_people else None
    weights = people if has_people else pieces.area
    sample = lattice_sample(shapes_from_wkb(pieces.wkb), weights, draws, population=people)
    for kind, k in first.cases(EVERYDAY):
        ours, theirs = (
            [Labels(labels.codes[rows], labels.values) for labels in layer.labels(kind, k)[0][:12]]
            for layer, rows in ((first, pieces.first.rows), (grid, pieces.second.rows))
        )
        yield kind, k, pairs(sample, product(ours, theirs), [], weights)


def outcomes(layer, kinds, draws, population=None):
    """Outcomes like the clustering's own variables. A related one is the first of those, with other noise."""
    xy, rng = plane(layer.shapes), np.random.default_rng(layer.seed)
    sample = sample_of(layer, None, population, draws)

    def level(labels, kind, shared, is_related=False):
        y = variable(KINDS[kind], xy, layer.population, layer.angle, shared, rng, is_related)
        means = np.bincount(labels.codes, y, labels.k) / np.maximum(labels.counts[:-1], 1)
        return outcome_level(sample, labels, y, means[labels.codes].var() / y.var())

    for kind, k in layer.cases(kinds):
        unrelated, twins = layer.labels(kind, k)
        null = [level(labels, kind, rng) for labels, _ in product(unrelated, range(OUTCOMES))]
        fields = [np.random.default_rng([1, layer.seed + 100 + i]) for i in range(TWINS)]
        related = [level(labels, kind, shared, True) for (labels, _), shared in zip(twins, fields, strict=True)]
        yield kind, k, {"r2": (null, [] if kind == "compact" else related)}


def groups_of(layer, draws):
    """The cases of a map, by group. None is worked out until it is asked for."""
    people = layer.population
    has_label = np.random.default_rng(layer.seed).random(len(people)) > 0.1
    groups = {
        "ordinary": on_one_map(layer, ORDINARY, draws),
        "direction": on_one_map(layer, DIRECTED, draws),
        "rates": on_one_map(layer, RATES, draws, None, people),
        "rates, weighted": on_one_map(layer, RATES, draws, people, people),
        "rates, in a table": in_a_table(layer, draws),
        "balanced": on_one_map(layer, BALANCED, draws, None, people),
        "balanced, weighted": on_one_map(layer, BALANCED, draws, people, people),
        "everyday, with a population": on_one_map(layer, EVERYDAY, draws, None, people),
        "everyday, weighted": on_one_map(layer, EVERYDAY, draws, people, people),
        "everyday, with gaps": on_one_map(layer, EVERYDAY, draws, inside=has_label),
        "whole districts": in_whole_districts(layer, draws),
        "outcomes": outcomes(layer, [*EVERYDAY, *DIRECTED], draws),
        "outcomes, rates": outcomes(layer, RATES, draws, people),
    }
    if layer.shapes.kind == POLYGON:
        groups["everyday, by area"] = on_one_map(layer, EVERYDAY, draws, true_area(layer.shapes))
    if layer.name in ("squares", "polygons", "plots"):
        groups["overlay"] = on_an_overlay(layer, draws)
        groups["overlay, with a population"] = on_an_overlay(layer, draws, has_people=True)
    return groups


def cases_of(layer, only, draws):
    for group, cases in groups_of(layer, draws).items():
        for kind, k, results in cases if re.search(only, f"{layer.name}: {group}") else ():
            for index, (null, related) in results.items():
                levels = list(filter(None, null))
                truth = np.mean([level.observed for level in levels])
                error = np.mean([level.mean for level in levels]) - truth
                alarms = np.mean([level.p <= ALARM for level in levels])
                found = sum(level.p <= ALARM for level in filter(None, related))
                twins = 0 if kind == "plans" else len(related)  # plans are made from no field
                counts = len(levels), len(null) - len(levels)
                yield Case(group, layer.name, kind, k, index, *counts, truth, error, alarms, min(found, twins), twins)


def line(*cells):
    print("|", *(f"{cell} |" for cell in cells), flush=True)


def grouped(cases, key):
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups.items()


def summarise(cases):
    print("\n| Group | Index | Cases | Pairs | Largest error | False alarms: mean, worst | Cases that miss |")
    for key, group in grouped(cases, lambda case: (case.group, case.index)):
        alarms = [case.alarms for case in group]
        sizes = len(group), f"{sum(case.pairs for case in group):,}"
        error = f"{max(abs(case.error) for case in group):.3f}"
        line(*key, *sizes, error, f"{np.mean(alarms):.1%}, {max(alarms):.1%}", sum(case.misses for case in group))
    print("\n| Kind | k | Index | Twins found |")
    plain = [case for case in cases if case.twins and case.group in ("ordinary", "direction", "rates", "balanced")]
    for key, group in grouped(plain, lambda case: (case.kind, case.k, case.index)):
        line(*key, f"{sum(case.found for case in group)} of {sum(case.twins for case in group)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tuning", "held-out"])
    parser.add_argument("maps", nargs="*")
    parser.add_argument("--only", default="", help="Run what matches this regular expression, as `map: group`.")
    parser.add_argument("--draws", type=int, default=199)
    arguments = parser.parse_args()
    layers = [*(tuning_maps() if arguments.set == "tuning" else held_out_maps()), *map(given, arguments.maps)]
    print("| Group | Map | Kind | k | Index | Pairs | Refused | Truth | Error | False alarms | Twins found |")
    cases = []
    for layer in layers:
        for case in cases_of(layer, arguments.only, arguments.draws):
            cases.append(case)
            figures = f"{case.truth:.3f}", f"{case.error:+.3f}", f"{case.alarms:.1%}", f"{case.found} of {case.twins}"
            line(*case[:7], *figures, "MISSES" if case.misses else "")
    summarise(cases)
    misses = sum(case.misses for case in cases)
    sys.exit(f"{misses} of {len(cases)} miss the target" if misses else 0)


if __name__ == "__main__":
    main()
