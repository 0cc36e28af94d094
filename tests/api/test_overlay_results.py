"""What an overlay compares, and what it says of the counts that it spreads."""

import json
from pathlib import Path

import geopandas as gpd
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from tests.api.test_boundaries import index, run, strips
from tests.support import snapshot

pytestmark = pytest.mark.usefixtures("in_tmp")


def layers(*names):
    return [Path(__file__).parents[1] / "data" / "overlays" / f"{name}.geojson" for name in names]


def test_a_label_column_that_both_layers_have_names_the_zones_of_both():
    old, new = layers("climate_old", "climate_new")
    pieces = geomatch.overlay(old, new, indicators="GRIDCODE")
    assert pieces.indicators == ["GRIDCODE", "GRIDCODE_climate_new"]
    assert index(pieces, "v") == pytest.approx(1)
    lower = gpd.read_file(new).rename(columns={"GRIDCODE": "gridcode"})
    assert index(geomatch.overlay(old, lower, indicators="GRIDCODE"), "v") == pytest.approx(1)


@pytest.mark.parametrize("named", [["GRIDCODE", "climate_new_row"], ["climate_old_row", "GRIDCODE_climate_new"]])
def test_zones_that_are_named_for_each_layer_stay_as_named(named):
    assert geomatch.overlay(*layers("climate_old", "climate_new"), indicators=named).indicators == named


def test_a_shared_name_is_the_second_layers_where_the_first_has_its_rows_named():
    pieces = geomatch.overlay(*layers("climate_old", "climate_new"), indicators=["climate_old_row", "GRIDCODE"])
    assert pieces.indicators == ["climate_old_row", "GRIDCODE_climate_new"]


@pytest.mark.parametrize(
    "options", [{"spread": "CL"}, {"spread": "n", "indicators": "n"}, {"spread": "n_other", "indicators": "n"}]
)
def test_labels_cannot_be_spread(options):
    first, second = strips([0, 2, 4], CL=[1, 2], n=[5, 6]), strips([0, 1, 4], n=[7, 8])
    with pytest.raises(GeomatchError, match=f"^{options['spread']} holds the labels of zones"):
        geomatch.overlay(first, second, **options)


def test_what_a_spread_count_loses_and_what_a_sum_passes_over_are_counted():
    notes = []
    pieces = geomatch.overlay(*layers("counts", "districts"), spread="pop", notify=notes.append)
    assert "Of the 9,100 in pop, 4,500 (49.5%) lie outside the area that both layers cover and are left out." in notes
    assert "pop is missing in 1 polygon, and so in 2 pieces." in notes
    notes.clear()
    regions = geomatch.dissolve(pieces, "district", sum="pop", mean="pop", notify=notes.append)
    assert regions.pop_sum.tolist() == pytest.approx([100, 4500], rel=1e-4)
    assert "pop is missing in 2 rows, which its sum and mean leave out." in notes
    document = snapshot(pieces.show_sums("district", of="pop"))
    assert "missing in 2 rows" in theme(document, ClusterMap(document.find("district"))).note
    history = snapshot(pieces.derive("part", "pop / sum(pop)")).state.history
    assert "pop is missing in 2 rows, which its sum leaves out." in history[-1].notes


def test_a_count_that_is_spread_whole_gets_no_such_note():
    notes = []
    geomatch.overlay(strips([0, 3], n=[10]), strips([0, 1, 3]), spread="n", notify=notes.append)
    assert not [note for note in notes if "left out" in note or "missing" in note]


def test_dissolve_counts_what_rows_in_no_cluster_hold():
    notes = []
    geomatch.dissolve(strips([0, 1, 2, 3], CL=[1, None, 2], n=[10, 25, 65]), "CL", sum="n", notify=notes.append)
    assert "Of the 100 in n, 25 (25.0%) lie in no cluster and are left out." in notes


def test_pieces_are_never_shuffled(capsys):
    pieces = geomatch.overlay(*layers("coarse", "fine"), output="pieces.gpkg")
    assert "ari_shuffled" not in geomatch.compare(pieces)
    run("compare pieces.gpkg --json")
    assert "ari_shuffled" not in json.loads(capsys.readouterr().out)
    run("compare pieces.gpkg")
    said = capsys.readouterr().out
    assert "0.167" in said and "shuffled labels would score" not in said
    geomatch.report("pieces.gpkg", output="report.html")
    report = Path("report.html").read_text(encoding="utf-8")
    assert "0.167" in report and "shuffled labels would score" not in report
