"""What a column of WKB holds, from its headers alone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_NAMES = ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"]


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The bytes, also where another library has registered an extension type for them."""
    if isinstance(column.type, pa.BaseExtensionType):
        return pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type)
    return column


def headers(geometry: pa.ChunkedArray) -> list[bytes]:
    """The distinct first five bytes: byte order and type."""
    return [header for header in pc.unique(pc.binary_slice(geometry, 0, 5)).to_pylist() if header]


def type_codes(geometry: pa.ChunkedArray) -> set[int]:
    """ISO codes: 1 to 7 are the plain types, and 1000, 2000 or 3000 is added for Z, M or both."""
    codes = {int.from_bytes(header[1:], "little" if header[0] else "big") for header in headers(geometry)}
    return {(code & 0xFFFFFFF) + 1000 * (code >> 31 & 1) + 2000 * (code >> 30 & 1) for code in codes}


def may_have_curves(geometry: pa.ChunkedArray) -> bool:
    """Curves and collections, and big-endian bytes, which are rewritten in the same way."""
    return any(code % 1000 > 6 for code in type_codes(geometry)) or any(h[0] != 1 for h in headers(geometry))


def declared_type(geometry: pa.ChunkedArray) -> str:
    """The one type that all rows have, in pyogrio's words. Declaring any other makes an invalid GeoPackage."""
    codes = type_codes(geometry)
    dimensions, shape = np.divmod(codes.pop() if len(codes) == 1 else 0, 1000)
    return _NAMES[shape - 1] + " Z" * dimensions if 1 <= shape <= 7 and dimensions < 2 else "Unknown"


def dimension(geometry: pa.ChunkedArray) -> int:
    """2 if any row is an area, else 1 if any is a line, else 0."""
    shapes = {code % 1000 for code in type_codes(geometry)}
    return 0 if shapes <= {1, 4} else 1 if shapes <= {1, 2, 4, 5, 8, 9, 11} else 2
