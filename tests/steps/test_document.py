"""Where features meet: renaming, deleting, running jobs, and what a clustering is judged on."""

import numpy as np
import pytest
from sklearn.metrics import silhouette_score

import geomatch
from geomatch import GeomatchError
from geomatch.gui.workspace import Workspace
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from geomatch.steps.apply import commit, prepare
from geomatch.steps.cluster import Cluster
from tests.support import done, snapshot


def z(values):
    return (values - values.mean()) / values.std()


def schc(document, k=3, **keywords):
    return Cluster.from_keywords(document, {"method": "schc", "variables": "u,v", "k": k, **keywords})


def test_each_clustering_is_judged_on_its_own_variables_and_scaling(grid, tmp_path):
    document = geomatch.open(grid).cluster("kmeans", "u,pop", 3, standardize="none", name="First")
    document.cluster("kmeans", "v", 3, name="Second").save(path := tmp_path / "a.gpkg")
    frame = document.frame
    for data in (document, path):
        first, second = (geomatch.validate(data, name).overall for name in ("First", "Second"))
        assert first["sil"] == pytest.approx(silhouette_score(frame[["u", "pop"]], frame.First))
        assert second["sil"] == pytest.approx(silhouette_score(frame[["v"]], frame.Second))
        assert first.attrs["judged_on"] == "its own variables: u, pop, unscaled"
        assert list(geomatch.profile(data, "First").means) == ["u", "pop"]
    assert "sil" not in geomatch.validate(frame, "First").overall
    common = geomatch.validate(document.judge_on(["u", "v"]), "First").overall
    assert common["sil"] == pytest.approx(silhouette_score(z(frame[["u", "v"]]), frame.First))
    assert common.attrs["judged_on"].startswith("the common variables: u, v")


def test_renaming_a_joined_variable_moves_nothing(grid, tmp_path):
    document = geomatch.open(grid.drop(columns="u"), join=grid[["code", "u"]], on="code").cluster("schc", "u,v", 3)
    before = geomatch.validate(document, "CL").overall
    document.rename("u", "east").derive("u", "pop").save(tmp_path / "a.gpkg")
    assert geomatch.validate(tmp_path / "a.gpkg", "CL").overall.equals(before)


@pytest.mark.parametrize("name", ["area", "none", "a=b"])
def test_the_weight_column_may_have_any_name(grid, tmp_path, name):
    document = geomatch.open(grid).derive("w", "pop").weigh("w").rename("w", name)
    document.save(tmp_path / "a.gpkg")
    expected = geomatch.compare(grid, weight_by="pop")["ari"]
    assert geomatch.compare(tmp_path / "a.gpkg")["ari"].equals(expected)
    assert geomatch.compare(document, weight_by="none")["ari"].equals(geomatch.compare(grid)["ari"])


@pytest.mark.parametrize(("origin", "target"), [("CL", "CLb"), ("CLb", "CL")])
def test_a_match_map_never_attaches_to_a_stranger(grid, origin, target):
    document = done(snapshot(grid), "cluster", method="schc", variables="u,v", k=3)
    document = done(document, "match", origin=origin, target=target, clusters=1)
    spec = ClusterMap(document.find("CL_COM"))

    def legend(document):
        shown = theme(document, spec)
        return shown.title, [shown.entry(i) for i in np.flatnonzero(shown.counts)]

    before = legend(document)
    document = done(done(document, "delete", column="CL"), "cluster", method="kmeans", variables="pop", k=5)
    assert legend(document) == before


def test_a_run_summary_belongs_to_its_own_step(grid):
    workspace = Workspace(snapshot(grid))
    for verb, keywords in (("cluster", {"k": 5}), ("delete", {"column": "CL"}), ("cluster", {"k": 3})):
        more = {"method": "schc", "variables": "u,v"} if verb == "cluster" else {}
        workspace.adopt(done(workspace.document, verb, **keywords, **more), verb)
    workspace.undo()
    workspace.undo()
    assert len(workspace.document.origin(workspace.document.find("CL")).outcome.runs[0].sizes) == 5


def test_two_runs_at_once_both_land(grid):
    document = snapshot(grid)
    first, second = (prepare(document, schc(document, k, name="CL")) for k in (3, 4))
    document = commit(commit(document, first), second)
    assert [(document.name(one), document.labels(one).k) for one in document.variables] == [("CL", 3), ("CL_2", 4)]
    assert document.state.history[-1].step.name == "CL_2"


