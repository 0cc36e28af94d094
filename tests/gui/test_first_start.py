"""The first start after installing, when another process is still compiling the loops that draw."""

import json
import subprocess
import sys
from threading import Event, Thread

import numpy as np
import pytest
import shapely

from geomatch.gui import preparing
from geomatch.gui.maps import rasters
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.raster_kernels import draw, slots
from geomatch.render.maps.raster_loading import load_drawing
from tests.support import ROOT, cells, shapes_of

LIGHT_MAP = """
import numpy as np
from geomatch.gui.maps import rasters
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.hits import Region, row_at
from geomatch.render.maps.raster_kernels import draw, draw_specks, in_box, near_box, slots
from tests.support import cells, shapes_of

rasters.is_preparing = lambda: True
shapes = shapes_of(cells(1225))
camera = Camera.showing(shapes, None, 100, 100)
raster = rasters._draw(shapes, camera, False)
assert raster.rows[50, 50] == row_at(shapes, camera, 50.5, 50.5)
raster.lift(Region("rectangle", np.array([[-1e9, -1e9], [1e9, 1e9]])).rows(shapes))
print([shapes.small, *(loop.is_loaded for loop in (draw, draw_specks, in_box, near_box, slots))].count(True))
"""


@pytest.fixture
def compiled_elsewhere(monkeypatch):
    """Setting it ends the wait."""
    done = Event()
    listener = Thread(target=done.wait)
    listener.start()
    monkeypatch.setattr(preparing, "_listeners", [listener])
    yield done
    done.set()


def test_the_rehearsal_compiles_the_very_loops_that_a_map_calls():
    load_drawing()
    rehearsed = len(draw.compiled.signatures), len(slots.compiled.signatures)
    shapes = shapes_of(cells(1600))
    Raster(shapes, Camera.showing(shapes, None, 50, 50))
    assert (len(draw.compiled.signatures), len(slots.compiled.signatures)) == rehearsed == (1, 1)


def test_a_light_layer_is_drawn_and_selected_without_waiting_or_compiling():
    assert json.loads(subprocess.check_output([sys.executable, "-c", LIGHT_MAP], cwd=ROOT)) == 0


def test_a_heavy_layer_waits_for_the_other_process(compiled_elsewhere):
    shapes = shapes_of(cells(6400))
    drawn = []
    job = Thread(target=lambda: drawn.append(rasters._draw(shapes, Camera.showing(shapes, None, 50, 50), False)))
    load_drawing()
    job.start()
    job.join(0.1)
    assert not drawn
    compiled_elsewhere.set()
    job.join()
    assert drawn[0].rows[25, 25] >= 0


def test_a_comb_is_drawn_whole_although_it_needs_more_room():
    teeth = shapely.union_all([shapely.box(2 * i, 0, 2 * i + 1, 50) for i in range(50)] + [shapely.box(0, 0, 99, 1)])
    shapes = shapes_of([shapely.box(0, 60, 9, 70), teeth, shapely.box(20, 60, 29, 70)])
    camera = Camera(100, 70, 0.0, 70.0, 1.0, 1.0)
    assert np.bincount(Raster(shapes, camera, True).rows.ravel() + 1)[1:].tolist() == [90, teeth.area, 90]
