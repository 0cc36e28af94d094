"""Coordinate systems from text that a stranger may have written, and the longitudes and latitudes under them."""

from __future__ import annotations

import json
import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from geomatch.core.errors import GeomatchError

if TYPE_CHECKING:
    from pyproj import CRS

MERIDIAN = ("8802", "8812", "8822", "8833", "lon_0")
PARALLEL = ("8801", "8811", "8821", "8832", "lat_0")
_EARTH_RADIUS = 6_371_000
# The null grid of Web Mercator and the codes in PROJ's own database are no files.
_NO_FILE = r"""(?:@?null|(?:epsg|esri|ignf):\w+)(?:\s|"[,\]}]|$)"""
_FILES = (
    rf"(?:grids|\b(?:init|file|model))\s*=(?!{_NO_FILE})",  # in a PROJ string
    rf'"(?:\w*grids|init|file)"\s*[:,](?!\s*"{_NO_FILE})',  # as a key of JSON, or an extension of WKT 1
    rf'PARAMETERFILE(?!\["[^"]*",\s*"{_NO_FILE})',
    rf'"value":\s*"(?!{_NO_FILE})',  # the same in PROJJSON
    r'(?:GEOIDMODEL\W*|"geoid_models?":[^\]}]*")PROJ ',
)
_NAMES_A_FILE = re.compile("|".join(_FILES), re.IGNORECASE)


def check_no_file(text: str) -> None:
    """Refuse a CRS that would have PROJ open a file. This goes by the text, since parsing opens some already."""
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text))  # without escaped letters
    if _NAMES_A_FILE.search(text):
        raise GeomatchError(
            "The coordinate system names a grid or another file, which geomatch does not open. "
            "Give the system by its code instead, such as EPSG:27700."
        )


def parsed_crs(text: str) -> CRS:
    """The CRS of a code, a name, a PROJ string, WKT or PROJJSON. All text becomes a CRS here."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    check_no_file(text)
    try:
        crs = CRS.from_user_input(text.strip())
    except CRSError:
        raise GeomatchError(f"“{text:.60}” is no coordinate system. Give a code such as EPSG:5070, or WKT.") from None
    check_no_file(crs.to_json())
    return crs


def metres_per_unit(crs: CRS) -> float:
    """On the map, or along the equator for longitude and latitude."""
    return float(crs.axis_info[0].unit_conversion_factor) * (_EARTH_RADIUS if crs.is_geographic else 1)


def angle_of(crs: CRS, parameters: tuple[str, ...]) -> float:
    """The projection's central `MERIDIAN` or `PARALLEL`, in degrees."""
    operation = unbound(crs).coordinate_operation
    for parameter in operation.params if operation else []:
        if parameter.code in parameters or parameter.name in parameters:
            return math.degrees(float(parameter.value) * parameter.unit_conversion_factor)
    return 0.0


def unbound(crs: CRS) -> CRS:
    """Without heights, and without a datum shift of its own such as TOWGS84."""
    crs = _horizontal(crs)
    return _horizontal(crs.source_crs) if crs.is_bound and crs.source_crs else crs


def bound_like(crs: CRS, other: CRS) -> CRS:
    """`crs` with the datum shift that `other` carries, if it carries one."""
    from pyproj import CRS

    other = _horizontal(other)
    return CRS.from_json_dict(other.to_json_dict() | {"source_crs": crs.to_json_dict()}) if other.is_bound else crs


def base_of(crs: CRS) -> CRS | None:
    """The longitudes and latitudes that a projection or a rotated pole is made from. None for any other CRS."""
    crs = unbound(crs)
    base = crs.source_crs
    return base if base is not None and base.is_geographic else None


def _horizontal(crs: CRS) -> CRS:
    return crs.sub_crs_list[0] if crs.sub_crs_list else crs
