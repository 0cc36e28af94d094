import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

import geomatch
from geomatch import GeomatchError, profile
from geomatch.analysis.robustness import latest_robustness
from tests.support import DATA, command, grid_frame


def test_a_profile_has_pandas_figures_and_leaves_out_rows_without_a_cluster(grid):
    grid.loc[0, "u"] = np.nan
    found, kept = profile(grid, "CLc", "u,pop", ignore=4), grid[grid.CLc != 4]
    groups = kept.groupby("CLc")[["u", "pop"]]
    for ours, theirs in ((found.means, groups.mean()), (found.medians, groups.median()), (found.sds, groups.std())):
        pd.testing.assert_frame_equal(ours, theirs)
    assert found.clusters["size"].tolist() == groups.size().tolist()
    assert found.overall.loc["medians"].tolist() == kept[["u", "pop"]].median().tolist()
    assert found.index_scores["pop"].tolist() == pytest.approx(100 * groups.mean()["pop"] / kept["pop"].mean())
    assert "Description" in repr(found) and "<table" in found._repr_html_()


def test_a_subset_is_described_as_a_file_of_its_rows(grid):
    within = profile(grid, "CLb", "u", outcomes="v", weight_by="pop", where="code > 1008")
    alone = profile(grid[grid.code > 1008], "CLb", "u", outcomes="v", weight_by="pop")
    assert json.dumps(within.tables.result.facts()) == json.dumps(alone.tables.result.facts())


@pytest.mark.parametrize("weight_by", [None, "pop"])
def test_an_outcomes_r2_is_that_of_a_regression_on_the_clusters(grid, weight_by):
    weights = grid["pop"] if weight_by else pd.Series(1, grid.index)
    fitted = (grid.v * weights).groupby(grid.CLc).transform("sum") / weights.groupby(grid.CLc).transform("sum")
    found = profile(grid, "CLc", outcomes="v", weight_by=weight_by)
    assert found.outcomes.r2["v"] == pytest.approx(r2_score(grid.v, fitted, sample_weight=weights))
    assert found.outcomes.low["v"] < found.outcomes.chance["v"] < found.outcomes.high["v"]
    assert list(found.means) == [] and list(found.outcome_means) == ["v"]


def test_a_variable_that_made_the_clusters_gets_no_chance_level(grid):
    notes = []
    document = geomatch.open(grid.assign(flat=1)).derive("lp", "log(pop)").derive("twice", "2 * u")
    document.cluster("kmeans", ["lp", "u"], k=3, name="T")
    found = profile(document, "T", outcomes="u,pop,twice,flat,v", notify=notes.append).outcomes
    assert found.p.notna().tolist() == [False, False, False, False, True]
    assert "pop is not an independent outcome" in notes[1] and "flat does not vary" in notes[3]


