"""Indices that are computed from memberships are ranked only among clusterings of one fuzzifier."""

import re

import numpy as np
import pytest

import geomatch
from geomatch.analysis.validation import validation
from geomatch.render.charts.drawing import Room, Shape
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.charts.validity import blocks
from geomatch.render.ink import LIGHT
from tests.support import done, grid_frame, snapshot

RUNS = {"hard3": (3, None), "hard4": (4, None), "soft3": (3, 2), "soft4": (4, 2), "softer": (3, 2.5)}


def settings(name):
    k, fuzzifier = RUNS[name]
    method = {"method": "fcm", "fuzzifier": fuzzifier} if fuzzifier else {"method": "kmeans"}
    return {"variables": "u,v", "k": k, "name": name, **method}


@pytest.fixture(scope="module")
def results():
    document = snapshot(grid_frame())
    for name in RUNS:
        document = done(document, "cluster", **settings(name))
    return [validation(document, document.find(name)) for name in RUNS]


def rivals(results, key):
    return [[result.name for result in block.results] for block in blocks(results) if key in block.keys]


def test_the_view_has_a_table_for_each_fuzzifier(results):
    for key in ("xb", "fhv", "pbm"):
        assert rivals(results, key) == [["hard3", "hard4"], ["soft3", "soft4"], ["softer"]]
    for key in ("pc", "esil", "gsil"):
        assert rivals(results, key) == [["soft3", "soft4"], ["softer"]]
    assert rivals(results, "sil") == rivals(results, "bss_tss") == [list(RUNS)]
    assert not any(block.best("pbm") for block in blocks(results[::2]) if "pbm" in block.keys)


def test_the_report_has_a_line_for_each_fuzzifier(tmp_path):
    document = geomatch.open(grid_frame())
    for name in RUNS:
        document.cluster(**settings(name))
    page = geomatch.report(document, tmp_path / "a.html", ["hard3", "soft3", "softer"]).read_text("utf-8")
    lines = [re.findall(r"<t[hd][^>]*>([^<]*)", row) for row in page.split("<tr>") if "PBM ↑" in row]
    filled = {line[0]: [bool(cell) for cell in line[1:4]] for line in lines}
    assert filled == {
        "PBM ↑, crisp": [True, False, False],
        "PBM ↑, m = 2": [False, True, False],
        "PBM ↑, m = 2.5": [False, False, True],
    }


def test_a_sweep_draws_no_fuzzifier_above_another():
    document = done(snapshot(grid_frame()), "sweep", method="fcm", variables="u,v", k="2..5", fuzzifier=[1.5, 2.5])
    curves = document.state.history[-1].outcome
    marks = curves_chart(curves, []).draw(Room(840, 500, LIGHT)).marks
    lines = [mark.points[:, 1] for mark in marks if isinstance(mark, Shape) and mark.width == 1.6]
    spans = np.reshape([(line.min(), line.max()) for line in lines], (len(curves.keys), 2, 2))
    assert [key for key, (a, b) in zip(curves.keys, spans, strict=True) if not np.allclose(a, b)] == ["sil"]
