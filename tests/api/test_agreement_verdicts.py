"""What an agreement is held against: chance, reruns, memberships and a reference."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch.analysis.chance import Chances
from geomatch.analysis.comparison import comparison
from geomatch.core.errors import GeomatchError
from geomatch.render.charts.agreement import agreement_chart
from geomatch.results.agreement import AgreementResult
from geomatch.stats.chance import level_of
from tests.support import command, grid_frame, snapshot


@pytest.fixture
def labels():
    frame = grid_frame(10)[["geometry"]].copy()
    rows = np.arange(100)
    frame["CL_a"] = rows // 25
    frame["CL_noise"] = np.random.default_rng(1).integers(0, 4, 100)
    frame["CL_one"] = 1
    frame["CL_copy"] = np.where(rows == 0, 2, rows // 25)
    return frame


def fari_by_pairs(u, v):
    """The paper's own form, from the n by n bonding matrices."""
    n = len(u)
    a = u @ u.T
    b = v @ v.T
    mean = np.full((n, n), 1 / n)
    centring = np.eye(n) - mean
    na = a.sum() / (a * a).sum() * a
    nb = b.sum() / (b * b).sum() * b
    index = ((na * nb).sum() + ((1 - na) * (1 - nb)).sum() - n) / (n * (n - 1))
    scale = 2 * a.sum() * b.sum() / ((a * a).sum() * (b * b).sum())
    product = (mean * a).sum() * (mean * b).sum() + (centring * a).sum() * (centring * b).sum() / (n - 1)
    expected = (scale * product - a.sum() ** 2 / (a * a).sum() - b.sum() ** 2 / (b * b).sum() + n**2 - n) / (
        n * (n - 1)
    )
    return (index - expected) / (1 - expected)


@pytest.mark.parametrize("seed", range(3))
def test_fari_follows_the_memberships(seed):
    rng = np.random.default_rng(seed)
    u = rng.dirichlet([0.3] * 3, 60)
    v = 0.6 * np.pad(u, ((0, 0), (0, 1))) + 0.4 * rng.dirichlet([0.3] * 4, 60)
    frame = pd.DataFrame(np.hstack([u, v]), columns=list("abcdefg")).assign(crisp=rng.integers(0, 3, 60), w=2.0)
    frame["hard"] = u.argmax(axis=1)
    frame["kept"] = np.arange(60) >= 10
    document = geomatch.open(frame).declare_memberships("a,b,c", name="U").declare_memberships("d,e,f,g", name="V")
    found = geomatch.compare(document, "U,V,hard,crisp", indices="fari")["fari"]
    assert found.loc["U", "V"] == pytest.approx(fari_by_pairs(u, v))
    assert found.loc["hard", "U"] == pytest.approx(fari_by_pairs(u, np.eye(3)[frame["hard"]]))
    assert found.loc["hard", "crisp"] == pytest.approx(adjusted_rand_score(frame["hard"], frame["crisp"]))
    inside = geomatch.compare(document, "U,V", indices="fari", where="kept")["fari"]
    assert inside.loc["U", "V"] == pytest.approx(fari_by_pairs(u[10:], v[10:]))


def test_weighted_fari_of_crisp_memberships_is_weighted_ari():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.eye(3)[rng.integers(0, 3, 50)], columns=list("abc"))
    frame = frame.assign(crisp=rng.integers(0, 4, 50), w=rng.random(50))
    document = geomatch.open(frame).declare_memberships("a,b,c", name="U")
    found = geomatch.compare(document, "U,crisp", indices="ari,fari", weight_by="w")
    assert found["fari"].iloc[0, 1] == pytest.approx(found["ari"].iloc[0, 1])


