import json

import numpy as np
import pytest

import geomatch
from geomatch.analysis.validation import basis
from geomatch.document.columns import Matching, Memberships, Style
from geomatch.document.packed import Links
from geomatch.document.recipe import Recipe
from geomatch.document.state import Weighting
from geomatch.io.layer import WORKSPACE_KEY
from geomatch.io.read import read_layer
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.maps.silhouettes import SilhouetteMap
from geomatch.replay.script import script
from geomatch.storage import stored
from geomatch.storage.saving import write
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
    check_version_1(document)


def check_version_1(document):
    state, find = document.state, document.find
    a, b, c, fuzzy, u, v = document.find_all("CLa,CLb,CLc,CL,u,v")
    assert {document.name(one): document.role(one) for one in document.variables} == {
        "CL": "clustering", "CL_u1": "membership", "CL_u2": "membership", "CL_COM": "match", "SELECTED": "selection",
    }  # fmt: skip
    assert document.column(find("CL_COM")).matching == Matching(a, b, (1,))
    assert document.origin(fuzzy).step.keywords(document.name) == {
        "method": "fcm", "variables": ["u", "v"], "k": 2, "standardize": "z", "whiten": False, "name": "CL",
        "fuzzifier": 1.5, "seed": 123456789,
    }  # fmt: skip
    assert document.recipe(fuzzy) == Recipe((u, v))
    assert state.indicators == (a, b, c, fuzzy)
    assert document.style(b) == Style({"1": "Süd <b>"}, {"2": "#123456"}, frozenset({"3"}))
    assert document.column(fuzzy).memberships == Memberships((find("CL_u1"), find("CL_u2")), 1.5)
    assert state.maps == (
        ClusterMap(fuzzy, faded=True, borders=a),
        ClusterMap(find("CL_COM")),
        DisagreementMap(a, b),
        SilhouetteMap(fuzzy, "gsil", Recipe((u, v), "range")),
    )
    assert state.viewports == ((1, 1, 4, 5), None, None, None)
    assert (state.active, state.linked, state.matched, state.reference) == (1, False, True, b)
    assert (state.palette, state.weight_by) == ("colour_blind", Weighting(find("pop")))
    assert (state.weights.name, document.graph().links) == ("rook.gal", 120)


def test_in_version_1_a_later_variable_of_the_same_name_is_no_input(path):
    old = json.loads(read_layer(path).metadata[WORKSPACE_KEY])
    old["variables"]["CL_COM"]["made"]["origin"] = "SELECTED"
    old["variables"]["CL"]["made"]["variables"] = ["u", "SELECTED"]
    document, _ = stored.restored(read_layer(path), json.dumps(old))
    origin = document.column(document.find("CL_COM")).matching.origin
    assert not document.has(origin) and document.name(origin) == "SELECTED"
    assert basis(document, document.find("CL")) == "the map alone, since SELECTED has been deleted"


@pytest.mark.parametrize("own_links", [False, True])
def test_the_script_of_a_version_1_sample_needs_a_weights_file_only_if_it_was_another(own_links):
    sample = snapshot(sample="ceara")
    graph = sample.graph().within(np.arange(184) % 2) if own_links else sample.graph()
    old = json.loads(read_layer(FIXTURE).metadata[WORKSPACE_KEY])
    old |= {"variables": {}, "styles": {}, "memberships": {}, "indicators": ["CLkm"], "maps": [], "active": 0}
    old |= {"reference": None, "weight_by": None, "weights": {"name": "ceara_queen.gal", "links": Links.of(graph).text}}
    text = script(stored.restored(sample.layer, json.dumps(old))[0].state.history)
    assert ("use_weights(file=files[0])" if own_links else "use_weights(sample='ceara')") in text


def test_what_version_1_did_not_record_is_not_replayable():
    history = geomatch.history(FIXTURE)
    assert history[~history.replayable].made.tolist() == [["CL_COM"], ["SELECTED"]]
    assert set(history.version) == {"0.1.0"}


def test_saving_again_changes_nothing_and_stores_no_path(tmp_path):
    geomatch.save(FIXTURE, tmp_path / "b.gpkg")
    geomatch.save(tmp_path / "b.gpkg", tmp_path / "c.gpkg")
    check_version_1(snapshot(tmp_path / "c.gpkg"))
    text = read_layer(tmp_path / "b.gpkg").metadata[WORKSPACE_KEY]
    assert json.loads(text)["version"] == stored.VERSION
    assert read_layer(tmp_path / "c.gpkg").metadata[WORKSPACE_KEY] == text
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
    assert "CL_COM" in document.names and not document.variables
    write(document, path)
    assert unread in read_layer(path).metadata.values()


def test_what_another_program_removed_is_dropped_from_the_workspace(path):
    sql(path, "ALTER TABLE layer DROP COLUMN CLa")
    sql(path, "DELETE FROM layer WHERE fid = 2")
    notes = []
    document = snapshot(path, notify=notes.append)
    state = document.state
    assert (state.indicators, state.weights, len(state.maps)) == (tuple(document.find_all("CLb,CLc,CL")), None, 3)
    assert "Load the weights again" in notes[1] and "CLa" in notes[-1]


def test_selected_rows_keep_their_variables_and_their_links(tmp_path):
    write(snapshot(FIXTURE), tmp_path / "b.gpkg", rows=np.isin(np.arange(36), [1, 2, 8, 30]))
    document = snapshot(tmp_path / "b.gpkg")
    assert document.column(document.find("code")).values.array.to_pylist() == [1002, 1003, 1009, 1031]
    assert links(document.graph()) == {(0, 1), (1, 0), (1, 2), (2, 1)}
    assert document.role(document.find("CL_COM")) == "match"
