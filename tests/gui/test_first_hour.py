"""What a newcomer meets in the tutorial: nothing moves unasked or is out of sight, and each thing is said once."""

import re

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel
from shapely.affinity import translate

import geomatch
from geomatch.gui.manual import Manual
from geomatch.maps.themes import quantiles
from geomatch.render.charts.validity import blocks
from tests.support import grid_frame


def texts_in_sight(widget):
    return [label.text() for label in widget.findChildren(QLabel) if label.isVisible()]


def test_ticking_a_row_that_is_cut_off_does_not_scroll_the_list(ui, grid):
    grid.assign(**{f"x{i}": grid.u for i in range(40)}).to_file("wide.gpkg")
    ui.open("wide.gpkg")
    picker = ui.menu("cluster").variables
    room = picker.list.viewport().rect()
    last = next(item for item in picker.items() if not room.contains(picker.list.visualItemRect(item)))
    before = picker.list.visualItemRect(last)
    ui.click(picker.list.viewport(), (30, before.top() + 1))
    assert picker.value == [ui.document.find(last.text())]
    assert picker.list.visualItemRect(last) == before


def test_the_first_clustering_leaves_the_view_and_the_map_where_they_are(ui):
    ui.menu("sample_georgia")
    ui.view("history")
    before = ui.maps[0].canvas.geometry()
    ui.make_clusters(["hierarchical"], ["PctRural", "PctEld"], k=4)
    assert ui.mapped == ["CL_hierarchical_k4"]
    assert ui.in_front("history")
    assert ui.maps[0].canvas.geometry() == before


def test_a_saved_file_opens_on_the_view_that_it_was_left_with(squares):
    squares.menu("save")
    squares.give_path("work.gpkg")
    squares.view("validity")
    squares.open("squares.shp")
    assert squares.in_front("agreement")
    squares.view("history")
    squares.open("work.gpkg")
    assert squares.in_front("validity")
    squares.open("squares.shp")
    assert squares.in_front("agreement")


def test_a_note_of_a_run_is_said_once_and_kept_with_its_fit(ui, grid):
    grid.loc[0, "geometry"] = translate(grid.geometry[0], -1e4)
    grid.to_file("island.gpkg")
    ui.open("island.gpkg")
    view = ui.view("profiles")
    ui.make_clusters(["schc"], ["u", "v"], k=3)
    assert [text for text in texts_in_sight(ui.window) if "components" in text] == [ui.window.notice.text.text()]
    ui.choose(view.kind, "Sizes and fit")
    assert "2 disconnected components" in view.note.text()


@pytest.mark.parametrize(("other_k", "has_best"), [(3, True), (5, False)])
def test_a_measure_that_follows_k_has_a_best_only_at_one_k(ui, grid, other_k, has_best):
    grid[["u", "v", "pop", "geometry"]].to_file("plain.gpkg")
    ui.open("plain.gpkg")
    ui.make_clusters(["schc"], ["pop"], k=3)
    ui.make_clusters(["hierarchical"], ["pop"], k=other_k)
    view = ui.view("validity")
    fit, on_map = blocks(view.results, brief=True)
    assert fit.best("sil")
    for block, key in ((fit, "bss_tss"), (on_map, "parts"), (on_map, "join_count_ratio")):
        assert bool(block.best(key)) == has_best
    assert ("no best: BSS/TSS, Parts" in view.note.text()) != has_best


def test_agreement_names_the_population_in_the_place_of_its_offer(squares):
    view = squares.view("agreement")
    before = [matrix.geometry() for matrix in view.matrices]
    squares.click(view.population_offer)
    assert "Chance allows for population (pop)." in texts_in_sight(view)
    assert [matrix.geometry() for matrix in view.matrices] == before
    squares.menu("undo")
    assert not view.population.isVisible()


def test_the_search_leads_with_the_command_that_fills_a_view(squares):
    squares.make_clusters(["hierarchical"], ["u"], k=3)
    dialog = squares.keys("Ctrl+P")
    squares.type(dialog.field, "robustness")
    assert [action.title for action in dialog.found[:2]] == ["Robustness…", "Robustness"]


def test_chance_says_that_districts_are_cut_and_patches_regrown(ui):
    frame = grid_frame(8)
    across = np.arange(64) % 8
    down = np.arange(64) // 8
    people = np.where(across < 2, 300, 100) * np.where(down < 2, 3, 1)
    frame[["geometry"]].assign(CLa=1 + (across < 2), CLb=1 + (down < 2), pop=people).to_file("districts.gpkg")
    ui.open("districts.gpkg")
    view = ui.view("chance")
    assert "regrown" in view.how.text()
    ui.click(view.population)
    assert "cut at random into districts" in view.how.text()


@pytest.mark.parametrize("width", [1000, 820])
def test_the_manual_is_no_wider_than_its_page(ui, width):
    manual = Manual(ui.window)
    manual.resize(width, 700)
    manual.show()
    titles = [manual.contents.item(row).text() for row in range(manual.contents.count())]
    for title in ("Tutorial", "Python"):
        manual.contents.setCurrentRow(titles.index(title))
        ui.settle()
        assert manual.page.document().size().width() <= manual.page.viewport().width()
        assert not manual.page.horizontalScrollBar().isVisible()
    manual.close()


def test_the_rounded_limits_of_a_legend_have_equally_many_digits():
    values = np.array([0.150512, 0.267998, 0.268113, 0.319961, 0.320012, 0.353604])
    theme = quantiles("Stability", values, classes=3)
    assert theme.texts == ["0.15051 to 0.26800", "0.26811 to 0.31996", "0.32001 to 0.35360"]
    assert quantiles("Exact", np.array([2.5, 10, 12.25, 1500]), classes=2).texts == ["2.5 to 10", "12.25 to 1,500"]


def test_both_counts_of_hot_spots_are_in_sight_under_a_long_label(ui, grid):
    document = geomatch.open(grid).label({"u": "Years of potential life lost before 75, per 100,000 people"})
    document.hotspots("u").save("spots.gpkg")
    ui.open("spots.gpkg")
    table = ui.view("hotspots").table
    header = table.horizontalHeader()
    assert header.length() <= table.viewport().width()
    headings = [table.texts.headerData(column, header.orientation()) for column in range(2)]
    assert [re.fullmatch(r"(?s)Years of.*\n(.*)", heading)[1] for heading in headings] == ["FDR", "0.05"]


def test_the_variables_sheet_has_room_for_a_long_name(ui, grid):
    name = "CL_hierarchical_k12_nested"
    grid.rename(columns={"CLa": name}).to_file("long.gpkg")
    ui.open("long.gpkg")
    sheet = ui.menu("variables").grid
    assert sheet.columnWidth(0) > sheet.fontMetrics().horizontalAdvance(name)
