"""Chromium, driven by real input events."""

import base64
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
CHROMEDRIVER = shutil.which("chromedriver")
DESKTOP = 1366, 768
PHONE = 390, 800
SHIFT = 8
MARGIN = 12
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--disable-smooth-scrolling",
]


class Browser:
    def __init__(self, *flags):
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in [*_FLAGS, *flags, *(["--no-sandbox"] if is_root else [])]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(CHROMEDRIVER))
        self.send = self.driver.execute_cdp_cmd
        self.run = self.driver.execute_script

    def close(self):
        self.driver.quit()

    def resize(self, size, ratio=1):
        is_phone = size == PHONE
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": ratio, "mobile": is_phone}
        self.send("Emulation.setDeviceMetricsOverride", metrics)
        self.send("Emulation.setTouchEmulationEnabled", {"enabled": is_phone, "maxTouchPoints": 2})

    def open(self, path, size=DESKTOP, ratio=1, frame=None):
        """`frame` is the index of the frame that holds the page."""
        self.resize(size, ratio)
        self.requests()
        self.driver.get(Path(path).resolve().as_uri())
        if frame is not None:
            self.driver.switch_to.frame(frame)
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: not self.all("#waiting") and self.all(".map"))
        self.settle()

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def requests(self):
        """The addresses that were asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def complaints(self):
        """Errors of the script, and whatever its policy refused."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are shown, each on one line."""
        script = (
            "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)"
        )
        return [" ".join(text.split()) for text in self.run(script, selector)]

    def legend(self, index):
        return self.texts(f".panel:nth-child({index + 1}) .legend button")

    def rows(self, selector):
        """The cells of the tables under a selector."""
        script = (
            "return [...document.querySelectorAll(arguments[0])].map(row => [...row.cells].map(c => c.textContent))"
        )
        return self.run(script, f"{selector} tr")

    @property
    def status(self):
        return self.texts("#status")[0]

    def box(self, selector, index=0):
        """Left, top, width and height in the window."""
        script = "return document.querySelectorAll(arguments[0])[arguments[1]].getBoundingClientRect()"
        rectangle = self.run(script, selector, index)
        return [rectangle[key] for key in ("left", "top", "width", "height")]

    def middle(self, selector, index=0):
        """Of an element, which is scrolled into sight."""
        script = "document.querySelectorAll(arguments[0])[arguments[1]].scrollIntoView({block: 'center'})"
        self.run(script, selector, index)
        left, top, width, height = self.box(selector, index)
        return left + width / 2, top + height / 2

    def at(self, x, y, index=0, side=6):
        """Where a place lies in the window, while a map shows all of a layer from (0, 0) to (side, side)."""
        middle_x, middle_y = self.middle(".map", index)
        scale = (min(self.box(".map", index)[2:]) - 2 * MARGIN) / side
        return middle_x + (x - side / 2) * scale, middle_y - (y - side / 2) * scale

    def mouse(self, kind, place, held=0, **more):
        self.send("Input.dispatchMouseEvent", {"type": kind, "x": place[0], "y": place[1], "modifiers": held, **more})

    def hover(self, place):
        self.mouse("mouseMoved", place)
        self.settle()

    def drag(self, *places, held=0):
        self.mouse("mousePressed", places[0], held, button="left", clickCount=1)
        for place in places[1:]:
            self.mouse("mouseMoved", place, held, button="left", buttons=1)
        self.mouse("mouseReleased", places[-1], held, button="left", clickCount=1)
        self.settle()

    def click(self, selector, index=0, held=0):
        self.drag(self.middle(selector, index), held=held)

    def wheel(self, place, notches):
        self.mouse("mouseWheel", place, deltaX=0, deltaY=-100 * notches)
        self.settle()

    def touch(self, *moments):
        """Each moment has the place of every finger."""
        for i, places in enumerate(moments):
            fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            self.send("Input.dispatchTouchEvent", {"type": "touchMove" if i else "touchStart", "touchPoints": fingers})
        self.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def screenshot(self):
        return Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")

    def colour(self, place):
        return "#" + bytes(self.screenshot().getpixel(tuple(map(round, place)))).hex()

    def pixels(self, index=0):
        """A map's fills and outlines."""
        address = self.run("return document.querySelectorAll('.fills')[arguments[0]].toDataURL()", index)
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB"))
