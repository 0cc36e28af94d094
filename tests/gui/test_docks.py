from threading import Event

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel
from sklearn.metrics import silhouette_samples

import geomatch
from geomatch.analysis import scoring
from geomatch.gui.actions import clustering
from geomatch.gui.widgets import Choice
from geomatch.stats import validity
from tests.gui.driver import CTRL, SHIFT, Key
from tests.support import ODD_TEXTS, grid_frame, odd_frame


def pick(view, text):
    next(action for action in view.menu.actions() if action.text().startswith(text)).trigger()


def cell(table, row, column=0):
    return table.visualRect(table.model().index(row, column)).center()


def test_agreement_is_copied_saved_weighted_and_extended(squares, grid):
    view = squares.view("agreement")
    pick(view, "Copy Numbers")
    squares.settle()
    assert squares.app.clipboard().text().splitlines()[1].startswith('"CLa"\t"CLb"\t')
    squares.choose(squares.menu("weight_by").findChild(Choice), "pop")
    squares.press("OK")
    assert view.matrices[0].title.text() == "ARI, weighted by pop"
    pick(view, "Save Numbers")
    squares.give_path("a.csv")
    expected = geomatch.compare(grid, weight_by="pop")["ari"].loc["CLa", "CLc"]
    assert pd.read_csv("a.csv")["ARI, weighted by pop"][1] == pytest.approx(expected)
    squares.choose(view.indices, "homogeneity,completeness")
    assert view.matrices[1].title.text().startswith("Completeness")


def test_the_cross_table_selects_follows_and_makes_a_match_map(ceara):
    view = ceara.view("crosstab")
    for tip, count in [("CLskat 2 and CLkm 3:", 11), ("CLkm 1 (31)", 31), ("CLskat 2 (41)", 41)]:
        ceara.click(view.chart.viewport(), ceara.spot(view.chart, tip))
        assert len(ceara.selected) == view.chart.selected_counts()[0].sum() == count
    ceara.click(view.match)
    assert ceara.legend(2)[-1] == "unmatched (143)"


def test_fit_shrinks_a_large_cross_table_and_takes_its_scroll_bars_away(ui):
    grid_frame(20).assign(CLa=np.arange(400) % 60, CLb=np.arange(400) % 59).to_file("many.gpkg")
    ui.open("many.gpkg")
    view = ui.view("crosstab")
    bars = view.chart.horizontalScrollBar(), view.chart.verticalScrollBar()
    assert all(bar.isVisible() for bar in bars)
    ui.press("Fit", view)
    assert not any(bar.isVisible() for bar in bars)


def test_ribbons_select_and_a_range_of_k_flows(squares):
    squares.make_clusters(["schc"], ["u", "v"], k=(2, 4))
    chart = squares.view("flow").chart
    squares.click(chart.viewport(), squares.spot(chart, "CL_schc_k3 1 → CL_schc_k4"))
    labels = [np.array(squares.values(f"CL_schc_k{k}"))[squares.selected] for k in (3, 4)]
    assert set(labels[0]) == {1} and len(set(labels[1])) == 1
    assert chart.selected_counts()[1][:-1].max() == len(squares.selected)


def test_a_new_clustering_joins_the_maps_and_the_dock_and_shows_its_fit(squares, grid):
    squares.make_clusters(["skater", "maxp"], ["u", "v"], k=3, floor="9")
    expected = geomatch.cluster(grid, "skater", "u,v", 3, floor=9)
    assert squares.values("CL_skater_k3") == expected.CL.tolist()
    assert (
        [panel.chooser.currentText() for panel in squares.maps[2:]]
        == squares.view("agreement").found.names[3:]
        == ["CL_skater_k3", "CL_maxp"]
    )
    squares.choose(squares.view("profiles").subject.choice, "CL_skater_k3")
    assert f"BSS/TSS {expected.attrs['runs'][0]['bss_tss']:.3f}" in squares.view("profiles").summary.text()
    assert "SKATER, k = 3. On u, v" in squares.maps[2].title.toolTip()


def test_a_dialog_starts_from_the_last_run_of_its_document_and_of_no_other(squares):
    squares.make_clusters(["skater"], ["u", "v"], k=3, floor="9")
    dialog = squares.menu("cluster")
    assert dialog.steps()[0].keywords(squares.document.name) == squares.document.state.history[-1].step.keywords(
        squares.document.name
    ) | {"name": "CL_skater_k3_2"}
    squares.press("Cancel")
    squares.menu("sample_georgia")
    squares.press("Discard")
    dialog = squares.menu("cluster")
    assert (dialog.method.value, dialog.variables.value, dialog.k.value) == (["kmeans"], [], (5,))


