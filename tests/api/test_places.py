"""Clusterings summed up by the places of a reference geography."""

import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch.document.state import Weighting
from geomatch.results.places import MakeUpResult, PlacesResult
from tests.api.test_boundaries import strips
from tests.support import done, snapshot


def table_of(kind, document, *names, weight_by=None):
    weighting = weight_by and Weighting(document.find(weight_by))
    return kind(document, *map(document.find, names), weighting).tables()[0]


def rows_of(table):
    return [list(row) for row in zip(*(field.texts for field in table.fields), strict=True)]


def random_frame(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({name: rng.integers(1, k, 300) for name, k in {"place": 12, "a": 5, "b": 6}.items()})
    return frame.mask(rng.random(frame.shape) < 0.1).assign(w=rng.random(300), once=1)


@pytest.fixture
def towns():
    places = ["Ash"] * 4 + ["Elm"] * 3 + ["Oak"] * 2 + ["Yew", None]
    a = [1, 1, 1, 1, 1, 2, 2, 2, 1, None, 2]
    b = [2, 2, 2, 2, 1, 1, 1, 2, 1, 1, 1]
    return snapshot(pd.DataFrame({"town": places, "a": a, "b": b}))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weight_by", [None, "w"])
def test_make_up_is_that_of_pandas(seed, weight_by):
    frame = random_frame(seed)
    sizes = frame.pivot_table(weight_by or "once", "place", "a", "sum")
    _, main, share, size = table_of(MakeUpResult, snapshot(frame), "place", "a", weight_by=weight_by).fields
    assert main.values == sizes.idxmax(axis=1).tolist()
    assert share.values == pytest.approx((sizes.max(axis=1) / sizes.sum(axis=1)).tolist())
    assert size.values == pytest.approx(sizes.sum(axis=1).tolist())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weight_by", [None, "w"])
def test_places_are_ranked_by_the_disagreement_of_their_rows(seed, weight_by):
    frame = random_frame(seed)
    weight = weight_by or "once"
    rows = frame.assign(flag=geomatch.disagreement(frame, "a", "b")).dropna()
    differing = rows[rows.flag == 1]
    expected = differing.groupby("place")[weight].sum() / rows.groupby("place")[weight].sum()
    table = table_of(PlacesResult, snapshot(frame), "place", "a", "b", weight_by=weight_by)
    place, share, _, _, origin, target = (field.values for field in table.fields)
    assert share == pytest.approx(expected[place].tolist())
    assert share == sorted(share, reverse=True)
    cells = differing.groupby(["place", "a", "b"])[weight].sum()
    assert list(zip(place, origin, target, strict=True)) == cells.groupby("place").idxmax()[place].tolist()


def test_names_ties_and_places_without_labels(towns):
    named = done(towns, "style", indicator="a", names={1: "Rich"})
    assert rows_of(table_of(MakeUpResult, named, "town", "a")) == [
        ["Ash", "1 Rich", "100%", "4"],
        ["Elm", "2", "67%", "3"],
        ["Oak", "1 Rich (tied)", "50%", "2"],
        ["Yew", "", "–", "0"],
    ]
    assert rows_of(table_of(PlacesResult, named, "town", "a", "b")) == [
        ["Oak", "100%", "2", "2", "1 Rich", "1"],
        ["Elm", "33%", "1", "3", "1 Rich", "1"],
        ["Ash", "0%", "0", "4", "", ""],
        ["Yew", "–", "0", "0", "", ""],
    ]


def test_under_one_legend_a_changed_label_is_what_differs(towns):
    table = table_of(PlacesResult, done(towns, "same_legend", columns="a,b"), "town", "a", "b")
    assert table.fields[2].heading == "Changed"
    assert [row[:2] for row in rows_of(table)] == [["Ash", "100%"], ["Elm", "67%"], ["Oak", "0%"], ["Yew", "–"]]


def test_a_subset_has_only_its_own_places(towns):
    part = done(towns, "subset", where="town = 'Ash'")
    assert rows_of(table_of(PlacesResult, part, "town", "a", "b")) == [["Ash", "0%", "0", "4", "", ""]]
    assert rows_of(table_of(MakeUpResult, part, "town", "b")) == [["Ash", "2", "100%", "4"]]


def test_an_overlay_counts_ground_and_not_pieces():
    first = strips([0, 8, 9, 10], a=[1, 2, 2], town=["Ash"] * 3)
    pieces = snapshot(geomatch.overlay(first, strips([0, 6, 10], b=[1, 2]), indicators=["a", "b", "town"]))
    _, main, share, _ = table_of(MakeUpResult, pieces, "town", "a").fields
    assert main.values == [1]
    assert share.values == pytest.approx([0.8], abs=1e-3)
    assert table_of(PlacesResult, pieces, "town", "a", "b").fields[1].values == pytest.approx([0.2], abs=1e-3)
