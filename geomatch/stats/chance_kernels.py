"""The compiled loops of the chance level: regrowing patches, and counting what clusterings hold together."""

import math

import numpy as np

from geomatch.core.jit import jit

BLOCK = 8
_DRAWS_AT_ONCE = 64


@jit
def _below(state: np.ndarray, bound: int) -> int:
    """A random whole number from 0, from the high bits of a linear congruential generator."""
    state[0] = (state[0] * 1664525 + 1013904223) & 0xFFFFFFFF
    return int(state[0] * bound >> 32)


@jit
def regrow(
    first_block: np.ndarray, blocks: np.ndarray, patches: int, turns: np.ndarray, seeds: np.ndarray
) -> np.ndarray:
    """For each seed, the patch of every place after all patches have grown from random places.

    `turns` names the patch that takes each place, and is repeated until none is free. A patch that is enclosed
    drops out. When all have, as on a map with islands, the patch that is owed most starts again elsewhere.

    A place's neighbours fill whole `blocks`, which it pads with itself: a loop of fixed length is much quicker.
    """
    n = len(turns)
    grown = np.full((len(seeds), n), -1, np.int16)
    state = np.empty(1, np.int64)
    unseeded = np.zeros(n, np.int64)
    waiting = np.empty(n, np.int64)
    owed = np.empty(patches, np.int64)
    options = np.empty(n + 1, np.uint16)
    # Each patch lists its members that may have a free neighbour. A full list moves to the end, with twice the room.
    rims = np.empty(5 * n, np.int16)
    start = np.empty(patches, np.int64)
    length = np.empty(patches, np.int64)
    room = np.empty(patches, np.int64)
    for draw in range(len(seeds)):
        state[0] = seeds[draw]
        patch_of = grown[draw]
        for patch in range(patches):
            start[patch] = patch
            length[patch] = 1
            room[patch] = 1
            owed[patch] = -1
        for i in range(n):
            j = _below(state, i + 1)
            unseeded[i] = unseeded[j]
            unseeded[j] = i
            waiting[i] = turns[i]
            owed[turns[i]] += 1
        for patch in range(patches):
            patch_of[unseeded[patch]] = patch
            rims[patch] = unseeded[patch]
        free = n - patches
        used = patches
        next_seed = patches
        first = patches
        last = n
        while free:
            kept = 0
            for turn in range(first, last):
                patch = waiting[turn]
                place = -1
                rim = start[patch]
                left = length[patch]
                while left and place < 0:
                    at = np.uint32(rim + _below(state, left))
                    member = np.uint16(rims[at])
                    count = 0
                    for block in range(first_block[member], first_block[member + 1]):
                        for i in range(BLOCK):
                            neighbour = blocks[np.uint32(block), i]
                            options[np.uint32(count)] = neighbour
                            count += patch_of[neighbour] < 0
                    is_spent = int(count < 2)
                    left -= is_spent
                    rims[at] = rims[np.uint32(rim + left) if is_spent else at]
                    if count:
                        place = int(options[np.uint32(_below(state, count))])
                length[patch] = left
                if place < 0:
                    continue
                if length[patch] == room[patch]:
                    for i in range(length[patch]):
                        rims[used + i] = rims[start[patch] + i]
                    start[patch] = used
                    room[patch] = 2 * room[patch]
                    used += room[patch]
                patch_of[place] = patch
                rims[start[patch] + length[patch]] = place
                waiting[kept] = patch
                length[patch] += 1
                owed[patch] -= 1
                free = free - 1
                kept = kept + 1
            first, last = 0, kept
            if free and not kept:
                while patch_of[unseeded[next_seed]] >= 0:
                    next_seed += 1
                patch = 0
                place = unseeded[next_seed]
                for other in range(patches):
                    if owed[other] > owed[patch]:
                        patch = other
                patch_of[place] = patch
                rims[start[patch]] = place
                length[patch] = 1
                waiting[0] = patch
                owed[patch] -= 1
                free = free - 1
                last = 1
    return grown


