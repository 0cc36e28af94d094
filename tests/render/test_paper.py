from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from sklearn.decomposition import PCA

import geomatch
from geomatch import GeomatchError, plot
from geomatch.analysis.scatter import scatter_of
from geomatch.document.recipe import Recipe
from geomatch.io.table_files import as_arrow
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.drawing import Room, Text
from geomatch.render.charts.flow import flow_chart
from geomatch.render.ink import LIGHT
from tests.support import command, grid_frame, snapshot

LONG = (
    "A label of one hundred and thirteen characters, about high poverty and low car ownership in the inner suburbs too"
)
NAMES = ["CLa", "CLb", "CLc", "CL_with_a_name_that_goes_on_and_on"]


def crowded():
    frame = grid_frame()
    frame[NAMES[3]] = np.array([LONG, "x", *(f"type {i}" for i in range(10))])[np.arange(36) % 12]
    return frame.assign(tiny=frame.u * 1e-7, **{"households without a car, per thousand": frame.v * 1e6})


VARIABLES = ["u", "tiny", "pop", "households without a car, per thousand"]
FIGURES = {
    "maps": lambda **paper: plot.maps(crowded(), NAMES[2:], **paper),
    "means": lambda **paper: plot.means(crowded(), NAMES[3], VARIABLES[3], **paper),
    "agreement": lambda **paper: plot.agreement(crowded(), NAMES, **paper),
    "crosstab": lambda **paper: plot.crosstab(crowded(), NAMES[3], NAMES[3], **paper),
    "flow": lambda **paper: plot.flow(crowded(), NAMES, **paper),
    "profiles": lambda **paper: plot.profiles(crowded(), NAMES[3], VARIABLES, show="descriptions,means", **paper),
    "boxes": lambda **paper: plot.profiles(crowded(), "CLc", VARIABLES, show="boxes", **paper),
    "outcomes": lambda **paper: plot.outcomes(
        pd.DataFrame(crowded().drop(columns="geometry")), "CLb", VARIABLES, **paper
    ),
    "silhouettes": lambda **paper: plot.silhouettes(crowded(), NAMES[3], "u", **paper),
    "scatter": lambda **paper: plot.scatter(crowded(), "tiny", VARIABLES[3], NAMES[3], **paper),
    "sweep": lambda **paper: plot.sweep(crowded(), "kmeans", "tiny", "2..14", standardize="none", **paper),
}


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


@pytest.mark.parametrize("paper", [{"width": 85}, {"figsize": (6.7, 3.5)}], ids=["one column", "fixed"])
@pytest.mark.parametrize("name", FIGURES)
def test_no_text_overprints_or_leaves_the_figure(name, paper):
    figure = FIGURES[name](letters=True, **paper)
    renderer, page = FigureCanvasAgg(figure).get_renderer(), figure.bbox.padded(0.5)
    assert figure.get_figwidth() == pytest.approx(85 / 25.4 if "width" in paper else 6.7)
    assert {round(text.get_fontsize(), 6) for text in figure.axes[0].texts} == {8}
    boxes = [(text.get_text(), text.get_window_extent(renderer).padded(-0.3)) for text in figure.axes[0].texts]
    assert [text for text, box in boxes if not (page.contains(*box.p0) and page.contains(*box.p1))] == []
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []


def test_a_long_label_is_wrapped_whole_and_the_windows_captions_stay_out():
    shown = " ".join(texts(plot.maps(crowded(), NAMES[2:], width=85)))
    assert LONG in shown and "olours" not in shown
    assert LONG[:9] not in " ".join(texts(plot.maps(crowded(), NAMES[3], legend=False)))


def test_one_panel_is_drawn_on_the_users_axes(grid):
    figure = Figure((8, 4))
    left, right = figure.subplots(1, 2)
    assert plot.maps(grid, "CLa", ax=left, title="Mine") is figure
    plot.agreement(grid, ax=right)
    assert (left.texts[0].get_text(), right.texts[0].get_text()) == ("Mine", "ARI")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[..., :3]
    blue = (pixels == list(bytes.fromhex(geomatch.colours(grid, "CLa")[1][1:]))).all(axis=2)
    assert blue[:, :400].sum() > 5000 and not blue[:, 400:].any()
    with pytest.raises(GeomatchError, match="takes one panel"):
        plot.maps(grid, ax=left)


