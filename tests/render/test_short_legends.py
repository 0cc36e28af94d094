"""Legends that say no more than their maps need."""

import numpy as np

import geomatch
from geomatch.api.loading import load
from geomatch.maps.base import theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.robustness import LastingBordersMap
from geomatch.maps.splitting import SplitMap


def saved(document, tmp_path):
    document.save(tmp_path / "saved.gpkg")
    return load(tmp_path / "saved.gpkg").document


def test_the_split_map_lists_only_classes_that_hold_shapes(tmp_path):
    document = saved(geomatch.open(sample="ceara"), tmp_path)
    drawn = theme(document, SplitMap(document.find("CLskat"), document.find("CLkm")))
    assert drawn.texts == ["0", "0.2 to 0.4", "0.4 to 0.6", "0.6 to 0.8", "0.8 to 1"]
    assert drawn.counts.tolist() == [14, 4, 18, 41, 107]
    assert np.array_equal(np.searchsorted(drawn.breaks[1:-1], drawn.values), drawn.codes)


def test_a_shared_legend_does_not_list_the_other_columns(tmp_path):
    document = saved(geomatch.open(sample="ceara").same_legend("CLkm,CLhc,CLskat"), tmp_path)
    assert theme(document, ClusterMap(document.find("CLkm"))).caption == "Shared legend"


def test_lasting_borders_speak_only_of_their_lines(tmp_path, grid):
    typology = geomatch.open(grid[["u", "v", "geometry"]]).cluster("schc", "u,v", 3)
    typology.robustness("CL", runs=4)
    document = saved(typology, tmp_path)
    drawn = theme(document, LastingBordersMap(document.variables[-1], document.find("CL")))
    assert drawn.caption == "The stronger a line, the more reruns put its two sides apart"
