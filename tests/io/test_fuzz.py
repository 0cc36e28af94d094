"""Mangled input to the readers that we wrote ends in a result or a GeomatchError, in bounded memory.

HYPOTHESIS_PROFILE=long makes it a long run. A hang is ended by pytest's faulthandler_timeout.
"""

import json
import tracemalloc
from contextlib import contextmanager, suppress

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomatch import GeomatchError
from geomatch.io import delimited, weights_files
from geomatch.io.layer import WORKSPACE_KEY
from geomatch.io.reading import Reading
from geomatch.io.weights_keys import on_rows
from geomatch.maps.base import theme
from geomatch.replay.script import script
from geomatch.storage import stored
from tests.support import DATA, done, snapshot

PIECES = [*"0123 \n\r\t,;|\"-.='#", "", "\0", "é", "\ufeff", "NA", "sep=", "9" * 25, "1e999", "999999999", "id", "²"]
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "CLa", "name", "u", "gone", "sil", "knn:0", "area"]),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["CLa", "name", "1"]), inner, max_size=2)
    ),
    max_leaves=5,
)


@st.composite
def mangled(draw, text):
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + draw(st.integers(0, 6)) :]
    return text


@contextmanager
def bounded():
    tracemalloc.start()
    try:
        with suppress(GeomatchError):
            yield
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@given(mangled("0 3 a id\n1 2\n2 3\n2 1\n1\n3 1\n1\n"), mangled("0 3 a id\n1 2 0.5\n2 3 1\n"))
def test_gal_and_gwt(gal, gwt):
    for text, name in ((gal, "w.gal"), (gwt, "w.gwt")):
        with bounded():
            assert len(on_rows(weights_files.parse_links(text, name), pa.table({"id": [1, 2, 3]}))[0]) == 3


@given(mangled('Title\n\n"",id,CL,x\n"1",01,2,0.5\n"2",02,NA,"1,5"\n') | st.lists(st.sampled_from(PIECES)).map("".join))
def test_table_headers(text):
    with bounded():
        names = delimited.parse(text, "t.csv", Reading())[0].column_names
        assert all(names) and len(set(names)) == len(names)


@pytest.fixture(scope="module", params=[1, 2])
def workspace_text(request):
    document = snapshot(DATA / "format_1.gpkg")
    for spec in document.state.maps:
        theme(document, spec)  # so that loading the compiled loops is not counted
    if request.param == 1:
        return document.layer, document.layer.metadata[WORKSPACE_KEY]
    document = done(done(document, "subset", where="u > 1"), "sweep", method="schc", variables="u,v", k="2,3")
    return document.layer, stored.to_json(document.state, document.layer)


def places(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, child in children for place in [(*path, key), *places(child, (*path, key))]]


@given(data=st.data())
def test_workspace_json(workspace_text, data):
    plain, text = workspace_text
    root = parent = json.loads(text)
    *path, last = data.draw(st.sampled_from(places(root)))
    for key in path:
        parent = parent[key]
    parent[last] = data.draw(JSON)
    for mangled_text in (json.dumps(root), data.draw(mangled(text)), "[" * 100_000):
        with bounded():
            document = stored.restored(plain, mangled_text)[0]
            assert json.loads(stored.to_json(document.state, document.layer))["version"] == stored.VERSION
            compile(script(document.state.history), "script", "exec")
            for spec in document.state.maps:
                assert theme(document, spec).counts.sum() == len(document)
