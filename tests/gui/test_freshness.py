"""No view or map goes stale, and a change that does not concern one leaves it in peace."""

import shutil
import time
from threading import Event

import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

import geomatch
from geomatch.analysis import chance, scoring
from geomatch.maps.robustness import RobustnessMap
from geomatch.stats import agreement
from geomatch.steps.geographies import MarkGeographies
from geomatch.steps.rename import Rename
from geomatch.steps.renumber import Renumber
from tests.gui.afresh import check_all
from tests.support import grid_frame


@pytest.fixture(scope="module")
def typology_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("typology") / "t.gpkg"
    document = geomatch.open(grid_frame()).cluster("kmeans", ["u", "v"], k=4, name="T").robustness("T", runs=20)
    document.sweep("kmeans", ["u", "v"], k=[2, 3]).choose_outcomes(["pop"]).save(path)
    return path


@pytest.fixture
def typology(ui, typology_file):
    shutil.copy(typology_file, "t.gpkg")
    ui.open("t.gpkg")
    return ui


def rename(ui, old, new):
    ui.window.session.apply(Rename(ui.document.find(old), new))


def pick(view, text):
    next(action for action in view.menu.actions() if action.text().startswith(text)).trigger()


def test_a_geography_leaves_the_closest_and_farthest_pair(typology):
    ui, view = typology, typology.view("agreement")
    last = ui.document.state.indicators[-1]
    assert ui.document.name(last) in view.matrices[0].summary.text().split()
    ui.window.session.apply(MarkGeographies((last,), compare=True))
    ui.settle()
    assert ui.document.name(last) not in view.matrices[0].summary.text().split()


def test_a_robustness_map_follows_the_name_of_its_clustering(typology):
    ui = typology
    ui.window.session.show_map(RobustnessMap(ui.document.variables[-1]), 0)
    ui.settle()
    rename(ui, "T", "Types")
    ui.settle()
    assert ui.maps[0].title.text() == "Robustness of Types"


def test_the_notes_of_a_step_go_when_it_is_undone(typology):
    ui = typology
    ui.window.session.apply(Renumber(*ui.document.find_all("T,CLa")))
    assert ui.window.notice.isVisible()
    ui.menu("undo")
    assert not ui.window.notice.isVisible()


def test_every_view_follows_a_renaming(typology):
    ui, name = typology, "T"
    ui.choose(ui.maps[0].chooser, "T")
    for kind in ui.window.panes.kinds:
        ui.window.panes.reveal(kind)
        ui.settle()
        rename(ui, name, name := f"{name}x")
        ui.settle()
        check_all(ui, forget=False)


def test_a_change_elsewhere_resets_nothing(typology):
    ui, history = typology, typology.view("history")
    themes = [panel.legend.theme for panel in ui.maps]
    history.list.setCurrentRow(0)
    ui.window.session.workspace.activate(1 - min(ui.document.state.active, 1))
    ui.settle()
    assert history.list.currentRow() == 0
    view = ui.view("crosstab")
    ui.click(view.chart.viewport(), ui.spot(view.chart, "CLa 1"))
    text = view.match.text()
    rename(ui, ui.variables[-1], "Other")
    ui.settle()
    assert view.match.isEnabled() and view.match.text() == text
    assert all(panel.legend.theme is theme for panel, theme in zip(ui.maps, themes, strict=True))


@pytest.fixture(params=["silhouettes", "agreement"])
def long_job(request, typology, monkeypatch):
    """A view whose exact values take until `go` is set. `starts` counts how often they were begun."""
    ui, go, starts = typology, Event(), []
    module, name = (scoring, "score_silhouettes") if request.param == "silhouettes" else (chance, "pair_levels")
    real = getattr(module, name)

    def slow(*arguments):
        if module is chance or arguments[3] is None:
            starts.append(arguments)
            while not go.wait(0.01):
                arguments[-1].update(0.5, "Working")
        return real(*arguments)

    ui.view("history")
    ui.window.session.workspace.activate(0)
    ui.choose(ui.maps[0].chooser, "T")
    ui.choose(ui.maps[1].chooser, "CLa")
    ui.window.session.workspace.activate(0)
    ui.document.memos.results = type(ui.document.memos.results)(10**8)
    monkeypatch.setattr(module, name, slow)
    monkeypatch.setattr(scoring, "sample_size", lambda rows, waiting: 20 if waiting else None)
    ui.patient = False
    view = ui.window.panes.reveal(ui.kind(request.param))
    ui.wait(lambda: any(job.text == "Working" for job in ui.window.jobs.running))
    yield ui, view, go, starts
    go.set()


def test_a_long_job_goes_on_through_a_renaming(long_job):
    ui, view, go, starts = long_job
    for old, new in (("T", "A"), ("A", "B"), ("B", "Types")):
        rename(ui, old, new)
    until = time.monotonic() + 1.5
    ui.wait(lambda: time.monotonic() > until)
    ui.wait(lambda: any("Types" in label.text() for label in view.findChildren(QLabel)))
    assert len(starts) == 1 and view.body.isVisible()
    go.set()
    ui.patient = True
    ui.settle()
    check_all(ui, forget=False)


def test_a_cancelled_job_stays_cancelled_through_a_renaming(long_job):
    ui, view, _, starts = long_job
    ui.window.jobs.cancel()
    rename(ui, "T", "Types")
    ui.wait(lambda: not ui.window.jobs.running, 20)
    assert len(starts) == 1 and view.body.isVisible()


def test_the_agreement_view_offers_a_new_index(ui, grid, monkeypatch):
    monkeypatch.setitem(agreement.INDICES, "cells", agreement.Index("Cells", "", lambda t: len(t.size) / 100, "cells"))
    grid.to_file("squares.shp")
    ui.open("squares.shp")
    view = ui.view("agreement")
    ui.choose(view.indices, "Cells")
    assert view.found.matrices["cells"][0, 1] == 0.06


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("agreement", lambda **table: geomatch.compare("t.gpkg", chance=True, **table)),
        ("crosstab", lambda **table: geomatch.crosstab("t.gpkg", "T", "CLa", **table)),
        ("profiles", lambda **table: geomatch.profile("t.gpkg", "T", **table)),
        ("history", lambda **table: geomatch.history("t.gpkg", **table)),
    ],
)
def test_a_view_saves_the_tables_of_its_verb(typology, name, verb):
    ui = typology
    ui.choose(ui.maps[0].chooser, "T")
    ui.choose(ui.maps[1].chooser, "CLa")
    ui.window.session.workspace.activate(0)
    pick(ui.view(name), "Save Numbers")
    ui.give_path("view.xlsx")
    verb(table="verb.xlsx")
    saved, wanted = (pd.read_excel(path, sheet_name=None, engine="calamine") for path in ("view.xlsx", "verb.xlsx"))
    assert saved
    for sheet, table in saved.items():
        pd.testing.assert_frame_equal(table, wanted[sheet])
