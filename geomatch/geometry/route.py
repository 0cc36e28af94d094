"""The way from one CRS to another. This is the only place that asks PROJ for a transformer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from geomatch.core.errors import GeomatchError

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Route:
    """Moves points that have x east and y north along their last axis. What cannot be moved becomes infinite.

    It is `guessed` where no shift between the two datums is known.
    """

    legs: tuple[Transformer, ...]
    guessed: bool = False

    def forward(self, xy: np.ndarray) -> np.ndarray:
        """Points of the source in the target."""
        return _along(self.legs, xy, "FORWARD")

    def inverse(self, xy: np.ndarray) -> np.ndarray:
        """Points of the target in the source."""
        return _along(self.legs[::-1], xy, "INVERSE")

    def around(self, box: Box) -> Box:
        """The box in the target around one in the source. Across 180°, its east is less than its west."""
        with _offline():
            for leg in self.legs:
                box = leg.transform_bounds(*box)
        return box


@lru_cache(maxsize=32)
def route(source: CRS, target: CRS) -> Route:
    """By a known datum shift: a direct one, or else two that meet in WGS 84.

    Left to itself, PROJ shifts nothing where it lacks the grid of a direct one, which is hundreds of metres off.
    """
    from pyproj import CRS

    if direct := _transformer(source, target, guessing=False):
        return Route((direct,))
    guess = _transformer(source, target, guessing=True)
    if guess is None:
        raise GeomatchError(f"Coordinates in {source.name} cannot be converted to {target.name}.")
    wgs84 = CRS.from_epsg(4326)
    there = _transformer(source, wgs84, guessing=False)
    onward = _transformer(wgs84, target, guessing=False)
    if there and onward:
        return Route((there, onward))
    # An unknown datum is most likely the other layer's if it has that ellipsoid, and else close to WGS 84.
    if (there or onward) and source.get_geod() != target.get_geod():
        there = there or _transformer(source, wgs84, guessing=True)
        onward = onward or _transformer(wgs84, target, guessing=True)
    return Route((there, onward) if there and onward else (guess,), guessed=True)


def datum_notes(source: CRS, target: CRS, way: Route) -> tuple[str, ...]:
    """Why layers in these two systems may not line up, where the `way` between them leaves a doubt."""
    from pyproj import CRS

    datums = [crs.datum.name if crs.datum else crs.name for crs in (source, target)]
    named = " and ".join(datums)
    if way.guessed:
        return (f"No shift is known between the datums {named}, so the layers may lie hundreds of metres out of line.",)
    if datums[0] == datums[1]:
        return ()
    return tuple(
        f"The known shift between the datums {named} was used. No shift is known between {datum} and WGS 84, so a "
        "layer that was converted to or from WGS 84 may lie hundreds of metres out of line."
        for crs, datum in zip((source, target), datums, strict=True)
        if route(crs, CRS.from_epsg(4326)).guessed
    )[:1]


def _transformer(source: CRS, target: CRS, guessing: bool) -> Transformer | None:
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    with _offline():
        try:
            return Transformer.from_crs(source, target, always_xy=True, allow_ballpark=guessing)
        except ProjError:
            return None


def _along(legs: tuple[Transformer, ...], xy: np.ndarray, direction: str) -> np.ndarray:
    x = xy[..., 0]
    y = xy[..., 1]
    with _offline():
        for leg in legs:
            x, y = leg.transform(x, y, direction=direction)
    return np.stack([x, y], axis=-1)


@contextmanager
def _offline() -> Iterator[None]:
    """PROJ fetches no grid meanwhile. Every use needs this, since pyproj makes a transformer anew on each thread."""
    from pyproj.network import is_network_enabled, set_network_enabled  # type: ignore[attr-defined]

    was_online = is_network_enabled()
    if was_online:
        set_network_enabled(False)
    try:
        yield
    finally:
        if was_online:
            set_network_enabled(True)
