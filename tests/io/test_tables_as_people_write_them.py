"""Numbers with marks, tables without a header, merged cells, and labels that look alike."""

import unicodedata

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.io.read import read_layer
from tests.support import DATA, snapshot

FILES = DATA / "files"


def numbers(data, name, **options):
    document = snapshot(data, **options)
    assert document.find(name) in document.numeric_columns()
    return document.numbers(document.find(name)).tolist()


def layer_of(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    return read_layer(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("file", "column", "row", "text", "number"),
    [
        ("percent.csv", "rate", 0, "5.0%", 5),
        ("percent.csv", "price", 0, "$1,200", 1200),
        ("topcoded.csv", "B19013_001E", 10, "250,000+", 250_000),
        ("flags.csv", "y2021", 0, "10.0 p", 10),
    ],
)
def test_numbers_with_marks_are_usable_noted_and_saved_as_they_were(tmp_path, file, column, row, text, number):
    notes = []
    assert numbers(FILES / file, column, notify=notes.append)[row] == number
    assert f"“{text}” in {column} is {number}" in " ".join(notes)
    geomatch.save(FILES / file, tmp_path / "a.gpkg")
    assert gpd.read_file(tmp_path / "a.gpkg")[column][row] == text
    assert numbers(tmp_path / "a.gpkg", column)[row] == number


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["-$1,200.50", "$-3", "(X)"], [-1200.5, -3, np.nan]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["R$ 1.200,50", "R$ 3,00"], [1200.5, 3]),
        (["5,5\u00a0%", "−1,0\u00a0%"], [5.5, -1]),
        (["41,250", "250,000+", "2,500-"], [41250, 250_000, 2500]),
        (["$900", "$2,000+"], [900, 2000]),
        (["1.5"] * 3000 + ["2.5 bu", ": c"], [1.5] * 3000 + [2.5, np.nan]),
    ],
)
def test_other_forms_of_the_marks(cells, expected):
    notes = []
    np.testing.assert_array_equal(numbers(pd.DataFrame({"v": cells}), "v", notify=notes.append), expected)
    assert len(notes) == 1


@pytest.mark.parametrize(
    "cells",
    [
        *(["1", odd] for odd in ("5k", "<5", "(1,200)", "1a", "5 km", "5 m", "5 bn", "5 P", "1-5", "5%", "+")),
        ["$5", "€5"],
        ["0.63-", "0.2", "1.5"],
        ["$5%", "$6%"],
        ["1,459 €", "1,559 €"],
    ],
)
def test_other_text_stays_refused(cells):
    document = snapshot(pd.DataFrame({"v": cells}))
    with pytest.raises(GeomatchError, match=r"is not numeric|decimals or thousands"):
        document.numbers(document.find("v"))


def test_labels_keys_and_coordinates_keep_their_marks():
    frame = pd.DataFrame({"key": ["1", "1+", "1-", "1 p"], "CL": ["1", "1+", "1-", "1 p"]})
    document = snapshot(frame)
    assert document.labels(document.find("CL")).k == 4
    assert geomatch.read(frame, join=frame[::-1][["key"]].assign(n=range(4)), on="key").n.tolist() == [3, 2, 1, 0]
    with pytest.raises(GeomatchError, match="not numeric"):
        geomatch.read(pd.DataFrame({"x": ["10.5 e"], "y": ["33.9 s"]}), points="x,y")


@pytest.mark.parametrize("units", [",%,%", "code,%,%", "unit,(%),", ",$,%"])
def test_a_row_of_units_is_passed_over(tmp_path, units):
    layer = layer_of(tmp_path, f"id,a,b\n{units}\nA,5.5,6\nB,7.5,8\n")
    assert layer.table.to_pydict() == {"id": ["A", "B"], "a": [5.5, 7.5], "b": [6, 8]} and "1 line" in layer.notes[0]


def test_a_first_row_of_flagged_numbers_is_no_row_of_units(tmp_path):
    assert len(layer_of(tmp_path, "id,a,b\nA,5.5 p,6 e\nB,7.5,8\nC,1.5,2\n")) == 3


