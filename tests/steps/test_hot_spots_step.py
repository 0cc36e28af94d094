"""Hot spots as a step: names, times, subsets, refusals, storage, the command and Cancel."""

import json

import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch.core.errors import Cancelled
from geomatch.core.progress import Progress
from geomatch.document.columns import SharedLegend
from geomatch.replay.narrative import methods
from geomatch.steps import hotspots
from tests.support import command, done, grid_frame, snapshot


@pytest.fixture
def years():
    return grid_frame(12).rename(columns={"u": "HR60", "v": "HR90"})


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"variable": "HR60"}, ["LISA_HR60"]),
        ({"variable": "HR60", "name": "H"}, ["H"]),
        ({"variable": "HR60,HR90", "statistic": "gi"}, ["GI_HR60", "GI_HR90"]),
        ({"variable": ["HR60", "HR90"], "name": "H"}, ["H_HR60", "H_HR90"]),
        ({"variable": "HR{t}", "times": [60, 90]}, ["LISA_60", "LISA_90"]),
        ({"variable": "HR{t}", "times": "90", "name": "H"}, ["H_90"]),
    ],
)
def test_each_variable_gets_an_indicator_and_its_p(years, settings, names):
    document = done(snapshot(years), "hotspots", **settings)
    assert list(map(document.name, document.variables)) == [name + end for name in names for end in ("", "_p")]
    assert list(map(document.name, document.state.indicators[-len(names) :])) == names
    legends = {document.column(document.find(name)).legend for name in names}
    assert legends == {SharedLegend(words=settings.get("statistic", "moran"))}


def test_a_time_has_the_hot_spots_of_its_variable_alone(years):
    together = geomatch.hotspots(years, "HR{t}", times=[60, 90], name="H")
    pd.testing.assert_frame_equal(together[["H_90", "H_90_p"]], geomatch.hotspots(years, "HR90", name="H_90"))


def test_a_default_name_gives_way_with_its_p(years):
    assert list(geomatch.hotspots(years.assign(LISA_HR60_p=1), "HR60")) == ["LISA_HR60_2", "LISA_HR60_2_p"]


def test_a_subset_gives_what_a_file_of_its_rows_would(years):
    inside = years["pop"] > 100
    under_subset = geomatch.hotspots(years, "HR60", where="pop > 100")
    pd.testing.assert_frame_equal(under_subset[inside], geomatch.hotspots(years[inside], "HR60"))
    assert under_subset[~inside].isna().all(axis=None)


@pytest.mark.parametrize("where", [None, "pop > 100"])
def test_the_other_rule_takes_no_new_draws_but_other_weights_do(years, where, monkeypatch):
    calls = []
    local_test = hotspots.local_test
    monkeypatch.setattr(hotspots, "local_test", lambda *arguments: calls.append(1) or local_test(*arguments))
    document = snapshot(years, where=where)
    done(document, "hotspots", variable="HR60")
    done(document, "hotspots", variable="HR60", significance="0.05", statistic="gi")
    assert len(calls) == 1
    done(done(document, "use_weights", rule="rook"), "hotspots", variable="HR60")
    assert len(calls) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variable": ""}, "at least one variable"),
        ({"variable": "name"}, "name"),
        ({"variable": "flat"}, "same in every row"),
        ({"variable": "empty"}, "no value"),
        ({"variable": "endless"}, "infinite in 1 row"),
        ({"variable": "apart"}, "No two rows"),
        ({"variable": "HR{t}"}, "times="),
        ({"variable": "HR{t}", "times": "60,70"}, "no column “HR70”"),
        ({"variable": "HR{t}", "times": "60,60"}, "twice"),
        ({"variable": "HR60", "times": "60,90"}, "Each time needs one variable"),
        ({"variable": "HR60,HR90", "times": "90,60"}, "HR60 would stand for the time 90"),
        ({"variable": "HR60", "draws": 0}, "draws"),
        ({"variable": "HR60", "seed": -1}, "seed"),
        ({"variable": "HR60", "significance": 0.01}, "Choose from fdr"),
        ({"variable": "HR60", "name": "taken"}, "already a column taken_p"),
    ],
)
def test_bad_input_is_refused(years, settings, message):
    years = years.assign(flat=1.0, empty=np.nan, endless=years.HR60, apart=np.nan, taken_p=0)
    years.loc[3, "endless"] = np.inf
    years.loc[[0, 50], "apart"] = [1, 2]
    with pytest.raises(geomatch.GeomatchError, match=message):
        geomatch.hotspots(years, **settings)


def test_the_command_gives_both_counts_and_its_document_replays(years, in_tmp, capsys, monkeypatch):
    years.to_file("in.gpkg")
    arguments = ["hotspots", "in.gpkg", "--variable", "HR{t}", "--times", "60,90", "--json", "-o", "out.gpkg"]
    assert command(arguments) == 0
    facts = json.loads(capsys.readouterr().out)
    document = geomatch.open("out.gpkg")
    saved = document.frame
    assert facts["name"] == "LISA_60"
    assert {label: rows for label, rows in facts["counts"].items() if rows} == saved.LISA_60.value_counts().to_dict()
    assert facts["indicators"][1]["rules"]["0.05"]["marked"] == (saved.LISA_90_p <= 0.05).sum()
    reopened = snapshot("out.gpkg")
    entry = reopened.state.history[-1]
    assert entry.step.result(reopened, entry).facts() == facts
    monkeypatch.setattr("sys.argv", ["script.py", "in.gpkg", "again.gpkg"])
    exec(document.script(), {})
    columns = ["LISA_60", "LISA_60_p", "LISA_90", "LISA_90_p"]
    pd.testing.assert_frame_equal(geomatch.open("again.gpkg").frame[columns], saved[columns])


def test_progress_rises_and_cancel_stops_the_draws(years):
    fractions = []
    geomatch.hotspots(years, "HR60,HR90", progress=Progress(lambda fraction, _: fractions.append(fraction)))
    assert fractions[-1] == pytest.approx(1)
    stopping = Progress(lambda fraction, text: text.startswith("Drawing") and stopping.stop.set())
    with pytest.raises(Cancelled):
        geomatch.hotspots(years, "HR60", progress=stopping)


def test_the_report_names_the_weights_and_the_draws(years):
    document = done(snapshot(years), "hotspots", variable="HR60")
    assert "queen contiguity and 99,999 conditional" in methods(document, document.variables)[-1]
