"""A change to the history says which clusters now go by another number."""

import pandas as pd
import pytest

import geomatch
from geomatch.cli.main import main


def test_a_change_that_swaps_two_types_says_so_once(in_tmp, capsys):
    wealth = [1.0] * 5 + [9.0] * 4
    towns = pd.DataFrame({"id": range(9), "x60": wealth, "x70": wealth})
    document = geomatch.open(towns).subset("id >= 0").cluster("kmeans", "x{t}", k=2, times=[60, 70], name="T")
    document.rename("T_60", "Early").save("towns.gpkg")
    assert document.frame["Early"][8] == 2

    def printed(where):
        with pytest.raises(SystemExit):
            main(["history", "towns.gpkg", "--change", "2", "--set", f"where={where}", "-o", f"{len(where)}.gpkg"])
        return " ".join("".join(capsys.readouterr()).split())

    assert printed("id >= 2").count("The clusters of Early, T_70 have new numbers: 1 is now 2, 2 is now 1.") == 1
    assert "new numbers" not in printed("id < 8")


def test_a_step_that_is_left_out_is_not_said_to_have_run_again(caplog):
    document = geomatch.open(sample="georgia").cluster("kmeans", "PctPov", 6).subset("CL == 6")
    document.change(2, k=2, drop=[3])
    assert "Left out: Work on the rows" in caplog.text
    assert "Ran again" not in caplog.text
