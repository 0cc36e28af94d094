"""What makes reading quick and light loses nothing."""

import subprocess
import sys
import time

import numpy as np
import pytest

import geomatch
from geomatch.io import gdal, odd_cells
from tests.support import ROOT, grid_frame, sql

TAKES_A_LOCK = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN EXCLUSIVE')"
GROWTH = """
import resource, sys, geomatch
geomatch.read(sys.argv[1])
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
geomatch.read(sys.argv[2])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(odd_cells, "_ROWS_FOR_A_THREAD", 0)
    frame = grid_frame(6)[["geometry"]].assign(count=7, share=0.5)
    frame.to_file(path := tmp_path / "a.gpkg", layer="a", SPATIAL_INDEX="NO")
    return path


def scans_counted(monkeypatch):
    scans = []
    finds_any = odd_cells._finds_any

    def counting(*arguments):
        scans.append(finds_any(*arguments))
        return scans[-1]

    monkeypatch.setattr(odd_cells, "_finds_any", counting)
    return scans


def test_a_clean_file_is_scanned_once(path, monkeypatch):
    scans = scans_counted(monkeypatch)
    geomatch.read(path)
    assert scans == [False]


def test_the_scan_beside_gdal_finds_text_among_numbers(path):
    sql(path, "UPDATE a SET count = 'many' WHERE fid = 30")
    assert geomatch.read(path, notify=lambda note: None)["count"].iloc[29] == "many"


def test_the_scan_does_not_count_if_the_file_changes_after_it(path, monkeypatch):
    scans = scans_counted(monkeypatch)
    read = gdal.read

    def changed_first(*arguments, **named):
        while not scans:
            time.sleep(0.001)
        sql(path, f"UPDATE a SET share = '{'x' * 9000}' WHERE fid = 1")
        return read(*arguments, **named)

    monkeypatch.setattr(gdal, "read", changed_first)
    assert geomatch.read(path, notify=lambda note: None)["share"].iloc[0] == "x" * 9000


@pytest.mark.skipif(sys.platform == "win32", reason="These locks are POSIX's")
def test_a_finished_scan_leaves_the_readers_lock_in_place(path, monkeypatch):
    import fcntl

    scans = scans_counted(monkeypatch)
    with path.open("rb") as reader:
        fcntl.lockf(reader, fcntl.LOCK_SH)
        with odd_cells.tested_meanwhile(path, "a", {"count": "int64"}, 36) as passed:
            while not scans:
                time.sleep(0.001)
            writer = subprocess.run([sys.executable, "-c", TAKES_A_LOCK, path], capture_output=True, text=True)
    assert "locked" in writer.stderr
    assert len(passed) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="The peak is in kilobytes only on Linux")
def test_a_few_rows_of_many_columns_take_little_memory(path, tmp_path):
    narrow = grid_frame(3)[["geometry"]]
    columns = type(narrow)(np.ones((9, 600))).add_prefix("v")
    narrow.join(columns).to_file(wide := tmp_path / "wide.gpkg")
    growth = subprocess.check_output([sys.executable, "-c", GROWTH, path, wide], cwd=ROOT)
    assert int(growth) < 50_000  # a full batch of GDAL's would be 157 MB
