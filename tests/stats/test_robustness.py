import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import load_iris

from geomatch.core.errors import GeomatchError
from geomatch.geometry.graph import Graph
from geomatch.stats.labels import Labels, by_falling_size
from geomatch.stats.robustness import Noise, Survival, beyond_noise, on_noise, survival
from geomatch.stats.silhouette import border_rows, silhouettes


def ward(k):
    def rerun(x, seed=0, progress=None):
        return Labels(by_falling_size(fcluster(linkage(x, "ward"), k, "maxclust")) - 1, list(range(k)))

    return rerun


def test_bootstrap_scores_are_those_of_fpc():
    """R: clusterboot(iris, B=500, clustermethod=hclustCBI, method="ward.D2", k=5, scaling=FALSE, multipleboot=TRUE)."""
    x, rerun = load_iris().data, ward(5)
    found = survival(x, rerun(x), rerun, "bootstrap", None, 400, np.random.default_rng(0))
    means, deviations = [0.948, 0.843, 0.870, 0.836, 0.847], np.array([0.132, 0.131, 0.130, 0.165, 0.251])
    assert (abs(found.jaccard - means) < 3 * deviations * np.sqrt(1 / 400 + 1 / 500)).all()


def test_rows_and_borders_are_scored_by_hand():
    """In every other run, row 2 crosses to the second cluster and row 5 is noise. Every third run fails."""
    answers = iter([[0, 0, 0, 1, 1, 1], [1, 1, 0, 0, 0, 2], None] * 2)

    def rerun(x, seed, progress):
        if (codes := next(answers)) is None:
            raise GeomatchError("No clusters.")
        return Labels(np.array(codes), [1, 2])

    graph, labels = Graph.from_pairs(6, range(5), range(1, 6)), Labels(np.array([0, 0, 0, 1, 1, 1]), [1, 2])
    found = survival(np.zeros((6, 1)), labels, rerun, "neighbours", graph, 6, np.random.default_rng(0))
    assert found.failed == 2
    assert found.jaccard == pytest.approx([(1 + 2 / 3) / 2, (1 + 2 / 4) / 2])
    assert found.rows.tolist() == [1, 1, 0.5, 1, 1, 0.5]
    a, b = graph.pairs()
    assert found.apart[a < b].tolist() == [0, 0.5, 0.5, 0, 0.5]


@pytest.mark.parametrize("shape", ["planted", "uniform", "correlated"])
def test_only_planted_clusters_last_beyond_noise(shape):
    rng, rerun = np.random.default_rng(1), ward(4)
    x = {
        "planted": rng.normal(size=(200, 2)) + 7 * np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (50, 1)),
        "uniform": rng.random((200, 2)),
        "correlated": rng.normal(size=(200, 3)) + 2 * rng.normal(size=(200, 1)),
    }[shape]
    found, noise = (how(x, rerun(x), rerun, "bootstrap", None, 50, rng) for how in (survival, on_noise))
    whole, clusters = beyond_noise(found, noise, rerun(x).counts[:-1])
    assert [whole, *clusters] == [shape == "planted"] * 5


def test_a_lucky_set_of_noise_is_no_finding():
    """About what k-means, k = 3, once scored on 400 rows of correlated normal noise."""
    found = Survival(0.951, np.full(3, 0.973), np.zeros(0), np.zeros(0), 0)
    whole, clusters = beyond_noise(
        found, Noise(0.855, np.array([0.894, 0.92, 0.92]), 0.93, np.full(3, 0.96), 0.92), np.full(3, 133)
    )
    assert not whole
    assert not clusters.any()


def test_boundary_silhouettes_are_those_of_esda():
    """esda.boundary_silhouette(x, codes, lat2W(3, 4)), which is rook contiguity. Row 11 is a singleton."""
    x = np.array([[i * 7 % 5, i * i % 7] for i in range(12)], float)
    codes, at = np.array([0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 2, 3]), np.arange(12).reshape(3, 4)
    graph = Graph.from_pairs(12, np.append(at[:, :-1], at[:-1]), np.append(at[:, 1:], at[1:]))
    assert border_rows(graph, codes).tolist() == [1, 2, *range(4, 12)]
    expected = [0.0, -0.25, 0.035509, 0.0, -0.161066, -0.271946, -0.25, -0.137816, -0.221820, -0.087360, -0.203149, 0.0]
    assert silhouettes(x, codes, graph=graph) == pytest.approx(expected, abs=1e-6)
