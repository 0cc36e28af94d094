"""The compiled loops of the chance level: regrowing patches, and counting what clusterings hold together."""

import math

import numpy as np

from geomatch.core.jit import jit

BLOCK = 8
SECTORS = 8
_DRAWS_AT_ONCE = 64


@jit
def _below(state: np.ndarray, bound: int) -> int:
    """A random whole number from 0, from the high bits of a linear congruential generator."""
    state[0] = (state[0] * 1664525 + 1013904223) & 0xFFFFFFFF
    return int(state[0] * bound >> 32)


@jit
def regrow(
    first_block: np.ndarray,
    blocks: np.ndarray,
    members: np.ndarray,
    first_member: np.ndarray,
    by_stratum: np.ndarray,
    first_peer: np.ndarray,
    turns: np.ndarray,
    seeds: np.ndarray,
) -> np.ndarray:
    """For each seed, the patch of every place after all patches have grown from random places.

    A patch starts from a place of like population to one of its real members. `by_stratum` lists the places, and
    `first_peer` says where each one's stratum begins there. The patches' `members` are positions in that list.

    `turns` names the patch that goes next, and is repeated until no place is free. A patch that is enclosed drops
    out. When all have, as on a map with islands, the patch that is owed most starts again elsewhere.

    A place's neighbours fill whole `blocks`, which it pads with itself: a loop of fixed length is much quicker.
    """
    n = len(turns)
    patches = len(first_member) - 1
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
            j = first_peer[i] + _below(state, i - first_peer[i] + 1)
            unseeded[i] = unseeded[j]
            unseeded[j] = by_stratum[i]
            waiting[i] = turns[i]
            owed[turns[i]] += 1
        next_seed = 0
        for patch in range(patches):
            member_count = first_member[patch + 1] - first_member[patch]
            place = unseeded[members[first_member[patch] + _below(state, member_count)]]
            patch_of[place] = patch
            rims[patch] = place
        free = n - patches
        used = patches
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
def _sector(east: float, north: float) -> int:
    """One of 8 sectors of a half turn. They are centred on the axes, so that a grid's lines lie on no edge."""
    across = abs(east)
    up = abs(north)
    steep = int(up > 0.198912 * across) + int(up > 0.668179 * across)
    steep += int(up > 1.496606 * across) + int(up > 5.027339 * across)
    return steep if (east < 0) == (north < 0) else (SECTORS - steep) % SECTORS


@jit
def sorted_pairs(
    points: np.ndarray, edges: np.ndarray, reach: np.ndarray, reach_edges: np.ndarray, strata: np.ndarray, kinds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each pair, sorted into cells, and the size of each cell.

    A cell is a class of squared distance between `edges`, one of the product of the two `reach`es, a sector, and one
    of the `kinds` of pairs of `strata`. In three dimensions, z points north.
    """
    n = len(points)
    cells = np.empty(n * (n - 1) // 2, np.int32)
    sizes = np.zeros((len(edges) + 1) * (len(reach_edges) + 1) * SECTORS * kinds, np.int64)
    pair = 0
    for i in range(n):
        for j in range(i):
            east = points[i, 0] - points[j, 0]
            north = points[i, 1] - points[j, 1]
            square = east * east + north * north
            if points.shape[1] == 3:
                up = points[i, 2] - points[j, 2]
                square += up * up
                x = points[i, 0] + points[j, 0]
                y = points[i, 1] + points[j, 1]
                east = (x * north - y * east) / max(math.sqrt(x * x + y * y), 1e-9)
                north = math.copysign(math.sqrt(max(square - east * east, 0.0)), up)
            distance = 0
            for edge in range(len(edges)):
                distance += int(square > edges[edge])
            density = 0
            for edge in range(len(reach_edges)):
                density += int(reach[i] * reach[j] > reach_edges[edge])
            larger = int(max(strata[i, j], strata[j, i]))
            kind = larger * (larger + 1) // 2 + int(min(strata[i, j], strata[j, i]))
            cells[pair] = (
                (distance * (len(reach_edges) + 1) + density) * SECTORS + _sector(east, north)
            ) * kinds + kind
            sizes[cells[pair]] += 1
            pair += 1
    ends = np.empty((2, len(cells)), np.uint16)
    free = np.cumsum(sizes) - sizes
    pair = 0
    for i in range(n):
        for j in range(i):
            at = free[cells[pair]]
            ends[0, at] = i
            ends[1, at] = j
            free[cells[pair]] += 1
            pair += 1
    return ends, sizes


@jit
def together_by_class(
    ends: np.ndarray,
    starts: np.ndarray,
    classes: np.ndarray,
    count: int,
    weights: np.ndarray,
    codes: np.ndarray,
    scales: np.ndarray,
) -> np.ndarray:
    """The weight of the pairs that share a cluster, in each of `count` classes, for each column of `codes`.

    The pairs lie in runs between `starts`, and each run counts in a row of `classes`. The first table holds the plain
    sums, and the second those with each pair multiplied by what `scales` gives its places.
    """
    columns = codes.shape[1]
    sums = np.zeros((2, count, columns), np.float32)
    plain = np.zeros(columns, np.float32)
    scaled = np.zeros(columns, np.float32)
    for run in range(len(starts) - 1):
        # Two pairs at a time, which halves the work of keeping the sums.
        for pair in range(starts[run], starts[run + 1], 2):
            other = min(pair + 1, starts[run + 1] - 1)
            i, j = ends[0, pair], ends[1, pair]
            u, v = ends[0, other], ends[1, other]
            weight = np.float32(weights[i] * weights[j])
            other_weight = np.float32(weights[u] * weights[v] if other > pair else 0)
            for column in range(columns):
                first = weight if codes[i, column] == codes[j, column] else np.float32(0)
                second = other_weight if codes[u, column] == codes[v, column] else np.float32(0)
                plain[column] += first + second
                scaled[column] += first * scales[i, column] + second * scales[u, column]
        for way in range(classes.shape[1]):
            at = np.uint32(classes[run, way])
            for column in range(columns):
                sums[0, at, column] += plain[column]
            for column in range(columns):
                sums[1, at, column] += scaled[column]
        for column in range(columns):
            plain[column] = 0
            scaled[column] = 0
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
def margin_sums(weights: np.ndarray, drawn: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Σ w and Σ w² over each cluster of each row of `drawn`, where w are the weights."""
    sizes = np.zeros((len(drawn), k))
    squares = np.zeros((len(drawn), k))
    for draw in range(len(drawn)):
        for i in range(len(weights)):
            sizes[draw, drawn[draw, i]] += weights[i]
            squares[draw, drawn[draw, i]] += weights[i] * weights[i]
    return sizes, squares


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
