"""What the basemap keeps of a server's answers, and when it leaves the server alone."""

import os
import time
from email.utils import formatdate

import pytest
from PySide6.QtCore import QPoint

from geomatch.gui import tile_cache, tile_manners, tile_source
from tests.gui.test_context import degrees, server  # noqa: F401

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def no_pauses():
    yield
    tile_manners.pause_of.cache_clear()


def kept():
    return [path for path in tile_source.cache_folder().rglob("*") if path.is_file()]


def again(ui, address):
    ui.menu("basemap")
    ui.show_basemap(address)


def test_a_sign_in_page_is_not_kept(degrees, server):
    server.body = b"<html>Sign in</html>"
    degrees.show_basemap(server.address)
    assert not kept()
    server.body, once = None, len(server.requests)
    again(degrees, server.address)
    assert len(server.requests) == 2 * once == 2 * len(kept())


def test_the_cache_is_private_and_holds_no_key(degrees, server):
    old = tile_source.cache_folder() / "data8/3/1a2b3c4d.d"
    old.parent.mkdir(parents=True)
    old.write_bytes(b"\0\0\0\xe8 http://tiles/?key=SECRET")
    (mine := old.with_name("mine.d")).write_text("mine")
    server.headers = {"Content-Location": "/?key=SECRET"}
    degrees.show_basemap(f"{server.address}?key=SECRET")
    degrees.wait(lambda: not old.exists(), 10)
    assert len(kept()) == len(server.requests) + 1 and mine.exists()
    assert not any(b"SECRET" in path.read_bytes() + bytes(path) for path in kept())
    if os.name == "posix":
        assert not any(path.stat().st_mode & 0o77 for path in {tile_source.cache_folder(), *kept()} - {mine})


@pytest.mark.parametrize("status", [403, 429])
def test_a_server_that_refuses_is_left_alone(degrees, server, status, monkeypatch):
    monkeypatch.setattr(tile_manners, "FIRST_PAUSE_SECONDS", 600)
    server.status = status
    degrees.show_basemap(server.address)
    degrees.wheel(degrees.maps[0].canvas, QPoint(50, 50), 5)
    degrees.await_tiles()
    again(degrees, server.address)
    assert 0 < len(server.requests) <= 6 and str(status) in degrees.window.status.currentMessage()


@pytest.mark.parametrize("as_date", [False, True])
def test_tiles_come_by_themselves_once_retry_after_has_passed(degrees, server, monkeypatch, as_date):
    monkeypatch.setattr(tile_manners, "FIRST_PAUSE_SECONDS", 0.01)
    start = time.time()
    server.status, server.headers = 429, {"Retry-After": formatdate(start + 4, usegmt=True) if as_date else "2"}
    degrees.show_basemap(server.address)
    server.status, server.headers = 200, {}
    degrees.wait(kept, 30)
    assert time.time() - start > 2


def test_a_full_cache_loses_the_tiles_that_expire_first_and_no_other_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tile_cache, "MOST_BYTES", 100)
    (tmp_path / "mine.tile").write_bytes(bytes(500))
    cache = tile_cache.TileCache(tmp_path)
    for i in range(15):
        cache.put(str(i), bytes(10), time.time() + 100 + i)
    assert [i for i in range(15) if cache.get(str(i))] == list(range(5, 15)) and (tmp_path / "mine.tile").exists()
