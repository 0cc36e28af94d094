"""What a table or a listing would repeat is said once."""

import geomatch
from tests.support import command, grid_frame


def test_the_ari_of_shuffled_labels_is_given_once_for_a_whole_matrix(in_tmp, capsys):
    frame = grid_frame()
    frame.to_file("a.gpkg")
    shuffled = geomatch.compare(frame, weight_by="pop")["ari_shuffled"].to_numpy()[[0, 0, 1], [1, 2, 2]]
    assert command(["compare", "a.gpkg", "--weight-by", "pop"]) == 0
    said = capsys.readouterr().out
    assert f"shuffled labels would score {shuffled.min():.3f} to {shuffled.max():.3f}." in said
    assert said.count("shuffled") == 1


def test_a_listing_keeps_a_setting_that_only_looks_like_its_title(in_tmp, capsys):
    document = geomatch.open(grid_frame().rename(columns={"u": "k"})).cluster("kmeans", "k", 3, seed=3)
    document.save("a.gpkg")
    assert command(["history", "a.gpkg"]) == 0
    settings = capsys.readouterr().out.partition("k-means, k = 3 → CL\n")[2]
    assert "variables: k" in settings and "seed: 3" in settings
    assert "k: 3" not in settings and "name:" not in settings
