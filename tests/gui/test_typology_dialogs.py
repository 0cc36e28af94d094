"""Types over time, nested types, deriving on the way, and classifying, in the window."""

import numpy as np
import pytest

import geomatch
from geomatch.gui.dialogs.classify import ClassifyDialog
from geomatch.gui.dialogs.cluster import ClusterDialog
from tests.support import grid_frame


@pytest.fixture
def decades(ui):
    frame = grid_frame()[["geometry"]]
    for seed, name in enumerate(["a60", "a70", "a80", "b60", "b70"]):
        frame[name] = np.random.default_rng(seed).uniform(1, 9, len(frame))
    frame.to_file("decades.gpkg")
    ui.open("decades.gpkg")
    return frame


def test_the_dialog_finds_the_families_and_their_common_times(ui, decades):
    dialog = ui.fill_run(["kmeans"], ["a60"], k=3)
    ui.click(dialog.over_time)
    assert dialog.families.times.text() == "60, 70, 80"
    ui.tick(dialog.families, "b60, b70")
    assert dialog.families.times.text() == "60, 70"
    ui.press("Run")
    expected = geomatch.cluster(decades, variables="a{t},b{t}", times="60,70", k=3)
    assert list(ui.values("CL_kmeans_k3_70")) == list(expected.CL_70)
    step = ui.document.state.history[-1].step
    ClusterDialog.reopen(ui.window, ui.window.session, step)
    (again,) = ui.dialog.steps()
    assert again.recipe == step.recipe
    assert again.name == "CL_kmeans_k3_2"


def test_a_variable_is_derived_and_clusters_are_nested_without_leaving_the_dialog(ui, decades):
    ui.make_clusters(["kmeans"], ["a60"], k=2)
    dialog = ui.fill_run(["kmeans"], ["b60"], k=2)
    ui.press("Derive…")
    ui.type(ui.dialog.text, "log(a70)")
    ui.press("Add")
    assert list(map(ui.document.name, dialog.variables.value)) == ["b60", "log_a70"]
    ui.choose(dialog.within, "CL_kmeans_k2")
    ui.press("Run")
    assert [label[0] for label in ui.values("CL_kmeans_k2_nested")] == list(map(str, ui.values("CL_kmeans_k2")))


def test_another_year_is_classified(ui, decades):
    ui.make_clusters(["kmeans"], ["a60", "b60"], k=3)
    dialog = ui.menu("classify")
    ui.choose(dialog.stand_ins[0], "a70")
    ui.choose(dialog.stand_ins[1], "b70")
    ui.press("Classify")
    expected = geomatch.classify(geomatch.open(decades).cluster(variables="a60,b60", k=3), variables="a70,b70")
    assert list(ui.values("CL_kmeans_k3_NEW")) == list(expected)


def test_a_clustering_of_another_file_classifies_and_its_step_reopens(ui, decades):
    source = geomatch.open(decades[:20]).derive("la", "log(a60)").cluster(variables="la,b60", k=3, name="Type")
    source.save("source.gpkg")
    dialog = ui.menu("classify")
    assert not dialog.ok.isEnabled()
    ui.press("From Another File…")
    ui.give_path("source.gpkg")
    assert [choice.currentText() for choice in dialog.stand_ins] == ["Derive it again", "b60"]
    ui.press("Classify")
    assert list(ui.values("Type"))[:20] == list(source.frame.Type)
    step = ui.document.state.history[-1].step
    ClassifyDialog.reopen(ui.window, ui.window.session, step)
    assert ui.dialog.step().using == step.using
    assert ui.dialog.step().variables == step.variables
