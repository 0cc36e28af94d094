"""A chart has one name, a sweep's curves fill their rows, and a zoomed map is searched for its rows once."""

from collections import Counter

import pytest

import geomatch
from geomatch import GeomatchError, plot
from geomatch.render import map_figure
from geomatch.render.figures import to_bytes
from tests.support import grid_frame


@pytest.fixture(scope="module")
def document():
    return geomatch.open(grid_frame()).cluster("fcm", "u,v", 3)


@pytest.mark.parametrize(
    ("name", "stored", "columns"),
    [("profiles", "profile", "CL"), ("splitting", "split", "CLa CLb"), ("memberships", "membership", "CL_u1")],
)
def test_a_panel_has_the_name_of_its_function(document, name, stored, columns):
    alone = to_bytes(getattr(plot, name)(document, *columns.split()), "png", 30)
    assert to_bytes(plot.figure(document, f"{name} {columns}"), "png", 30) == alone
    assert to_bytes(plot.figure(document, f"{stored} {columns}"), "png", 30) == alone


def test_a_wrong_panel_is_answered_with_one_name_for_each(document):
    with pytest.raises(GeomatchError, match="Its panels are: ") as refusal:
        plot.figure(document, "pie CL")
    names = set(str(refusal.value).rpartition(": ")[2].rstrip(".").split(", "))
    assert names >= {"map", "profiles", "splitting", "memberships"}
    assert not names & {"clusters", "profile", "split", "membership"}


@pytest.mark.parametrize(("method", "width"), [("kmeans", None), ("kmeans", 150), ("fcm", 170)])
def test_no_curve_of_a_sweep_stands_alone(method, width):
    texts = plot.sweep(grid_frame(), method, "u,v", "2..4", width=width).axes[0].texts
    headings = [text for text in texts if text.get_text().endswith(("↑", "↓"))]
    in_each_row = Counter(round(text.get_position()[1]) for text in headings)
    assert min(in_each_row.values()) > 1
    assert sum(": " in text.get_text() for text in texts) == len(headings)  # each still has its verdict


def test_the_rows_in_view_are_found_once(document, monkeypatch):
    rasters = []
    rasterise = map_figure.Raster
    monkeypatch.setattr(map_figure, "Raster", lambda *given, **named: rasters.append(1) or rasterise(*given, **named))
    plot.figure(document, ["map CL", "map CL", "map CL"], extent=(0, 0, 2, 2))
    assert len(rasters) == 1
