import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geomatch
from geomatch import GeomatchError
from geomatch.maps.base import theme
from geomatch.maps.colours import colours
from geomatch.maps.graded import QuantileMap
from tests.support import done, grid_frame, snapshot

VERBS = [
    lambda data, **o: geomatch.cluster(data, "kmeans,skater,gmm", "u,v,pop", 3, components=2, **o),
    lambda data, **o: geomatch.cluster(data, "maxp", "u,v", floor="pop=20%", weights="knn:3", **o),
    lambda data, **o: geomatch.cluster(data, "schc", "r", 3, derive="r=rank(pop) + z(u)", **o),
    lambda data, **o: geomatch.compare(data, weight_by="pop", **o),
    lambda data, **o: geomatch.crosstab(data, "CLb", "CLc", weight_by="area", **o),
    lambda data, **o: geomatch.validate(data, "CLc", "u,v", **o).clusters,
    lambda data, **o: geomatch.validate(data, "CLc", "u,v", **o).rows,
    lambda data, **o: geomatch.sweep(data, "schc", "u,v", "2..4", **o),
    lambda data, **o: geomatch.stability(data, **o).to_frame(),
    lambda data, **o: geomatch.profile(data, "CLc", "u,v", **o).means,
    lambda data, **o: geomatch.neighbours(data, weights="knn:2", **o),
    lambda data, **o: pd.DataFrame([geomatch.match(data, "CLa", "CLc", 1, **o).attrs["counts"]]),
]


@settings(max_examples=4)
@given(seed=st.integers(0, 999))
@pytest.mark.parametrize("verb", VERBS)
def test_a_result_on_a_subset_equals_that_on_a_file_of_only_those_rows(verb, seed):
    frame = grid_frame(7, seed)
    frame["keep"] = np.random.default_rng(seed).random(49) < 0.6
    frame.loc[~frame.keep, "pop"] = -1
    found, expected = verb(frame, where="keep"), verb(frame[frame.keep])
    if len(found) == len(frame) and expected.index.equals(frame.index[frame.keep]):
        assert found[~frame.keep].isna().all(axis=None)
        found = found[frame.keep]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_saving_keeps_all_rows_and_only_a_documents_own_subset(grid, tmp_path):
    geomatch.cluster(grid, "schc", "u,v", 2, where="CLa == 1", output=tmp_path / "a.gpkg")
    assert geomatch.compare(tmp_path / "a.gpkg")["n"].loc["CLb"].tolist() == [36, 36, 36, 18]
    geomatch.open(grid).subset(where="CLa == 1").save(tmp_path / "b.gpkg")
    notes = []
    assert geomatch.compare(tmp_path / "b.gpkg", notify=notes.append)["n"].max(axis=None) == 18
    assert notes[0].startswith("A subset is on: 18 of 36 rows")
    assert geomatch.compare(tmp_path / "b.gpkg", where="all")["n"].min(axis=None) == 36
    assert geomatch.read(tmp_path / "b.gpkg").CLb.count() == 36


def test_maps_grey_the_rest_and_clusters_keep_their_colours(grid):
    whole = snapshot(grid)
    document = done(whole, "subset", where="CLb > 1")
    b = document.find("CLb")
    assert colours(document, b) == colours(whole, b)[1:]
    shown = theme(document, QuantileMap(document.find("v")))
    assert shown.entry(len(shown.texts) - 1) == "outside the subset (12)"
    assert shown.breaks[0] == grid.v[grid.CLb > 1].min()


def test_a_subset_knows_the_labels_that_it_rests_on(grid):
    document = done(done(snapshot(grid), "derive", name="same", expression="CLa == CLb"), "subset", where="same")
    assert [document.name(column) for column in document.state.subset.chosen_from] == ["same", "CLa", "CLb"]


def test_a_subset_may_use_a_derived_variable_and_may_not_be_empty(grid):
    assert geomatch.compare(grid, derive="w=u+v", where="w > 5")["n"].iloc[0, 0] == (grid.u + grid.v > 5).sum()
    with pytest.raises(GeomatchError, match="no row for u > 99"):
        geomatch.compare(grid, where="u > 99")
    with pytest.raises(GeomatchError, match="gives numbers"):
        geomatch.compare(grid, where="u")
