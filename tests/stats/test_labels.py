import pandas as pd
import pytest

from geomatch import GeomatchError
from geomatch.core import limits
from tests.support import labels_of, snapshot


@pytest.mark.parametrize(
    ("values", "texts", "nulls"),
    [
        ([10.0, 2.0, float("nan"), -1.0, 0.0, -0.0, None], ["-1", "0", "2", "10"], 2),
        (["10", "2", "01", "1", "b", "A", " ", None], ["01", "1", "2", "10", "A", "b"], 2),
        ([True, False, None], ["False", "True"], 1),
        ([2**53 + 1, 2**53], [str(2**53), str(2**53 + 1)], 0),
    ],
)
def test_labels_are_shown_and_ordered_as_people_expect(values, texts, nulls):
    labels = labels_of(values)
    assert (labels.texts, labels.counts[-1]) == (texts, nulls)


def test_fractions_and_too_many_clusters_are_refused(monkeypatch):
    with pytest.raises(GeomatchError, match=r"1\.5"):
        labels_of([1.0, 1.5])
    monkeypatch.setattr(limits, "MAX_CLUSTERS", 3)
    with pytest.raises(GeomatchError, match="limit is 3"):
        labels_of([1, 2, 3, 4])


def test_clusterings_are_known_by_name_and_by_values():
    yes = [
        "CL",
        "CLkm",
        "CLKM",
        "CL2",
        "cl_5",
        "cluster_5",
        "Clusters",
        "kmeans",
        "k-means",
        "KMeans8",
        "skater",
        "max_p",
    ]
    no = [
        "CLASS",
        "Climate",
        "CLOUDS",
        "close",
        "CL_COM",
        "CL_COM_2",
        "region",
        "grade",
        "cluster_size",
        "dist_km",
        "km2",
        "FORCLRISK",
    ]
    frame = pd.DataFrame({name: [1, 2] * 20 for name in yes + no} | {"cluster_id": range(40), "CLx": [0.5, 1] * 20})
    document = snapshot(frame)
    assert document.state.indicators == tuple(document.find_all(yes))
    assert {"region", "grade"} <= set(map(document.name, document.categorical_columns()))
    assert not {"cluster_id", "CLx"} & set(map(document.name, document.categorical_columns()))
