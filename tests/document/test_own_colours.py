"""The colours that a user gave one indicator go only to clusterings that agree with it."""

import numpy as np
import pandas as pd
import pytest

import geomatch

OWN = {1: "#eeeeee", 2: "#ff0000", 3: "#0000ff"}


def colours_of(document, name):
    return geomatch.colours(document, name).to_dict()


def document_of(seed):
    rng = np.random.default_rng(seed)
    hot_spots = rng.choice([1, 2, 3], 200, p=[0.7, 0.2, 0.1])
    other = rng.choice([1, 2, 3], 200, p=[0.7, 0.2, 0.1])
    return geomatch.open(pd.DataFrame({"CL1": hot_spots, "CL2": other, "CL3": 4 - other, "CL4": 4 - hot_spots}))


@pytest.mark.parametrize("seed", range(4))
def test_unrelated_indicators_keep_the_colours_that_they_had(seed):
    document = document_of(seed)
    before = [colours_of(document, name) for name in ("CL2", "CL3")]
    document.style("CL1", colours=OWN)
    assert colours_of(document, "CL1") == OWN
    assert [colours_of(document, name) for name in ("CL2", "CL3")] == before


def test_the_same_clusters_under_other_labels_take_them():
    document = document_of(0).style("CL1", colours=OWN)
    assert colours_of(document, "CL4") == {4 - label: colour for label, colour in OWN.items()}
