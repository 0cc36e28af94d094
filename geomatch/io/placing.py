"""Putting a layer on the map: points from two columns, and a coordinate system that the user names."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError, counted
from geomatch.core.names import find_name
from geomatch.geometry.crs import parsed_crs
from geomatch.io.cells import text_as_numbers
from geomatch.io.layer import Layer
from geomatch.io.reading import Reading
from geomatch.stats.labels import is_number, is_text
from geomatch.stats.missing import code_text, suspected_codes, without_codes

_LONGITUDE = re.compile(r"(?i)(?:decimal_?|intpt)?(?:longitude?|longitudine|long|lon|lng)(?:[ _]?\(?(?:dd|deg)\)?)?")
_LATITUDE = re.compile(r"(?i)(?:decimal_?|intpt)?(?:latitude?|latitudine|lat)(?:[ _]?\(?(?:dd|deg)\)?)?")
_POINT = np.dtype([("order", "u1"), ("kind", "<u4"), ("x", "<f8"), ("y", "<f8")])


def placed(layer: Layer, reading: Reading) -> Layer:
    """The layer with the points and the CRS that `reading` asks for, or with the points that its names plainly say."""
    if reading.points:
        if layer.geometry is not None:
            raise GeomatchError(f"{layer.name} has shapes already, so no points are made from its columns.")
        x, y = (find_name(name, layer.table.column_names, layer.name) for name in reading.points)
        layer = _with_points(layer, x, y)
    elif layer.geometry is None and not layer.in_geopackage:
        layer = _with_plain_points(layer, named_crs=bool(reading.crs))
    if not reading.crs:
        return layer
    if layer.geometry is None:
        raise GeomatchError(f"{layer.name} has no shapes to give a CRS. Name its X and Y columns with `points=`.")
    return replace(layer, crs=checked_crs(reading.crs))


def _with_plain_points(layer: Layer, named_crs: bool) -> Layer:
    xs, ys = (list(filter(pattern.fullmatch, layer.table.column_names)) for pattern in (_LONGITUDE, _LATITUDE))
    if len(xs) != 1 or len(ys) != 1:
        return layer
    try:
        points = _with_points(layer, xs[0], ys[0])
    except GeomatchError as error:
        return layer.noting(f"No points were made. {error}")
    if points.crs is None and not named_crs:
        return layer.noting(
            f"No points were made: {xs[0]} and {ys[0]} hold values that cannot be degrees. "
            "Name their coordinate system with `crs=`."
        )
    return points.noting(f"Points were made from {xs[0]} and {ys[0]}.")


def _with_points(layer: Layer, x: str, y: str) -> Layer:
    """A row that lacks a coordinate has no point. They are degrees only where both names and values say so."""
    points = np.ones(len(layer), _POINT)
    points["x"] = _coordinates(layer, x)
    points["y"] = _coordinates(layer, y)
    known = np.isfinite(points["x"]) & np.isfinite(points["y"])
    coded = _is_code(points["x"]) & _is_code(points["y"])
    known &= ~coded
    if not known.any():
        raise GeomatchError(f"No row has both {x} and {y}.")
    if _LATITUDE.fullmatch(x) and _LONGITUDE.fullmatch(y):
        return _with_points(layer, y, x)
    if coded.any():
        layer = layer.noting(
            f"No point was made for {counted(int(coded.sum()), 'row')} whose {x} and {y} are both codes for a missing "
            f"value, such as {code_text(points['x'][coded][0])}."
        )
    in_range = np.abs(points["x"][known]).max() <= 360 and np.abs(points["y"][known]).max() <= 90
    in_degrees = in_range and re.search("(?i)lon|lng", x) and re.search("(?i)lat", y)
    buffers = [pa.array(known).buffers()[1], pa.array(points.view(np.uint8)).buffers()[1]]
    wkb = pa.Array.from_buffers(pa.binary(_POINT.itemsize), len(layer), buffers).cast(pa.binary())
    crs = "EPSG:4326" if in_degrees else None
    return replace(layer, geometry=pa.chunked_array([wkb]), crs=crs, in_geopackage=False)


def _is_code(values: np.ndarray) -> np.ndarray:
    """A code that could be a latitude is taken as a coordinate."""
    codes = [code for code in suspected_codes(values) if abs(code) > 90]
    return np.asarray(np.isnan(without_codes(values, codes)) & ~np.isnan(values))


def _coordinates(layer: Layer, name: str) -> np.ndarray:
    column = layer.table[name]
    if is_text(column.type):
        return text_as_numbers(column, name, layer.reading.decimal, marks=False)
    if not is_number(column.type):
        raise GeomatchError(f"{name} holds {column.type} values, which cannot be coordinates.")
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy())


def checked_crs(text: str) -> str:
    """A CRS as a user gives it, as its code or else as WKT."""
    crs = parsed_crs(text)
    authority = crs.to_authority(min_confidence=100)
    return ":".join(authority) if authority else crs.to_wkt()
