import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomatch import GeomatchError
from geomatch.api.match import find_match, with_match
from geomatch.workspace import edits, queries
from geomatch.workspace.selection import Selection, Tally
from geomatch.workspace.state import MapSpec
from geomatch.workspace.themes import theme
from geomatch.workspace.workspace import Workspace
from tests.support import DATA, snapshot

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


def test_undo_and_redo_cover_every_change_to_variables(grid):
    workspace = Workspace(snapshot(grid))
    states = [workspace.state]
    for edit in (
        lambda document: with_match(document, find_match(document, "CLa", "CLb", 1), "M"),
        lambda document: edits.renamed(document, "M", "N"),
        lambda document: edits.styled(document, "CLb", names={"1": "South"}),
        lambda document: edits.deleted(document, "N"),
    ):
        workspace.adopt(edit(workspace.document), "edit")
        states.append(workspace.state)
        assert workspace.unsaved
    for state in states[-2::-1]:
        workspace.undo()
        assert workspace.state == state
    assert not workspace.unsaved
    for state in states[1:]:
        workspace.redo()
        assert workspace.state == state


def test_a_renamed_variable_is_followed_everywhere():
    document = snapshot(DATA / "format_1.gpkg")
    document = with_match(document, find_match(document, "CLa", "CL", 1), "M")
    document = edits.renamed(edits.renamed(document, "CL", "Fuzzy"), "CL_u1", "first")
    assert document.state.memberships["Fuzzy"].columns == ("first", "CL_u2")
    assert document.state.maps[0].column == document.state.indicators[-1] == "Fuzzy"
    assert theme(document, MapSpec("M")).title == "CLa cluster 1 in Fuzzy"


@pytest.mark.parametrize(("old", "new"), [("CL", "cla"), ("CL", " "), ("CL", "geom"), ("pop", "people")])
def test_original_columns_are_never_replaced_or_renamed(old, new):
    with pytest.raises(GeomatchError):
        edits.renamed(snapshot(DATA / "format_1.gpkg"), old, new)


def test_queries_equal_pandas(grid):
    grid.loc[3, "u"] = np.nan
    document = snapshot(grid)
    for column, test, text, expected in [
        ("pop", "≥", "200.5", grid["pop"] >= 200.5),
        ("CLc", "=", "2", grid.CLc == 2),
        ("name", "contains", "CE 1", grid.name.str.contains("ce 1")),
        ("u", "is null", "", grid.u.isna()),
    ]:
        assert queries.rows_where(document, column, test, text).tolist() == expected.tolist()
    assert queries.row_order(document, "u", True).tolist() == grid.sort_values("u", ascending=False).index.tolist()
    with pytest.raises(GeomatchError, match="Give a number"):
        queries.rows_where(document, "pop", "<", "many")
