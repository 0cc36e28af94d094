import geomatch
from tests.support import grid_frame


def test_one_click_has_the_chance_level_allow_for_a_population(ui, tmp_path):
    grid_frame(8).to_file(tmp_path / "a.gpkg")
    ui.open(tmp_path / "a.gpkg")
    view = ui.view("chance")
    assert "but not for population" in view.note.text()
    before = view.tables()[0].fields[0].values

    ui.press("Use pop as Population", view)
    assert "direction and population (pop)" in view.note.text()
    assert view.tables()[0].fields[0].values != before
    assert not view.population.isVisible()

    ui.menu("undo")
    assert view.tables()[0].fields[0].values == before
    assert view.population.isVisible()


def test_agreement_offers_the_population_too(ui, tmp_path):
    grid_frame(8).to_file(tmp_path / "a.gpkg")
    ui.open(tmp_path / "a.gpkg")
    view = ui.view("agreement")
    assert "but not for population" in view.found.chances.basis

    ui.press("Use pop as Population", view)
    assert "direction and population (pop)" in view.found.chances.basis
    assert not view.population_offer.isVisible()


def test_outcomes_offers_it_too(ui, tmp_path):
    geomatch.open(grid_frame(8)).choose_outcomes("u").save(tmp_path / "a.gpkg")
    ui.open(tmp_path / "a.gpkg")
    view = ui.view("outcomes")
    ui.press("Use pop as Population", view)
    assert ui.document.state.population == ui.document.find("pop")
    assert not view.population.isVisible()
