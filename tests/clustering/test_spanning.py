"""The spanning tree of HDBSCAN and single linkage, against SciPy on all distances and against scikit-learn."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

from geomatch.clustering import spanning
from geomatch.clustering.hdbscan import hdbscan
from geomatch.core import progress
from geomatch.core.errors import GeomatchError
from geomatch.core.progress import SILENT
from geomatch.geometry.graph import Graph

DATA = {
    "two rows": lambda rng: rng.normal(size=(2, 3)),
    "one variable": lambda rng: rng.lognormal(size=(700, 1)),
    "a row past a leaf": lambda rng: rng.normal(size=(257, 4)),
    "far blobs": lambda rng: rng.normal(size=(1400, 7)) + rng.normal(0, 9, (25, 7))[rng.integers(0, 25, 1400)],
    "many variables": lambda rng: rng.normal(size=(600, 61)) + rng.integers(0, 3, (600, 1)),
    "ties": lambda rng: rng.integers(0, 12, (1300, 3)).astype(float),
    "duplicates": lambda rng: rng.normal(size=(9, 5))[rng.integers(0, 9, 900)],
    "all equal": lambda rng: np.ones((300, 2)),
}


@pytest.mark.parametrize("kind", DATA)
@pytest.mark.parametrize("neighbours", [1, 2, 5, 6, 150])
def test_it_spans_all_rows_and_is_as_short_as_scipys(kind, neighbours):
    x = DATA[kind](np.random.default_rng(neighbours))
    neighbours = min(neighbours, len(x))
    distances = squareform(pdist(x))
    cores = np.sort(distances)[:, neighbours - 1]
    reach = np.maximum(distances, np.maximum.outer(cores, cores))

    tree = spanning.spanning_tree(x, neighbours, SILENT)
    assert Graph.from_pairs(len(x), *tree.ends.T).component_count == 1
    assert tree.lengths == pytest.approx(reach[*tree.ends.T], rel=1e-12)
    assert tree.lengths == pytest.approx(linkage(squareform(reach, checks=False), "single")[:, 2], rel=1e-12)


def test_with_ties_every_cut_between_two_lengths_is_scipys():
    x = DATA["ties"](np.random.default_rng(0))[:300]
    tree = spanning.spanning_tree(x, 1, SILENT)
    joined_at = squareform(cophenet(linkage(x, "single")))
    for length in np.unique(tree.lengths):
        parts = Graph.from_pairs(len(x), *tree.ends[tree.lengths <= length].T).components
        assert (np.equal.outer(parts, parts) == (joined_at <= length + 1e-9)).all()


def test_the_same_links_win_a_tie_on_any_number_of_threads(monkeypatch):
    x = np.random.default_rng(0).integers(0, 9, (9000, 3)).astype(float)
    trees = []
    for threads in (1, 2, 7):
        monkeypatch.setattr(progress, "thread_count", lambda threads=threads: threads)
        trees.append(spanning.spanning_tree(x, 1, SILENT).ends)
    assert (np.array(trees) == trees[0]).all()


@pytest.mark.parametrize("kind", ["far blobs", "many variables"])
def test_hdbscan_on_many_leaves_is_scikit_learns(kind):
    x = DATA[kind](np.random.default_rng(0))
    expected = HDBSCAN(min_cluster_size=8, min_samples=2, copy=True).fit_predict(x)
    assert expected.max() > 0
    assert adjusted_rand_score(hdbscan(x, 8, 2, SILENT), expected) == 1


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(GeomatchError, match="at most 5,000,000 rows, and this has 5,000,001"):
        spanning.spanning_tree(np.broadcast_to(0.0, (5_000_001, 2)), 1, SILENT)