@jit
def by_distance(classes: np.ndarray, count: int, values: np.ndarray) -> np.ndarray:
    """The sum of the products of two different places' values, in each class. Each pair counts from both ends."""
    sums = np.zeros(count)
    for i in range(len(values)):
        for j in range(i):
            sums[classes[i, j]] += 2 * values[i] * values[j]
    return sums


@jit
def together_by_distance(
    classes: np.ndarray, count: int, weights: np.ndarray, codes: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The weight of the pairs that share a cluster, by class of distance, for each column of `codes`.

    The first table holds the plain sums, and the second those with each pair divided by its cluster's size, which
    `sizes` gives for each place. A place is not paired with itself, and each pair counts from both ends.
    """
    n, columns = codes.shape
    sums = np.zeros((2, count, columns))
    row_sums = np.zeros((count, columns), np.float32)
    for i in range(n):
        for j in range(i):
            at = classes[i, j]
            weight = np.float32(weights[j])
            for column in range(columns):
                row_sums[at, column] += weight if codes[i, column] == codes[j, column] else np.float32(0)
        for at in range(count):
            for column in range(columns):
                both = 2 * weights[i] * row_sums[at, column]
                sums[0, at, column] += both
                sums[1, at, column] += both / sizes[i, column] if both else 0.0
                row_sums[at, column] = 0
    return sums


@jit
def cell_sums(order: np.ndarray, starts: np.ndarray, weights: np.ndarray, drawn: np.ndarray, k: int) -> np.ndarray:
    """Σ c² and -Σ c ln c over the cells of the cross-table of one clustering with each column of `drawn`.

    The one clustering's members lie in `order`, cluster after cluster, between `starts`.
    """
    draws = drawn.shape[1]
    sums = np.zeros((2, draws))
    cells = np.zeros((min(draws, _DRAWS_AT_ONCE), k))
    for first in range(0, draws, _DRAWS_AT_ONCE):
        count = min(draws - first, _DRAWS_AT_ONCE)
        for cluster in range(len(starts) - 1):
            members = order[starts[cluster] : starts[cluster + 1]]
            for member in members:
                codes = drawn[member, first : first + count]
                weight = weights[member]
                for draw in range(count):
                    cells[draw, np.uint32(codes[draw])] += weight
            # A cluster with fewer members than there are codes leaves most of its cells empty.
            for draw in range(count):
                for i in range(min(k, len(members))):
                    code = i if k <= len(members) else drawn[members[i], first + draw]
                    cell = cells[draw, code]
                    cells[draw, code] = 0.0
                    if cell > 0:
                        sums[0, first + draw] += cell * cell
                        sums[1, first + draw] -= cell * math.log(cell)
    return sums


@jit
def margin_sums(weights: np.ndarray, drawn: np.ndarray, k: int) -> np.ndarray:
    """Σ c², -Σ c ln c and Σ w² / c over the clusters of each row of `drawn`, where c is the sum of the weights w."""
    sums = np.zeros((3, len(drawn)))
    sizes = np.zeros(k)
    squares = np.zeros(k)
    for draw in range(len(drawn)):
        for i in range(len(weights)):
            sizes[drawn[draw, i]] += weights[i]
            squares[drawn[draw, i]] += weights[i] * weights[i]
        for code in range(k):
            if sizes[code] > 0:
                sums[0, draw] += sizes[code] * sizes[code]
                sums[1, draw] -= sizes[code] * math.log(sizes[code])
                sums[2, draw] += squares[code] / sizes[code]
            sizes[code] = 0.0
            squares[code] = 0.0
    return sums


@jit
def nearest_place(indptr: np.ndarray, indices: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each row, the first of the places that are the fewest links away, or -1 where none can be reached."""
    owner = np.full(len(indptr) - 1, -1, np.int16)
    queue = np.empty(len(indptr) - 1, np.int64)
    for i in range(len(places)):
        owner[places[i]] = i
        queue[i] = places[i]
    head = 0
    count = len(places)
    while head < count:
        row = queue[head]
        head += 1
        for link in range(indptr[row], indptr[row + 1]):
            if owner[indices[link]] < 0:
                owner[indices[link]] = owner[row]
                queue[count] = indices[link]
                count += 1
    return owner
