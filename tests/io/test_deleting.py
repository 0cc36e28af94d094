"""geomatch deletes only what it made, and what the user deletes is gone from the file."""

import os
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import geomatch
from geomatch.io import database
from geomatch.io.scratch import scratch_folder
from tests.support import ROOT, grid_frame, sql

SECRET = b"Confidential"


def left_in(folder):
    return sum(path.read_bytes().count(SECRET) for path in folder.iterdir())


@pytest.fixture
def towns():
    return grid_frame(30)


@pytest.fixture
def names(towns):
    return pd.DataFrame({"code": towns.code, "who": [f"Confidential {i % 40}{'x' * (i % 5)}" for i in towns.index]})


@pytest.fixture
def path(towns, names, tmp_path):
    """With the names joined, mapped and so in a QGIS style."""
    document = geomatch.open(towns.drop(columns=["CLa", "CLb", "CLc"]), join=names, on="code")
    document.choose_indicators(indicators=["who"])
    document.save(path := tmp_path / "a.gpkg")
    assert sql(path, "SELECT count(*) FROM layer_styles WHERE styleQML LIKE '%Confidential%'") == [(1,)]
    return path


def delete_names(path, notes):
    document = geomatch.open(path, notify=notes.append)
    document.delete(column="who")
    document.save(path)


WAYS = {
    "delete": lambda path, towns: delete_names(path, []),
    "drop": lambda path, towns: geomatch.save(geomatch.read(path).drop(columns="who"), path, overwrite=True),
    "blank": lambda path, towns: geomatch.save(geomatch.read(path).assign(who="-"), path, overwrite=True),
    "replace": lambda path, towns: geomatch.save(towns[:9], path, output_layer="LAYER", overwrite=True),
}


@pytest.mark.parametrize("mode", ["delete", "persist", "wal"])
@pytest.mark.parametrize("way", WAYS)
def test_deleted_values_are_in_no_byte_of_the_file_or_its_logs(path, towns, way, mode):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute(f"PRAGMA journal_mode = {mode}")
        other.execute("PRAGMA secure_delete = OFF")
        other.execute("CREATE INDEX by_who ON layer (who)")
        if mode == "persist" and os.name == "nt":  # there, the journal that it holds open bars any save
            before = sql(path, "SELECT * FROM layer")
            with pytest.raises(geomatch.GeomatchError, match="locked by another program"):
                WAYS[way](path, towns)
            other.close()
            assert sql(path, "SELECT * FROM layer") == before
        WAYS[way](path, towns)
        assert left_in(path.parent) == 0
    assert sql(path, "SELECT rtreecheck('rtree_layer_geom'), * FROM pragma_integrity_check") == [("ok", "ok")]


@pytest.mark.parametrize("version", [1, 2])
def test_what_a_released_version_left_goes_with_the_next_save(tmp_path, grid, version):
    path = shutil.copy(ROOT / f"tests/data/format_{version}.gpkg", tmp_path / "old.gpkg")
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT replace(hex(zeroblob(90000)), '00', 'Confidential');"
            "DROP TABLE t"
        )
    assert left_in(tmp_path)
    geomatch.save(grid, path, output_layer="new")
    assert left_in(tmp_path) == 0


def test_a_reader_that_prevents_the_wiping_is_told_of(path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.executescript("PRAGMA journal_mode = wal; BEGIN; SELECT count(*) FROM layer")
        delete_names(path, notes := [])
    assert "deleted values may still be in its bytes" in notes[-1] and "who" not in geomatch.read(path)


def test_a_users_style_of_a_deleted_column_is_kept_and_named(path):
    sql(path, "UPDATE layer_styles SET description = 'mine', styleName = 'People' WHERE styleName = 'who'")
    delete_names(path, notes := [])
    assert "“People” still lists the values" in notes[-1]
    assert sql(path, "SELECT count(*) FROM layer_styles WHERE description = 'mine'") == [(1,)]


def test_what_only_has_the_name_of_a_scratch_folder_stays(grid, tmp_path):
    folder, file, linked = (tmp_path / f"geomatch-{digit * 12}.part" for digit in "012")
    folder.mkdir()
    (folder / "chapter1.docx").write_text("mine")
    file.write_text("mine")
    if os.name == "posix":
        linked.symlink_to(folder)
        with scratch_folder(tmp_path) as scratch:
            (scratch / "input.gdb").symlink_to(folder)
    for old in (folder, file):
        os.utime(old, (0, 0))
    geomatch.save(grid, tmp_path / "a.gpkg")
    assert (folder / "chapter1.docx").read_text() == file.read_text() == "mine"
    assert not list(tmp_path.glob(".geomatch*"))
