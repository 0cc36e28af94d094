"""What `help`, completion and the reference page see of the API."""

import inspect
import subprocess
import sys

import pandas as pd
import pytest
import shapely

import geomatch
from geomatch import GeomatchError
from geomatch.api.options import SavingOptions, names_in
from geomatch.steps.catalogue import step_kinds
from tests.support import ROOT
from tools.generate import generated

METHODS = [name for name in dir(geomatch.Document) if inspect.isfunction(getattr(geomatch.Document, name))]


def test_the_generated_files_are_current():
    stale = [path.name for path, content in generated() if path.read_text(encoding="utf-8") != content]
    assert not stale, "Run: python -m tools.generate"


def test_every_step_is_a_method_and_every_keyword_is_spelled_out():
    assert step_kinds().keys() - set(METHODS) == {"open", "unrecorded"}
    verbs = [getattr(geomatch, name) for name in dir(geomatch) if name.islower() and name not in ("plot", "tables")]
    plots = [getattr(geomatch.plot, name) for name in dir(geomatch.plot)]
    for function in [*verbs, *plots, *(getattr(geomatch.Document, name) for name in METHODS if name[0] != "_")]:
        kinds = {parameter.kind for parameter in inspect.signature(function).parameters.values()}
        if function is not geomatch.Document.change:  # its keywords are those of whichever step it changes
            assert not kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}, function
        assert inspect.getdoc(function)
    assert list(inspect.signature(geomatch.open(sample="georgia").derive).parameters) == ["name", "expression"]


@pytest.mark.parametrize("name", ["cluster", "sweep", "robustness", "renumber", "dissolve", "overlay"])
def test_a_verb_and_a_method_take_the_same_settings(name):
    of_verb = inspect.signature(getattr(geomatch, name)).parameters.keys() - names_in(SavingOptions) - {"data"}
    of_method = inspect.signature(getattr(geomatch.Document, name)).parameters.keys() - names_in(SavingOptions)
    assert {keyword for keyword in of_verb if not keyword.startswith("other_")} == of_method - {"self"}


def test_a_method_reads_its_settings_as_the_verb_does(grid):
    settings = {"sum": "pop,code", "mean": "u", "weight_by": "pop"}
    regions = geomatch.open(grid).dissolve("CLb", **settings).frame
    pd.testing.assert_frame_equal(regions, geomatch.dissolve(grid, "CLb", **settings))
    swept = geomatch.open(grid).sweep("schc", "u,v").sweep("azp", "u,v", 2, compactness="0,1")
    assert swept.history["title"].tolist()[1:] == ["Sweep SCHC, k = 2 to 9", "Sweep AZP, compactness 0 to 1"]


def test_a_type_checker_sees_the_api(tmp_path):
    pytest.importorskip("mypy")
    lines = ["import geomatch", "d = geomatch.open('a').derive('x', 'u').cluster('azp', 'u', 3, seed=1)", "d.clustr()"]
    (tmp_path / "use.py").write_text("\n".join([*lines, "geomatch.cluster(d, sede=1)", "geomatch.plot.mapz(d)"]))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", str(tmp_path / "use.py")]
    errors = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    assert [n for n in range(1, 6) if any(f"use.py:{n}: error" in line for line in errors)] == [3, 4, 5]
    assert (ROOT / "geomatch" / "py.typed").exists()


def test_a_note_on_the_shapes_outlasts_a_look_at_the_frame(grid):
    notes = []
    in_metres = grid.set_geometry(shapely.transform(grid.geometry, lambda xy: xy * 1000 + 500_000))
    document = geomatch.open(in_metres.set_crs(4326, allow_override=True), notify=notes.append)
    assert len(document.frame) == 36
    document.cluster("skater", "u,v", 2)
    assert any("longitude and latitude" in note for note in notes)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"progress": True}, "Leave out `progress=`"),
        ({"notify": "print"}, "takes a function"),
        ({"indicator": [1, 2] * 18}, "the name of a column"),
        ({"indicator": pd.Series([1, 2] * 18)}, "the name of a column"),
        ({"weigths": "rook"}, "Did you mean weights"),
    ],
)
def test_a_keyword_of_the_wrong_kind_gets_one_message(grid, options, cause):
    with pytest.raises(GeomatchError, match=cause):
        geomatch.validate(grid, **{"indicator": "CLa", **options})


def test_long_work_shows_progress_in_a_notebook_and_then_clears_it(tmp_path):
    manager = pytest.importorskip("jupyter_client.manager")
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); import geomatch, geomatch.api.notebook as notebook\n"
        "notebook._PATIENCE_SECONDS = 0\n"
        "geomatch.open(sample='georgia').cluster('hierarchical', 'PctPov', 3)"
    )
    messages = []
    with manager.run_kernel(kernel_name="python3", cwd=str(tmp_path)) as client:
        assert client.execute_interactive(code, output_hook=messages.append, timeout=120)["content"]["status"] == "ok"
    shown = [m["content"]["data"]["text/html"] for m in messages if m["msg_type"].endswith("display_data")]
    assert shown[0].startswith("<progress") and shown[-1] == ""


def test_a_repeated_value_can_be_declared_for_one_call(grid):
    sizes = pd.DataFrame({"CLa": [1, 2], "persons": [2, 3]})
    joined = {"join": sizes, "on": "CLa", "derive": "twice=2*persons"}
    with pytest.raises(GeomatchError, match="per_row"):
        geomatch.dissolve(grid, "CLb", sum="twice", **joined)
    for name in ("persons", "twice"):
        assert geomatch.dissolve(grid, "CLb", sum="twice", per_row=name, **joined)["twice_sum"].tolist() == [60] * 3
