"""A typology over time in the window: choosing its variables, reading who changed, and changing its rows."""

import numpy as np
import pytest

import geomatch
from geomatch.maps.colours import colours
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.drawing import Room, Text
from geomatch.render.ink import LIGHT
from tests.support import grid_frame

NAMES = ["Growing suburbs", "Ageing rural", "Black Belt", "Distressed", "Urban and mobile"]


@pytest.fixture
def decades():
    frame = grid_frame()[["geometry"]]
    frame["id"] = np.arange(36)
    frame["kind60"] = frame["kind70"] = np.repeat([0.0, 10, 20, 30, 40], [10, 8, 7, 6, 5])
    frame["rare60"] = frame["rare70"] = 2.0 ** np.random.default_rng(0).permutation(36)
    frame["flat"] = 1.0
    return frame


def test_variables_over_time_have_histograms_and_remarks(ui, decades):
    decades.to_file("decades.gpkg")
    ui.open("decades.gpkg")
    dialog = ui.fill_run(["kmeans"], ["rare60"], k=2)
    ui.click(dialog.over_time)
    ui.settle()
    rows = dialog.families.list.itemDelegate()
    texts = [item.text() for item in dialog.families.items()]
    remarks = dict(zip(texts, rows.remarks, strict=True))
    assert (remarks["rare60, rare70"], remarks["flat"], remarks["kind60, kind70"]) == ("skewed", "constant", "")
    assert rows.glances[texts.index("kind60, kind70")].counts.sum() == 2 * 36
    assert dialog.families.advice.text().startswith("Heavily skewed: rare.")


def test_the_transition_table_of_five_named_types_fits_beside_the_maps(decades):
    typed = geomatch.open(decades).cluster("kmeans", "kind{t}", k=5, times=[60, 70], name="T")
    document = typed.style("T_60", names=dict(enumerate(NAMES, 1)))._source.document
    drawing = crosstab_chart(document, document.find("T_60"), document.find("T_70")).draw(Room(400, 400, LIGHT))
    assert drawing.width <= 400
    level = " ".join(mark.text for mark in drawing.marks if isinstance(mark, Text) and not mark.turned)
    assert all(name in level for name in NAMES)


def test_no_map_is_recoloured_by_a_change_or_its_undo(ui, decades):
    document = geomatch.open(decades).subset("id >= 0").cluster("kmeans", "kind{t}", k=5, times=[60, 70], name="T")
    document.save("types.gpkg")
    ui.open("types.gpkg")

    def colours_of_kinds():
        shown = ui.document
        tints = colours(shown, shown.find("T_70"))
        return [tints[int(ui.values("T_70")[row]) - 1] for row in (9, 10, 18, 25, 31)]

    before = colours_of_kinds()
    history = ui.view("history")
    history.list.setCurrentRow(1)
    ui.click(history.again)
    ui.type(ui.dialog.text, "id >= 3")
    ui.press("Change")
    assert ui.values("T_70")[10] == 1
    assert colours_of_kinds() == before
    ui.menu("undo")
    assert ui.values("T_70")[10] == 2
    assert colours_of_kinds() == before
