import libpysal
import pandas as pd
import pytest

import geomatch
from geomatch import GeomatchError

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
