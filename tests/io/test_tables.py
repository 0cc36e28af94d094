import csv

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.io import keys as matching
from geomatch.io.cells import text_as_numbers
from geomatch.io.read import read_layer
from geomatch.io.reading import Reading
from tests.support import ODD_TEXTS

CLEAN = "code,name,CL,x\n1001,São Gonçalo,1,0.5\n1002,Viçosa do Ceará,,1.25\n1003,Itapajé,2,-3\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "code": [1001, 1002, 1003],
    "name": ["São Gonçalo", "Viçosa do Ceará", "Itapajé"],
    "CL": [1, None, 2],
    "x": [0.5, 1.25, -3],
}
R = '"","code","name","CL","x"\n"1",1001,"São Gonçalo",1,0.5\n'
R += '"2",1002,"Viçosa do Ceará",NA,1.25\n"3",1003,"Itapajé",2,-3\n'
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "cp1252": SEMICOLONS.encode("cp1252"),
    "title": ("Clusters, by town\n\n" + CLEAN).encode(),
    "padded title": ("Clusters;;;\n;;;\n" + SEMICOLONS).encode(),
    "sep line": ("sep=;\n" + SEMICOLONS).encode(),
    "empty rows and a note": (CLEAN.replace("\n1002", "\n\n,,,\n1002") + "\nSource: census\n").encode(),
    "units and a total": (CLEAN.replace("x\n", "x\n,,,(km)\n") + "Total,,3,-1.25\n").encode(),
    "spaces": CLEAN.replace(",", ", ").encode(),
    "trailing delimiter": CLEAN.replace("\n", ",\n").encode(),
    "pandas floats": CLEAN.replace(",1,", ",1.0,").replace(",2,", ",2.0,").encode(),
    "R write.csv": R.encode(),
    "R write.table": R.replace('"",', "").replace(",", " ").encode(),
}


def read(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return {
        name: values for name, values in read_layer(tmp_path / "t.csv").table.to_pydict().items() if name != "row_name"
    }


@pytest.mark.parametrize("form", SAVED)
def test_tables_as_people_save_them(tmp_path, form):
    assert read(tmp_path, SAVED[form]) == EXPECTED


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Clusters, by town\n\nid,CL\n1,2\n3,4\n", ["id", "CL"]),
        ("id,CL\n\n1,2\n3,4\n", ["id", "CL"]),
        ("id,,CL\n1,x,2\n3,y,4\n", ["id", "column_2", "CL"]),
        ("id,2019,2020\n1,2,3\n3,4,5\n", ["id", "2019", "2020"]),
        ("Run,7,,\nid,CL,a,b\n1,2,3,4\n3,4,5,6\n", ["id", "CL", "a", "b"]),
        (
            "Census\n\nUnits :,Persons\nDate :,2011\n\narea,code,all,old\n\nA,E1,3,1\nB,E2,4,2\n",
            ["area", "code", "all", "old"],
        ),
        ("id,CL\na,x\nb,y\n", ["id", "CL"]),
        ("0\n1\n2\n", ["0"]),
    ],
)
def test_the_header_is_told_from_titles_and_from_data(tmp_path, text, names):
    assert {name: len(values) for name, values in read(tmp_path, text).items()} == dict.fromkeys(names, 2)