def test_three_states_in_the_text_the_figure_and_the_report(labels, in_tmp, capsys):
    states = ["not distinguishable from chance", "not tested", "beyond chance"]
    assert geomatch.compare(labels, chance=True).attrs["verdicts"]["ari"][0] == [None, *states]
    labels.to_file("labels.gpkg")
    assert command(["compare", "labels.gpkg", "--chance"]) == 0
    lines = capsys.readouterr().out.splitlines()
    for name, state in zip(["CL_noise", "CL_one", "CL_copy"], states, strict=True):
        assert state in next(line for line in lines if line.startswith(f"CL_a and {name}"))
    assert command(["compare", "labels.gpkg"]) == 0
    assert "Not tested against chance." in capsys.readouterr().out
    geomatch.report(labels, output="report.html")
    page = (in_tmp / "report.html").read_text(encoding="utf-8")
    assert all(state in page for state in states)
    geomatch.plot.agreement(labels, chance=True, indices="ari", output="figure.svg", width=400)
    assert "Hollow pairs (3) are not tested" in (in_tmp / "figure.svg").read_text(encoding="utf-8")


def test_a_pair_says_where_ari_and_nid_disagree(labels):
    pair = comparison(snapshot(labels), "CL_a,CL_copy")
    draws = np.linspace(0, 0.5, 99)[None]
    levels = {"ari": level_of(0.9, draws), "nid": level_of(0.3, draws, False)}
    pair = replace(pair, chances=Chances("", 99, {frozenset(pair.columns): levels}))
    sentence = "ARI and NID disagree: ARI is beyond chance, but NID is not distinguishable from chance."
    assert sentence in pair.lines(0, 1)
    readings = [AgreementResult(pair).chance_table(index).fields[-1].values[0] for index in ("ari", "nid")]
    assert readings == ["beyond chance, but not by NID", "not distinguishable from chance, but beyond it by ARI"]


def test_the_diagonal_shows_agreement_with_reruns(grid):
    document = geomatch.open(grid).cluster("kmeans", "u,v", k=5, name="five").cluster("kmeans", "u,v", k=2, name="two")
    document.robustness("five", runs=4)
    inner = snapshot(document)
    mean = inner.state.history[-1].outcome.ari.value
    found = geomatch.compare(document, "five,two")
    assert found.attrs["reruns"] == {"five": mean}
    assert found["ari"].iloc[0, 0] == 1
    pair = comparison(inner, "five,two")
    assert [pair.text("ari", i, i) for i in range(2)] == [f"[{mean:.3f}]", "1.000"]
    assert "own reruns" in agreement_chart(pair, "ari").note


def test_a_ranking_has_the_values_and_bands_of_the_matrix(labels, in_tmp, capsys):
    ranked = geomatch.compare(labels, reference="CL_a", chance=True)
    assert ranked.index[0] == "CL_copy"
    assert ranked["ari"].is_monotonic_decreasing
    matrix = geomatch.compare(labels, chance=True)
    for name in ranked.index:
        assert ranked.loc[name, "ari"] == pytest.approx(adjusted_rand_score(labels["CL_a"], labels[name]))
        assert ranked.loc[name, "nid_low"] == pytest.approx(matrix["nid_low"].loc["CL_a", name], nan_ok=True)
    assert ranked.loc["CL_one", "ari_verdict"] == "not tested"
    assert geomatch.compare(labels, reference="CL_a", indices="nid")["nid"].is_monotonic_increasing
    labels.to_file("labels.gpkg")
    assert command(["compare", "labels.gpkg", "--reference", "CL_a", "--json"]) == 0
    assert [row["indicator"] for row in json.loads(capsys.readouterr().out)["ranking"]] == list(ranked.index)
    assert command(["plot", "agreement", "labels.gpkg", "--reference", "CL_a", "--chance", "-o", "ranking.svg"]) == 0
    assert "ARI against CL_a" in (in_tmp / "ranking.svg").read_text(encoding="utf-8")
    with pytest.raises(GeomatchError, match="no clustering to rank"):
        geomatch.compare(labels, "CL_a", reference="CL_a")
