"""No command destroys one of its inputs, and a save changes no value that was there."""

import os
import signal
import subprocess
import sys

import geopandas as gpd
import numpy as np
import pyogrio
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.cli.main import main
from geomatch.core.progress import Progress
from geomatch.io import geopackage
from geomatch.storage.saving import write
from tests.support import snapshot, sql

pytestmark = pytest.mark.usefixtures("in_tmp")
MATCH = "--origin CLa --target CLb --cluster 1"


@pytest.fixture
def towns(grid, in_tmp):
    grid.to_file(in_tmp / "a.gpkg", layer="towns")
    return in_tmp / "a.gpkg"


def layers(path):
    return sorted(name for name, _ in pyogrio.list_layers(path) if name != "layer_styles")


@pytest.mark.parametrize(
    "command",
    [
        "weights a.gpkg -o a.gpkg",
        "weights towns.shp -o towns.dbf",
        "weights towns.shp --weights w.gal -o w.gal",
        f"match t.csv {MATCH} -o t.csv",
        f"match a.gpkg --join t.csv --on code {MATCH} -o t.csv",
        f"match towns.shp --join a.gpkg --on code {MATCH} -o a.gpkg",
        "dissolve a.gpkg --indicator CLa -o a.gpkg --output-layer TOWNS",
        "overlay towns.shp a.gpkg -o a.gpkg --output-layer towns",
        "overlay a.gpkg towns.shp -o a.gpkg --output-layer towns",
    ],
)
def test_no_command_replaces_an_input(grid, towns, in_tmp, command, capsys):
    grid.to_file("towns.shp")
    grid.drop(columns="geometry").to_csv("t.csv", index=False)
    geomatch.neighbours(grid, output="w.gal", key="code")
    before = {path: path.read_bytes() for path in in_tmp.iterdir()}
    with pytest.raises(SystemExit) as ending:
        main([*command.split(), "--overwrite"])
    assert (ending.value.code, "input" in capsys.readouterr().err) == (1, True)
    assert {path: path.read_bytes() for path in in_tmp.iterdir()} == before


def test_selected_rows_never_replace_the_open_layer_but_can_lie_beside_it(towns):
    document, rows = snapshot(towns), np.arange(36) < 9
    with pytest.raises(GeomatchError, match="is an input"):
        write(document, towns, rows=rows, overwrite=True)
    write(document, towns, rows=rows, name="some")
    assert sql(towns, "SELECT (SELECT count(*) FROM towns), (SELECT count(*) FROM some)") == [(36, 9)]


def test_a_trigger_does_not_fire_and_stays(towns):
    body = "UPDATE towns SET u = ST_MinX(new.geom), name = date('now') WHERE fid = new.fid"
    sql(towns, f"CREATE TRIGGER keep AFTER UPDATE ON Towns BEGIN {body}; END")
    queries = (
        "SELECT u, name, geom FROM towns",
        "SELECT sql FROM sqlite_master WHERE type = 'trigger' AND name = 'keep'",
    )
    before = [sql(towns, query) for query in queries]
    geomatch.match(towns, "CLa", "CLb", 1, output=towns)
    assert [sql(towns, query) for query in queries] == before
    assert sql(towns, "SELECT count(CL_COM) FROM towns") == [(18,)]


@pytest.mark.parametrize("overwrite", [False, True])
def test_what_another_process_saves_during_a_run_is_kept(grid, towns, overwrite):
    def meanwhile(fraction, text):
        if not theirs and text.startswith("Saving"):
            theirs.append(geomatch.cluster(towns, "kmeans", ["u"], k=2, output=towns)["CL"])
            sql(towns, "UPDATE towns SET pop = -1 WHERE fid = 1")
            sql(towns, "ALTER TABLE towns ADD remark TEXT DEFAULT 'theirs'")

    theirs, notes = [], []
    options = {"output": towns, "overwrite": overwrite, "progress": Progress(meanwhile), "notify": notes.append}
    ours = geomatch.cluster(towns, "kmeans", ["v"], k=3, **options)["CL"]
    saved = geomatch.open(towns)
    frame = saved.frame
    assert (frame.CL.tolist(), frame.CL_2.tolist()) == (theirs[0].tolist(), ours.tolist())
    assert (frame["pop"].tolist(), set(frame.remark)) == ([-1, *grid["pop"][1:]], {"theirs"})
    assert {"CL", "CL_2"} <= set(saved.indicators)
    assert saved.history.verb.tolist() == ["open", "cluster", "rename", "cluster"]
    assert "now called CL_2" in " ".join(notes)
    document = snapshot(towns)
    recipes = [document.recipe(column).variables for column in document.find_all("CL,CL_2")]
    assert recipes == [(document.find("u"),), (document.find("v"),)]


