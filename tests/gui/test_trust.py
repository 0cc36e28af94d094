import time

import numpy as np

from geomatch.gui.views import agreement
from geomatch.maps.boundary import BoundaryMap
from geomatch.maps.robustness import LastingBordersMap, RobustnessMap


def test_chance_levels_follow_the_indices_with_the_mapped_pair_first(ui, monkeypatch):
    drawn, present = [], agreement.AgreementView.present

    def counting(view, result):
        drawn.append(len(result.comparison.chances.pairs))
        present(view, result)

    monkeypatch.setattr(agreement.AgreementView, "present", counting)
    ui.menu("sample_ceara")
    view = ui.view("agreement")
    assert drawn == [0, 1, 28]
    assert view.line.text().startswith("CLskat and CLkm\nARI 0.")
    assert "; chance gives 0.0" in view.line.text()
    assert "Hatched pairs (4) are not distinguishable from chance" in view.matrices[0].reading.text()

    chart = view.matrices[0].chart
    ui.click(chart.viewport(), ui.spot(chart, "CLschc and CLred"))
    assert "CLschc and CLred\nARI 0.910; chance gives 0.1" in view.line.text()
    assert drawn[3:] == [28]
    ui.press("See Chance", view)
    assert ui.in_front("chance")
    chance = ui.view("chance")
    assert chance.title.text() == "ARI of CLschc and CLred"
    assert "beyond chance, p = 0.005" in chance.note.text()
    assert len({picture.pixels.tobytes() for row in chance.gallery.rows for picture in row}) == 8


def test_robustness_from_its_dialog_to_its_maps(squares):
    ui = squares
    dialog = ui.menu("robustness")
    ui.press("Run")
    assert "no settings to rerun" in dialog.error.text()
    dialog.reject()

    ui.make_clusters(["schc"], ["u", "v"], k=4)
    ui.type(ui.menu("robustness").runs, "8")
    ui.press("Run")
    assert ui.in_front("robustness")
    view = ui.view("robustness")
    assert "rerun 8 times" in view.note.text()
    assert {spec.kind for spec in ui.document.state.maps} == {"clusters"}
    ui.press("Map Shapes", view)
    ui.press("Map Borders", view)
    assert [type(spec) for spec in ui.document.state.maps[-2:]] == [RobustnessMap, LastingBordersMap]
    assert ui.maps[-1].canvas.top is not None
    ui.click(view.chart.viewport(), ui.spot(view.chart, "Cluster 2"))
    assert ui.selected == np.flatnonzero(np.array(ui.values(ui.variables[0])) == 2).tolist()

    ui.menu("boundary_map")
    ui.press("OK")
    assert isinstance(ui.window.session.active, BoundaryMap)
    assert any(text.startswith("not on a border") for text in ui.legend(ui.document.state.active))
    for _ in range(4):
        ui.menu("undo")
    assert "None has been rerun yet" in ui.view("robustness").message.text()


def test_cancelling_the_chance_levels_leaves_the_indices(ui, monkeypatch):
    def endless(*arguments):
        while True:
            arguments[-1].update(0.5, "Drawing chance levels")
            time.sleep(0.001)

    monkeypatch.setattr("geomatch.analysis.chance.pair_levels", endless)
    ui.start("sample_ceara")
    ui.wait(lambda: any(job.text == "Drawing chance levels" for job in ui.window.jobs.running))
    ui.wait(ui.window.status.cancel.isVisible)
    ui.click(ui.window.status.cancel)
    ui.settle()
    view = ui.view("agreement")
    assert view.body.isVisible()
    assert view.line.text() == "CLskat and CLkm\nARI 0.062: not tested\nChance levels are missing. They were cancelled."
