"""Compile every loop into numba's cache, by using each feature once: python -m geomatch.precompile

The window starts this in the background, so that no feature has to wait later. An installer can run it too.
"""

import hashlib
import json
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import geomatch
from geomatch.core.jit import Loop

if TYPE_CHECKING:
    from geopandas import GeoDataFrame


def use_everything() -> None:
    """Use the features that have loops on a made-up layer, those that a new user meets first at the start."""
    from geomatch.clustering.registry import METHODS

    large = _layer(101)
    small = large[(large.u < 8) & (large.v < 8) & (large.u != 5)]  # in two parts, which must be linked

    def cluster(method: str, **settings: Any) -> "GeoDataFrame":
        return small.join(geomatch.cluster(small, method, "u,v", name="made", notify=_pass_over, **settings))

    geomatch.validate(small, "CL1", "u,v")
    geomatch.compare(small, chance=True, draws=19, notify=_pass_over)
    _draw(large)
    geomatch.cluster(large, "kmeans", "u,v", 3, notify=_pass_over)
    geomatch.validate(cluster("fcm", k=2), memberships="made_u1,made_u2", variables="u,v")
    for name, method in METHODS.items():
        if method.makes_regions:
            cluster(name, **({"k": 3} if method.takes_k else {"floor": 10}))
    cluster("azp", k=3, balance="20%", compactness=0.5)
    cluster("hdbscan")
    for linkage in METHODS["hierarchical"].parameters()["linkage"].choices:
        cluster("hierarchical", k=3, linkage=linkage)
    geomatch.compare(large, chance=True, draws=19, weight_by="area", notify=_pass_over)
    # Districts of equal population and very unequal size.
    plans = large.assign(CL1=large.u.clip(0, 1), CL2=large.u.clip(0, 1), people=np.where(large.u, 1, 100))
    geomatch.compare(plans, "CL1,CL2", chance=True, draws=19, population="people", notify=_pass_over)
    geomatch.cluster(large, "azp", "u,v", 2, balance="20%", notify=_pass_over)
    geomatch.dissolve(small, "CL1")
    geomatch.dissolve(small.set_geometry(small.scale(1.5, 1.3)), "CL1")  # shapes that overlap
    some = large[:2000]
    holed = some.set_geometry(some.difference(some.scale(0.1, 0.1)).translate(0.003, 0.004))
    geomatch.overlay(some, holed, notify=_pass_over)
    geomatch.neighbours(small.set_geometry([*small.geometry[1:], small.union_all()]))  # one shape around others


def _pass_over(note: str) -> None:
    pass


def _layer(side: int) -> "GeoDataFrame":
    """Squares in longitude and latitude, with enough vertices to take the paths of a large layer."""
    import shapely
    from geopandas import GeoDataFrame

    u, v = np.indices((side, side)).reshape(2, -1)
    squares = shapely.segmentize(shapely.box(u / 100, v / 100, (u + 1) / 100, (v + 1) / 100), 0.002)
    return GeoDataFrame({"u": u, "v": v, "CL1": u // 4, "CL2": v // 4}, geometry=squares, crs=4326)


def _draw(layer: "GeoDataFrame") -> None:
    from geomatch.api.loading import load
    from geomatch.render.ink import LIGHT
    from geomatch.render.maps.camera import Camera
    from geomatch.render.maps.hits import load_hits
    from geomatch.render.maps.raster_loading import load_drawing
    from geomatch.render.maps.scene import Context, context_images, scene_of

    shapes = scene_of(load(layer).document).shapes
    camera = Camera.showing(shapes, None, 64, 64)
    load_drawing()
    load_hits(shapes)
    context_images(Context(shapes), camera, LIGHT)


def stamp() -> str:
    """The name of the file that a rehearsal leaves in the cache. It changes whenever numba may discard that."""
    numba = find_spec("numba")
    assert numba and numba.origin
    paths = [Path(numba.origin), *sorted(Path(geomatch.__file__).parent.rglob("*.py"))]
    facts = sys.version, os.environ.get("NUMBA_CACHE_DIR"), __file__, [path.stat().st_mtime_ns for path in paths]
    return f"rehearsed-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"


def main() -> None:
    """Rehearse, unless that has been done for this very code, or there is no cache to keep the result.

    It prints the path of its stamp, as JSON, once the loops that draw are in the cache. The window waits for that.
    """
    from geomatch.render.maps.raster_kernels import draw
    from geomatch.render.maps.raster_loading import load_drawing

    assert isinstance(draw, Loop)
    if draw.cache_folder is None:
        return
    done = draw.cache_folder / stamp()
    if not done.exists():
        load_drawing()
    print(json.dumps(str(done)), flush=True)
    if done.exists():
        return
    if sys.platform != "win32":
        os.nice(5)
    Loop.trials = False
    use_everything()
    with suppress(OSError):  # the disk is full, so the next start rehearses again
        done.touch()


if __name__ == "__main__":
    main()