def test_the_command_prints_describes_and_saves_names_and_outcomes(in_tmp, capsys):
    geomatch.open(grid_frame()).style("CLa", names={"2": "East"}).save("a.gpkg")
    line = ["profile", "a.gpkg", "--indicator", "CLa", "--variables", "u,v", "--outcomes", "pop"]
    assert not command([*line, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert [(one["label"], one["size"], one["description"]) for one in found["clusters"]] == [
        (1, 18, "low u"),
        (2, 18, "high u"),
    ]
    assert found["overall"]["sds"]["u"] == pytest.approx(grid_frame().u.std())
    assert list(found["clusters"][0]["medians"]) == ["u", "v"]
    assert 0 < found["outcomes"]["pop"]["p"] <= 1 and found["outcomes"]["pop"]["chance"] > 0
    assert not command([*line, "--name-clusters", "-o", "a.gpkg"])
    verdict = capsys.readouterr().out.splitlines()[-2]
    assert verdict.startswith("pop: R² ")
    assert not command(["profile", "a.gpkg", "--indicator", "CLa"])
    printed = capsys.readouterr().out
    assert "1 low u" in printed and "2 East" in printed and verdict in printed


def test_a_clustering_without_variables_asks_for_them(grid):
    with pytest.raises(GeomatchError, match="made from are not known"):
        profile(grid, "CLa")


def test_renumbering_gives_counterparts_the_references_labels_and_others_new_ones():
    frame = pd.DataFrame({"CL60": [1, 1, 1, 2, 2, 2, 5, 5], "CL70": [2, 2, 3, 1, 1, 1, -1, None]})
    found = geomatch.renumber(frame, "CL70", "CL60", ignore=-1)
    assert (found.name, found.tolist()[:7], found.isna().sum()) == ("CL70_R", [1, 1, 6, 2, 2, 2, -1], 1)
    assert found.attrs["labels"] == {-1: -1, 1: 2, 2: 1, 3: 6}
    named = frame.assign(CL60=frame.CL60.map({1: "town", 2: "new 1", 5: "wood"}))
    assert geomatch.renumber(named, "CL70", "CL60").tolist()[:4] == ["town", "town", "new 2", "new 1"]
    with pytest.raises(GeomatchError, match="No row has a label in both"):
        geomatch.renumber(frame.assign(CL60=[None] * 7 + [1]), "CL70", "CL60")


def test_a_renumbered_clustering_keeps_its_partition_names_and_variables(in_tmp, capsys):
    document = geomatch.open(grid_frame()).cluster("kmeans", ["v"], k=3, name="T").name_clusters("T")
    document.save("a.gpkg")
    assert not command(["renumber", "a.gpkg", "--indicator", "T", "--reference", "CLb", "-o", "a.gpkg"])
    saved = geomatch.open("a.gpkg")
    assert saved.indicators == ["CLa", "CLb", "CLc", "T_R"]
    assert geomatch.compare(saved, ["T", "T_R"])["ari"].iloc[0, 1] == 1
    assert (saved.frame.CLb == saved.frame.T_R).mean() > 0.8
    assert not command(["profile", "a.gpkg", "--indicator", "T_R"])
    assert "1 low v" in capsys.readouterr().out


def test_new_labels_keep_their_meaning_across_renumbered_clusterings():
    frame = pd.DataFrame({"CL60": [1] * 8, "CL70": [1] * 4 + [2, 2, 3, 3], "CL80": [1, 1, 1, 3, 4, 4, 2, 2]})
    frame = geomatch.open(frame).renumber("CL70", "CL60").renumber("CL80", "CL60").frame
    assert (frame.CL70_R.tolist(), frame.CL80_R.tolist()) == ([1, 1, 1, 1, 2, 2, 3, 3], [1, 1, 1, 4, 2, 2, 3, 3])


def test_a_type_that_drifts_keeps_its_colour_with_its_number():
    rows = np.arange(100)
    frame = pd.DataFrame({f"CL{i}": (rows + 7 * i) // 20 % 5 * (-1) ** i for i in range(4)})
    document = geomatch.open(frame).renumber("CL1", "CL0").renumber("CL2", "CL1_R").renumber("CL3", "CL2_R")
    colours = [geomatch.colours(document, name).to_dict() for name in document.indicators]
    assert len(colours) == 4 and all(found == colours[0] for found in colours)


def test_a_renumbered_clustering_has_its_originals_robustness_and_can_be_rerun(grid, tmp_path):
    document = geomatch.open(grid.assign(CLb=4 - grid.CLb)).cluster("kmeans", ["v"], k=3, name="T")
    document.robustness("T", runs=3)
    document.renumber("T", "CLb")
    frame, inner = document.frame, document._source.document
    old, new = (latest_robustness(inner, inner.find(name)).clusters for name in ("T", "T_R"))
    labels = dict(zip(frame["T"], frame.T_R, strict=True))
    assert any(a != b for a, b in labels.items())
    assert {labels[one.label]: (one.size, one.jaccard) for one in old} == {
        one.label: (one.size, one.jaccard) for one in new
    }
    assert "T_R was rerun 3 times" in geomatch.report(document, tmp_path / "r.html", "T_R").read_text("utf-8")
    document.subset("code > 1008").renumber("T", "CLb", name="part")
    with pytest.raises(GeomatchError, match="only some of the rows"):
        document.robustness("part")
    assert document.subset().delete("T").robustness("T_R", runs=3).frame.T_R_ROBUST.tolist() == frame.T_ROBUST.tolist()


def test_a_profile_prints_its_descriptions_and_large_means_whole(grid):
    names = ["a variable with a long name", "another with a long name"]
    frame = grid.assign(**dict.fromkeys(names, grid.CLa * 55_000.0))
    found = profile(frame, "CLa", names)
    assert found.clusters.description.iloc[0] in repr(found) and "55,000" in found._repr_html_()


def test_a_clustering_from_the_first_format_can_be_rerun():
    assert geomatch.open(DATA / "format_1.gpkg").robustness("CL", runs=2).frame.CL_ROBUST.between(0, 1).any()
