import io
from itertools import combinations

import numpy as np
import pytest
import shapely
from PIL import Image
from pyproj import CRS, Transformer

from geomatch.maps.colours import UNMATCHED
from geomatch.maps.themes import Theme
from geomatch.render.ink import DARK, LIGHT
from geomatch.render.maps import tiles
from geomatch.render.maps.camera import Camera
from geomatch.render.maps.frame import Colouring, Frame
from geomatch.render.maps.labels import Lettering, place_labels
from geomatch.render.maps.raster import Raster
from geomatch.render.maps.scene import Context, Scene, context_images
from tests.support import cells, shapes_of, squares

LETTERING = Lettering(10, lambda line, bold: 6 * len(line))


def two_clusters(codes, **more):
    return Theme("", np.asarray(codes, np.int32), ["west", "east"], ["#ff0000", UNMATCHED], labels=["1", "2"], **more)


@pytest.mark.parametrize("box", [None, (200, 200, 420, 380)])
def test_labels_lie_in_their_zones_and_in_view_and_never_touch(box):
    zones, towns = cells(60), shapely.points(np.random.default_rng(1).random((80, 2)) * 1000)
    shapes = shapes_of(zones)
    named = Context(shapes_of(towns), [f"t{i}" for i in range(80)]), Context(shapes, [f"zone {i}" for i in range(60)])
    camera, theme = Camera.showing(shapes, box, 800, 700, 2), two_clusters(shapes.centres[:, 0] > 300)
    labels = place_labels(Scene(shapes, named, True), theme, camera, LETTERING, [(0, 330, 100, 350)])
    rooms = [shapely.box(*label.room) for label in labels] + [shapely.box(0, 330, 100, 350)]
    assert not any(a.intersects(b) for a, b in combinations(rooms, 2))
    assert shapely.box(0, 0, 400, 350).covers(rooms).all()
    texts = {" ".join(label.lines): shapely.Point(camera.to_world(2 * label.x, 2 * label.y)) for label in labels}
    assert {"west", "east"} < set(texts) and texts["west"].x < 300 < texts["east"].x
    assert any(text.startswith("t") for text in texts)
    dots = shapely.multipoints(np.column_stack(camera.to_pixels(*shapely.get_coordinates(towns).T)) / 2)
    assert not any(shapely.box(*label.room).intersects(dots) for label in labels if not label.badge)
    in_zones = [zones[int(text[5:])].distance(at) for text, at in texts.items() if text.startswith("zone")]
    assert len(in_zones) >= (3 if box else 25) and max(in_zones) * camera.scale_x < 8


def test_context_is_drawn_as_outlines_and_dots():
    shapes = shapes_of([shapely.box(10, 10, 90, 90), shapely.Point(50, 30)])
    camera = Camera.showing(shapes, (0, 0, 100, 100), 100, 100)
    _, line = context_images(Context(shapes, colour="#0000ff"), camera, LIGHT)
    assert line[70, 50] == 0xFF0000FF and line[50, 10] >> 24 > 150 and line[50, 50] == 0


def test_borders_among_points_run_between_clusters_and_not_round_each_dot():
    shapes = shapes_of(shapely.centroid(squares(10, 10)))
    codes = shapes.centres[:, 0] > 5
    raster = Raster(shapes, Camera.showing(shapes, None, 300, 300))
    lines, columns = np.nonzero(Frame(raster, Colouring(two_clusters(codes, borders=codes), LIGHT, None)).borders)
    assert np.ptp(lines) > 280 and np.abs(columns - 150).max() <= 3


def test_pieces_are_outlined_only_where_their_shapes_end():
    shapes = shapes_of(squares(4, 1))
    raster = Raster(shapes, Camera.showing(shapes, (0, 0, 4, 1), 400, 100))
    frame = Frame(raster, Colouring(two_clusters([0, 0, 0, 0], outlines=np.array([0, 0, 1, 1])), LIGHT, None))
    assert [frame.outlines[50, x - 2 : x + 2].any() for x in (100, 200, 300)] == [False, True, False]


def test_unmatched_shapes_are_dark_in_the_dark():
    theme = two_clusters([0, 1])
    assert Colouring(theme, LIGHT, LIGHT.canvas).table[:2].tolist() == [0xFFFF0000, 0xFFFFFFFF]
    dark = Colouring(theme, DARK, DARK.canvas)
    assert dark.table[0] == 0xFFFF0000 and max(int(dark.table[1]).to_bytes(4)[1:]) < 100
    assert dark.colours[1] == f"#{dark.table[1] & 0xFFFFFF:06x}"


@pytest.mark.parametrize(
    ("crs", "place"), [(5070, (-87.6, 41.9)), (3832, (180, -17)), (4326, (180, -17)), (27700, (-0.1, 51.5))]
)
def test_tiles_are_bent_to_lie_where_their_ground_is(crs, place):
    to_map = Transformer.from_crs(4326, crs, always_xy=True, force_over=crs == 4326)
    (x, y), scale = to_map.transform(*place), 1000 if crs == 4326 else 0.01
    camera = Camera(500, 400, x - 250 / scale, y + 200 / scale, scale, scale)
    plan = tiles.tiling(CRS(crs), camera)
    greys = {tile: 20 + 15 * i for i, tile in enumerate(plan.tiles())}
    assert 4 <= len(greys) <= 16
    pictures = {tile: Image.new("RGBA", (256, 256), (grey, grey, grey)) for tile, grey in greys.items()}
    image, hits = tiles.backdrop(plan, pictures, LIGHT), []
    for px, py in np.random.default_rng(0).integers(0, 400, (200, 2)):
        longitude, latitude = to_map.transform(*camera.to_world(px + 0.5, py + 0.5), direction="INVERSE")
        column = (longitude + 180) / 360 % 1 * 2**plan.zoom
        line = (1 - np.log(np.tan(np.radians(45 + latitude / 2))) / np.pi) / 2 * 2**plan.zoom
        hits.append(abs(int(image[py, px] & 255) - greys[plan.zoom, int(column), int(line)]) <= 1)
    assert np.mean(hits) > 0.97  # the rest lie on a seam, where two tiles blend


def test_only_pictures_are_tiles():
    picture = io.BytesIO()
    Image.new("RGB", (512, 512)).save(picture, "JPEG")
    assert tiles.decoded(picture.getvalue()).size == (256, 256)
    assert tiles.decoded(b"<html>Sign in</html>") is None and tiles.decoded(picture.getvalue()[:300]) is None
