"""Never regenerate tests/data/format_*.gpkg: they stand for what users have saved."""

import json

import numpy as np
import pytest

import geomatch
from geomatch.document.columns import Style
from geomatch.document.recipe import Recipe
from geomatch.io.layer import WORKSPACE_KEY
from geomatch.maps.base import theme
from geomatch.storage import stored
from tests.support import DATA, snapshot

FIXTURE = DATA / "format_2.gpkg"


def holds(new, old):
    """Whether all of the old JSON is in the new, which may have more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(("version", "layer"), [(2, "towns"), (2, "pieces"), (3, "towns")])
def test_nothing_that_was_stored_is_dropped_and_every_map_is_drawn(version, layer):
    document = snapshot(DATA / f"format_{version}.gpkg", layer=layer)
    written = json.loads(stored.to_json(document.state, document.layer))
    old = json.loads(document.layer.metadata[WORKSPACE_KEY])
    assert holds(written, {key: value for key, value in old.items() if key not in ("version", "ids")})
    assert all(theme(document, spec).counts.sum() == len(document) for spec in document.state.maps)


def test_what_was_stored_still_means_the_same():
    document = snapshot(FIXTURE, layer="towns")
    state, find = document.state, document.find
    assert len(state.history) == 28 and geomatch.history(FIXTURE, layer="towns").replayable.all()
    assert (state.subset.rows.count, document.whole.graph().links, len(state.maps)) == (32, 120, 10)
    assert np.flatnonzero(np.isnan(document.whole.numbers(find("income")))).tolist() == [4]
    assert document.column(find("Types")).recipe == Recipe(tuple(document.find_all("u,v,log pop")), "z", "2", True)
    assert state.common == Recipe((find("u"), find("v")), "range")
    assert document.style(find("CLb")) == Style({"1": "Süd <b>"}, {"2": "#123456"}, frozenset({"3"}))
    assert document.origin(find("Districts")).outcome.runs[0].sizes == (14, 11, 11)
    assert document.column(find("Dense")).noise.count == 6
    assert (state.weight_by.column, state.geographies) == (find("pop"), (find("CLc"),))
    assert (state.display.projection, state.display.context[0].labels) == ("EPSG:3857", ("West", "East"))


def test_an_overlay_is_still_one():
    assert snapshot(FIXTURE, layer="pieces").is_overlay
    assert geomatch.compare(FIXTURE, layer="pieces").attrs["weight_by"] == "area"


def test_what_version_3_stored_still_means_the_same(tmp_path):
    path = DATA / "format_3.gpkg"
    document = snapshot(path)
    find = document.find
    assert len(document.state.history) == 19 and geomatch.history(path).replayable.all()
    assert (document.state.population, document.state.palette) == (find("pop"), "colour_blind")
    assert document.label(find("u")) == "Uplift <b>"
    assert document.column(find("T_60")).legend == document.column(find("T_70")).legend is not None
    assert list(geomatch.profile(path, "Super").means) == ["jobs_2010"]
    assert list(geomatch.figures(path, folder=tmp_path).file) == ["types.pdf"]
    assert "For the council." in geomatch.report(path, tmp_path / "r.html", "Super").read_text("utf-8")
