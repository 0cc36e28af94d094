"""Joined columns and redrawn copies keep their shared legends."""

import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch.api.loading import load
from geomatch.core.errors import GeomatchError
from geomatch.document.columns import SharedLegend
from geomatch.maps.colours import colours
from tests.support import grid_frame

ROW = np.arange(36)


@pytest.fixture
def places():
    frame = grid_frame()[["geometry"]].copy()
    frame["ID"] = ROW + 100
    return frame


@pytest.fixture
def typology(places):
    """Every place is low or middling in 60. In 90, 24 have risen by one type."""
    noise = ROW / 100
    frame = places.assign(x60=np.repeat([0, 10], 18) + noise, x90=np.repeat([0, 10, 10, 20], [6, 12, 6, 12]) + noise)
    return geomatch.open(frame).cluster("kmeans", "x{t}", k=3, times=[60, 90], scale_over="all", name="T")


def identity(document, name):
    return load(document).document.find(name)


def legend(document, name):
    return load(document).document.column(identity(document, name)).legend


def tints(document, name):
    return colours(load(document).document, identity(document, name))


def changed(document, before, after):
    return geomatch.disagreement(document, before, after).sum()


@pytest.mark.parametrize("how", [{"on": "ID"}, {"by_row_order": True}, {"by_location": True}])
@pytest.mark.parametrize("is_saved", [True, False])
def test_joined_columns_share_a_legend_of_this_document(places, typology, tmp_path, how, is_saved):
    typology.save(tmp_path / "u.gpkg")
    table = tmp_path / "u.gpkg" if is_saved else typology
    joined = geomatch.open(places).join(table, names={"T_60": "then"}, **how)
    joined.save(tmp_path / "joined.gpkg")
    for document in joined, geomatch.open(tmp_path / "joined.gpkg"):
        assert changed(document, "then", "T_90") == 24
        assert legend(document, "then") == legend(document, "T_90") == SharedLegend(identity(document, "then"))
        assert legend(document, "x60") is None


def test_joined_legends_stay_apart_from_each_other_and_from_the_layers(typology, tmp_path):
    typology.cluster("kmeans", "x{t}", k=2, times=[60, 90], name="U").save(tmp_path / "u.gpkg")
    names = {"T_60": "V_60", "T_90": "V_90", "U_60": "W_60", "U_90": "W_90"}
    document = typology.join(tmp_path / "u.gpkg", on="ID", columns="T_60,T_90,U_60,U_90", names=names)
    legends = [{legend(document, f"{stem}_{time}") for time in (60, 90)} for stem in "TUVW"]
    assert legends == [{SharedLegend(identity(document, f"{stem}_60"))} for stem in "TUVW"]


def test_a_column_that_is_joined_without_its_sharers_has_no_legend(places, typology):
    assert legend(geomatch.open(places).join(typology, on="ID", columns="T_90"), "T_90") is None


def test_a_joined_column_keeps_the_legend_of_hot_spots_whatever_its_words(places):
    spots = places.assign(a=["HH", "LL", "ns"] * 12, b=["HH", "island", "lake"] * 12)
    table = geomatch.open(spots).same_legend("a,b")
    document = geomatch.open(places).join(table, on="ID")
    assert legend(document, "a") == legend(document, "b") == legend(table, "a")
    assert legend(document, "b").words


def test_the_times_of_a_widened_column_share_its_legend(places):
    long = pd.DataFrame({"ID": np.tile(ROW + 100, 2), "year": np.repeat([1960, 1990], 36)})
    long["a"] = [1] * 30 + [2] * 36 + [1] * 6
    table = geomatch.open(long.assign(b=1)).same_legend("a,b")
    document = geomatch.open(places).join(table, on="ID", widen="year", columns="a")
    assert changed(document, "a_1960", "a_1990") == 36


def test_a_redrawn_copy_keeps_the_legend(typology, tmp_path):
    low, middle = typology.frame.T_60.iloc[[0, -1]].tolist()
    redrawn = typology.move("T_90", ROW == 0, to=middle, name="moved").merge("T_90", [low, middle], name="merged")
    redrawn.save(tmp_path / "redrawn.gpkg")
    for document in redrawn, geomatch.open(tmp_path / "redrawn.gpkg"):
        assert legend(document, "moved") == legend(document, "merged") == legend(document, "T_60")
        assert changed(document, "T_60", "moved") == 25
        assert changed(document, "T_60", "merged") == 18


@pytest.mark.parametrize(
    ("then", "now", "named", "new"),
    [([1, 2], [3, 4], "5", [6, 7]), (["farm", "town"], ["farm", "new 1"], "new 2", ["new 3", "new 4"])],
)
def test_a_new_cluster_has_a_label_that_is_new_to_the_legend(places, then, now, named, new):
    document = geomatch.open(places.assign(then=then * 18, now=now * 18)).same_legend("then,now")
    document = document.style("now", names={named: "Lakes"})
    document = document.move("then", ROW == 0).move("then_edit", ROW == 1)
    assert document.frame.then_edit[:2].tolist() == new


def test_a_copy_is_no_time_of_the_typology(typology):
    pooled = str(geomatch.profile(typology, "T_90"))
    document = typology.move("T_90", ROW < 2)
    assert legend(document, "T_90_edit") == legend(document, "T_90")
    assert str(geomatch.profile(document, "T_90")) == pooled
    assert document.classify(indicator="T_90", name="again").frame.again.tolist() == typology.frame.T_90.tolist()
    with pytest.raises(GeomatchError, match="T_90_edit"):
        document.classify(indicator="T_90_edit")


@pytest.mark.parametrize(("then", "now"), [(["farm", "town"], ["town", "wood"]), ([1, 2], [2, 7])])
def test_a_new_cluster_leaves_the_colours_of_the_legend_as_they_were(places, then, now):
    document = geomatch.open(places.assign(then=then * 18, now=now * 18)).same_legend("then,now")
    before = [tints(document, "then"), tints(document, "now")]
    document.merge("then", then).move("then_edit", ROW == 0).move("then", ROW == 1, name="other")
    assert [tints(document, "then"), tints(document, "now")] == before