def test_a_running_job_outlasts_a_rename_and_is_stale_after_what_would_change_it(grid):
    document = done(snapshot(grid), "derive", name="w", expression="u * 2")
    prepared = prepare(document, schc(document, variables="w,v"))
    renamed = done(document, "rename", column="w", to="twice")
    assert not prepared.is_stale(renamed)
    assert "variables=['twice', 'v']" in script_of(commit(renamed, prepared))
    assert prepared.is_stale(done(document, "subset", where="u > 1"))
    assert prepared.is_stale(done(document, "use_weights", rule="rook"))
    with pytest.raises(GeomatchError, match="w has been deleted"):
        prepared.is_stale(done(document, "delete", column="w"))


def script_of(document):
    from geomatch.replay.script import script

    return script(document.state.history)


def test_a_clustering_whose_variable_was_deleted_is_not_judged_on_another(grid):
    document = geomatch.open(grid).derive("w", "u").cluster("schc", "w", 3).delete("w").derive("w", "pop")
    overall = geomatch.validate(document, "CL").overall
    assert "sil" not in overall and "w has been deleted" in overall.attrs["judged_on"]


def test_verbs_leave_a_document_as_it_is_and_a_failed_step_changes_nothing(grid):
    document = geomatch.open(grid.set_axis(grid.index + 100))
    assert geomatch.cluster(document, "schc", "u,v", 3, derive="w=u", ignore=1).index[0] == 100
    with pytest.raises(GeomatchError):
        document.cluster("schc,kmeans", "u,v", 36 + 1)
    assert document.history.verb.tolist() == ["open"]


def test_no_seed_draws_a_fresh_one_and_records_it(grid):
    seeds = [geomatch.cluster(grid, "kmeans", "u,v", 3, seed=None).attrs["runs"][0]["seed"] for _ in range(2)]
    assert seeds[0] != seeds[1]
    assert geomatch.cluster(grid, "kmeans", "u,v", 3).attrs["runs"][0]["seed"] == 123456789


def test_each_run_says_which_settings_did_not_reach_it(grid):
    notes = []
    geomatch.cluster(grid, "skater,schc", "u,v", 3, floor=8, notify=notes.append)
    assert notes == ["SCHC takes no floor, so it ran without."]


@pytest.mark.parametrize("where", [None, "PctRural > 30"])
@pytest.mark.parametrize("components", [None, 2])
def test_a_clustering_with_noise_is_judged_where_it_was_made(tmp_path, where, components):
    from sklearn.decomposition import PCA

    variables, document = ["PctPov", "PctBach", "PctEld"], geomatch.open(sample="georgia").subset(where)
    run = geomatch.cluster(document, "hdbscan", variables, min_cluster_size=4, components=components).attrs["runs"][0]
    document.cluster("hdbscan", variables, min_cluster_size=4, components=components)
    rows = document.frame.query(where) if where else document.frame
    x, clustered = z(rows[variables]).to_numpy(), rows.CL.notna().to_numpy()
    x = PCA(components).fit_transform(x) if components else x
    assert 10 < clustered.sum() < len(rows) - 10

    inside = geomatch.validate(document, "CL").overall
    document.subset().save(tmp_path / "a.gpkg")
    for found in (inside, geomatch.validate(tmp_path / "a.gpkg", "CL").overall):
        assert found["sil"] == pytest.approx(silhouette_score(x[clustered], rows.CL[clustered]))
        assert found["bss_tss"] == pytest.approx(run["bss_tss"])


def test_a_renumbered_copy_keeps_the_bounds_of_its_regions(grid):
    document = geomatch.open(grid).cluster("skater", "u,v", 3, floor=6).renumber("CL", "CLa", name="New")
    assert geomatch.validate(document, "New").clusters["within_bounds"].all()


def test_settings_are_taken_as_scikit_learn_has_them_and_a_misspelt_one_is_named(grid):
    document = geomatch.open(grid).cluster("kmeans", "u,v,pop", 3, components=0.9)
    assert document.history.settings.iloc[-1]["components"] == "90%"
    with pytest.raises(GeomatchError, match=r"no setting “sede”.*seed"):
        document.cluster("kmeans", "u,v", 3, sede=1)
