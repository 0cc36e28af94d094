"""A figure of the maps shows the places that the window does."""

import numpy as np
import pytest

from geomatch.render import figures
from tests.gui.driver import Key
from tests.support import grid_frame


@pytest.mark.parametrize("crs", [32632, 4326])
def test_after_undoing_a_narrower_subset(ui, tmp_path, crs, monkeypatch):
    frame = grid_frame(20).set_crs(crs, allow_override=True)
    x, y = np.arange(400) % 20, np.arange(400) // 20
    frame[["geometry"]].assign(x=x, y=y, CL=1 + x // 2).to_file(tmp_path / "a.gpkg")
    ui.open(tmp_path / "a.gpkg")
    for expression in ("x < 10 and y < 8", "x > 4 and x < 7 and y < 8"):
        ui.type(ui.menu("subset_where").text, expression)
        ui.key(ui.dialog.text, Key.Key_Return)
    ui.menu("undo")
    canvas = ui.maps[0].canvas
    assert set(np.flatnonzero(ui.document.inside)) <= set(canvas.frame.raster.rows.ravel())

    made, figure_of = [], figures.figure_of
    monkeypatch.setattr(figures, "figure_of", lambda *given: made.append(figure_of(*given)) or made[-1])
    ui.menu("figure_all")
    ui.wait(lambda: made)
    ui.settle()
    axes = made[-1].axes[0]
    assert [text.get_text() for text in axes.texts if text.get_text().endswith(")")] == [
        f"{i} (16)" for i in range(1, 6)
    ]
