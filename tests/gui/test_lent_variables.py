"""A geography that is also an indicator takes the variables of the clustering beside it, in every view."""

import pytest
from sklearn.metrics import silhouette_samples

import geomatch


@pytest.fixture
def towns(ui, grid):
    frame = grid[["u", "v", "geometry"]].assign(town=["Ash", "Elm", "Fir", "Oak", "Pine", "Yew"] * 6)
    document = geomatch.open(frame).geographies("town").cluster("kmeans", "u", 2, name="OnU")
    document.choose_indicators(["OnU", "town"]).save("towns.gpkg")
    ui.open("towns.gpkg")
    return frame


def test_silhouettes_and_their_variable_and_figure(ui, towns):
    view = ui.view("silhouettes")
    ui.choose(view.subject.choice, "town")
    assert view.subject.basis.text() == "On the variables of OnU: u, as z-scores."
    ui.click(view.saver)
    ui.press("Save")
    expected = silhouette_samples(towns[["u"]], towns.town)
    assert ui.document.numbers(ui.document.find("SIL")) == pytest.approx(expected, abs=1e-6)
    assert view.chart_specs()[0].recipe == ui.document.recipe(ui.document.find("OnU"))
    assert ui.document.column(ui.document.find("town")).recipe is None


def test_profiles_and_their_names_and_figure(ui, towns):
    view = ui.view("profiles")
    ui.choose(view.subject.choice, "town")
    assert view.chart.isVisible()
    assert view.chart_specs()[0].variables == (ui.document.find("u"),)
    ui.click(view.namer)
    assert ui.document.state.history[-1].step.variables == (ui.document.find("u"),)