def test_a_refused_run_comes_back_with_its_reason(squares):
    assert "k = 99 is impossible" in squares.make_clusters(["kmeans"], ["u"], k=99).error.text()
    assert not squares.variables


def test_validity_shows_all_indicators_and_a_row_selects_its_cluster(ceara):
    view = ceara.view("validity")
    assert not view.overall.horizontalScrollBar().maximum()
    ceara.click(view.overall.viewport(), ceara.spot(view.overall, "Join count ratio of CLskat: 0.794"))
    ceara.click(view.clusters.viewport(), cell(view.clusters, 1))
    assert len(ceara.selected) == view.clusters.texts.selected[1] == 41


def test_weights_show_components_and_select_neighbours(ui, grid):
    grid.drop(index=range(1, 36, 6)).to_file("split.gpkg")
    ui.open("split.gpkg")
    dialog = ui.menu("weights")
    ui.choose(dialog.kind, "rook")
    assert dialog.facts.text() == "86 links, 2 components, 0 islands"
    ui.press("Select Smaller")
    ui.press("OK")
    assert ui.selected == list(range(0, 30, 5))
    ui.click(ui.maps[0].canvas, ui.at(3.5, 0.5))
    ui.menu("neighbours")
    assert ui.selected == [1, 2, 3, 7]


def judge_on(ui, *names):
    ui.tick(ui.menu("judge_on").ticks, *names)
    ui.press("OK")


def test_profiles_select_and_map_a_variable(squares):
    judge_on(squares, "u", "v")
    chart = squares.view("profiles").chart
    squares.click(chart.viewport(), squares.spot(chart, "CLa 2"))
    squares.click(chart.viewport(), squares.spot(chart, "v\n"))
    assert (len(squares.selected), squares.maps[2].title.text()) == (18, "v")


def test_the_silhouette_plot_selects_maps_and_saves(squares, grid):
    judge_on(squares, "u", "v")
    view = squares.view("silhouettes")
    squares.choose(view.subject.choice, "CLc")
    expected = silhouette_samples((grid[["u", "v"]] / grid[["u", "v"]].std()), grid.CLc)
    squares.click(view.negative)
    assert squares.selected == np.flatnonzero(expected < 0).tolist()
    pitch = (view.chart.drawing.height - 26) / 36
    squares.drag(view.chart.viewport(), [QPoint(200, 6), QPoint(200, int(4 + 2.5 * pitch))])
    assert set(squares.selected) == set(pd.Series(expected)[grid.CLc == 1].nlargest(3).index)
    squares.click(view.mapper)
    assert squares.maps[2].title.text() == f"Silhouette of CLc: mean {expected.mean():.3f}"
    squares.click(view.saver)
    squares.press("Save")
    assert squares.values("SIL") == pytest.approx(expected)


def test_an_estimate_shows_during_a_long_run_and_stays_after_cancel(squares, monkeypatch):
    exact, started = validity.score_silhouettes, Event()

    def slow(x, partition, scores, sample, precomputed, progress):
        while sample is None:
            started.set()
            progress.update(0.5, "Computing silhouettes")
            progress.stop.wait(0.01)
        exact(x, partition, scores, sample, precomputed, progress)

    monkeypatch.setattr(scoring, "score_silhouettes", slow)
    monkeypatch.setattr(scoring, "first_sample", lambda *_: 12)
    judge_on(squares, "u")
    view = squares.kind("silhouettes").reveal(squares.window)
    squares.wait(lambda: started.is_set() and squares.window.status.cancel.isVisible())
    squares.click(squares.window.status.cancel)
    squares.wait(lambda: squares.window.jobs.idle)
    assert "±" in view.title.text() and "estimate" in view.title.text()
    assert not view.saver.isEnabled()


def test_a_new_sweep_stops_the_exact_silhouettes_of_the_last(squares, monkeypatch):
    exact, stops = clustering.prepare, []

    def first_never_ends(document, step, progress):
        stops.append(progress.stop)
        if len(stops) == 1:
            progress.stop.wait(60)
        return exact(document, step, progress)

    monkeypatch.setattr(clustering, "prepare", first_never_ends)
    monkeypatch.setattr("geomatch.gui.dialogs.cluster.sample_size", lambda *_: 12)
    for last in (3, 4):
        dialog = squares.start("sweep")
        dialog.variables.value = squares.document.find_all("u,v")
        dialog.k.last.setValue(last)
        dialog.ok.click()
        squares.wait(lambda last=last: len(stops) == last - 2)
    assert [stop.is_set() for stop in stops] == [True, False]
    squares.settle()
    sweeps = squares.document.state.history[-2:]
    assert [bool(entry.outcome.series[0].points[0].errors) for entry in sweeps] == [True, False]
    assert squares.view("sweep").title.text() == "k-means, 2 to 4 clusters"


