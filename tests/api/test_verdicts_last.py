"""What a verdict rests on outlasts an overlay, and a rerun is refused where its data is no longer the same."""

import pytest

import geomatch
from geomatch import GeomatchError


@pytest.fixture
def pair(grid):
    return geomatch.open(grid).cluster("fcm", "u", 3, name="A").cluster("fcm", "u,v", 3, name="B")


def test_an_overlay_spreads_the_population_and_keeps_it(pair, grid):
    pair.use_population("pop").overlay(geomatch.dissolve(pair, "CLa"))
    assert pair.frame["pop"].sum() == pytest.approx(grid["pop"].sum())
    notes = geomatch.compare(pair, "A,B", draws=19).attrs["chance_notes"]
    assert "population (pop)" in notes[0]


def test_an_overlay_keeps_the_memberships(pair):
    before = geomatch.compare(pair, "A,B", indices="fari", weight_by="area").to_numpy()
    pair.overlay(geomatch.dissolve(pair, "CLa"))
    assert geomatch.compare(pair, "A,B", indices="fari").to_numpy() == pytest.approx(before)


@pytest.mark.parametrize("verb", ["overlay", "keep_rows"])
def test_rows_that_were_chosen_for_their_agreement_get_no_level_in_a_new_layer(pair, verb):
    given = geomatch.dissolve(pair, "CLa") if verb == "overlay" else (pair.frame.A <= pair.frame.B)
    getattr(pair.subset("A <= B"), verb)(given)
    assert geomatch.compare(pair, "A,B", draws=19).attrs["verdicts"]["ari"][0][1] == "not tested"


def test_a_population_may_lack_a_value_but_not_be_negative(pair):
    pair.derive("some", "pop * (code - 1001) / (code - 1001)").derive("less", "0 - pop")
    assert "population (some)" in geomatch.compare(pair, "A,B", draws=19, population="some").attrs["chance_notes"][0]
    with pytest.raises(GeomatchError, match="less is not a count of people"):
        pair.use_population("less")


def test_robustness_is_refused_once_clustered_values_count_as_missing(pair, grid):
    with pytest.raises(GeomatchError, match="values of u that now count as missing"):
        pair.missing("u", [float(grid.u[0])]).robustness("A", runs=4)
