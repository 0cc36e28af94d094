"""Random plans of districts with given populations, cut along random spanning trees (DeFord, Duchin and Solomon 2021).

Districts that are grown from random places get enclosed, and so come out uneven. On a long or narrow map, even ones
have far less choice than that.
"""

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.random_tree import random_tree

_TOLERANCE = 0.05
_TREES = 10


@jit
def _best_cut(
    order: np.ndarray, parent: np.ndarray, people: np.ndarray, shares: np.ndarray
) -> tuple[float, int, int, bool]:
    """The link of a tree that parts the people most nearly at one of the rising `shares`. Any near enough one will do.

    It gives the miss, the place below the link, which share it is, and whether that branch is the part before it.
    """
    held = people.copy()
    total = people.sum()
    least_miss = np.inf
    best_place = 0
    best_share = 0
    is_branch_first = True
    ties = 0
    for place in order:
        held[parent[place]] += held[place]
        for is_first in (True, False):
            share = held[place] / total if is_first else 1 - held[place] / total
            if least_miss <= _TOLERANCE and not shares[0] / 2 < share < (1 + shares[-1]) / 2:
                continue
            nearest = min(np.searchsorted(shares, share), len(shares) - 1)
            if nearest > 0 and share - shares[nearest - 1] < shares[nearest] - share:
                nearest -= 1
            miss = max(abs(share - shares[nearest]) / min(shares[nearest], 1 - shares[nearest]), _TOLERANCE)
            if miss > least_miss:
                continue
            ties = ties + 1 if miss == least_miss else 1
            least_miss = miss
            if np.random.random() * ties < 1:
                best_place = place
                best_share = nearest
                is_branch_first = is_first
    return least_miss, best_place, best_share, is_branch_first


@jit
def _cut(a: np.ndarray, b: np.ndarray, people: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, int]:
    """Which places form the first of two connected parts, and how many of the `wanted` districts that holds."""
    # Cutting near the middle keeps the number of rounds low.
    fewest = max(len(wanted) // 4, 1)
    shares = (np.cumsum(wanted) / wanted.sum())[fewest - 1 : len(wanted) - fewest]
    is_first = np.zeros(len(people), np.bool_)
    districts = fewest
    least_miss = np.inf
    for _ in range(min(_TREES, len(people))):
        order, parent = random_tree(a, b, len(people))
        miss, top, share, is_branch_first = _best_cut(order, parent, people, shares)
        if miss < least_miss:
            least_miss = miss
            districts = fewest + share
            for place in range(len(people)):
                is_first[place] = not is_branch_first
            for step in range(len(order) - 1, -1, -1):
                place = order[step]
                is_first[place] = is_branch_first if place == top else is_first[parent[place]]
        if least_miss <= _TOLERANCE:
            break
    return is_first, districts


@jit
def _links_within(a: np.ndarray, b: np.ndarray, is_kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    number = np.cumsum(is_kept) - 1
    is_inside = is_kept[a] & is_kept[b]
    return number[a[is_inside]], number[b[is_inside]]


@jit
def district_plans(
    a: np.ndarray, b: np.ndarray, people: np.ndarray, wanted: np.ndarray, seeds: np.ndarray
) -> np.ndarray:
    """For each seed, the district of every place. The links from `a` to `b` connect all places.

    Every place has some `people`, and each district should get about what is `wanted` for it.
    """
    plans = np.zeros((len(seeds), len(people)), np.int16)
    for draw in range(len(seeds)):
        np.random.seed(seeds[draw])
        shuffled = np.arange(len(wanted))
        for i in range(len(wanted)):
            j = int(np.random.random() * (i + 1))
            shuffled[i], shuffled[j] = shuffled[j], shuffled[i]
        parts = [(np.arange(len(people)), a.copy(), b.copy(), shuffled)]
        while parts:
            places, starts, ends, districts = parts.pop()
            if len(districts) == 1 or len(places) == 1:
                for place in places:
                    plans[draw, place] = districts[0]
                continue
            is_first, count = _cut(starts, ends, people[places], wanted[districts])
            for is_kept, own_districts in ((is_first, districts[:count]), (~is_first, districts[count:])):
                own_starts, own_ends = _links_within(starts, ends, is_kept)
                parts.append((places[is_kept], own_starts, own_ends, own_districts))
    return plans
