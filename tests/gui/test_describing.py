import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF

import geomatch
from tests.gui.driver import Key


@pytest.fixture
def typology(ui, grid):
    geomatch.open(grid).cluster("kmeans", ["u", "v"], k=2, name="T").save("typology.gpkg")
    ui.open("typology.gpkg")
    return ui


def test_descriptions_select_and_become_names_in_one_step(typology):
    ui, view = typology, typology.view("profiles")
    ui.click(view.descriptions.viewport(), ui.spot(view.descriptions, "T 2"))
    assert ui.selected == np.flatnonzero(np.equal(ui.values("T"), 2)).tolist()
    ui.choose(view.kind, "boxes")
    assert "median" in ui.tooltip(view.chart.viewport(), QPoint(100, ui.spot(view.chart, "T 1").y()))
    ui.click(view.namer)
    wanted = geomatch.profile("typology.gpkg", "T").clusters.description
    assert list(ui.document.style(ui.document.find("T")).names.values()) == wanted.tolist()
    ui.menu("undo")
    assert not ui.document.style(ui.document.find("T")).names


def test_outcomes_are_chosen_scored_and_mapped_in_classes(typology):
    ui = typology
    ui.tick_role("Outcome", "pop")
    chart = ui.view("outcomes").chart
    shares = next(field.plain_values for field in chart.chart.tables()[0].fields if field.heading == "R²")
    assert shares == geomatch.profile("typology.gpkg", "T", outcomes="pop").outcomes.r2.tolist()
    ui.click(chart.viewport(), ui.spot(chart, "pop: R²"))
    assert ui.maps[-1].title.text() == "Mean pop by cluster of T"
    ui.menu("quantiles")
    ui.press("OK")
    ui.key(ui.menu("classes").focusWidget(), Key.Key_Down)
    ui.press("OK")
    assert len(ui.legend(-1)) == 4


def test_the_outcomes_picker_marks_what_a_clustering_was_made_from(typology):
    grid = typology.menu("variables").grid
    remarks = {name: grid.indexAt(typology.cell(name, "Outcome")).data() for name in typology.document.names}
    assert [name for name, remark in remarks.items() if remark == "used"] == ["u", "v"]


def test_the_scatter_plot_shares_the_maps_brush_and_colours(typology, grid):
    ui, view = typology, typology.view("scatter")
    assert view.plot.canvas.scatter.titles[0].startswith("PC1")
    ui.choose(view.axes[0], "u")
    ui.choose(view.axes[1], "pop")
    canvas, active = view.plot.canvas, ui.document.state.active

    def at(u, pop):
        x, y = (np.array([u, pop]) - canvas.scatter.low) / canvas.scatter.span
        return (QPointF(*canvas.camera.to_pixels(x, y)) / canvas.camera.ratio).toPoint()

    def colour_of(row):
        return canvas.grab().toImage().pixelColor(at(grid.u[row], grid["pop"][row])).name()

    bright = geomatch.colours("typology.gpkg", "T")[ui.values("T")].tolist()
    assert colour_of(0) == bright[0]
    ui.drag(canvas, [at(1.5, 100), at(3.5, 300), at(4.5, 400)])
    assert ui.selected == np.flatnonzero(grid.u.between(1.5, 4.5) & grid["pop"].between(100, 400)).tolist() != []
    assert ui.document.state.active == active
    ui.view("profiles")
    ui.menu("invert")
    ui.view("scatter")
    assert colour_of(0) == bright[0]
    ui.wheel(canvas, canvas.rect().center(), 3)
    assert canvas.box[0] > 0 and ui.document.state.viewports[0] is None


def test_renumbering_shows_the_changes_and_takes_the_clusterings_place(typology):
    dialog = typology.menu("renumber")
    typology.choose(dialog.fields["reference"].choice, "CLa")
    typology.press("Run")
    assert typology.mapped[-1] == "T_R"
    assert typology.in_front("result") and typology.view("result").table.texts.headings == ["T", "T_R"]


def test_the_figure_dialog_previews_and_saves_at_its_size(squares):
    ui, dialog = squares, squares.menu("figure_all")
    ui.wait(lambda: dialog.is_current)
    wide = dialog.preview.image.size()
    assert [dialog.panels.list.item(i).text() for i in range(2)] == ["Map: CLa", "Map: CLb"]
    ui.type(dialog.title, "Two maps")
    dialog.tabs.setCurrentIndex(1)
    ui.choose(dialog.preset, "One column, 85 mm")
    ui.wait(lambda: dialog.is_current)
    assert dialog.preview.image.width() < wide.width() and dialog.measures.text().startswith("85 × ")
    ui.press("Save")
    assert ui.give_path("maps.png") is None
    assert Image.open("maps.png").width == int(85 / 25.4 * 300)
    assert ui.menu("figure").preset.currentText() == "One column, 85 mm"


def test_the_scatter_plot_does_not_start_on_a_key(ui, grid):
    geomatch.open(grid).cluster("kmeans", ["u"], k=2, name="T").save("one.gpkg")
    ui.open("one.gpkg")
    assert "code" not in ui.view("scatter").plot.canvas.scatter.titles


def test_a_document_with_a_subset_opens_on_its_rows(ui, grid):
    geomatch.open(grid).subset("code < 1003").save("part.gpkg")
    ui.open("part.gpkg")
    assert all(ui.document.state.viewports) and not ui.window.isWindowModified()
    assert ui.window.banner.isVisible() and not ui.window.notice.isVisible()


def test_one_clustering_is_held_against_a_geography_that_is_not_compared(ui, grid):
    geomatch.open(grid.drop(columns="CLc")).geographies("CLb").save("zones.gpkg")
    ui.open("zones.gpkg")
    assert ui.view("crosstab").chart.chart.title == "CLa by CLb: counts"
    assert ui.menu("match").target.currentText() == "CLb"