def test_a_point_of_a_sweep_adds_its_fuzzy_clustering(squares):
    squares.make_clusters(["fcm"], ["u", "v"], "sweep", k=(2, 4), fuzzifier="1.5, 2")
    chart = squares.view("sweep").chart
    squares.click(chart.viewport(), squares.spot(chart, "3 clusters, m = 1.5: PC"))
    assert squares.document.column(squares.document.find("CL_fcm_k3")).memberships.fuzzifier == 1.5
    plain = squares.maps[2].canvas.frame.pixels.copy()
    squares.menu("faded")
    assert (squares.maps[2].canvas.frame.pixels != plain).any()
    squares.key(squares.menu("membership_map"), Key.Key_Return)
    assert squares.maps[3].title.text() == "Membership CL_fcm_k3_u1"


def test_memberships_made_elsewhere_are_declared(ui, grid):
    grid.assign(p=0.3, q=[0.7] * 35 + [0.2], r=0.699).to_file("a.gpkg")
    ui.open("a.gpkg")
    dialog = ui.menu("memberships")
    ui.tick(dialog.ticks, "p", "q")
    assert "Row 36 does not sum to 1" in ui.press("OK").error.text()
    ui.tick(dialog.ticks, "q", "r")
    ui.press("OK")
    assert ui.legend(2) == ["2 (36)"]


def test_the_table_sorts_selects_finds_and_copies(squares, grid):
    view = squares.view("table")
    header, column = view.rows.horizontalHeader(), view.model.names.index("pop")
    for _ in range(2):
        squares.click(header.viewport(), (header.sectionViewportPosition(column) + 15, 8))
    order = grid.sort_values("pop", ascending=False, kind="stable").index.tolist()
    squares.click(view.rows.viewport(), cell(view.rows, 0))
    squares.click(view.rows.viewport(), cell(view.rows, 2), SHIFT)
    squares.click(view.rows.viewport(), cell(view.rows, 1), CTRL)
    assert squares.selected == sorted([order[0], order[2]])
    squares.keys("Ctrl+F")
    squares.type(view.finder, "place 17")
    squares.key(view.finder, Key.Key_Return)
    squares.press("Selected first", view)
    assert view.model.text(0, 1) == "Place 17"
    squares.press("Copy", view)
    assert squares.app.clipboard().text().splitlines()[1].startswith('1018\t"Place 17"')
    dialog = squares.press("Select by Value", view)
    squares.choose(dialog.findChildren(Choice)[1], ">")
    squares.type(dialog.form.itemAt(2, dialog.form.ItemRole.FieldRole).widget(), "1034")
    squares.press("Select")
    assert squares.selected == [34, 35]


def test_new_variables_show_their_record_and_are_renamed_and_deleted(squares):
    squares.make_clusters(["kmeans"], ["u"], k=2)
    dialog = squares.menu("variables")
    squares.type_cell(squares.variables[-1], "Name", "Mine")
    assert "k-means, k = 2. On u, as z-scores." in dialog.remark.text()
    squares.press("OK")
    assert squares.maps[2].chooser.currentText() == "Mine"
    squares.delete_last()
    assert (len(squares.maps), squares.variables) == (2, [])
    squares.menu("undo")
    assert squares.maps[2].chooser.currentText() == "Mine"


def test_users_text_stays_text_in_every_view(ui):
    odd_frame().assign(name=lambda frame: "<i>" + frame.name).to_file("odd.gpkg")
    ui.open("odd.gpkg")
    ui.press("Variables", ui.view("agreement"))
    ui.tick_role("Indicator", *ODD_TEXTS)
    judge_on(ui, "u")
    for name in ("crosstab", "flow", "profiles", "validity", "silhouettes", "table"):
        assert ui.view(name).body.isVisible()
    assert {text.rpartition(" ")[0] for text in ui.legend(0)} == set(ODD_TEXTS)
    assert ui.tooltip(ui.maps[0].canvas, ui.at(0.5, 0.5)).splitlines()[:2] == ["<i>Place 0", "<b>x</b>: <b>x</b>"]
    shown = [label for label in ui.window.findChildren(QLabel) if "<b>x</b>" in label.text()]
    assert shown and all(label.textFormat() == Qt.TextFormat.PlainText for label in shown)
