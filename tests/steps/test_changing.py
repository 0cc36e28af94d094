"""Changing and removing steps. The oracle is the same work, done afresh with the new settings."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pyogrio
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.cli.main import main
from geomatch.steps.derive import Derive


@pytest.fixture
def groups():
    """Three groups by `a`. By `b` the last rows of the first join the second, so that the two swap their numbers."""
    a = np.repeat([0.0, 10, 20], [12, 10, 8])
    b = np.repeat([0.0, 10, 20], [9, 13, 8])
    noise = np.arange(30) / 1000
    return pd.DataFrame({"id": range(30), "a": a + noise, "b": b + noise, "c": np.arange(30) % 3 * 10 + noise})


def names(document, column):
    inner = document._source.document
    return inner.style(inner.find(column)).names


def test_what_names_a_cluster_follows_it(groups):
    def work(variable, first, second):
        document = geomatch.open(groups).cluster("kmeans", variable, 3).style("CL", names={str(first): "Low"})
        document.cluster("kmeans", "c", 3, name="other").match("CL", "other", first)
        document.derive("low", f"CL == {first} or CL in ({first}, 3)").merge("CL", [second, 3], name="merged")
        return document.subset(f"{first} != CL").derive("r", "rank(c)")

    changed = work("a", 1, 2).change(2, variables="b")
    afresh = work("b", 2, 1)
    assert changed.frame.CL[0] == 2
    assert changed.frame.equals(afresh.frame)
    assert names(changed, "CL") == {"2": "Low"}
    assert changed.script() == afresh.script()


def test_a_cluster_with_no_counterpart_holds_the_change(groups):
    document = geomatch.open(groups).cluster("kmeans", "a", 3).derive("one", "CL == 1").derive("two", "one * 2")
    before = document.frame
    with pytest.raises(GeomatchError, match=r"held at Derive one.*step 3.*Cluster 1 of CL has no counterpart"):
        document.change(2, variables="c")
    assert document.frame.equals(before)
    frame = document.change(2, variables="c", choose="CL:1=3").frame
    assert frame.two.tolist() == (2 * (frame.CL == 3)).tolist()
    assert list(document.change(2, variables="a", drop=3).frame) == [*groups, "CL"]


def test_labels_that_are_calculated_with_hold_the_change(groups):
    document = geomatch.open(groups).cluster("kmeans", "a", 3).derive("late", "CL > 1")
    with pytest.raises(GeomatchError, match="calculates with the labels of CL"):
        document.change(2, variables="b")


def test_a_name_with_no_counterpart_stays_in_its_step(groups, tmp_path):
    document = geomatch.open(groups).cluster("kmeans", "a", 3).style("CL", names={"1": "Low"})
    document.change(2, variables="c").save(tmp_path / "a.gpkg")
    again = geomatch.open(tmp_path / "a.gpkg")
    assert names(again, "CL") == {}
    assert again.history.settings[3]["unplaced"] == ["Low"]


def test_memberships_follow_their_clusters(groups):
    document = geomatch.open(groups).cluster("fcm", "a", 3)
    document.derive("share", f"`{document.frame.columns[-3]}`")
    assert document.frame.share[0] > 0.9
    assert document.change(2, variables="b").frame.share[0] > 0.9


def test_in_200_steps_only_what_rests_on_the_change_runs(groups, monkeypatch):
    document = geomatch.open(groups).derive("x0", "a").derive("x1", "b")
    for i in range(2, 199):
        document.derive(f"x{i}", f"x{i - 2} + 1")
    ran = []
    run = Derive.run
    monkeypatch.setattr(Derive, "run", lambda step, *given: ran.append(step.name) or run(step, *given))
    document.change(193, expression="c")
    assert ran == ["x191", "x193", "x195", "x197"]
    assert document.frame.x197.tolist() == pytest.approx((groups.c + 3).tolist())


def test_a_later_variable_is_made_first_and_a_circle_is_refused(groups):
    document = geomatch.open(groups).cluster("kmeans", "a", 3).derive("twice", "b * 2").derive("own", "CL == 1")
    with pytest.raises(GeomatchError, match="makes CL, so it cannot use"):
        document.change(2, variables="own")
    document.change(2, variables="twice")
    assert document.history.verb.tolist() == ["open", "derive", "cluster", "derive"]
    assert document.frame.CL.equals(geomatch.cluster(groups, "kmeans", "b", 3).CL)


def test_a_deleted_variable_is_made_again_on_the_way(groups):
    document = geomatch.open(groups).derive("x", "b * 2").cluster("kmeans", "x", 2).delete("x").change(3, k=3)
    assert list(document.frame) == [*groups, "CL"]
    assert document.frame.CL.equals(geomatch.cluster(groups, "kmeans", "b", 3).CL)
    assert document.remove(4).frame.x.tolist() == (groups.b * 2).tolist()


def test_removing_takes_what_uses_a_variable_and_a_subset_takes_nothing(groups):
    document = geomatch.open(groups).subset("id < 20").derive("x", "rank(c)").cluster("kmeans", "x", 2)
    document.derive("y", "a + 1").remove(2)
    afresh = geomatch.open(groups).derive("x", "rank(c)").cluster("kmeans", "x", 2).derive("y", "a + 1")
    assert document.frame.equals(afresh.frame)
    assert list(document.remove(2).frame) == [*groups, "y"]


def test_what_cannot_run_again_is_marked_and_stays_so(groups, tmp_path):
    from sklearn.cluster import KMeans

    document = geomatch.open(groups).derive("x", "a").cluster(KMeans(3, random_state=0), "x")
    before = document.frame.CL
    document.change(2, expression="c").save(tmp_path / "a.gpkg")
    again = geomatch.open(tmp_path / "a.gpkg")
    assert again.frame.CL.tolist() == before.tolist()
    assert "earlier values" in again._source.document.state.history[2].caveats(str)[0]


def test_a_join_needs_no_file_until_it_is_named_afresh(groups, in_tmp):
    groups[["id", "a"]].to_csv("more.csv", index=False)
    geomatch.open(groups[["id", "c"]]).derive("w", "c").join("more.csv", on="id").derive("x", "a + w").save("a.gpkg")
    (in_tmp / "more.csv").unlink()
    document = geomatch.open("a.gpkg").change(2, expression="0 * c")
    assert document.frame.x.tolist() == pytest.approx(groups.a.tolist())
    groups[["id"]].assign(a=groups.b).to_csv("new.csv", index=False)
    assert document.update(files="new.csv").frame.x.tolist() == pytest.approx(groups.b.tolist())


def test_update_follows_an_edit_by_another_program(groups, in_tmp):
    geomatch.open(groups).derive("x", "a * 2").derive("y", "x + 1").derive("z", "c").save("a.gpkg")
    document = edited("a.gpkg", "a = b").update()
    assert document.frame.y.tolist() == pytest.approx((groups.b * 2 + 1).tolist())
    assert not any(entry.outdated for entry in document._source.document.state.history)


def test_a_step_before_a_dissolve_needs_the_source(grid, in_tmp):
    grid.to_file("a.gpkg")

    def work(k):
        return geomatch.open("a.gpkg").cluster("schc", "u,v", k).dissolve("CL", "pop").derive("half", "pop_sum / 2")

    with pytest.raises(GeomatchError, match="Name the source again"):
        work(2).change(2, k=3)
    assert work(2).change(2, k=3, source="a.gpkg").frame.equals(work(3).frame)
    afresh = geomatch.open("a.gpkg").cluster("schc", "code", 2).dissolve("CL", "pop").derive("half", "pop_sum / 2")
    assert work(2).change(2, variables="code", source="a.gpkg").frame.equals(afresh.frame)


def test_a_step_before_an_overlay_runs_on_the_source(grid, in_tmp):
    grid.to_file("a.gpkg")
    geomatch.dissolve(grid, "CLa").to_file("zones.gpkg")

    def work(expression):
        document = geomatch.open("a.gpkg").derive("x", expression).cluster("schc", "x", 2)
        return document.overlay("zones.gpkg", "pop").derive("y", "x * pop")

    work("u").save("b.gpkg")
    changed = geomatch.open("b.gpkg").change(2, expression="v + code", source="a.gpkg", files="zones.gpkg")
    assert changed.frame.equals(work("v + code").frame)


def test_the_command_changes_a_step_to_use_a_new_variable(grid, in_tmp):
    geomatch.open(grid).cluster("kmeans", "u,pop", 3, seed=4).save("a.gpkg")
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "history",
                "a.gpkg",
                "--derive",
                "lp=log(pop)",
                "--change",
                "2",
                "--set",
                "variables=u,lp",
                "--set",
                "k=4",
                "-o",
                "b.gpkg",
            ]
        )
    expected = geomatch.cluster(grid.assign(lp=np.log(grid["pop"])), "kmeans", "u,lp", 4, seed=4)
    assert geomatch.read("b.gpkg").CL.tolist() == expected.CL.tolist()


def edited(path, assignment):
    layer = pyogrio.list_layers(path)[0][0]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f'UPDATE "{layer}" SET {assignment}')
    return geomatch.open(path)


def test_a_step_that_runs_on_an_outdated_variable_stays_marked(groups, in_tmp):
    geomatch.open(groups).derive("x", "a").cluster("kmeans", "x", 3).save("a.gpkg")
    document = edited("a.gpkg", "a = b").change(3, k=2)
    assert document.history.out_of_date.notna().tolist() == [False, True, True]
    assert document.update().history.out_of_date.isna().all()


def test_edits_by_hand_are_never_discarded(groups, in_tmp):
    geomatch.open(groups).derive("x", "a").cluster("kmeans", "x", 3).save("a.gpkg")
    document = edited("a.gpkg", "CL = 9 WHERE id < 2")
    with pytest.raises(GeomatchError, match="would discard those edits"):
        document.change(3, k=2)
    assert document.change(2, expression="b").frame.CL[0] == 9


def test_a_missing_code_that_is_a_label_follows_its_cluster(groups):
    document = geomatch.open(groups).cluster("kmeans", "a", 3).missing("CL", [1, -999]).change(2, variables="b")
    assert document.history.settings[3]["codes"] == [2, -999]


def test_a_test_of_who_changed_needs_no_counterparts(groups):
    def work(k):
        document = geomatch.open(groups.assign(x1=groups.a, x2=groups.c)).cluster("kmeans", "x{t}", k, times="1,2")
        return document.derive("moved", "CL_1 != CL_2 or isnull(CL_2)")

    assert work(3).change(2, k=2).frame.equals(work(2).frame)


def test_a_word_for_a_hot_spot_follows_a_change_of_statistic(grid):
    document = geomatch.open(grid).hotspots("u", significance="0.05", draws=999, name="H")
    frame = document.derive("hot", 'H == "High-High"').change(2, statistic="gi").frame
    assert frame.hot.any()
    assert frame.hot.tolist() == (frame.H == "High").tolist()


def test_a_name_stays_when_most_of_its_cluster_leaves_the_subset(groups):
    document = geomatch.open(groups).subset("id >= 0").cluster("kmeans", "a", 3).style("CL", names={"1": "First"})
    members = groups.id[document.frame.CL == 1].tolist()
    document.change(2, where=f"id not in {tuple(members[2:])}")
    assert names(document, "CL") == {str(document.frame.CL[members[0]]): "First"}


def test_a_few_rows_in_common_pass_on_no_name():
    line = pd.DataFrame({"id": range(30), "x": [0] * 5 + [10] * 20 + [20] * 5})
    document = geomatch.open(line).subset("id < 16").cluster("kmeans", "x", 2).style("CL", names={"1": "Middle"})
    assert names(document.change(2, where="id >= 14"), "CL") == {}
