from dataclasses import replace

import libpysal
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import shapely

import geomatch
from geomatch import GeomatchError
from geomatch.core.errors import NeedsChoice
from geomatch.io.weights_files import parse_links
from geomatch.io.weights_keys import on_rows
from tests.support import links

FRAME = pd.DataFrame({"my id": ["007", "008", "009"]}, index=list("abc"))


def read(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    found = geomatch.neighbours(FRAME, weights=tmp_path / name)
    return sorted(found.focal + found.neighbour)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.gal", "0 3 layer my id\n9 1\n7\n8 0\n\n7 1\n9\n"),
        ("w.GAL", "0 3 my layer my id\r\n007 1\r\n009\r\n008 0\r\n009 0\r\n"),
        ("w.gal", "3\n1 1\n3\n2 0\n\n3 1\n1"),
        ("w.gal", "3\n0 1\n2\n1 0\n\n2 1\n0"),
        ("w.gwt", "0 3 layer my id\n7 9   12.5\n8 8 0\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rows_are_matched_by_key_and_links_made_two_way(tmp_path, name, text, encoding):
    assert read(tmp_path, name, text, encoding) == ["ac", "ca"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 3 layer code\n7 0\n8 0\n9 0\n", "keyed on “code”"),
        ("0 3 layer my id\n7 1\n5\n8 0\n9 0\n", "not in the layer's my id: 5"),
        ("0 3 layer my id\n7 2\n8\n", "Line 2 .* promises 2"),
        ("0 3 layer my id\n7 1\n8\n", "cut short"),
        ("0 2 layer my id\n7 0\n8 0\n", "is for 2 rows"),
        ("hello", "does not start"),
    ],
)
def test_files_that_do_not_fit_are_refused(tmp_path, text, message):
    with pytest.raises(GeomatchError, match=message):
        read(tmp_path, "w.gal", text)


def test_written_gal_is_read_by_libpysal_and_by_us_in_any_row_order(grid, tmp_path):
    ours = geomatch.neighbours(grid, weights="rook", output=tmp_path / "w.gal", key="code")
    assert sorted(libpysal.io.open(str(tmp_path / "w.gal")).read().neighbors["1001"]) == ["1002", "1007"]
    again = geomatch.neighbours(grid.sample(frac=1, random_state=0), weights=tmp_path / "w.gal")
    assert sorted(again.to_numpy().tolist()) == ours.to_numpy().tolist()


def keyless(grid, ids, gwt=False):
    """The grid's queen links as libpysal writes them, with these ids and no key."""
    weights = libpysal.weights.Queen.from_dataframe(grid, ids=list(ids), silence_warnings=True)
    if gwt:
        lines = [f"{a} {b} 1" for a, others in weights.neighbors.items() for b in others]
        return parse_links("\n".join(["0 36 Unknown Unknown", *lines]), "w.gwt")
    lines = [f"{a} {len(others)}\n{' '.join(map(str, others))}" for a, others in weights.neighbors.items()]
    return parse_links("\n".join(["36", *lines]), "w.gal")


def tied(found, grid, key=None, with_map=True):
    table = pa.table(pd.DataFrame(grid.drop(columns="geometry")))
    graph, note = on_rows(found, table, key, lambda: grid.centroid.get_coordinates().to_numpy() if with_map else None)
    return links(graph), note


def queen(grid):
    return {(a, b) for a, b in grid.sindex.query(grid.geometry, "touches").T.tolist()}


SHUFFLED = np.random.default_rng(1).permutation(36) + 1


@pytest.mark.parametrize(
    ("ids", "said"),
    [
        (SHUFFLED, "POLY_ID"),
        ([f"{code:011}" for code in range(1001, 1037)], "code"),
        (range(36), "row numbers from 0"),
        (range(1, 37), "row numbers from 1"),
    ],
)
@pytest.mark.parametrize("gwt", [False, True])
def test_ids_without_a_key_are_read_so_that_links_join_near_shapes(grid, ids, said, gwt):
    grid = grid.assign(POLY_ID=SHUFFLED)
    found, note = tied(keyless(grid, ids, gwt), grid)
    assert found == queen(grid) and said in note


def test_a_gwt_from_0_whose_first_row_is_an_island_is_not_shifted(grid):
    grid.loc[0, "geometry"] = shapely.box(-2, -2, -1, -1)
    assert tied(keyless(grid, range(36), gwt=True), grid)[0] == queen(grid)


def test_geodas_ogc_fid_is_the_order_of_the_rows(grid):
    assert tied(replace(keyless(grid, range(1, 37)), named=("ogc_fid",)), grid)[0] == queen(grid)


def test_what_the_map_does_not_settle_is_refused_with_the_choices(grid):
    found = keyless(grid, SHUFFLED)
    with pytest.raises(NeedsChoice, match="far apart"):
        tied(found, grid)
    grid = grid.assign(POLY_ID=SHUFFLED)
    with pytest.raises(NeedsChoice) as raised:
        tied(found, grid, with_map=False)
    assert (raised.value.option, raised.value.candidates) == ("weights_key", ("rows-from-1", "POLY_ID"))
    assert tied(found, grid, "poly_id", with_map=False) == (queen(grid), None)


def test_kernel_weights_are_read_and_arcgis_weights_are_named(tmp_path):
    assert read(tmp_path, "w.kwt", "0 3 layer my id\n7 7 0.4\n7 9 0.25\n") == ["ac", "ca"]
    with pytest.raises(GeomatchError, match="ArcGIS that is not read"):
        read(tmp_path, "w.swm", "ID;Unknown\n\3\0\0")
