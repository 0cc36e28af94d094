"""Maps stay readable as results pile up, the user's own stay put, and Places fits beside them."""

import pytest
from PySide6.QtCore import QPoint

import geomatch
from geomatch.document.state import MAX_MAPS
from geomatch.gui.maps.layout import Places
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.colours import colours
from geomatch.maps.graded import QuantileMap
from tests.gui.test_calm_views import click_heading, opened


@pytest.fixture
def blank(ui, grid):
    """A layer with no clustering yet."""
    grid[["u", "v", "geometry"]].to_file("blank.gpkg")
    ui.open("blank.gpkg")
    return ui


def run(ui, *ks):
    for k in ks:
        ui.make_clusters(["kmeans"], ["u", "v"], k=k)


def mapped_ks(ui):
    return [int(name.rpartition("k")[2]) for name in ui.mapped]


def test_the_oldest_results_give_way_and_undo_brings_them_back(blank):
    ui = blank
    run(ui, 2, 3, 4, 5)
    ui.keys("Ctrl+S")
    places = [panel.geometry() for panel in ui.maps]
    run(ui, 6, 7)
    assert mapped_ks(ui) == [6, 7, 4, 5]
    assert [panel.geometry() for panel in ui.maps] == places
    assert ui.window.statusBar().currentMessage().startswith("Closed to make room: CL_kmeans_k3.")
    ui.keys("Ctrl+Z")
    assert mapped_ks(ui) == [6, 3, 4, 5]
    run(ui, 8)
    assert mapped_ks(ui) == [6, 8, 4, 5]


def test_no_map_that_comes_goes_or_moves_recolours_another(blank):
    ui = blank
    first_seen = {}

    def check():
        for spec in ui.document.state.maps:
            tints = colours(ui.document, spec.column)
            assert tints == first_seen.setdefault(spec.column, tints)

    for k in range(2, 9):
        run(ui, k)
        check()
    ui.click_legend(2, 0)
    ui.keys("Alt+Left")
    check()
    ui.choose(ui.maps[0].chooser, "CL_kmeans_k3")
    check()


def test_maps_that_were_chosen_moved_or_are_being_read_stay(blank):
    ui = blank
    run(ui, 2, 3, 4, 5)
    ui.choose(ui.maps[0].chooser, "CL_kmeans_k3")
    ui.click_legend(1, 0)
    ui.keys("Alt+Left")
    ui.click_legend(2, 0)
    run(ui, 6)
    assert mapped_ks(ui) == [3, 3, 4, 5, 6]
    run(ui, 7)
    assert mapped_ks(ui) == [3, 3, 7, 6]


def test_a_comparison_keeps_its_own_clusterings_and_add_map_replaces_none(blank):
    ui = blank
    run(ui, 2, 3, 4, 5)
    ui.menu("disagreement")
    ui.press("OK")
    assert ui.mapped == ["CL_kmeans_k2", "CL_kmeans_k3", "Disagreement", "CL_kmeans_k5"]
    ui.menu("add_map")
    assert len(ui.maps) == 5
    run(ui, 6, 7, 8)
    assert ui.mapped == ["CL_kmeans_k8", "Disagreement", "CL_kmeans_k7", "CL_kmeans_k4"]


def test_seven_maps_of_a_wide_layer_leave_room_for_their_legends():
    places = Places()
    for index in range(7):
        places.insert(index)
    places.fit(944, 656, 1.7, afresh=True)
    assert (places.lines, places.columns) == (2, 4)


def test_a_larger_window_has_room_for_more(blank):
    blank.window.resize(2000, 1200)
    blank.settle()
    run(blank, (2, 5), 6)
    assert mapped_ks(blank) == [2, 3, 4, 5, 6]


def test_no_result_overwrites_the_last_of_a_full_grid(blank):
    ui = blank
    run(ui, 2)
    session = ui.window.session
    session.workspace.change("Fill", maps=(ClusterMap(ui.document.find("CL_kmeans_k2")),) * MAX_MAPS)
    run(ui, 3)
    assert mapped_ks(ui) == [2] * MAX_MAPS
    assert "16 maps already" in ui.window.statusBar().currentMessage()


def test_browsing_reuses_its_own_map_and_not_the_users(blank):
    session = blank.window.session
    u, v = (QuantileMap(blank.document.find(name)) for name in "uv")
    coarser = QuantileMap(v.variable, classes=3)
    session.show_map(u)
    session.browse_map(v)
    session.browse_map(coarser)
    assert blank.document.state.maps == (u, coarser)


def test_show_all_moves_no_other_map_and_explains_its_percentages(ui):
    document = geomatch.open(sample="georgia").cluster("kmeans", "PctPov", 3)
    opened(ui, document.cluster("azp", "PctPov", 40, balance="40%"))
    before = ui.maps[0].canvas.geometry()
    legend = ui.maps[1].legend
    ui.click(legend.viewport(), legend._link_rect().center())
    assert legend.is_unfolded and ui.maps[0].canvas.geometry() == before
    assert legend.text(0).endswith("% from the mean")


@pytest.fixture
def districts(grid):
    names = ["Barking and Dagenham", "Weymouth and Portland", "King's Lynn and West Norfolk"]
    frame = grid[["u", "v", "geometry"]].assign(district=names * 12, decile=[1, 2, 3, 4] * 9)
    document = geomatch.open(frame).cluster("kmeans", "u,v", 2, name="Supergroup")
    return document.cluster("kmeans", "u,v", 2, within="Supergroup", name="Group")


def test_places_starts_from_rivals_and_shows_every_column(ui, districts):
    view = opened(ui, districts.cluster("kmeans", "u", 3, name="Rival").geographies("district")).view("places")
    assert view.title.text() == "Where Supergroup and Rival differ, by district"
    table = view.table
    assert table.horizontalHeader().length() <= table.viewport().width()
    click_heading(ui, table, "Share")
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert "only divides" not in view.note.text()
    ui.choose(view.pair.target, "Group")
    assert "only divides" in view.note.text()


def test_long_names_of_clusters_leave_the_places_their_room(ui, districts):
    districts.cluster("kmeans", "u", 2, name="Rival").geographies("district")
    for name in ("Supergroup", "Rival"):
        districts.style(name, names={1: "Poor, young families", 2: "Affluent and older suburbs"})
    table = opened(ui, districts).view("places").table
    assert table.columnWidth(0) > 1.5 * max(table.columnWidth(4), table.columnWidth(5))
    assert table.horizontalHeader().length() <= table.viewport().width()


def test_choose_places_folds_numbers_away_and_offers_to_derive(ui, districts):
    view = opened(ui, districts).view("places")
    menu = view.candidates
    menu.popup(view.marker.mapToGlobal(QPoint()))
    district, numeric, _, derive = menu.actions()
    assert district.text() == "district"
    assert "decile" in [action.text() for action in numeric.menu().actions()]
    ui.click(menu, menu.actionGeometry(derive).center())
    ui.type(ui.dialog.text, "left(district, 4)")
    ui.press("Use as Places")
    assert view.title.text().endswith("by left_district_4")
