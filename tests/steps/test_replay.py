"""Random work on a document: renaming changes no number, undoing gives what was, and the script gives the same."""

import runpy
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

import geomatch
from geomatch import GeomatchError
from geomatch.analysis.comparison import comparison
from geomatch.analysis.validation import validation
from geomatch.api import revising
from geomatch.api.source import Source
from geomatch.cli.main import main
from geomatch.gui.workspace import Workspace
from geomatch.maps.base import theme
from geomatch.replay.script import script
from geomatch.storage.saving import write
from tests.support import done, grid_frame, snapshot

NAMES = st.sampled_from(["CL", "CL_2", "w", "area", "a b", 'it\'s "x"', "and", "x=1,y", "`"])
PICK = st.integers(0, 99)


def replay(text, folder, *arguments):
    (folder / "work.py").write_text(text, encoding="utf-8")
    with mock.patch.object(sys, "argv", ["work.py", *map(str, arguments)]):
        runpy.run_path(str(folder / "work.py"))


def numbers(document):
    """All that the document measures, and what its maps show, with no name in it."""
    found = []
    for measure in (
        lambda: comparison(document, weight_by=document.state.weight_by).matrices["ari"].tolist(),
        *(lambda one=one: validation(document, one).scores.overall for one in document.state.indicators[3:]),
        *(lambda spec=spec: theme(document, spec).codes.tolist() for spec in document.state.maps),
    ):
        try:
            found.append(repr(measure()))
        except GeomatchError:
            found.append("refused")
    return found


def styles(document):
    return {column.name: (column.style, column.missing or ()) for column in document.columns.values()}


