"""Rows and results in a workbook, as another library reads them."""

import datetime
import shlex
import threading

import numpy as np
import openpyxl
import pandas as pd
import pytest

import geomatch
from geomatch.core.errors import Cancelled, GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.tables import Field, Table
from geomatch.io.workbook import workbook_bytes
from tests.support import command

TEXTS = ["=1+1", "01001", "http://a.b", "<r>&</r>", "{=A1}", "+1"]


def sheet(path="a.xlsx", name=None):
    book = openpyxl.load_workbook(path)
    return book[name] if name else book.worksheets[0]


def test_rows_have_the_chosen_columns_with_labels_and_cluster_names(grid, in_tmp):
    document = geomatch.open(grid, label={"u": "East"}).style("CLb", names={1: "South"})
    document.save("a.xlsx", columns="name,CLb,u")
    headings, *rows = sheet().values
    names, bands, east = zip(*rows, strict=True)
    assert headings == ("name", "CLb", "East") and list(names) == grid.name.tolist()
    assert list(bands) == grid.CLb.map({1: "1 South", 2: "2", 3: "3"}).tolist()
    assert east == pytest.approx(grid.u.tolist(), rel=1e-15) and sheet()["C2"].number_format == "0.00"
    assert list(sheet(name="columns").values)[-1] == ("u", "East")
    assert sheet().freeze_panes == "B2" and sheet().auto_filter.ref == "A1:C37" and sheet()["A1"].font.b


def test_csv_has_the_chosen_columns_as_they_are_stored(grid, in_tmp):
    geomatch.open(grid, label={"u": "East"}).style("CLb", names={1: "South"}).save("a.csv", columns=["u", "CLb"])
    pd.testing.assert_frame_equal(pd.read_csv("a.csv"), pd.DataFrame(grid[["u", "CLb"]]), check_dtype=False)


def test_text_stays_text(in_tmp):
    geomatch.save(pd.DataFrame({"=A2": TEXTS}), "a.xlsx")
    cells = [cell for (cell,) in sheet().rows]
    assert [cell.value for cell in cells] == ["=A2", *TEXTS]
    assert all(cell.data_type == "s" and cell.hyperlink is None for cell in cells)


def test_every_kind_of_value_arrives(in_tmp):
    frame = pd.DataFrame(
        {
            "tract": [17031010100.0, np.nan],
            "long": [2**53 + 1, 7],
            "tiny": [1.234e-12, np.inf],
            "rate": [-999, 0.01234567],
            "flag": [True, False],
            "day": [datetime.date(2020, 2, 29), datetime.date(1850, 1, 1)],
            "time": pd.to_datetime(["2020-01-02 03:04:05", None]),
            "blob": [b"\x01", b""],
        }
    )
    geomatch.save(frame, "a.xlsx", missing="rate=-999")
    _, first, second = sheet().values
    day = datetime.datetime(2020, 2, 29)
    assert first == (17031010100, str(2**53 + 1), 1.234e-12, None, True, day, frame.time[0], "01")
    assert second == (None, 7, None, 0.01234567, False, "1850-01-01", None, "")
    assert [sheet()[cell].number_format for cell in ("A2", "C2", "D3")] == ["0", "0.00E+00", "0.0000"]


def test_a_result_shows_its_digits_and_keeps_its_values(grid, in_tmp):
    geomatch.profile(grid, "CLc", "u", table="a.xlsx")
    share = sheet(name="shares")["C2"]
    assert (share.value, share.number_format) == (pytest.approx((grid.CLc == 1).mean(), rel=1e-15), "0.0%")


def test_commands_write_the_chosen_columns(grid, in_tmp, capsys):
    grid.to_file("g.gpkg")
    assert command(shlex.split("cluster g.gpkg --method kmeans --variables u -k 2 -o a.xlsx --columns code,CL")) == 0
    assert command(shlex.split("save g.gpkg -o b.xlsx --columns CLa,code --where CLa==1")) == 0
    assert "holds all 36 rows, also those outside the subset" in capsys.readouterr().err
    assert next(sheet().values) == ("code", "CL") and list(sheet("b.xlsx").values)[-1] == (2, 1036)


@pytest.mark.parametrize(
    ("output", "columns", "message"),
    [("a.gpkg", "u", "keeps every column"), ("a.xlsx", "w", "no column “w”"), ("a.csv", ",", "at least one column"),
     ("a.ods", None, ".csv or .xlsx"), ("", None, "Name the file")],
)  # fmt: skip
def test_what_cannot_be_written_is_refused(grid, in_tmp, output, columns, message):
    with pytest.raises(GeomatchError, match=message):
        geomatch.save(grid, output, columns=columns)
    assert not list(in_tmp.iterdir())


def test_a_workbook_that_was_read_is_never_written_over(grid, in_tmp):
    geomatch.save(grid, "a.xlsx")
    before = (in_tmp / "a.xlsx").read_bytes()
    with pytest.raises(GeomatchError, match="input"):
        geomatch.save("a.xlsx", "a.xlsx", columns="u", overwrite=True)
    assert (in_tmp / "a.xlsx").read_bytes() == before


def test_long_tables_are_whole_and_can_be_cancelled(in_tmp):
    table = Table("long", [Field("n", range(20_005))])
    (in_tmp / "a.xlsx").write_bytes(workbook_bytes([table]))
    assert [n for (n,) in sheet().values][1:] == list(range(20_005))
    stop = threading.Event()
    with pytest.raises(Cancelled):
        workbook_bytes([table], Progress(report=lambda *_: stop.set(), stop=stop))
    with pytest.raises(GeomatchError, match="does not fit a worksheet"):
        workbook_bytes([Table("long", [Field("n", range(2**20))])])
