"""HDBSCAN against scikit-learn where no distances tie, and against its definition where they do."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import HDBSCAN

import geomatch
from tests.support import DATA, GEORGIA


def labels(x, standardize="none", **settings):
    frame = pd.DataFrame(x).add_prefix("x")
    made = geomatch.cluster(frame, "hdbscan", list(frame), standardize=standardize, notify=lambda _: None, **settings)
    return made.CL.fillna(0).to_numpy(int) - 1


def clusters(codes):
    return {frozenset(np.flatnonzero(codes == code).tolist()) for code in set(codes) - {-1}}


def blobs(seed, n=150):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 2)) + rng.integers(0, 3, (n, 2)) * 4


def by_definition(x, smallest, neighbours):
    """Campello, Moulavi and Sander (2013): all links of one length are removed together."""
    distances = cdist(x, x)
    cores = np.sort(distances)[:, neighbours - 1]
    reach = np.maximum(distances, np.maximum.outer(cores, cores))

    def best(rows, birth, is_root=False):
        left, stability, children = rows, 0.0, []
        for length in np.unique(reach[np.ix_(rows, rows)])[::-1]:
            count, part = connected_components(reach[np.ix_(left, left)] < length)
            large = [left[part == i] for i in range(count) if (part == i).sum() >= smallest]
            staying = large[0] if len(large) == 1 else []
            if len(staying) < len(left):
                stability += (len(left) - len(staying)) * ((1 / length if length else np.inf) - birth)
            if len(large) != 1:
                children = [best(child, 1 / length) for child in large]
                break
            left = staying
        below = sum(value for value, _ in children)
        if is_root or below > stability * (1 + 1e-9):
            return below, {cluster for _, chosen in children for cluster in chosen}
        return stability, {frozenset(rows.tolist())}

    return best(np.arange(len(x)), 0.0, True)[1]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("neighbours", [1, 2])
def test_without_ties_it_is_scikit_learns(seed, neighbours):
    """With more neighbours, several links have the length of one row's core distance."""
    x = blobs(seed, 400)
    expected = HDBSCAN(min_cluster_size=4 + seed, min_samples=neighbours, copy=True).fit_predict(x)
    assert clusters(labels(x, min_cluster_size=4 + seed, min_samples=neighbours)) == clusters(expected)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("decimals", [0, 9])
def test_links_of_one_length_are_cut_together(seed, decimals):
    x = blobs(seed, 90).round(decimals)
    settings = {"min_cluster_size": 3 + seed % 3, "min_samples": 2 + seed % 4}
    assert clusters(labels(x, **settings)) == by_definition(x, *settings.values())


@pytest.mark.parametrize("smallest", [3, 5, 8])
def test_equal_rows_share_a_label_in_any_order_and_any_unit(smallest):
    x = pd.read_csv(DATA / "ties.csv").to_numpy(float)
    codes = labels(x, "z", min_cluster_size=smallest)
    assert len(np.unique(np.column_stack([x, codes]), axis=0)) == len(np.unique(x, axis=0))
    order = np.random.default_rng(0).permutation(len(x))
    assert (labels(x[order], "z", min_cluster_size=smallest) == codes[order]).all()
    assert clusters(labels(7.3 - 0.1 * x[:, ::-1], "z", min_cluster_size=smallest)) == clusters(codes)


def test_the_labels_are_the_same_without_vector_instructions():
    call = f"geomatch.cluster(None, 'hdbscan', {GEORGIA[:2]}, sample='georgia', min_cluster_size=3).CL.to_csv()"
    plain = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    command = [sys.executable, "-c", f"import geomatch; print({call})"]
    assert subprocess.check_output(command, env=plain) == subprocess.check_output(command)