class Work(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.was_revised = False
        self.scratch = tempfile.TemporaryDirectory()
        self.folder, frame, self.saves = Path(self.scratch.name), grid_frame(), 0
        frame.to_file(self.folder / "source.geojson")
        frame[["code"]].assign(CLx=frame.CLc % 3, z=frame.u * frame.v).to_csv(self.folder / "more.csv", index=False)
        self.begin(snapshot(self.folder / "source.geojson"))

    def begin(self, document):
        self.workspace, self.start = Workspace(document), document.state

    @property
    def document(self):
        return self.workspace.document

    def pick(self, columns, i):
        return self.document.name(columns[i % len(columns)]) if columns else "nothing"

    def indicator(self, i):
        return self.pick(self.document.state.indicators, -1 - i % 3)

    def number(self, i):
        return self.pick([self.document.find("pop"), *self.document.variables], i)

    def do(self, verb, **keywords):
        with suppress(GeomatchError):
            self.workspace.adopt(done(self.document, verb, **keywords), verb)

    @rule(
        method=st.sampled_from(["schc", "skater", "fcm", "azp"]), i=PICK, k=st.sampled_from([2, 3, "2,3"]), name=NAMES
    )
    def cluster(self, method, i, k, name):
        floor = {"floor": f"{self.number(i + 1)}=5%"} if method == "skater" else {}
        self.do("cluster", method=method, variables=["u", self.number(i)], k=k, name=name, **floor)

    @rule(i=PICK, j=PICK)
    def match(self, i, j):
        self.do("match", origin=self.indicator(i), target=self.indicator(j), clusters=1)

    @rule(i=PICK, name=NAMES)
    def derive(self, i, name):
        self.do("derive", name=name, expression=f"rank(`{self.number(i).replace('`', '``')}`) + v ^ 2")

    @rule()
    def join(self):
        self.do("join", table=self.folder / "more.csv", on="code")

    @rule(seed=PICK, verb=st.sampled_from(["mark", "subset"]))
    def select(self, seed, verb):
        self.do(verb, rows=np.random.default_rng(seed).random(36) < 0.8)

    @rule(where=st.sampled_from([None, "v < 4", "CLa == 1"]))
    def subset(self, where):
        self.do("subset", where=where)

    @rule(i=PICK, name=NAMES)
    def save_values(self, i, name):
        self.do("save_values", map={"kind": "silhouettes", "indicator": self.indicator(i)}, name=name)

    @rule(i=PICK, what=st.sampled_from(["ignore", "weigh", "rook", "judge"]))
    def set(self, i, what):
        if what == "ignore":
            self.do("style", indicator=self.indicator(i), ignored=["2"], names={"1": "it's"})
        elif what == "weigh":
            self.do("weigh", by=self.number(i).replace("area", "AREA"))
        elif what == "rook":
            self.do("use_weights", rule="rook")
        else:
            self.do("judge_on", variables=[self.number(i)])

    @rule(i=PICK, name=NAMES)
    def rename(self, i, name):
        before = numbers(self.document)
        self.do("rename", column=self.pick(self.document.variables, i), to=name)
        assert numbers(self.document) == before

    @rule(i=PICK)
    def delete(self, i):
        self.do("delete", column=self.pick(self.document.variables, i))

    def revise(self, work):
        before = self.workspace.state
        source = Source(self.document, pd.RangeIndex(36), notify=lambda note: None)
        try:
            work(source)
        except GeomatchError:
            return
        if any(entry.outdated for entry in source.document.state.history):
            return
        self.workspace.adopt(source.document, "revise")
        self.was_revised = True
        self.check_replay()
        if self.workspace.state != before:
            self.workspace.undo()
            assert self.workspace.state == before
            self.workspace.redo()

    @precondition(lambda self: len(self.document.state.history) > 2)
    @rule(i=PICK, j=PICK)
    def change(self, i, j):
        history = self.document.state.history
        number = 2 + i % (len(history) - 1)
        settings = {
            "cluster": {"variables": ["v", self.number(j)]},
            "derive": {"expression": f"u * {j} - pop"},
            "subset": {"where": f"u > {j % 3}", "rows": None},
            "match": {"clusters": 2},
            "rename": {"to": f"r{j}"},
            "style": {"ignored": ["1"]},
            "use_weights": {"rule": "knn:5"},
        }.get(history[number - 1].step.kind, {})
        self.revise(lambda source: revising.change(source, number, settings, {}))

    @precondition(lambda self: len(self.document.state.history) > 2)
    @rule(i=PICK)
    def remove(self, i):
        number = 2 + i % (len(self.document.state.history) - 1)
        self.revise(lambda source: revising.remove(source, number, {}))

    @rule(redo=st.booleans())
    def undo(self, redo):
        before, can = self.workspace.state, bool(self.workspace.undo_steps)
        self.workspace.undo()
        if redo and can:
            self.workspace.redo()
            assert self.workspace.state == before

    @rule()
    def save_and_reopen(self):
        before, self.saves = self.document, self.saves + 1
        write(before, path := self.folder / f"{self.saves}.gpkg")
        self.begin(snapshot(path))
        assert numbers(self.document) == numbers(before)
        assert script(self.document.state.history) == script(before.state.history)

    def check_replay(self):
        self.saves += 1
        new = self.folder / f"{self.saves}.gpkg"
        replay(script(self.document.state.history), self.folder, self.folder / "source.geojson", new)
        again = snapshot(new)
        assert again.table().to_pydict() == self.document.table().to_pydict()
        assert styles(again) == styles(self.document)
        if self.was_revised:  # the maps stay as they were, where a script adds its own
            again = again.having(maps=())
            assert numbers(again) == numbers(self.document.having(maps=()))
        else:
            assert numbers(again) == numbers(self.document)

    def teardown(self):
        with self.scratch:
            self.check_replay()
            while self.workspace.undo_steps:
                self.workspace.undo()
            assert self.workspace.state == self.start


TestWork = Work.TestCase
TestWork.settings = settings(stateful_step_count=25, max_examples=settings.default.max_examples // 2)


def test_the_command_lines_script_takes_joined_files_as_arguments(grid, in_tmp, capsys):
    grid.drop(columns="v").to_file("a.shp")
    (in_tmp / "elsewhere").mkdir()
    grid[["code", "v"]].to_csv("elsewhere/v.csv", index=False)
    for command in (
        "cluster a.shp --join elsewhere/v.csv --on code --method kmeans --variables u,v -k 3 --where u>1 -o a.gpkg",
        "history a.gpkg --script made.py",
    ):
        with pytest.raises(SystemExit, match="0"):
            main(command.split())
    assert "k-means, k = 3 → CL\n" in capsys.readouterr().out
    replay((in_tmp / "made.py").read_text(encoding="utf-8"), in_tmp, "a.shp", "b.gpkg", "elsewhere/v.csv")
    assert geomatch.read("b.gpkg").equals(geomatch.read("a.gpkg"))
    assert geomatch.read("b.gpkg").CL.count() == (grid.u > 1).sum()


def test_no_text_of_a_document_becomes_code_in_its_script(grid, tmp_path):
    from geomatch.document.history import Entry
    from geomatch.steps.opening import Unrecorded

    evil = "x\nraise SystemExit('ran')\r'''\\"
    document = done(snapshot(grid), "style", indicator="CLa", names={"1": evil})
    grid.to_file(tmp_path / "a.geojson")
    replay(
        script([*document.state.history, Entry(Unrecorded(evil), evil)]),
        tmp_path,
        tmp_path / "a.geojson",
        tmp_path / "b.gpkg",
    )
    again = snapshot(tmp_path / "b.gpkg")
    assert again.style(again.find("CLa")).names == {"1": evil}


def test_work_on_exported_rows_is_replayed_from_the_whole_source(grid, tmp_path):
    grid.to_file(source := tmp_path / "source.geojson")
    first = done(snapshot(source), "cluster", method="schc", variables="u,v", k=3)
    write(done(first, "subset", where="v < 4"), tmp_path / "part.gpkg", rows=np.arange(36) % 6 < 4)
    part = geomatch.open(tmp_path / "part.gpkg").cluster("schc", "u,pop", 2).subset().derive("r", "rank(u)")
    replay(part.script(), tmp_path, source, tmp_path / "new.gpkg")
    again, columns = geomatch.read(tmp_path / "new.gpkg"), ["code", "CL", "CL_2", "r"]
    assert len(again) == 24 and again[columns].equals(part.frame[columns])


def test_the_script_of_a_sample_needs_only_the_saved_document(tmp_path):
    document = geomatch.open(sample="ceara").derive("x", "CLkm * 2 + CLhc").cluster("schc", "x", 4)
    document.save(tmp_path / "a.gpkg")
    replay(geomatch.open(tmp_path / "a.gpkg").script(), tmp_path, tmp_path / "a.gpkg", tmp_path / "b.gpkg")
    assert geomatch.read(tmp_path / "b.gpkg").CL.equals(document.frame.CL)
    assert geomatch.neighbours(tmp_path / "b.gpkg").equals(geomatch.neighbours(sample="ceara"))


def test_a_series_that_was_joined_on_its_index_is_marked_as_not_replayable(grid):
    document = geomatch.open(grid).join((grid.u > 2).rename("CLs")).cluster("schc", "u,v", 2)
    assert document.history.replayable.tolist() == [True, False, True]
    assert "files" not in document.script()


@pytest.mark.parametrize("source", ["a.csv", "a.gpkg"])
def test_points_from_a_table_are_replayed_from_it_or_from_the_saved_document(grid, in_tmp, source):
    grid[["u", "v", "pop"]].to_csv("a.csv", sep=";", index=False)
    document = geomatch.open("a.csv", separator=";", points="u,v", crs="EPSG:27700").cluster("schc", "pop", 3)
    document.save("a.gpkg")
    replay(document.script(), in_tmp, source, "b.gpkg")
    assert geomatch.read("b.gpkg").equals(geomatch.read("a.gpkg"))


def test_a_name_that_a_lost_variable_forced_is_the_same_in_the_script(grid, in_tmp):
    grid.to_file("a.geojson")
    grid[["code"]].assign(CLs=grid.CLc).to_csv("more.csv", index=False)
    document = geomatch.open("a.geojson").join((grid.u > 2).rename("CLs"))
    document.join("more.csv", on="code", indicators="CLs_more").match("CLs_more", "CLa", 1)
    (in_tmp / "more.csv").rename("moved.csv")
    replay(document.script(), in_tmp, "a.geojson", "b.gpkg", "moved.csv")
    columns = ["CLs_more", "CL_COM"]
    assert geomatch.read("b.gpkg")[columns].equals(document.frame[columns])


def test_the_names_of_several_runs_that_lost_variables_forced_are_the_same_in_the_script(grid, in_tmp):
    grid.to_file("a.geojson")
    document = geomatch.open("a.geojson").join(grid.u.rename("w")).cluster("schc", "w", [2, 3])
    document.cluster("schc", "v", [2, 3])
    columns = document.indicators[-2:]
    replay(document.match(*columns, 1).script(), in_tmp, "a.geojson", "b.gpkg")
    assert geomatch.read("b.gpkg")[[*columns, "CL_COM"]].equals(document.frame[[*columns, "CL_COM"]])