def test_two_open_documents_save_in_turn_and_lose_nothing(towns):
    first, second = geomatch.open(towns), geomatch.open(towns)
    first.derive("x", "u + 1").style("CLa", names={"1": "West"}).save(towns)
    second.derive("x", "v + 2").save(towns)
    second.derive("gone", "u").save(towns)
    second.delete("gone").save(towns)
    first.rename("x", "y").save(towns)
    frame = geomatch.read(towns)
    assert set(frame.columns[8:-1]) == {"x_2", "y"}
    assert (frame.y.equals(frame.u + 1), frame.x_2.equals(frame.v + 2)) == (True, True)
    assert geomatch.dissolve(towns, "CLa")["name"].tolist() == ["West", "2"]
    geomatch.open(towns, original=True).save(towns)
    assert geomatch.read(towns)[frame.columns].equals(frame)


@pytest.mark.parametrize("reader", [geomatch.read, gpd.read_file])
def test_a_frame_goes_back_into_its_own_layer(towns, reader):
    with pytest.raises(GeomatchError, match="already has a layer “towns”"):
        geomatch.save(reader(towns).assign(new=1), towns)
    geomatch.save(reader(towns).assign(new=1), towns, overwrite=True)
    assert (layers(towns), geomatch.read(towns).new.sum()) == (["towns"], 36)


def test_an_unrelated_frame_replaces_no_layer_and_a_layer_can_be_named(grid, towns):
    geomatch.save(grid[["u", "geometry"]], towns, overwrite=True)
    geomatch.cluster(towns, "kmeans", ["u"], k=2, layer="towns", output=towns, output_layer="run 1")
    assert layers(towns) == ["layer", "run 1", "towns"]
    assert "CL" not in geopackage.attributes(towns)["towns"]


def test_a_view_is_refused_before_the_work_with_the_remedy(towns):
    sql(towns, "CREATE VIEW west AS SELECT * FROM towns WHERE CLa = 1")
    sql(towns, "INSERT INTO gpkg_contents (table_name, data_type, srs_id) VALUES ('west', 'features', 32632)")
    sql(towns, "INSERT INTO gpkg_geometry_columns VALUES ('west', 'geom', 'POLYGON', 32632, 0, 0)")
    with pytest.raises(GeomatchError, match=r"is a view.*Save As"):
        geomatch.cluster(towns, "kmeans", ["u"], k=2, layer="west", output=towns, overwrite=True)
    with pytest.raises(GeomatchError, match=r"“towns” in a\.gpkg is an input"):
        geomatch.save(towns, towns, layer="west", output_layer="towns", overwrite=True)
    assert len(geomatch.read(towns, layer="towns")) == 36
    geomatch.cluster(towns, "kmeans", ["u"], k=2, layer="west", output=towns, output_layer="copy")
    assert len(geomatch.read(towns, layer="copy")) == 18


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("work", ["time.sleep(99)", "hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)"])
def test_sigterm_in_a_save_says_so_and_leaves_the_old_content(towns, work):
    """The second kind of work never returns to Python."""
    script = (
        "import hashlib, os, threading, time; from geomatch.cli.main import run; from geomatch.io import qgis\n"
        f"qgis.write_styles = lambda *_: threading.Timer(0.2, os.kill, (os.getpid(), 15)).start() or {work}\n"
        "run()"
    )
    before = geomatch.read(towns)
    command = [sys.executable, "-c", script, "match", "a.gpkg", *MATCH.split(), "-o", "a.gpkg"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.strip()) == (128 + signal.SIGTERM, "Stopped. No file is left half written.")
    assert geomatch.read(towns).equals(before)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("loop", ["kdtree._split", "spanning._nearest_rows"])
def test_sigterm_in_hierarchical_clustering_says_so_and_nothing_runs_on(in_tmp, loop):
    """The first loop runs on the main thread, and returns arrays. The second runs on others."""
    script = (
        "import os, threading, numpy as np; from geomatch.cli.main import run\n"
        "from geomatch.clustering import hierarchical, kdtree, spanning; tree = hierarchical.tree\n"
        f"def signalled(*given, loop={loop}):\n"
        "    threading.Timer(0.01, os.kill, (os.getpid(), 15)).start(); return loop(*given)\n"
        "np.savetxt('a.csv', np.arange(20.0), header='u', comments='')\n"
        "def long_tree(x, *rest):\n"
        f"    tree(x, *rest); {loop} = signalled\n"
        "    return tree(np.random.default_rng(0).random((300_000, 8)), *rest)\n"
        "hierarchical.tree = long_tree; run()"
    )
    arguments = "cluster a.csv --method hierarchical --linkage single --variables u -k 2 -o b.csv"
    # Whatever ran on would hold the pipes open.
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments.split()], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr.strip()) == (128 + signal.SIGTERM, "Stopped. No file is left half written.")
    assert os.listdir() == ["a.csv"]
