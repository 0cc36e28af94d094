"""After a change to the history, a cluster has its counterpart's colour, whatever number it now has."""

import runpy
import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import geomatch

WITHOUT_THE_FIRST = "id >= 4"


@pytest.fixture
def towns():
    """Three kinds, of 9, 7 and 6 towns. Without the first four towns, the largest kind is the smallest."""
    wealth = np.repeat([0.0, 10, 30], [9, 7, 6])
    age = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1], float)
    columns = {"id": range(22), "x60": wealth, "x70": wealth, "age": age}
    squares = [shapely.box(i, 0, i + 1, 1) for i in range(22)]
    return geomatch.open(gpd.GeoDataFrame(columns, geometry=squares)).subset("id >= 0")


def tints(document, column):
    """Of the towns that stay."""
    return geomatch.colours(document, column)[document.frame[column].loc[5:]].tolist()


@pytest.mark.parametrize(("variables", "times", "column"), [("x60", None, "T"), ("x{t}", [60, 70], "T_70")])
def test_counterparts_keep_their_colours_through_two_changes_and_a_save(towns, in_tmp, variables, times, column):
    towns.cluster("kmeans", variables, k=3, times=times, name="T")
    before = tints(towns, column)
    towns.change(2, where=WITHOUT_THE_FIRST)
    assert towns.frame[column][[5, 9, 16]].tolist() == [3, 1, 2]
    assert tints(towns, column) == before
    towns.change(3, seed=7).save("towns.gpkg")
    assert tints(geomatch.open("towns.gpkg"), column) == before
    assert tints(towns.change(2, where="id >= 0"), column) == before


def test_kept_colours_are_still_automatic_and_follow_the_palette(towns):
    towns.cluster("kmeans", "x60", k=3, name="T")
    for_all_readers = tints(towns.colour_maps(palette="colour_blind"), "T")
    towns.colour_maps(palette="standard").change(2, where=WITHOUT_THE_FIRST)
    assert tints(towns, "T") != for_all_readers
    assert tints(towns.colour_maps(palette="colour_blind"), "T") == for_all_readers


def test_a_colour_that_the_user_gave_follows_beside_the_automatic_ones(towns):
    towns.cluster("kmeans", "x60", k=3, name="T").style("T", colours={"2": "#123456"})
    before = tints(towns, "T")
    assert tints(towns.change(2, where=WITHOUT_THE_FIRST), "T") == before


def test_a_new_cluster_does_not_take_the_colour_of_one_that_is_gone(towns):
    towns.change(2, where="id < 16").cluster("kmeans", "x60", k=2, name="T")
    before = geomatch.colours(towns, "T")
    towns.change(2, where="id >= 9")
    after = geomatch.colours(towns, "T")[towns.frame["T"][[9, 16]]].tolist()
    assert after[0] == before[2]
    assert after[1] not in before.tolist()


def test_nested_clusters_keep_their_shades(towns):
    towns.cluster("kmeans", "x60", k=3, name="T").cluster("kmeans", "age", k=2, within="T", name="G")
    before = tints(towns, "G")
    assert towns.frame["G"][5] == "1a"
    towns.change(2, where=WITHOUT_THE_FIRST)
    assert towns.frame["G"][5] == "3b"
    assert tints(towns, "G") == before


def test_clusters_without_a_partner_in_the_reference_keep_their_colours(towns):
    towns.cluster("kmeans", "x60", k=2, name="Broad").cluster("kmeans", "x60,age", k=6, name="Fine")
    before = tints(towns, "Fine")
    towns.change(2, where="id != 16")
    towns.change(2, where="id != 9 and id != 1 and id != 2")
    kept = towns.frame["Fine"].dropna().loc[5:]
    assert geomatch.colours(towns, "Fine")[kept].tolist() == [before[row - 5] for row in kept.index]


def test_many_regions_keep_their_calm_colours():
    sizes = np.arange(42, 2, -1)
    level = np.repeat(np.arange(40.0), sizes)
    squares = [shapely.box(i, 0, i + 1, 1) for i in range(len(level))]
    strip = gpd.GeoDataFrame({"id": range(len(level)), "level": level}, geometry=squares)
    document = geomatch.open(strip).subset("id >= 0").cluster("kmeans", "level", k=40, name="R")
    before = geomatch.colours(document, "R")[document.frame["R"].loc[15:]].tolist()
    document.change(2, where="id >= 15")
    assert document.frame["R"][15] != 1
    assert geomatch.colours(document, "R")[document.frame["R"].loc[15:]].tolist() == before


def test_the_script_gives_the_same_labels_and_draws_kept_figures_in_the_same_colours(towns, in_tmp, monkeypatch):
    towns.cluster("kmeans", "x60", k=3, name="T").keep_figure("map.svg", [{"kind": "clusters", "indicator": "T"}])
    before = tints(towns, "T")
    towns.change(2, where=WITHOUT_THE_FIRST).save("towns.gpkg")
    towns.script("work.py")
    monkeypatch.setattr(sys, "argv", ["work.py", "towns.gpkg", "again.gpkg"])
    runpy.run_path("work.py")
    again = geomatch.open("again.gpkg")
    pd.testing.assert_series_equal(again.frame["T"], towns.frame["T"])
    assert tints(again, "T") == before
    assert Path("map.svg").exists()
