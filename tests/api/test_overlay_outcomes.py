"""A variable that made a clustering never passes for its outcome, whatever was done to the layer since."""

import math

import pytest

import geomatch


@pytest.fixture
def counties():
    document = geomatch.open(sample="georgia").derive("LogBach", "log(PctBach)")
    return document.cluster("kmeans", ["LogBach", "TotPop90"], k=3, name="Types")


def _zones():
    return geomatch.dissolve(geomatch.open(sample="georgia").cluster("schc", ["PctEld"], k=3, name="Zones"), "Zones")


def _is_tested(document, outcome, indicator="Types"):
    return not math.isnan(geomatch.profile(document, indicator, outcomes=outcome).outcomes.p[outcome])


@pytest.mark.parametrize("is_first", [True, False])
def test_an_overlay_remembers_what_made_a_clustering(counties, is_first, tmp_path):
    counties.derive("Thousands", "TotPop90 / 1000")
    layers = (counties, _zones()) if is_first else (_zones(), counties)
    geomatch.overlay(*layers, spread="TotPop90").save(tmp_path / "pieces.gpkg")
    pieces = geomatch.open(tmp_path / "pieces.gpkg")
    for used in ("LogBach", "PctBach", "TotPop90", "Thousands"):
        assert not _is_tested(pieces, used), used
    assert _is_tested(pieces, "PctPov")
    assert list(geomatch.profile(pieces, "Types").means) == ["LogBach"]


def test_so_does_an_overlay_of_an_overlay_whose_input_was_deleted(counties):
    counties.delete("LogBach")
    assert not _is_tested(geomatch.overlay(geomatch.overlay(counties, _zones()), _zones()), "PctBach")


def test_an_overlay_keeps_the_outcomes_and_the_describing_variables(counties):
    counties.choose_outcomes(["PctPov", "TotPop90"]).describe_by(["PctBach"], "Types")
    pieces = geomatch.overlay(counties, _zones(), spread="TotPop90")
    profiles = geomatch.profile(pieces, "Types")
    assert list(profiles.means) == ["PctBach"]
    assert list(profiles.outcomes.index) == ["PctPov"]
    assert geomatch.profile(pieces.choose_outcomes([]), "Types").outcomes.empty


def test_groups_were_also_made_from_the_variables_of_their_supergroups(counties):
    counties.cluster("kmeans", ["PctEld"], k=2, within="Types", name="Groups")
    assert not _is_tested(counties, "PctBach", "Groups")
