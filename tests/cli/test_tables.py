"""Every command keeps its result as a table, and saves just where it is told to."""

import io
import json
import shlex

import openpyxl
import pandas as pd
import pyogrio
import pytest
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch.api.declaring import PLOTS
from geomatch.cli.main import COMMANDS
from tests.support import ODD_TEXTS, command, grid_frame, odd_frame

LINES = {
    "classify": "classify a.gpkg --indicator CL",
    "cluster": "cluster a.gpkg --method kmeans --variables u,v -k 2",
    "compare": "compare a.gpkg",
    "crosstab": "crosstab a.gpkg --origin CLa --target CLb",
    "dissolve": "dissolve a.gpkg --indicator CLb --sum pop",
    "explore": "explore a.gpkg --indicators CLa,CL --fields name",
    "figures": "figures a.gpkg",
    "history": "history a.gpkg",
    "hotspots": "hotspots a.gpkg --variable u",
    "match": "match a.gpkg --origin CLa --target CLb --cluster 1",
    "overlay": "overlay a.gpkg b.gpkg",
    "plot": "plot maps a.gpkg",
    "profile": "profile a.gpkg --indicator CL",
    "renumber": "renumber a.gpkg --indicator CLc --reference CLb",
    "report": "report a.gpkg --indicators CLa,CL",
    "robustness": "robustness a.gpkg --indicator CL --runs 2",
    "sweep": "sweep a.gpkg --method skater --variables u,v -k 2..3",
    "validate": "validate a.gpkg --indicator CL",
    "weights": "weights a.gpkg",
}
SAVING = [
    *(
        LINES[name]
        for name in ("cluster", "dissolve", "match", "overlay", "profile", "renumber", "robustness", "sweep")
    ),
    "sweep a.gpkg --method azp --variables u,v -k 2 --compactness 0,1",
]
PAIR = "--origin CLa --target CLb"
PLOT_OPTIONS = {
    "agreement": "--by-similarity --chance --draws 19",
    "boundary_silhouettes": "--indicator CL --standardize range",
    "chance": "--a CLa --b CLb --index nid",
    "colocation": "--indicators CLa,CLb --same-legend CLa,CLb",
    "crosstab": f"{PAIR} --values rows",
    "disagreement": PAIR,
    "figure": "--panels 'map CL' --panels 'profile CL show=boxes' --panels 'profile CL'",
    "flow": "--indicators CLa,CLb",
    "maps": "--indicators CLa,CL --no-matched --faded",
    "match": f"{PAIR} --cluster 1",
    "means": "--indicator CL --classes 2",
    "memberships": "--columns CL_u1",
    "outcomes": "--indicator CL --outcomes pop",
    "profiles": "--indicator CL --show boxes",
    "quantiles": "--variables pop",
    "robustness": "--indicator CL --kind borders",
    "scatter": "--x u --y v",
    "silhouettes": "--indicator CL --generalised",
    "splitting": PAIR,
    "stability": "",
    "sweep": "--method schc --variables u,v -k 2..3 --sample-rows 10",
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    document = geomatch.open(grid_frame()).cluster("fcm", "u,v", 3).robustness("CL", 2, name="R")
    document.keep_figure("f.png", "map CL").save(folder / "a.gpkg")
    grid_frame(4)[["CLa", "geometry"]].to_file(folder / "b.gpkg")
    return folder


@pytest.fixture
def run(saved, in_tmp, capsys):
    for path in saved.iterdir():
        (in_tmp / path.name).write_bytes(path.read_bytes())
    return lambda line: (command(shlex.split(line)), *capsys.readouterr())


def printed_table(run, line):
    code, text, notes = run(f"{line} --table -")
    assert code == 0, notes
    return pd.read_csv(io.StringIO(text))


def test_every_command_and_plot_is_tried():
    assert list(LINES) == [name for name in COMMANDS if name != "save"]
    assert list(PLOT_OPTIONS) == dir(geomatch.plot) == sorted(PLOTS)


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_the_summary_is_the_same_printed_as_csv_and_in_a_workbook(run, line):
    printed = printed_table(run, line)
    assert run(f"{line} --table t.csv")[0] == run(f"{line} --table t.xlsx")[0] == 0
    assert len(printed) > 0
    pd.testing.assert_frame_equal(pd.read_csv("t.csv"), printed)
    in_workbook = io.StringIO(pd.read_excel("t.xlsx").to_csv(index=False))
    pd.testing.assert_frame_equal(pd.read_csv(in_workbook), printed, check_dtype=False)
    assert "already exists" in run(f"{line} --table t.csv")[2]
    assert json.loads(run(f"{line} --json")[1])


@pytest.mark.parametrize("kind", PLOT_OPTIONS)
def test_every_figure_is_drawn_by_the_command_and_has_a_table(run, in_tmp, kind):
    assert len(printed_table(run, f"plot {kind} a.gpkg {PLOT_OPTIONS[kind]} --dpi 40 -o f.png")) > 0
    assert (in_tmp / "f.png").read_bytes().startswith(b"\x89PNG")


def test_the_tables_hold_the_right_numbers(run, grid):
    pair = printed_table(run, "compare a.gpkg --indicators CLa,CLc").iloc[0]
    assert pair["ARI"] == pytest.approx(adjusted_rand_score(grid.CLa, grid.CLc), abs=1e-12)
    means = printed_table(run, "profile a.gpkg --indicator CLc --variables pop")["pop mean"]
    assert means.tolist() == pytest.approx([*grid.groupby("CLc")["pop"].mean(), grid["pop"].mean()])
    sums = printed_table(run, LINES["dissolve"])["pop_sum"]
    assert sums.tolist() == grid.groupby("CLb")["pop"].sum().tolist()
    crossed = json.loads(run("crosstab a.gpkg --origin CLb --target CLc --values rows --json")[1])
    shares = pd.crosstab(grid.CLb, grid.CLc, normalize="index").loc[crossed["rows"], crossed["columns"]]
    assert crossed["cells"] == pytest.approx(shares.to_numpy())


def test_python_has_the_same_tables(run):
    tables = geomatch.tables(geomatch.validate, "a.gpkg", "CL", table="t.xlsx")
    sheets = pd.read_excel("t.xlsx", sheet_name=None)
    assert list(sheets) == list(tables) == list(geomatch.validate("a.gpkg", "CL").tables) == ["overall", "clusters"]
    pd.testing.assert_frame_equal(sheets["clusters"], tables["clusters"], check_dtype=False)
    assert tables._repr_html_().count("<table") == 2


def test_users_text_is_never_a_formula(in_tmp):
    geomatch.crosstab(odd_frame(), "=1+1", "a&b", table="t.xlsx")
    cells = [cell for row in openpyxl.load_workbook("t.xlsx")["crosstab"] for cell in row]
    assert set(ODD_TEXTS) <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


@pytest.mark.parametrize("line", SAVING)
def test_only_the_layer_that_is_named_is_written(run, line):
    unrelated = grid_frame(2)
    unrelated.to_file("o.gpkg", layer="layer")
    assert run(f"{line} -o o.gpkg --output-layer fresh --overwrite")[0] == 0
    assert "fresh" in pyogrio.list_layers("o.gpkg")[:, 0]
    assert pyogrio.read_dataframe("o.gpkg", layer="layer")["u"].tolist() == unrelated["u"].tolist()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINES["profile"] + " -o prof.csv", "--table prof.csv"),
        (LINES["sweep"] + " -o sweep.csv", "--table sweep.csv"),
        (SAVING[-1] + " --robustness 3", "--robustness has no effect"),
        (SAVING[-1] + " --sample-rows 9", "--sample-rows has no effect"),
        (LINES["validate"] + " --sample-rows 0", "from 2 up"),
        (LINES["match"] + " --output-layer x", "--output-layer has no effect without --output"),
        (LINES["match"] + " -o m.csv --output-layer x", "--output-layer has no effect"),
        (LINES["match"] + " -o m.csv --table m.csv", "two names"),
        (LINES["compare"] + " --join-layer x", "--join-layer has no effect without --join"),
        (LINES["compare"] + " --header 3", "--header has no effect"),
        (LINES["compare"] + " --table t.txt", ".csv or .xlsx"),
        (LINES["compare"] + " --table - --json", "either --json or --table"),
        (LINES["weights"] + " --key code", "--key has no effect without --output"),
        ("validate a.gpkg --indicator CLa --fuzzifier 3", "--fuzzifier has no effect"),
        ("plot sweep a.gpkg -k 2..4 -o f.png", "--k has no effect without --method"),
        ("plot flow a.gpkg --projection none -o f.png", "takes no --projection"),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(run, in_tmp, line, cause):
    code, text, notes = run(line)
    assert (code, text, notes.count("\n")) == (1, "", 1)
    assert cause in notes
    assert sorted(path.name for path in in_tmp.iterdir()) == ["a.gpkg", "b.gpkg"]
