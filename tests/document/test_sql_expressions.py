"""Expressions as QGIS users write them, and tests that name no column."""

import json

import pandas as pd
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.steps import catalogue
from geomatch.storage import stored
from tests.support import DATA, snapshot

FRAME = pd.DataFrame(
    {
        "state": ["GA", "AL", None, "GA", "O'Hara"],
        "x": [4, None, 2, 1, None],
        "a b": [1, 2, 3, 4, 5],
        "GA": [0, 0, 0, 0, 1],
        "IS": [1, 0, 0, 0, 0],
    }
)


def rows_where(text):
    return snapshot(FRAME, where=text, notify=lambda _: None).inside.nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("\"state\" != 'GA'", [1, 4]),
        ("'GA' = \"STATE\"", [0, 3]),
        ("\"state\" IN ('GA', 'AL') AND \"a b\" > 1", [1, 3]),
        ('"x" > "a b"', [0]),
        ('log("a b") = 0', [0]),
        ("x IS NOT NULL", [0, 2, 3]),
        ('"state" is null', [2]),
        ("NOT x + 1 Is  Null AND state IS NOT NULL", [0, 3]),
        ('state == "GA"', [0, 3]),
        ('state = "O\'Hara"', [4]),
        ("IS > 0", [0]),
    ],
)
def test_the_rows_are_those_that_sql_gives(text, rows):
    assert rows_where(text) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("'state' != 'GA'", "names no column.*backticks"),
        ("\"state\" != 'GA' and x > 0", "names no column.*backticks"),
        ("x = 1 or 2", "names no column"),
        ("x > 0 and isnull('state')", "names no column"),
        ("'state' IS NOT NULL", "names no column"),
        ("1 < 2 < x", "names no column"),
        ("ifelse(1, x, 0) > 0", "names no column"),
        ("1", "names no column"),
        ("\"stat\" != 'GA'", "no column “stat”"),
        ("state != 'O''Hara'", "between double quotes"),
    ],
)
def test_what_would_choose_other_rows_than_it_seems_to_is_refused(text, message):
    with pytest.raises(GeomatchError, match=message):
        rows_where(text)


def test_a_column_in_double_quotes_is_followed_through_renaming_and_saving(tmp_path):
    document = geomatch.open(FRAME).derive("y", "x").derive("far", '"y" > 1').derive("one", "1").rename("y", "z")
    document.save(tmp_path / "a.gpkg")
    reopened = snapshot(tmp_path / "a.gpkg")
    assert reopened.column(reopened.find("far")).values.array.to_pylist() == [1, None, 1, 0, None]
    assert "z > 1" in catalogue.how_made(reopened, reopened.find("far"))


def test_in_a_released_document_double_quotes_still_hold_text():
    layer = snapshot(DATA / "format_2.gpkg", layer="towns").layer
    old = json.loads(layer.metadata["GEOMATCH_WORKSPACE"])
    old["history"].append({"step": {"kind": "subset", "where": "\"name\" != 'GA'"}, "version": "0.2.0"})
    document, _ = stored.restored(layer, json.dumps(old))
    assert catalogue.title(document.state.history[-1]) == "Work on the rows where 'name' != 'GA'"


def test_labels_with_marks_are_compared_as_text():
    frame = pd.DataFrame({"before": ["1+", "2+", "1-", "3"], "after": ["1-", "2+", "1-", "3+"]})
    assert geomatch.read(frame, derive="same=before == after")["same"].tolist() == [0, 1, 1, 0]


def test_both_unicode_forms_of_a_label_are_equal():
    frame = pd.DataFrame({"state": ["Cear\u00e1", "Ceara\u0301", "Ceara"]})
    assert geomatch.read(frame, derive="is_it=state == 'Cear\u00e1'")["is_it"].tolist() == [1, 1, 0]
