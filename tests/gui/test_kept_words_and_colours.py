"""The author's words, and the window's colours, outlast the window."""

import runpy
import sys
from pathlib import Path

import pytest

import geomatch
from geomatch.steps.foreword import Foreword, foreword_of


@pytest.mark.parametrize(("action", "publication"), [("report", "report"), ("share_page", "page")])
def test_typed_words_are_saved_with_the_document(ui, grid, in_tmp, action, publication):
    geomatch.save(grid, "a.gpkg")
    ui.open("a.gpkg")
    history = ui.document.state.history
    ui.menu(action)
    ui.press("Cancel")
    assert ui.document.state.history == history

    dialog = ui.menu(action)
    ui.type(dialog.title, "Ours")
    ui.type(dialog.text, "Read me")
    ui.press("Cancel")
    ui.menu("undo")
    assert foreword_of(ui.document.state.history, publication) == Foreword(publication)
    ui.menu("redo")
    ui.menu("save")
    ui.open("a.gpkg")
    dialog = ui.menu(action)
    assert (dialog.title.text(), dialog.text.toPlainText()) == ("Ours", "Read me")


@pytest.mark.parametrize("colours", ["palette", "reference"])
def test_the_script_draws_a_figure_in_colours_that_were_chosen_later(ui, grid, in_tmp, monkeypatch, colours):
    grid.to_file("grid.gpkg")
    document = geomatch.open("grid.gpkg").keep_figure("c.png", ["map CLa", "map CLb", "map CLc"], dpi=40)
    document.save("a.gpkg")
    for folder in ("before", "window", "script"):
        Path(folder).mkdir()
    geomatch.figures(document, folder="before")
    ui.open("a.gpkg")
    chosen = {"palette": "colour_blind", "reference": ui.document.find("CLc")}
    ui.window.session.workspace.change("Colours", **{colours: chosen[colours]})
    ui.menu("save")
    geomatch.figures("a.gpkg", folder="window")
    ui.menu("script")
    ui.give_path("again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "grid.gpkg", "script/new.gpkg"])
    runpy.run_path("again.py")
    assert Path("script/c.png").read_bytes() == Path("window/c.png").read_bytes() != Path("before/c.png").read_bytes()