def test_a_table_without_a_header_keeps_its_first_row():
    layer = read_layer(FILES / "no_header.csv")
    assert len(layer) == 12 and layer.table["column_1"][0].as_py() == "ATGATC-1" and "no header" in layer.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "01001,3\n01003,1\n01005,2\n",
        "Alabama,12.5,3\nAlaska,10.1,1\nArizona,14.2,2\n",
        "XA11,urban\nXA12,rural\nXA13,urban\n",
        "0.52,1.75\n0.31,1.2\n0.7,1.9\n",
        "1,2\n2,1\n3,2\n",
        "XA11,1960\nXA12,1970\nXA13,1950\n",
    ],
)
def test_other_tables_without_a_header(tmp_path, text):
    assert len(layer_of(tmp_path, text)) == 3


@pytest.mark.parametrize(
    "text",
    [
        "state,1960,1970\nAlabama,1950,1980\nAlaska,1900,2000\n",
        "State,1960,1970\nAlabama,1950,1980\nAlaska,1900,2000\n",
        "Name,2,3,4\nAlabama,1,3,4\nAlaska,2,1,2\n",
        "cell,0.2,0.4\nAAC-1,0,1\nAAG-1,1,0\n",
        ",0,1\n0,1,1\n1,0,2\n",
        "0,1\n1,1\n0,2\n",
        "0\n1\n0\n",
        "CL1,CL2\nC1,C2\nC2,C1\n",
        "Name,Type\nAlabama,Urban\nAlaska,Rural\n",
    ],
)
def test_a_header_with_numbers_stays_a_header(tmp_path, text):
    assert len(layer_of(tmp_path, text)) == 2


def test_a_first_line_that_could_be_either_gets_a_note(tmp_path):
    assert "header=0" in layer_of(tmp_path, "St. Louis,12.5,3\nAlaska,10.1,1\nArizona,14.2,2\n").notes[0]


def test_a_constant_column_is_no_clustering_and_a_footnote_is_no_row():
    places = pd.DataFrame({"mnemonic": [f"XA{i}" for i in range(11, 23)]})
    assert snapshot(places, join=FILES / "nomis.csv", on="mnemonic").state.indicators == ()
    assert len(read_layer(FILES / "nomis.csv")) == 12


def test_labels_that_differ_only_in_unicode_form_are_one_cluster():
    forms = [unicodedata.normalize(form, "Ceará") for form in ("NFD", "NFC")]
    frame = pd.DataFrame({"CLa": [*forms, "Pará", "Pará"], "CLb": [1, 1, 2, 2]})
    assert geomatch.compare(frame)["ari"].loc["CLa", "CLb"] == 1
    document = snapshot(frame)
    labels = document.labels(document.find("CLa"))
    assert [labels.find(form) for form in forms] == [0, 0] and labels.without(forms[:1]).k == 1


def test_labels_that_differ_only_in_case_are_two_clusters_with_a_note(tmp_path):
    table = pd.DataFrame({"id": range(8), "CL": ["Urban", "urban", "Rural", "Rural"] * 2})
    table.to_csv(tmp_path / "t.csv", index=False)
    for data, options in ((table, {}), (tmp_path / "t.csv", {}), (table[["id"]], {"join": table, "on": "id"})):
        notes = []
        document = snapshot(data, notify=notes.append, **options)
        assert document.labels(document.find("CL")).k == 3 and "“Urban” and “urban” in CL" in " ".join(notes)


@pytest.mark.parametrize("header", [None, 4])
def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path, header):
    book = openpyxl.Workbook()
    rows = [["A title"], [], ["id", "CL", "v"], [1, "north", 5], [2, None, 6], [3, "south", 7], [4, None, 8], [5]]
    for row, cells in enumerate(rows, 2):
        for column, cell in enumerate(cells, 2):
            book.active.cell(row, column, cell)
    for cells in ("B2:D2", "C5:C6", "C7:C8"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    labels = geomatch.read(tmp_path / "a.xlsx", header=header).CL
    assert labels.fillna("none").tolist() == ["north", "north", "south", "south", "none"]
