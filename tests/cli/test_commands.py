import json
import os
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from geomatch.cli.main import main
from tests.support import CEARA, GEORGIA, ODD_TEXTS, odd_frame

ON = "--variables " + ",".join(GEORGIA)


@pytest.fixture
def run(capsys, in_tmp):
    for part in CEARA.parent.glob("ceara.*"):
        shutil.copy(part, in_tmp)

    def run(line):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(line))
        return ended.value.code, *capsys.readouterr()

    return run


def strict(result):
    assert result[0] == 0
    return json.loads(result[1], parse_constant=pytest.fail)


def test_compare_prints_matrices_and_the_extremes(run):
    code, out, err = run("compare ceara.shp")
    assert (code, err) == (0, "")
    assert "Closest: CLschc and CLred (0.910)" in out
    found = strict(run("compare ceara.shp --indicators CLkm,clskat --ignore 1 --indices ari,nid,ami --json"))
    assert found["indicators"] == ["CLkm", "CLskat"]
    assert found["n"] == [[153, 67], [67, 77]]
    assert {"ari", "nid", "ami"} <= found.keys()


def test_what_is_undefined_is_null_in_json(run):
    pd.DataFrame({"id": [1, 2], "CL1": [1, None], "CL2": [None, 1]}).to_csv("t.csv", index=False)
    assert strict(run("compare t.csv --json"))["ari"] == [[1, None], [None, 1]]


def test_match_writes_only_when_asked_and_never_over_a_layer(run):
    line = "match ceara.shp --origin CLschc --target CLred --cluster 3"
    before = set(os.listdir())
    assert strict(run(line + " --json"))["counts"]["4"] == 16
    assert set(os.listdir()) == before
    assert [run(line + more)[0] for more in (" -o o.gpkg", " -o o.gpkg", " -o o.gpkg --overwrite")] == [0, 1, 0]


def test_cluster_validate_sweep_weights_and_report(run):
    made = strict(run(f"cluster --sample georgia --method skater,fcm {ON} -k 4 --floor TotPop90=5% -o g.gpkg --json"))[
        "runs"
    ]
    judged = strict(run(f"validate g.gpkg --indicator CL_skater {ON} --json"))
    assert judged["overall"]["bss_tss"] == pytest.approx(made[0]["bss_tss"])
    assert {"entropy", "simpson", "join_count_ratio", "pc", "xb", "fhv", "pbm", "sil", "esil", "gsil"} <= judged[
        "overall"
    ].keys()
    assert [(c["label"], c["parts"]) for c in judged["clusters"]] == [(i, 1) for i in (1, 2, 3, 4)]
    fuzzy = run(f"validate g.gpkg --memberships CL_fcm_u1,CL_fcm_u2,CL_fcm_u3,CL_fcm_u4 {ON} --sample-rows 40")[1]
    assert "higher is better" in fuzzy and "estimate" in fuzzy
    swept = strict(run(f"sweep g.gpkg --method fcm {ON} -k 2..4 --fuzzifier 1.5,2 --json"))["runs"]
    assert [(r["fuzzifier"], r["k"]) for r in swept] == [(m, k) for m in (1.5, 2) for k in (2, 3, 4)]
    assert "elbow at k" in run(f"sweep g.gpkg --method schc {ON}")[1]
    assert strict(run("weights ceara.shp -o q.gal --key code7 --json"))["links"] == 984
    assert run("report g.gpkg -o r.html")[0] == 0 and os.path.getsize("r.html") > 50_000


def test_users_text_is_printed_as_typed(run):
    odd_frame().drop(columns="geometry").rename(columns={"_x": "[bold]"}).to_csv("t.csv", index=False)
    out = run("match t.csv --origin [bold] --target '<b>x</b>' --cluster '=1+1'")[1]
    assert all(text in out for text in [*ODD_TEXTS, "[bold]"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare missing.shp", "no file"),
        ("missing.shp", "no file"),
        ("comprae ceara.shp", "neither a file nor a command"),
        ("compare", "either a file or a sample"),
        ("compare --sample georgia", "at least two"),
        ("compare ceara.shp --indicators CLkm,CLkm", "at least two"),
        ("compare ceara.shp --indicators CLkm,CLskt", "Did you mean CLskat"),
        ("compare ceara.shp --indices rand", "no index"),
        ("compare ceara.shp --weight-by name", "not numeric"),
        ("compare ceara.shp --join ceara.dbf", "Give --on code7"),
        ("match ceara.shp --origin CLkm --target CLhc --cluster 13", "no cluster 13"),
        ("match ceara.shp --origin CLkm --target CLhc --cluster 1 --name name", "already a column"),
        ("match ceara.shp --origin CLkm --target CLhc --cluster 1 -o no/o.gpkg", "no folder"),
        ("match ceara.shp --origin CLkm --target CLhc --cluster 1 -o ceara.shp/o.gpkg", "no folder"),
        ("cluster --sample georgia --method magic --variables PctPov -k 3", "no method"),
        ("cluster --sample georgia --method fcm --variables PctPov -k 3 --fuzzifier 1", "above 1"),
        ("cluster --sample georgia --method schc --variables PctPov -k 3 --weights bishop", "queen, rook"),
        ("cluster ceara.dbf --method schc --variables name -k 3", "name is not numeric"),
        ("validate ceara.shp", "--indicator"),
        ("report ceara.shp -o ceara.dbf", ".html"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(run, line, cause):
    before = {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()}
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("settings", [{}, {"DISPLAY": ":4093"}, {"QT_QPA_PLATFORM": "nonesuch"}])
def test_without_a_display_it_says_so_and_never_aborts(settings):
    bare = {
        key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    ended = subprocess.run(
        [sys.executable, "-m", "geomatch", "--sample", "ceara"], env=bare | settings, capture_output=True, text=True
    )
    assert ended.returncode == 1
    assert "geomatch compare" in ended.stderr and "Traceback" not in ended.stderr


def test_help_imports_nothing_heavy():
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "geomatch", "--help"], capture_output=True, text=True
    )
    assert "compare" in ended.stdout and "numpy" not in ended.stderr


def test_help_lists_each_command_as_it_describes_itself(capsys):
    from geomatch.cli.main import COMMANDS

    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main([*arguments, "--help"])
        return capsys.readouterr().out

    listing = dict(line.split(None, 1) for line in printed().partition("Commands:\n")[2].splitlines())
    assert list(listing) == COMMANDS
    for verb, summary in listing.items():
        assert summary.removesuffix("...") in " ".join(printed(verb).split())
