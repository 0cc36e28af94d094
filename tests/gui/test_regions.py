"""Constraints, compactness and redrawing, with the mouse and the keyboard."""

import geomatch
from tests.gui.driver import Key


def azp_fields(dialog):
    return next(form.fields for kind, form in dialog.forms.items() if kind.kind == "azp")


def test_the_dialog_takes_several_bounds_and_a_slider_and_shows_them_again(squares, grid):
    fields = azp_fields(squares.fill_run(["azp"], [], k=3, balance="10", floor="8"))
    squares.click(fields["floor"].more)
    second = fields["floor"].lines[1]
    squares.type(second.amount, "25%")
    squares.choose(second.column, "pop")
    squares.key(fields["compactness"].slider, Key.Key_End)
    assert squares.press("Run") is None
    expected = geomatch.cluster(grid, "azp", k=3, balance="10%", floor=[8, "pop=25%"], compactness=1)
    assert squares.values("CL_azp_k3_c100") == expected.CL.tolist()
    squares.choose(squares.view("profiles").kind, "sizes")
    for view in (squares.view("profiles").table, squares.view("validity").clusters):
        assert "Rows: from 11 to 13" in view.texts.headings
    fields = azp_fields(squares.menu("cluster"))
    assert [line.amount.text() for line in fields["floor"].lines] == ["8", "25"] and fields["compactness"].value == 1
    squares.type(fields["ceiling"].focusProxy(), "11")
    assert "impossible" in squares.press("Run").error.text()


def test_a_click_on_the_sweep_adds_that_clustering(squares, grid):
    dialog = squares.menu("sweep_compactness")
    squares.press("None")
    squares.tick(dialog.variables, "pop")
    squares.press("Run")
    assert squares.in_front("sweep")
    chart = squares.view("sweep").chart
    squares.click(chart.viewport(), squares.spot(chart, "Compactness 0.1"))
    assert squares.values("CL_azp_k5_c10") == geomatch.cluster(grid, "azp", "pop", 5, compactness=0.1).CL.tolist()

    assert "changed since" not in chart.chart.note
    squares.window.session.selection.apply((grid.u > 1).to_numpy())
    squares.keys("Ctrl+B")
    assert "changed since" in squares.view("sweep").chart.chart.note


def test_shapes_are_moved_and_clusters_merged_in_a_copy_step_by_step(squares, grid):
    def move(place, to):
        squares.click(squares.maps[0].canvas, squares.at(*squares.maps[0].canvas.shapes.centres[place]))
        squares.choose(squares.keys("M").focusWidget(), to)
        squares.press("OK")

    move(5, "1")
    move(0, "A new cluster")
    assert squares.variables == ["CLa_edit"] and not squares.selected
    assert squares.legend(2) == ["1 (18): +50.0%, in 2 parts", "2 (17): +41.7%", "3 (1): -91.7%"]
    squares.click(squares.maps[2].title)
    squares.choose(squares.menu("legend_sums").focusWidget(), "pop")
    squares.press("OK")
    assert squares.legend(2)[2].startswith(f"3 (1): {grid['pop'][0]}, -")
    squares.click_legend(2, 2)
    squares.tick(squares.menu("merge_clusters").focusWidget().parent(), "1")
    squares.press("OK")
    assert squares.values("CLa_edit")[:6] == [1, 1, 1, 2, 2, 1]
    for _ in range(3):
        squares.menu("undo")
    assert squares.values("CLa_edit")[:6] == [1, 1, 1, 2, 2, 1] and len(squares.legend(2)) == 2
    squares.menu("undo")
    assert not squares.variables and squares.values("CLa") == grid.CLa.tolist()
