import json

import numpy as np
import pytest

import geomatch
from geomatch.api.save import write
from geomatch.io.layer import WORKSPACE_KEY
from geomatch.io.read import read_layer
from geomatch.workspace.state import MapSpec, Memberships, Style
from tests.support import DATA, links, snapshot, sql

FIXTURE = DATA / "format_1.gpkg"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.gpkg").write_bytes(FIXTURE.read_bytes())
    return tmp_path / "a.gpkg"


def edit_workspace(path, old, new):
    sql(path, "UPDATE gpkg_metadata SET metadata = replace(metadata, ?, ?)", old, new)


def test_format_version_1_opens_whole():
    """Never regenerate this file: it stands for what users have saved."""
    document = snapshot(FIXTURE)
    state = document.state
    assert {name: v.role for name, v in state.variables.items()} == {
        "CL": "clustering", "CL_u1": "membership", "CL_u2": "membership", "CL_COM": "match", "SELECTED": "selection",
    }  # fmt: skip
    assert state.variables["CL_COM"].made == {"origin": "CLa", "target": "CLb", "clusters": [1]}
    assert state.variables["CL"].made["method"] == "fcm"
    assert state.indicators == ("CLa", "CLb", "CLc", "CL")
    assert state.styles == {"CLb": Style({"1": "Süd <b>"}, {"2": "#123456"}, frozenset({"3"}))}
    assert state.memberships == {"CL": Memberships(("CL_u1", "CL_u2"), 1.5)}
    assert state.maps == (
        MapSpec("CL", borders="CLa", faded=True),
        MapSpec("CL_COM"),
        MapSpec("CLa", "disagreement", ("CLb",)),
        MapSpec("CL", "gsil", ("u", "v"), standardize="range"),
    )
    assert state.viewports == ((1, 1, 4, 5), None, None, None)
    assert (state.active, state.linked, state.matched, state.reference) == (1, False, True, "CLb")
    assert (state.palette, state.weight_by, state.weights.name, document.graph().links) == (
        "colour_blind",
        "pop",
        "rook.gal",
        120,
    )


def test_saving_again_changes_nothing_and_stores_no_path(tmp_path):
    geomatch.save(FIXTURE, tmp_path / "b.gpkg")
    text = read_layer(tmp_path / "b.gpkg").metadata[WORKSPACE_KEY]
    stored, original = json.loads(text), json.loads(read_layer(FIXTURE).metadata[WORKSPACE_KEY])
    assert stored | {"weights": None} == original | {"weights": None}
    assert links(snapshot(tmp_path / "b.gpkg").graph()) == links(snapshot(FIXTURE).graph())
    assert str(tmp_path) not in text and "geomatch" not in text


@pytest.mark.parametrize(
    ("old", "new", "word"), [('"version": 1', '"version": 99', "newer"), ('"maps"', "maps", "damaged")]
)
def test_an_unreadable_workspace_is_reported_and_kept(path, old, new, word):
    edit_workspace(path, old, new)
    notes, unread = [], read_layer(path).metadata[WORKSPACE_KEY]
    document = snapshot(path, notify=notes.append)
    assert word in notes[0]
    assert "CL_COM" in document.names and "CL_COM" not in document.state.indicators
    write(document, path)
    assert unread in read_layer(path).metadata.values()


def test_what_another_program_removed_is_dropped_from_the_workspace(path):
    sql(path, "ALTER TABLE layer DROP COLUMN CLa")
    sql(path, "DELETE FROM layer WHERE fid = 2")
    notes = []
    state = snapshot(path, notify=notes.append).state
    assert (state.indicators, state.weights, len(state.maps)) == (("CLb", "CLc", "CL"), None, 3)
    assert "weights" in notes[0] and "CLa" in notes[1]


def test_selected_rows_keep_their_variables_and_their_links(tmp_path):
    write(snapshot(FIXTURE), tmp_path / "b.gpkg", rows=np.isin(np.arange(36), [1, 2, 8, 30]))
    document = snapshot(tmp_path / "b.gpkg")
    assert document.column("code").values.to_pylist() == [1002, 1003, 1009, 1031]
    assert links(document.graph()) == {(0, 1), (1, 0), (1, 2), (2, 1)}
    assert document.role("CL_COM") == "match"
