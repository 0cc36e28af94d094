"""A random spanning tree, along which districts are cut."""

import numpy as np

from geomatch.core.jit import jit
from geomatch.geometry.search import root


@jit
def random_tree(a: np.ndarray, b: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A tree over `size` rows that the links from `a` to `b` connect: the leaves-first order, and the parents.

    It is Kruskal's on shuffled links, and leaves them shuffled. The order lacks the root.
    """
    sets = np.zeros(size, np.int32)
    degree = np.zeros(size, np.int64)
    # A row keeps the XOR of its neighbours, which is its parent once it is a leaf.
    parent = np.zeros(size, np.int64)
    for i in range(size):
        sets[i] = i
    for last in range(len(a) - 1, -1, -1):
        drawn = int(np.random.random() * (last + 1))
        i, j = a[drawn], b[drawn]
        a[drawn], b[drawn] = a[last], b[last]
        a[last], b[last] = i, j
        first_set = root(sets, i)
        second_set = root(sets, j)
        if first_set != second_set:
            sets[first_set] = second_set
            degree[i] += 1
            degree[j] += 1
            parent[i] ^= j
            parent[j] ^= i
    order = np.zeros(size - 1, np.int64)
    count = 0
    for i in range(size):
        leaf = i
        while degree[leaf] == 1:
            order[count] = leaf
            degree[leaf] = 0
            count += 1
            degree[parent[leaf]] -= 1
            parent[parent[leaf]] ^= leaf
            leaf = parent[leaf]
    return order, parent