def test_a_figure_of_a_subset_shows_and_lists_only_its_rows(grid):
    shown = texts(plot.maps(grid, "CLb", where="CLb > 1 and CLa == 1"))
    assert [text for text in shown if text.endswith(")")] == ["2 (6)", "3 (6)"]


@pytest.mark.parametrize(("method", "more"), [("kmeans", {}), ("fcm", {"fuzzifier": [1.5, 2]})])
def test_a_sweeps_result_is_drawn_without_running_it_again(grid, method, more):
    document = geomatch.open(grid).sweep(method, ["u", "v"], k="2..4", **more)
    result = geomatch.sweep(grid, method, "u,v", "2..4", **more)
    assert (
        texts(plot.sweep(result))
        == texts(plot.sweep(document))
        == texts(plot.sweep(grid, method, "u,v", "2..4", **more))
    )
    with pytest.raises(GeomatchError, match="no result of a sweep"):
        plot.sweep(grid)


def test_the_scatter_of_components_is_scikit_learns_and_skips_missing_rows(grid):
    grid.loc[3, "u"] = np.nan
    document, known = snapshot(grid), grid[["u", "v", "pop"]].dropna()
    found = scatter_of(document, (1, 2), Recipe(tuple(document.find_all("u,v,pop"))))
    pca = PCA(2)
    theirs, ours = (
        pca.fit_transform((known - known.mean()) / known.std()),
        found.low + found.span * found.points.centres,
    )
    assert np.isnan(ours[3]).all() and np.abs(np.delete(ours, 3, 0)) == pytest.approx(np.abs(theirs))
    assert found.titles[0] == f"PC1 ({pca.explained_variance_ratio_[0]:.1%} of the variance)"


def test_the_command_writes_a_figure_of_that_size_and_keeps_an_old_one(grid, in_tmp, capsys):
    grid.to_file("a.gpkg")
    line = ["plot", "quantiles", "a.gpkg", "--variables", "u", "--width", "85", "--dpi", "128", "-o", "a.png"]
    assert not command(line)
    assert Image.open("a.png").width == 428
    for more, message in (([], "already exists"), (["--origin", "CLa"], "takes no --origin")):
        assert command([*line, *more]) == 1
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("height", [60, 400])
def test_the_selection_stays_clear_of_a_cross_tables_digits(grid, height):
    document = snapshot(grid)
    drawing = crosstab_chart(document, *document.find_all("CLb,CLc")).draw(Room(150, height, LIGHT))
    bars = drawing.highlight([np.bincount(codes, minlength=k) for codes, k in drawing.groups])
    middles = [mark.y + mark.h / 2 for mark in drawing.marks if isinstance(mark, Text) and not mark.turned]
    assert bars and all(bar.y > y + 5 or bar.y + bar.h < y - 5 for bar in bars for y in middles)


def test_a_flows_numbers_are_its_cross_tables(grid):
    document = snapshot(grid)
    table = as_arrow(flow_chart(document, document.find_all("CLa,CLb,CLc")).tables()[0]).to_pandas()
    assert table.Rows[table.From == "CLb"].tolist() == grid.groupby(["CLb", "CLc"]).size().tolist()


def test_a_profiles_figures_have_the_digits_that_tell_clusters_apart():
    frame = pd.DataFrame({"CL": [1] * 3203 + [2] * 2000, "year": [1951.0] * 3203 + [1988.0] * 2000})
    frame = frame.assign(lat=47.5 + frame.CL / 10, price=frame.CL * 251_000.0, same=7.0, none=np.nan)
    shown = set(texts(plot.profiles(frame, "CL", "year,lat,price,same", width=85)))
    assert {"3,203", "1951.0", "1988.0", "47.6000", "47.7000", "251k", "502k", "7.0"} <= shown


def test_a_wide_cross_table_is_folded_so_that_every_column_has_its_label():
    states = [f"State {i}" for i in range(40)]
    frame = pd.DataFrame({"a": np.arange(4000) // 700, "b": np.repeat(states, 100)})
    figure = plot.crosstab(frame, "a", "b", width=85, selected=frame.b == states[-1])
    assert set(states) <= set(texts(figure)) and texts(figure).count("Best, J") == 1
    assert texts(figure)[-2:] == ["0", "100"]


def test_the_legend_of_a_map_of_means_names_the_clusters(grid):
    means = grid.groupby("CLb").u.mean().sort_values()
    shown = [text for text in texts(plot.means(grid, "CLb", "u")) if "): cluster" in text]
    assert [label for text in shown for label in text.split(" ", 3)[3].split(", ")] == list(map(str, means.index))