def test_a_sheet_with_a_title(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as writer:
        pd.DataFrame(EXPECTED).to_excel(writer, startrow=2, startcol=1, index=False)
        writer.sheets["Sheet1"]["A1"] = "Clusters"
        writer.book.create_sheet("Read me", 0)["A1"] = "Made in R"
    assert read_layer(tmp_path / "t.xlsx").table.to_pydict() == EXPECTED


def test_a_stray_cell_in_the_far_corner_is_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as writer:
        pd.DataFrame(EXPECTED).to_excel(writer)
        writer.sheets["Sheet1"]["XFD1048576"] = 1
    with pytest.raises(GeomatchError, match="stray cell"):
        read_layer(tmp_path / "t.xlsx")


def test_a_large_workbook_is_read_in_its_own_process(tmp_path, monkeypatch):
    monkeypatch.setattr("geomatch.io.spreadsheet._SMALL_BYTES", 0)
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as writer:
        for name in "ab":
            pd.DataFrame(EXPECTED).to_excel(writer, sheet_name=name, index=False)
    assert read_layer(tmp_path / "t.xlsx", Reading("b")).table.to_pydict() == EXPECTED
    with pytest.raises(GeomatchError, match="2 layers: a, b"):
        read_layer(tmp_path / "t.xlsx")


def test_codes_stay_text_and_nothing_ambiguous_becomes_a_number(tmp_path):
    found = read(tmp_path, 'CL,iso,wide,n\n01,NA,12345678901234567890123,"1,234"\n1,ZA,2,"2,500"\n')
    assert found == {
        "CL": ["01", "1"],
        "iso": ["NA", "ZA"],
        "wide": ["12345678901234567890123", "2"],
        "n": ["1,234", "2,500"],
    }
    assert read(tmp_path, "a;b\n1.234;0,5\n2.500;1,25\n") == {"a": [1234, 2500], "b": [0.5, 1.25]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,n\n1,1.234\n2,25.500\n", [1.234, 25.5]),
        ("id;n;x\n1;1.234;0.5\n2;25.500;1\n", [1.234, 25.5]),
        ("id;n;x\n1;1.234;0,5\n2;25.500;1\n", [1234, 25500]),
        ("id;n\n1;1.234\n2;25.500\n", ["1.234", "25.500"]),
        ("id\tn\n1\t1.234\n2\t25.500\n", ["1.234", "25.500"]),
        ("id;n;x;y\n1;1.234;0,5;0.5\n2;25.500;1;1\n", ["1.234", "25.500"]),
        ('id,n,parents\n1,1.234,"1,2"\n2,25.500,3\n', ["1.234", "25.500"]),
        ('id,n\n1,"1,234"\n2,25\n', ["1,234", "25"]),
    ],
)
def test_thousands_or_decimals_are_told_from_the_file_or_the_doubt_is_named(tmp_path, text, expected):
    (tmp_path / "t.csv").write_text(text)
    for data, options in [
        (tmp_path / "t.csv", {}),
        (pd.DataFrame({"id": [1, 2]}), {"join": tmp_path / "t.csv", "on": "id"}),
    ]:
        notes = []
        assert geomatch.read(data, notify=notes.append, **options).n.tolist() == expected
        assert (f"“{expected[0]}” in n could have decimals or thousands" in " ".join(notes)) == isinstance(
            expected[0], str
        )


@pytest.mark.parametrize("value", ["1.234", "1,234"])
def test_a_doubtful_column_is_refused_as_a_variable_with_the_cause(tmp_path, value):
    (tmp_path / "t.csv").write_text(f"id;n\n1;250\n2;{value}\n3;7\n")
    with pytest.raises(GeomatchError, match=f"“{value}” in n could have decimals or thousands"):
        geomatch.cluster(tmp_path / "t.csv", "kmeans", ["n"], k=2)


def test_numbers_in_a_sheet_are_never_read_again_by_the_look_of_its_text(tmp_path):
    columns = {"rate": [1.234, 25.125], "typed": ["0,5", "1,25"], "pop": ["1,234", "2,500"], "mixed": [1.234, "1,500"]}
    pd.DataFrame(columns).to_excel(tmp_path / "t.xlsx", index=False)
    found = read_layer(tmp_path / "t.xlsx").table.to_pydict()
    assert found == {"rate": [1.234, 25.125], "typed": [0.5, 1.25], "pop": [1.234, 2.5], "mixed": ["1.234", "1,500"]}
    pd.DataFrame({"rate": [0.5, "1,645.5"], "pop": columns["pop"]}).to_excel(tmp_path / "t.xlsx", index=False)
    assert read_layer(tmp_path / "t.xlsx").table.to_pydict() == {"rate": [0.5, 1645.5], "pop": columns["pop"]}


@pytest.mark.parametrize(
    ("text", "message"), [("a,b\n1,2\n3,4\n5,6,7\n", "Line 4 .* 3 cells"), ('a,b\n1,2\n3,"4\n5,6\n', "stray quote")]
)
def test_a_broken_row_is_named(tmp_path, text, message):
    with pytest.raises(GeomatchError, match=message):
        read(tmp_path, text)


def joined(keys, table_keys, **options):
    table = pd.DataFrame({"id": table_keys, "CL": range(1, len(table_keys) + 1)})
    return geomatch.read(pd.DataFrame({"ID": keys}), join=table, on="id", **options).CL.tolist()


@pytest.mark.parametrize(
    "keys", [[1001, 17031130300], [1001.0, 17031130300.0], ["01001", " 17031130300"], ["1001.0", "17031130300"]]
)
@pytest.mark.parametrize("table_keys", [[17031130300, 1001], ["17031130300.0", "01001"]])
def test_keys_match_as_people_write_them(keys, table_keys):
    assert joined(keys, table_keys) == [2, 1]


def test_keys_are_taken_as_written_where_they_would_collide():
    assert joined(["01", "1"], ["1", "01"]) == [2, 1]


def test_unmatched_rows_get_nulls_and_are_counted():
    notes = []
    assert joined(["a", "b", None], ["b", "z", None], notify=notes.append) == [pd.NA, 1, pd.NA]
    assert "1 of 3 rows match. 2 of the layer's rows have no match and get missing values: a, (empty)." in notes[0]


