"""0.1.0 exported selected rows with clusterings that were made on all rows, and kept no record of it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import geomatch
from geomatch.io.layer import WORKSPACE_KEY
from geomatch.steps import catalogue
from geomatch.storage import stored
from tests.support import DATA, grid_frame, snapshot, sql


def replayable(path):
    history = geomatch.history(path, notify=lambda _: None)
    return {made[0]: can for made, can in zip(history.made, history.replayable, strict=True) if made}


def test_an_export_of_selected_rows_is_not_replayable():
    """The file was written by 0.1.0, with 40 of 64 rows and new ids."""
    path = DATA / "selected_rows_of_format_1.gpkg"
    assert replayable(path) == {"CL_kmeans": False, "CL_fcm": False, "CL_skater": False}
    document = snapshot(path)
    assert document.recipe(document.find("CL_skater")).variables == tuple(document.find_all("u,v"))


def test_gaps_in_the_ids_or_the_name_of_an_export_are_enough(tmp_path):
    assert replayable(shutil.copy(DATA / "format_1.gpkg", tmp_path / "layer.gpkg"))["CL"]
    assert not replayable(shutil.copy(DATA / "format_1.gpkg", tmp_path / "layer_selection.gpkg"))["CL"]
    sql(tmp_path / "layer.gpkg", "UPDATE layer SET fid = 40 WHERE fid = 36")
    assert not replayable(tmp_path / "layer.gpkg")["CL"]


@pytest.mark.parametrize("method", ["kmeans", "fcm"])
def test_centres_that_have_moved_are_enough(method):
    frame = grid_frame(20)
    frame = frame.join(geomatch.cluster(frame, method, "u,v", 2, **({"fuzzifier": 1.5} if method == "fcm" else {})))
    old = json.loads(snapshot(DATA / "format_1.gpkg").layer.metadata[WORKSPACE_KEY])
    old["variables"] = {name: about for name, about in old["variables"].items() if name in frame}
    old["variables"]["CL"]["made"]["method"] = method
    old |= {"maps": [], "active": 0, "weights": None}
    if method == "kmeans":
        del old["variables"]["CL"]["made"]["fuzzifier"], old["memberships"]["CL"]

    def can_replay(rows):
        layer = replace(snapshot(frame[rows]).layer, fids=None)
        document, _ = stored.restored(layer, json.dumps(old))
        return catalogue.replayable(document.state.history)[1]

    middle = frame[["u", "v"]].mean()
    far = (frame[["u", "v"]] - middle).pow(2).sum(axis=1) > 30
    assert can_replay(np.ones(400, bool))
    assert not can_replay(~(far & (frame.CL == 2)))
