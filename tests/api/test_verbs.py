import subprocess
import sys

import geopandas as gpd
import pandas as pd
import pytest

import geomatch
from geomatch import GeomatchError


def test_results_come_on_the_callers_index_and_leave_the_frame_alone(grid):
    frame = grid.set_index("name").sample(frac=1, random_state=0).astype({"CLa": "category"})
    before = frame.copy()
    for result in (
        geomatch.match(frame, "CLa", "CLb", 1),
        geomatch.cluster(frame, "skater", "u,v", 3),
        geomatch.stability(frame),
        geomatch.disagreement(frame, "CLa", "CLb"),
        geomatch.validate(frame, "CLa", "u").rows,
    ):
        assert result.index.equals(frame.index)
    assert geomatch.match(frame, "CLa", "CLb", 1).dropna().to_dict() == frame.CLb[frame.CLa == 1].to_dict()
    pd.testing.assert_frame_equal(frame, before)


def test_bins_and_mixed_objects_are_labels(grid):
    frame = grid.assign(bins=pd.cut(grid.CLa, 2), mixed=grid.CLa.map({1: 1, 2: "two"}))
    assert geomatch.compare(frame, "bins,mixed")["ari"].loc["bins", "mixed"] == 1


def test_a_saved_match_reads_back_and_stays_out_of_comparisons(grid, tmp_path):
    made = geomatch.match(grid, "CLa", "CLb", [1], name="cluster_match", output=tmp_path / "a.gpkg")
    back = gpd.read_file(tmp_path / "a.gpkg", layer="layer")
    assert back.cluster_match.fillna(0).tolist() == made.fillna(0).tolist()
    assert back.crs == grid.crs and back.geometry.geom_equals_exact(grid.geometry, 0).all()
    assert list(geomatch.compare(tmp_path / "a.gpkg")["ari"]) == ["CLa", "CLb", "CLc"]


def test_the_document_remembers_that_memberships_belong_together(grid, tmp_path):
    made = geomatch.cluster(grid, "fcm", "u,v", 3, fuzzifier=1.5, output=tmp_path / "a.gpkg")
    declared = geomatch.validate(grid.join(made), None, "u,v", memberships="CL_u1,CL_u2,CL_u3", fuzzifier=1.5).overall
    assert geomatch.validate(tmp_path / "a.gpkg", "CL", "u,v").overall.to_dict() == pytest.approx(declared.to_dict())
    assert declared["pc"] < 1


def test_weights_change_the_result_and_bad_ones_are_counted(grid):
    plain, by_area, by_pop = (
        geomatch.compare(grid, weight_by=by)["ari"].loc["CLa", "CLc"] for by in (None, "area", "POP")
    )
    evenly = geomatch.compare(grid.assign(one=1), weight_by="one")["ari"].loc["CLa", "CLc"]
    assert plain != evenly == pytest.approx(by_area, abs=1e-5) != by_pop
    assert geomatch.match(grid, "CLa", "CLb", 1, weight_by="pop").attrs["unmatched"] == grid["pop"][grid.CLa == 2].sum()
    assert geomatch.compare(grid.assign(area=grid["pop"]), weight_by="AREA")["ari"].loc["CLa", "CLc"] == by_pop
    grid.loc[:2, "u"] = [-1, float("nan"), float("nan")]
    with pytest.raises(GeomatchError, match=f"negative or null in {(~(grid.u >= 0)).sum()} rows"):
        geomatch.compare(grid, weight_by="u")


def test_the_closest_the_farthest_and_the_most_typical_on_ceara():
    found = geomatch.compare(sample="ceara", by_similarity=True)
    ari, names = found["ari"], list(found["ari"])
    assert (set(found.attrs["closest"]), set(found.attrs["farthest"])) == ({"CLschc", "CLred"}, {"CLkm", "CLskat"})
    assert found.attrs["most_typical"] == ari.mean().idxmax()
    assert abs(names.index("CLschc") - names.index("CLred")) == 1


def test_importing_and_comparing_load_no_qt_and_no_numba():
    code = "import sys, geomatch; geomatch.compare(sample='ceara')\n"
    code += "print({'PySide6', 'numba', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