@pytest.mark.parametrize(
    ("keys", "table_keys", "message"), [([1, 2], [2, 2], "repeats in The table: 2"), ([1], [7], "has 1 and .* has 7")]
)
def test_repeated_keys_and_no_match_are_refused_with_examples(keys, table_keys, message):
    with pytest.raises(GeomatchError, match=message):
        joined(keys, table_keys)


def test_a_key_of_several_columns():
    layer = pd.DataFrame({"state": [1, 11, 1], "county": [11, 1, 1]})
    table = pd.DataFrame({"ST": ["01", "11", "01"], "county": ["001", "001", "011"], "CL": [3, 2, 1]})
    assert geomatch.read(layer, join=table, on="state=st,county").CL.tolist() == [1, 2, 3]


def test_row_order_must_be_asked_for_and_needs_equal_counts(grid):
    labels = np.arange(36) % 3
    for given in (labels, labels.tolist(), [f"c{label}" for label in labels], ["a", None] * 18):
        found = geomatch.read(grid, join=given, by_row_order=True).CL
        assert found.dropna().to_dict() == pd.Series(given).dropna().to_dict()
    with pytest.raises(GeomatchError, match="by_row_order=True"):
        geomatch.read(grid, join=labels)
    with pytest.raises(GeomatchError, match="35 rows, not 36"):
        geomatch.read(grid, join=labels[1:], by_row_order=True)


def test_runs_that_all_say_cl_stand_side_by_side(grid, tmp_path):
    paths = [tmp_path / f"run{i}.csv" for i in (1, 2)]
    for path in paths:
        grid[["code", "name"]].assign(CL=grid.CLc).sample(frac=1, random_state=0).to_csv(path)
    found = geomatch.compare(grid, join=paths, on="code")["ari"]
    assert list(found) == ["CLa", "CLb", "CLc", "CL", "CL_run2"]
    assert found.loc["CLc", "CL_run2"] == 1


def test_exported_text_is_never_a_formula_and_reads_back(tmp_path):
    texts = [*ODD_TEXTS, "+x", "-x", "@x", "-1"]
    frame = pd.DataFrame({"=cmd()": texts, "n": -1})
    geomatch.save(frame, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert [cell for cell in cells if cell[0] in "=+-@"] == ["-1"]
    assert geomatch.read(tmp_path / "t.csv").to_dict() == frame.to_dict()
    with pytest.raises(GeomatchError, match="overwrite"):
        geomatch.save(frame, tmp_path / "t.csv")


def table_and_notes(tmp_path, text, **choices):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    layer = read_layer(tmp_path / "t.csv", Reading(**choices))
    return layer.table.to_pydict(), " ".join(layer.notes)


@pytest.mark.parametrize("options", [{"delimiter": ",", "fmt": "%d"}, {"delimiter": "\t"}, {"delimiter": " "}])
def test_the_header_that_numpy_writes_is_the_header(tmp_path, options):
    header = "Two runs\n" + options["delimiter"].join(["id", "CL"])
    np.savetxt(tmp_path / "t.csv", [[0, 5], [1, 6], [2, 5]], header=header, footer="the end", **options)
    assert read_layer(tmp_path / "t.csv").table.to_pydict() == {"id": [0, 1, 2], "CL": [5, 6, 5]}


@pytest.mark.parametrize("end", ["", ","])
def test_short_rows_are_kept_and_all_that_is_passed_over_is_reported(tmp_path, end):
    text = f"# by me, today\nname,CL\nBoston,1\nNew York{end}\nChicago{end}\n{end}\nFrom the atlas{end}\n"
    table, notes = table_and_notes(tmp_path, text)
    assert table == {"name": ["Boston", "New York", "Chicago"], "CL": [1, None, None]}
    assert "2 lines of t.csv skipped: “# by me, today”, “From the atlas”." in notes


def test_a_census_download_joins_as_it_is(tmp_path):
    text = "GEO_ID,B01_001E\nGeography,Estimate!!Total\n1400000US01001020100,900\n1400000US01001020200,(X)\n"
    assert "“Geography, Estimate!!Total”" in table_and_notes(tmp_path, text)[1]
    tracts = pd.DataFrame({"GEOID": ["01001020200", "01001020100"]})
    assert geomatch.read(tracts, join=tmp_path / "t.csv", on="GEOID=GEO_ID").B01_001E.tolist() == [pd.NA, 900]


def test_a_first_row_of_data_is_not_taken_for_labels(tmp_path):
    assert table_and_notes(tmp_path, "a,b\n,NA\n1,2\n2,3\n")[0]["b"] == [None, 2, 3]
    assert table_and_notes(tmp_path, "name,CL\nBoston,noise\nSalem,1\nLynn,2\n")[0]["CL"] == ["noise", "1", "2"]
    assert table_and_notes(tmp_path, "name,a,b\nBoston,NA,-\nSalem,1,2\nLynn,2,3\n")[0]["a"] == [None, 1, 2]


@pytest.mark.parametrize("mark", ["<Null>", "(X)", "..", ":", "[c]", "x", "–", "*****", "#DIV/0!", "n.d.", "\\N"])
def test_marks_among_numbers_are_missing(tmp_path, mark):
    assert table_and_notes(tmp_path, f"id,CL\n1,{mark}\n2,4\n3,5\n")[0]["CL"] == [None, 4, 5]
    np.testing.assert_array_equal(text_as_numbers(pa.array([mark, " 4.5", "05", None]), "n"), [np.nan, 4.5, 5, np.nan])


def test_marks_among_words_are_labels_unless_a_program_wrote_them(tmp_path):
    table = table_and_notes(tmp_path, "id,a,b\n1,X,north\n2,N,<Null>\n3,X,x\n")[0]
    assert (table["a"], table["b"]) == (["X", "N", "X"], ["north", None, "x"])


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        ("a,b\nid,CL\n1,2\n", {"header": 2}, {"id": [1], "CL": [2]}),
        ("1,2\n3,4\n", {"header": 0}, {"column_1": [1, 3], "column_2": [2, 4]}),
        ("id CL\n1  2\n", {"separator": "space"}, {"id": [1], "CL": [2]}),
        ("id:CL\n1:2\n", {"separator": ":"}, {"id": [1], "CL": [2]}),
        ("id;n\n1;1.234\n", {"decimal": ","}, {"id": [1], "n": [1234]}),
        ("id;n\n1;1.234\n", {"decimal": "."}, {"id": [1], "n": [1.234]}),
    ],
)
def test_the_user_can_name_the_header_the_separator_and_the_decimal_mark(tmp_path, text, choices, expected):
    assert table_and_notes(tmp_path, text, **choices) == (expected, "")


