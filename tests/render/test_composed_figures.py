"""Maps and charts in one figure, and the options of its maps."""

import io
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import geomatch
from geomatch import GeomatchError, plot
from geomatch.render.figures import to_bytes
from tests.support import command, grid_frame

NAMES = {1: "Prosperous suburbs", 2: "Struggling centre", 3: "Countryside"}


@pytest.fixture(scope="module")
def document():
    frame = grid_frame().assign(region=lambda frame: np.where(frame.CLb == 1, "South", "Upland"))
    return geomatch.open(frame).derive("w", "u * v").cluster("kmeans", "u,v,w,pop", 3).style("CL", names=NAMES)


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def counted(figure):
    return [text for text in texts(figure) if re.search(r"\(\d+(/\d+)?\)$", text)]


def grey(figure):
    return np.asarray(Image.open(io.BytesIO(to_bytes(figure, "png", 100))).convert("L"))


def test_a_map_stands_beside_its_profile_with_one_legend(document):
    figure = plot.figure(document, ["map CL title='The types'", "profile CL"], width=170, letters=True)
    titles = {text.get_text()[:3]: text.get_position() for text in figure.axes[0].texts}
    assert titles["(a)"][1] == titles["(b)"][1]
    assert titles["(a)"][0] < titles["(b)"][0]
    assert "(a) The types" in texts(figure)
    assert sum("Prosperous" in text for text in texts(figure)) == 1


def test_a_panel_as_text_or_as_a_dictionary_is_the_single_plot(document):
    single = grey(plot.profiles(document, "CL", "u,v", show="boxes"))
    for panel in (
        "profile CL u,v show=boxes",
        {"kind": "profile", "indicator": "CL", "variables": ["u", "v"], "show": "boxes"},
    ):
        assert np.array_equal(grey(plot.figure(document, [panel])), single)


def test_only_maps_whose_colours_mean_the_same_share_a_legend(document):
    assert len(counted(plot.maps(document, "CLa,CLb"))) == 5
    shared = texts(plot.maps(document, "CLa,CLb", same_legend="CLa,CLb"))
    assert [text for text in shared if re.fullmatch(r"\d( \(.*)?", text)] == ["1", "2", "3"]
    assert counted(plot.figure(document, ["map CLa", "map CLa borders=CLb"])) == ["1 (18)", "2 (18)"]


@pytest.mark.parametrize("crs", [32632, 4326])
def test_every_way_to_give_an_extent_shows_that_ground(crs):
    frame = grid_frame(20).set_crs(crs, allow_override=True)
    corner = (np.arange(400) % 20 < 4) & (np.arange(400) < 80)
    frame = frame.assign(zone=np.where(corner, "Docks", "Rest"), CL=1 + (np.arange(400) % 20 >= 10))
    ways = [
        {"extent": "zone == 'Docks'"},
        {"places": "docks"},
        {"extent": "selected", "selected": corner},
        {"extent": frame[corner].total_bounds},
        {"extent": ",".join(map(str, frame[corner].total_bounds))},
        {"places": ["Quay"], "context": frame[corner].dissolve().assign(n="Quay"), "context_labels": "n"},
    ]
    for way in ways:
        (entry,) = counted(plot.maps(frame, "CL", **way))
        assert 16 <= int(re.search(r"(\d+)\)", entry)[1]) <= 25, way


def test_a_panel_can_have_an_extent_of_its_own(document):
    figure = plot.figure(document, ["map CLa", "map CLb extent=0.2,0.2,1.8,1.8"])
    assert counted(figure) == ["1 (18)", "2 (18)", "1 (4)"]


def test_an_extent_moves_the_limits_of_a_users_axes(document):
    axes = Figure((4, 4)).subplots()
    plot.maps(document, "CLa", extent=(0, 0, 2, 2), ax=axes, legend=False)
    assert axes.get_xlim()[1] < 3


def test_line_weight_darkens_pixels_and_widens_paths(document):
    figures = [plot.maps(document, "CLa", line_weight=weight) for weight in (0, 0.5, 1, 3)]
    brightness = [grey(figure).mean() for figure in figures]
    assert np.all(np.diff(brightness) < 0)
    widths = [
        float(re.search(rb"stroke-opacity: 0.7; stroke-width: ([\d.]+)", to_bytes(figure, "svg"))[1])
        for figure in figures[1:]
    ]
    assert widths == pytest.approx(np.array([0.5, 1, 3]) * widths[1], rel=1e-3)


def test_label_size_is_in_points(document):
    figure = plot.maps(document, "CLa", label_clusters=True, label_size=12)
    assert {round(text.get_fontsize(), 6) for text in figure.axes[0].texts if text.get_text() in "12"} == {12}


def test_shapes_as_an_image_and_text_as_text(document):
    usual = to_bytes(plot.maps(document, "CLa"), "svg")
    assert b"<image" not in usual
    assert b"<text" not in usual
    other = to_bytes(plot.maps(document, "CLa", as_image=True, editable_text=True, title="<b>&"), "svg")
    assert b"<image" in other
    assert b">&lt;b&gt;&amp;</text>" in other


@pytest.mark.parametrize("width", [None, 170])
@pytest.mark.parametrize("panel", ["map CL", "profile CL u", "crosstab CLa CLb", "agreement CLa,CLb"])
def test_no_third_of_the_width_is_blank(document, panel, width):
    pixels = grey(plot.figure(document, [panel], width=width, notes=False, title=""))
    assert ((pixels < 250).mean(axis=0) > 0.1).mean() > 2 / 3


def test_headings_wrap_before_they_turn(document):
    labels = {name: f"share of all the homes that are of the kind {name}" for name in "uvw"}
    figure = plot.profiles(document, "CL", "u,v,w", label=labels, width=120)
    assert not any(text.get_rotation() for text in figure.axes[0].texts)


@pytest.mark.parametrize(
    ("panels", "options", "message"),
    [
        (["mop CL"], {}, "Did you mean map"),
        (["map"], {}, "“indicator” is missing"),
        (["map CL 'x"], {}, "not closed"),
        (["sweep CL"], {}, "no place for"),
        (["profile CL places=South"], {}, "Only a map"),
        (["profile CL"], {"places": "South"}, "has no map"),
        (["map CL"], {"places": "Atlantis"}, "No place is called"),
        (["map CL"], {"extent": "u > 99"}, "extent is empty"),
        (["map CL"], {"extent": (50, 50, 60, 60)}, "none of the shapes"),
        (["map CL"], {"extent": (3, 0, 1, 1)}, "enclose"),
        (["map CL"], {"line_weight": 9}, "line weight lies between"),
        (["map CL", "map CLa"], {"title": ["A"]}, "2 panels, and was given 1 title"),
        ([], {}, "at least one panel"),
    ],
)
def test_refusals_name_their_cause(document, panels, options, message):
    with pytest.raises(GeomatchError, match=message):
        plot.figure(document, panels, **options)


def test_a_size_without_a_figure_is_refused(capsys):
    assert command(["plot", "maps", "--sample", "ceara", "--width", "85", "--table", "-"]) != 0
    assert "--width has no effect without a figure" in capsys.readouterr().err
