import gc
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomatch import GeomatchError
from geomatch.analysis import scoring
from geomatch.document import queries
from geomatch.document.memo import Memo
from geomatch.gui.selection import Selection, Tally
from geomatch.gui.workspace import Workspace
from geomatch.maps import arranging
from geomatch.maps.clusters import ClusterMap
from tests.support import DATA, done, snapshot

MODES = {
    "replace": lambda _, b: b,
    "add": set.union,
    "subtract": set.difference,
    "intersect": set.intersection,
    "toggle": set.symmetric_difference,
}


@given(st.lists(st.tuples(st.sampled_from(list(MODES)), st.sets(st.integers(0, 7))), max_size=12))
def test_the_selection_behaves_as_a_set_and_speaks_only_of_changes(steps):
    selection, expected, heard = Selection(8), set(), []
    tally = Tally(np.arange(8) % 3, 3, selection.mask)
    selection.changed.connect(lambda rows: (heard.append(set(rows)), tally.update(rows, selection.mask)))
    for mode, rows in steps:
        before, expected = expected, MODES[mode](expected, rows)
        heard.clear()
        selection.apply(np.isin(np.arange(8), list(rows)), mode)
        assert set(np.flatnonzero(selection.mask)) == expected
        assert heard == [before ^ expected] * (before != expected)
        assert tally.counts.tolist() == [sum(row % 3 == group for row in expected) for group in range(3)]
    assert not selection.mask.flags.writeable


def test_undo_takes_back_the_last_change_and_only_that(grid):
    workspace = Workspace(snapshot(grid))
    workspace.adopt(done(workspace.document, "match", origin="CLa", target="CLb", clusters=1), "Match")
    for name in ("CLc", "code"):
        workspace.adopt(arranging.with_map(workspace.document, ClusterMap(workspace.document.find(name))), "Add Map")
    workspace.activate(0)
    workspace.look_at((1, 1, 2, 2), 0)
    workspace.undo()
    assert [workspace.document.name(spec.column) for spec in workspace.state.maps] == ["CLa", "CLb", "CL_COM", "CLc"]
    assert workspace.state.viewports == ((1, 1, 2, 2),) * 4


def test_undo_and_redo_of_a_join_keep_the_weighting(grid):
    workspace = Workspace(snapshot(grid))
    table = grid[["code"]].assign(people=grid["pop"] * 2)
    workspace.adopt(done(workspace.document, "join", table=table, on="code"), "Join")
    workspace.adopt(done(workspace.document, "weigh", by="people"), "Weigh")
    for move in (workspace.undo, workspace.undo, workspace.redo, workspace.redo):
        move()
    assert workspace.document.row_weights(workspace.state.weight_by).tolist() == table.people.tolist()


def test_a_map_added_to_a_saved_document_is_unsaved_work_and_looking_around_is_not():
    workspace = Workspace(snapshot(DATA / "format_1.gpkg"))
    workspace.look_at((1, 1, 2, 2), 0)
    workspace.activate(2)
    assert not workspace.unsaved
    workspace.adopt(arranging.with_map(workspace.document, ClusterMap(workspace.document.find("CLc"))), "Add Map")
    assert workspace.unsaved
    workspace.undo()
    assert not workspace.unsaved


def test_a_memo_is_bounded_in_bytes():
    memo = Memo(100_000)
    for key in range(30):
        memo.get(key, lambda: np.zeros(1000))
    assert memo.size <= 100_000
    assert [key in memo for key in (0, 20, 29)] == [False, True, True]


def test_the_scores_of_25_indicators_are_all_remembered(grid):
    document = done(snapshot(grid), "cluster", method="schc", variables="u,v", k="2..26")
    made = document.variables
    first = [scoring.scores(document, one, document.recipe(one)) for one in made]
    assert all(scoring.scores(document, one, document.recipe(one)) is was for one, was in zip(made, first, strict=True))


def test_a_discarded_clustering_leaves_nothing_in_memory(grid):
    start = snapshot(grid)
    document = done(start, "cluster", method="schc", variables="u,v", k=3)
    made = document.find("CL")
    table, labels = weakref.ref(document.crosstab(made, document.find("CLa"))), weakref.ref(document.labels(made))
    del document
    gc.collect()
    start.crosstab(*start.find_all("CLa,CLb"))
    assert (table(), labels()) == (None, None)


@pytest.mark.parametrize(("old", "new"), [("CL", "cla"), ("CL", " "), ("CL", "geom"), ("pop", "people")])
def test_original_columns_are_never_replaced_or_renamed(old, new):
    with pytest.raises(GeomatchError):
        done(snapshot(DATA / "format_1.gpkg"), "rename", column=old, to=new)


def test_queries_equal_pandas(grid):
    grid.loc[3, "u"] = np.nan
    document = snapshot(grid)
    for column, test, text, expected in [
        ("pop", "≥", "200.5", grid["pop"] >= 200.5),
        ("CLc", "=", "2", grid.CLc == 2),
        ("name", "contains", "CE 1", grid.name.str.contains("ce 1")),
        ("u", "is null", "", grid.u.isna()),
    ]:
        assert queries.rows_where(document, document.find(column), test, text).tolist() == expected.tolist()
    assert (
        queries.row_order(document, document.find("u"), True).tolist()
        == grid.sort_values("u", ascending=False).index.tolist()
    )
    with pytest.raises(GeomatchError, match="Give a number"):
        queries.rows_where(document, document.find("pop"), "<", "many")