def test_the_header_of_a_sheet_is_named_by_its_row_number(tmp_path):
    pd.DataFrame([["id", "CL"], [1, 2]], columns=["a", "b"]).to_excel(tmp_path / "t.xlsx", startrow=2, index=False)
    assert read_layer(tmp_path / "t.xlsx", Reading(header=4)).table.to_pydict() == {"id": [1], "CL": [2]}


def test_many_rows_take_one_row_of_a_lookup_table():
    notes = []
    assert joined(["02", "01", "02", "03"], [1, 2, 9], notify=notes.append) == [2, 1, 2, pd.NA]
    assert "3 of 4 rows match. They share 2 rows of the table." in notes[0] and "1 of the table's rows" in notes[0]


@pytest.mark.parametrize("name", ["commarea", "area_number"])
def test_the_key_proposed_for_a_lookup_table_is_the_one_that_repeats(name):
    tracts = pa.table({"OBJECTID": range(1, 41), "CL": [1, 2] * 20, name: [5, 3, 1, 2, 4] * 8})
    assert matching.propose_key(tracts, pa.table({"commarea": range(1, 6)})) == (name, "commarea")


@pytest.mark.parametrize(
    ("text", "remedy", "header"),
    [
        ("7,2\n8,1\n9,1\n", "`header=1`", 1),
        ("1960,1970\n8,1\n9,1\n", "`header=0`", 0),
        (",,Men,,Women,\ncode,name,2019,2020,2019,2020\nE1,a,1,2,3,4\n", "`header=`", 2),
    ],
)
def test_a_header_in_doubt_is_reported_until_it_is_named(tmp_path, text, remedy, header):
    (tmp_path / "t.csv").write_text(text)
    assert remedy in " ".join(read_layer(tmp_path / "t.csv").notes)
    assert not read_layer(tmp_path / "t.csv", Reading(header=header)).notes


@pytest.mark.parametrize("form", ['="{}"', '"=""{}"""'])
def test_codes_that_are_guarded_from_a_spreadsheet_are_keys(tmp_path, grid, form):
    lines = [f"{form.format(f'0{code}')},{form.format(code % 3 or '')}\n" for code in grid.code]
    found = read(tmp_path, "id,CLx\n" + "".join(reversed(lines)))
    assert found["id"][-1] == "01001" and found["CLx"][-3:] == [1, None, 2]
    joined = geomatch.read(grid, join=tmp_path / "t.csv", on="code=id")
    assert joined.CLx.fillna(0).tolist() == (grid.code % 3).tolist()
