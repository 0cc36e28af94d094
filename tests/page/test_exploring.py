"""The page in a browser, under the mouse, fingers and keys."""

import http.server
import threading
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from selenium.webdriver import Keys
from sklearn.metrics import adjusted_rand_score

import geomatch
from geomatch.render.ink import LIGHT
from tests.page.browser import PHONE, SHIFT
from tests.support import ODD_TEXTS, cells, grid_frame

PAGE = Path("page.html")
HALVES = gpd.GeoDataFrame({"name": ["Zoné West", "Zone East"]}, geometry=shapely.box([0, 3], 0, [3, 6], 6), crs=32632)


def opened(browser, frame, *size, **options):
    geomatch.explore(frame, PAGE, **{"indicators": "CLa,CLb", **options})
    browser.open(PAGE, *size)
    return browser


@pytest.fixture
def page(browser, grid):
    return opened(browser, grid, indicators="CLa,CLb,CLc", fields="name,pop", variables="u,v")


def is_background(pixels):
    return (pixels == tuple(bytes.fromhex(LIGHT.canvas[1:]))).all(axis=-1)


def tip(page):
    return page.texts(".tip > *")


def test_maps_have_pythons_colours_and_a_choice_of_indicator(page, grid):
    def check(index, indicator):
        colours = geomatch.colours(grid, indicator)
        for row in (0, 16, 35):
            assert page.colour(page.at(row % 6 + 0.5, row // 6 + 0.5, index)) == colours[grid[indicator][row]]

    check(0, "CLa")
    check(1, "CLb")
    assert page.legend(1) == ["1 (12)", "2 (12)", "3 (12)"]
    page.all("select")[1].send_keys(Keys.DOWN)
    check(1, "CLc")
    assert page.legend(1) == [f"{label} ({size})" for label, size in grid.groupby("CLc").size().items()]
    assert page.texts("#agreement h3") == ["CLa and CLc"]
    assert page.texts("#agreement p")[0].startswith(f"ARI: {adjusted_rand_score(grid.CLa, grid.CLc):z.3f}")


def test_a_legend_selects_and_counts(page):
    inside, outside = (page.colour(page.at(x, 0.5, 1)) for x in (0.5, 5.5))
    page.click(".legend button")
    assert page.legend(0) == ["1 (18/18)", "2 (0/18)"]
    assert page.legend(1) == ["1 (6/12)", "2 (6/12)", "3 (6/12)"]
    assert page.colour(page.at(0.5, 0.5, 1)) == inside
    assert page.colour(page.at(5.5, 0.5, 1)) != outside
    page.click(".legend button", 2, SHIFT)
    assert page.status == "24 of 36 selected"
    page.click("#clear")
    assert page.status == "36 places"
    assert page.colour(page.at(5.5, 0.5, 1)) == outside


def test_a_brush_is_drawn_moved_and_added_to(page):
    bright = page.pixels(1)
    page.click("#brush")
    page.drag(page.at(0.5, 0.5), page.at(1.5, 2.5))
    assert page.legend(1) == ["1 (4/12)", "2 (2/12)", "3 (0/12)"]
    page.drag(page.at(1, 1), page.at(2, 2), page.at(3, 4))
    assert page.legend(0) == ["1 (3/18)", "2 (3/18)"]
    assert page.legend(1) == ["1 (0/12)", "2 (2/12)", "3 (4/12)"]
    unfaded = (page.pixels(1) == bright).all(axis=2) & ~is_background(bright)
    assert unfaded.sum() / (~is_background(bright)).sum() == pytest.approx(6 / 36, abs=0.01)
    page.drag(page.at(5.2, 0.2), page.at(5.8, 0.8), held=SHIFT)
    assert page.status == "7 of 36 selected"


def test_hovering_names_a_place_and_the_maps_pan_and_zoom_together(page, grid):
    page.hover(page.at(1.5, 2.5))
    assert tip(page) == ["Place 13", "CLa: 1", "CLb: 2", f"CLc: {grid.CLc[13]}", f"pop: {grid['pop'][13]}"]
    page.drag(page.at(1.5, 2.5), page.at(3.5, 2.5))
    page.hover(page.at(3.5, 2.5, 1))
    assert tip(page)[0] == "Place 13"
    page.click("#zoom-all")
    page.wheel(page.at(0.5, 0.5), 6)
    page.hover(page.at(3.5, 3.5, 1))
    assert tip(page)[0] == "Place 7"


def test_the_cross_table_and_profiles_are_pythons_and_select(page, grid):
    page.all("select")[1].send_keys(Keys.DOWN)
    (_, *columns), *rows = [row[:-2] for row in page.rows("#crosstab")]  # less the best partner and its index
    expected = pd.crosstab(grid.CLa, grid.CLc)
    shown = {(int(a), int(b)): int(n or 0) for a, *counts in rows for b, n in zip(columns, counts, strict=True)}
    assert shown == expected.stack().to_dict()
    page.click("#crosstab td button")
    assert page.status == f"{rows[0][1]} of 36 selected"
    assert page.run("return document.querySelector('.share').style.transform") == "scaleX(1)"
    means = next(row for row in page.rows("#profiles") if row[0] == "u")
    assert list(map(float, means[1:])) == pytest.approx([*grid.groupby("CLa").u.mean(), grid.u.mean()], abs=0.006)


def test_agreement_has_its_chance_level_and_a_pair_goes_to_the_maps(browser):
    grid = grid_frame(12)
    page = opened(browser, grid, indicators="CLa,CLb,CLc")
    chance = geomatch.compare(grid, "CLb,CLc", chance=True)["ari_chance"].loc["CLb", "CLc"]
    page.click("summary", 1)
    assert f"{chance:z.3f}" in page.rows("#pairs")[3]
    page.click("#pairs button", 2)
    assert page.texts("#agreement h3") == ["CLb and CLc"]
    assert "chance gives" in page.texts("#agreement p")[0]


def test_the_cluster_match_map_counts_as_match_does(browser, grid):
    grid["CLc"] = grid.CLc.astype("Int64").mask(grid.index == 0)
    page = opened(browser, grid, indicators="CLb,CLc")
    page.click("#match")
    page.click(".origins button", 2)
    counts = geomatch.match(grid, "CLb", "CLc", [1, 3]).value_counts().sort_index()
    assert page.legend(2) == [
        *(f"{label} ({n})" for label, n in counts.items()),
        "no label in CLc (1)",
        "unmatched (12)",
    ]
    assert page.colour(page.at(1.5, 0.5, 2)) == page.colour(page.at(1.5, 0.5, 1))
    assert page.colour(page.at(1.5, 2.5, 2)) == "#ffffff"


def test_context_is_drawn_named_and_found(browser, grid):
    page = opened(browser, grid.assign(CLa=1), fields="name", context=HALVES)
    x, y = page.at(3, 0.5, 1)
    assert min(sum(page.screenshot().getpixel((int(x) + dx, int(y)))) for dx in (-1, 0, 1)) < 230
    page.hover(page.at(4.5, 0.5))
    assert tip(page)[:2] == ["Place 4", "In Zone East"]
    page.click("#search")
    page.keys("zone w")
    page.click("#matches button")
    assert page.status == "18 of 36 selected"


def test_it_works_by_keyboard_alone(page):
    page.keys(Keys.TAB, "place 3")
    assert page.texts("#matches > *") == ["Place 3", *(f"Place {row}" for row in range(30, 36))]
    page.keys(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert (tip(page)[0], page.status) == ("Place 30", "1 of 36 selected")
    page.keys(Keys.HOME, Keys.RIGHT, Keys.UP, Keys.ENTER)
    assert page.all("#spoken")[0].get_attribute("textContent").startswith("Place 21. CLa: 2. CLb: 2")
    page.keys("+", "+", Keys.LEFT, Keys.ENTER)
    assert tip(page)[0] == "Place 21"
    page.keys(Keys.ESCAPE, Keys.HOME, Keys.TAB, Keys.ENTER)
    assert page.legend(0) == ["1 (18/18)", "2 (0/18)"]
    page.all("#brush")[0].send_keys(Keys.ENTER)
    page.all(".map")[0].send_keys(Keys.LEFT)
    assert page.legend(0) == ["1 (2/18)", "2 (2/18)"]
    page.keys(*[Keys.LEFT] * 3)
    assert page.legend(0) == ["1 (4/18)", "2 (0/18)"]


def test_it_works_on_a_phone(browser, grid):
    page = opened(browser, grid, PHONE, 2, fields="name", variables="u,v", title="A" * 80)
    assert page.run("return document.documentElement.scrollWidth") == PHONE[0]
    page.touch([page.at(1.5, 2.5)])
    assert (tip(page)[0], page.status) == ("Place 13", "1 of 36 selected")
    page.touch([page.middle("#brush")])
    page.touch([page.at(0.5, 0.5)], [page.at(1, 2)], [page.at(1.5, 2.5)])
    assert page.status == "6 of 36 selected"
    page.touch(*([page.at(3 - reach, 3), page.at(3 + reach, 3)] for reach in (0.5, 1, 2)))
    page.touch([page.at(5.5, 5.5)])
    assert tip(page)[0] == "Place 21"


def test_users_text_stays_text(browser, grid):
    texts = [*ODD_TEXTS, "</script><i>", "</title><i>{{ 7 }}", '"><i>']
    words = " ".join(texts)
    frame = grid.assign(**{"<i>a": np.resize(texts, 36), "<i>name": words, "<i>u": grid.u})
    options = {"fields": ["<i>name"], "variables": ["<i>u"], "context": HALVES.assign(name=["<i>w", "<i>e"])}
    page = opened(browser, frame, indicators=["<i>a", "CLb"], title=words, text=f"{words}\n\nMore", **options)
    page.click("#match")
    page.click("#search")
    page.keys("<", Keys.ENTER)
    page.hover(page.at(3, 3))
    assert [page.driver.title, *page.texts("header > *"), tip(page)[0]] == [words, words, words, "More", words]
    assert {entry.rpartition(" ")[0] for entry in page.legend(0)} == set(texts)
    assert page.all("i, b") == []


def test_it_asks_for_nothing_and_its_policy_forbids_asking(page):
    assert page.requests() == [PAGE.resolve().as_uri()]
    heard = []

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        script = """const [address, done] = arguments;
            const picture = new Promise((failed) => Object.assign(new Image(), {onerror: failed, src: address}));
            Promise.allSettled([fetch(address, {mode: "no-cors"}), picture]).then(() => done());"""
        try:
            page.driver.execute_async_script(script, f"http://127.0.0.1:{server.server_port}/")
        finally:
            server.shutdown()
    assert heard == []
    assert any("Content Security Policy" in complaint for complaint in page.complaints())
    page.requests()


def test_a_notebook_shows_the_working_page(browser, grid):
    shown = geomatch.explore(grid, indicators="CLa,CLb", title='"A" & <b>')
    assert shown.path is None and not list(Path().iterdir())
    PAGE.write_text(f'<meta charset="utf-8"><link rel="icon" href="data:,">{shown._repr_html_()}', encoding="utf-8")
    browser.open(PAGE, frame=0)
    browser.all(".legend button")[0].click()
    assert (browser.texts("h1"), browser.status) == (['"A" & <b>'], "18 of 36 selected")


def test_neighbours_leave_no_gap_at_any_zoom(browser):
    frame = gpd.GeoDataFrame({"CLa": np.arange(400) % 3}, geometry=cells(400), crs=32632)
    page = opened(browser, frame, indicators="CLa")
    corner = min(shapely.get_coordinates(frame.geometry), key=lambda xy: np.hypot(*(xy - 500)))
    for notches in (4, 4, 30):
        page.wheel(page.at(*corner, side=1000), notches * 1.5)
        assert not is_background(page.pixels()).any()
    assert page.texts("h2, #match") == ["What the clusters are like"]


def test_holes_parts_lines_points_and_rows_without_shapes(browser):
    ring = shapely.box(0, 0, 3, 3) - shapely.box(1, 1, 2, 2)
    parts = shapely.box(4, 0, 6, 1) | shapely.box(4, 5, 6, 6)
    shapes = [ring, None, parts, shapely.LineString([(0, 6), (2, 4), (0, 4), (0, 6)]), shapely.Point(5, 3)]
    page = opened(browser, gpd.GeoDataFrame({"CLa": [1, 1, 2, 2, 2]}, geometry=shapes, crs=32632), indicators="CLa")
    places = {(0.5, 1.5): 1, (1.5, 1.5): 0, (5, 0.5): 3, (5, 5.5): 3, (1, 5): 4, (0, 5): 4, (0.5, 4.5): 0, (5, 3): 5}
    for place, number in places.items():
        page.hover(page.at(*place))
        assert tip(page)[:1] == ([f"Place {number}"] if number else [])


def test_an_overlays_legend_adds_up_area(browser, grid):
    grid.geometry = grid.scale(1000, 1000, origin=(0, 0)).translate(500_000)
    geomatch.overlay(
        grid[["CLa", "geometry"]], grid[["CLb", "geometry"]].dissolve("CLb").reset_index(), output="o.gpkg"
    )
    page = opened(browser, "o.gpkg")
    page.click(".legend button")
    assert page.legend(1) == [f"{label} (6/12 km²)" for label in (1, 2, 3)]


def test_a_pair_with_one_legend_has_a_square_table_whose_cells_select(browser, grid):
    grid["CLd"] = grid.CLb.map({1: 2, 2: 1, 3: 4})
    page = opened(browser, grid, indicators="CLb,CLd", same_legend="CLb,CLd")
    assert page.rows("#crosstab")[0][1:] == ["1", "2", "3", "4", "Total"]
    page.click("#crosstab td button", 2)
    assert page.legend(0) == ["1 (0/12)", "2 (0/12)", "3 (12/12)"]
    assert page.legend(1) == ["1 (0/12)", "2 (0/12)", "4 (12/12)"]
