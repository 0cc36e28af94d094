"""The page to explore. It needs Chromium, and for the window's side a display as `benchmarks.window` does.

python -m benchmarks.page           a brush step and a sharp frame on 100,000 polygons, against the window's
python -m benchmarks.page FILE      the size of a page of two maps, with the places' names
"""

import statistics
import sys
import time

import numpy as np

import geomatch
from benchmarks import window
from benchmarks.common import SCRATCH, duration, layer_file, with_indicators
from benchmarks.window import SIDE
from geomatch.api.loading import load
from tests.gui.driver import Driver
from tests.page.browser import Browser

# Frames then come as fast as they can be made, as the window's do, and do not wait for a display's refresh.
UNTHROTTLED = "--disable-frame-rate-limit", "--disable-gpu-vsync"
# The first frame after an event draws its outcome, and the second begins once the first is painted.
STOPWATCH = """
window.lap = null;
addEventListener(arguments[0], (event) => {
  window.lap = new Promise((stop) =>
    requestAnimationFrame(() => requestAnimationFrame(() => stop(performance.now() - event.timeStamp))));
});
"""


def page_of(path):
    page = SCRATCH / f"{path.stem}.html"
    geomatch.explore(path, page, ["CL1", "CL2"], fields=load(path).document.naming, overwrite=True)
    return page


def size_maps(browser):
    size = np.array([2200, 1140])
    for _ in range(12):
        short = SIDE - np.array(browser.box(".map")[2:])
        if not short.any():
            return
        size += (short * (2, 1)).astype(int)
        browser.resize(tuple(size.tolist()))
        browser.settle()
    raise AssertionError(browser.box(".map"))


def lap(browser):
    time.sleep(0.06)  # or the asking would take a core from the work
    return browser.driver.execute_async_script("window.lap.then(arguments[0])") / 1000


def brush_steps(browser, steps=120):
    """The window's brush, along the window's path."""
    browser.click("#brush")
    corner = np.array(browser.box(".map")[:2])
    half = int(SIDE / np.sqrt(10) / 2)
    path = [corner + np.array([470 + 120 * np.cos(t), 520 + 120 * np.sin(t)], int) for t in np.arange(steps) / 12]
    browser.drag((path[0] - half).tolist(), (path[0] + half).tolist())
    browser.run(STOPWATCH, "pointermove")
    browser.mouse("mousePressed", path[0].tolist(), button="left", clickCount=1)
    times = []
    for place in path[1:]:
        browser.mouse("mouseMoved", place.tolist(), button="left", buttons=1)
        times.append(lap(browser))
    browser.mouse("mouseReleased", path[-1].tolist(), button="left", clickCount=1)
    assert browser.status.endswith("selected")
    return times


def sharp_frame(browser):
    middle = browser.middle(".map")
    browser.run(STOPWATCH, "wheel")
    times = []
    for notches in [1, -1] * 8:
        browser.wheel(middle, notches)
        times.append(lap(browser))
    return statistics.median(times[2:])


def in_window(path):
    ui = Driver((2200, 1140))
    window.open_layer(ui, path)
    window.size_maps(ui)
    times = window.sharp_frame(ui), statistics.median(window.brush_steps(ui))
    ui.close()
    return times


def in_browser(path):
    page = page_of(path)
    browser = Browser(*UNTHROTTLED)
    try:
        browser.open(page)
        size_maps(browser)
        return sharp_frame(browser), statistics.median(brush_steps(browser))
    finally:
        browser.close()


def against_window(path):
    for what, page, own in zip(("Sharp frame", "Brush step"), in_browser(path), in_window(path), strict=True):
        verdict = "" if page / own <= 3 else " (short)"
        print(f"| {what} | {duration(page)} | {duration(own)} | {page / own:.1f} times | at most 3{verdict} |")


def size(path):
    megabytes = page_of(with_indicators(path)).stat().st_size / 1e6
    print(f"| Page of two maps | {megabytes:.2f} MB | at most 5 MB{'' if megabytes <= 5 else ' (short)'} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        size(sys.argv[1])
    else:
        against_window(layer_file(100_000))
