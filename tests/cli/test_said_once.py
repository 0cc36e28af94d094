"""What the commands print says each thing once, and explains what a newcomer could misread."""

import pytest

from tests.support import command


@pytest.fixture
def printed(grid, in_tmp, capsys):
    grid.to_file("a.gpkg")

    def run(line):
        assert command(line.split()) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("more", ["", "--reference CLa"])
def test_the_chance_level_is_explained_once(printed, more):
    assert printed(f"compare a.gpkg --chance --draws 19 {more}").count("null distribution") == 1


def test_the_only_pair_is_not_called_the_closest(printed):
    assert "Closest" not in printed("compare a.gpkg --indicators CLa,CLb")
    assert "Closest" in printed("compare a.gpkg --indicators CLa,CLb,CLc")


def test_a_crisp_clustering_has_one_silhouette(printed):
    printed("cluster a.gpkg --method kmeans,fcm --variables u,v -k 2 -o a.gpkg")
    for_fuzzy = {"PC", "eSil", "gSil"}
    assert for_fuzzy <= set(printed("validate a.gpkg --indicator CL_fcm").split())
    assert not for_fuzzy & set(printed("validate a.gpkg --indicator CL_kmeans").split())


def test_indices_with_the_same_verdict_share_a_line(printed):
    lines = printed("sweep a.gpkg --method fcm --variables u,v -k 2..3").splitlines()
    verdicts = [line.split(": ") for line in lines if ": " in line]
    assert len({verdict for _, verdict in verdicts}) == len(verdicts)
    assert sum(len(indices.split(", ")) for indices, _ in verdicts) == 7


def test_a_percentage_beside_a_floor_is_explained(printed):
    line = "cluster a.gpkg --method skater --variables u,v -k 2"
    assert "from the mean" in printed(f"{line} --floor pop=10%")
    assert "from the mean" not in printed(line)


def test_save_has_no_table(printed):
    assert "--table" not in printed("save --help")
    assert command(["save", "a.gpkg", "-o", "b.csv", "--table", "t.csv"]) != 0
    printed("save a.gpkg -o b.csv")
    assert command(["save", "a.gpkg", "-o", "b.csv"]) != 0
    printed("save a.gpkg -o b.csv --overwrite")
