"""Marks such as (X), and numbers such as -999, that stand for a missing value."""

import math
from collections.abc import Iterable

import numpy as np

# What programs write for a missing value, which is never a label.
_BY_PROGRAMS = r"NA|N/A|n/a|NaN|nan|NULL|null|<NA>|<(?:Null|NULL|null)>|\\N|#N/A|#(?:DIV/0|NULL|NUM|REF|VALUE)!|#NAME\?"
# What statistics offices and people write, which means "missing" only among numbers.
_BY_PEOPLE = (
    r"[-–—.…:*?#/_]+|[xXN]|\((?:[A-Za-z]|NA)\)|\[[a-z]\]|: ?[a-z]{1,2}|#[A-ZÑÉ¡/0]+[!?]|#NV|#N/[BD]"
    r"|(?i:n[./]? ?[adp]\.?|nan|null|none|missing|no data|suppressed)"
)
PLAIN_MARKS = f"^(?:{_BY_PROGRAMS})$"
MARKS = f"^(?:{_BY_PROGRAMS}|{_BY_PEOPLE})$"

_NINES = [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(2, 16) for decimals in range(3)]
_CENSUS = [float(digit * 9) for digit in "12345678"]
_NO_DATA = [-32768.0, -2147483648.0, -2147483647.0, -3.4028235e38, 3.4028235e38]  # of rasters, in zonal statistics
_CODES = sorted({-9.0, *_NINES, *_CENSUS, *_NO_DATA, *(-code for code in _NINES + _CENSUS)})


def holds(values: np.ndarray, code: float) -> np.ndarray:
    """Which values are the code, also as a single-precision field rounds it."""
    with np.errstate(over="ignore"):
        rounded = float(np.float32(code))
    return np.asarray((values == code) | (values == rounded) if rounded != code else values == code)


def code_text(code: float) -> str:
    """A code as it is typed."""
    return f"{code:.15g}"


def suspected_codes(values: np.ndarray) -> tuple[float, ...]:
    """The values that look like codes for "missing", among floats with NaN for null.

    A code is a run of nines, the census's nine equal digits or a raster's no-data value. It is suspected when it is
    negative and no ordinary value is, or when it lies farther from the ordinary values than their whole range.
    """
    values = values[np.isfinite(values)]
    if not len(values):
        return ()
    low, high = values.min(), values.max()
    in_range = [code for code in _CODES if low - 1e-6 * abs(low) <= code <= high + 1e-6 * abs(high)]
    present = []
    for code in sorted(in_range, key=lambda code: (code % 1 != 0, code)):
        is_code = holds(values, code)
        # A rounded code that is a round number, such as 100,000,000, is more likely a true value.
        if is_code.any() and (
            abs(code) < 2**24 or abs(code) in _CENSUS + _NO_DATA or (is_code := values == code).any()
        ):
            present.append(code)
            values = values[~is_code]
    companions = [other for code in present for other in _companions(code)]
    for code in companions:
        if (is_code := values == code).any() and not is_code.all():
            present.append(code)
            values = values[~is_code]
    if not len(values):
        return tuple(sorted(code for code in present if code < 0))
    low, high = values.min(), values.max()
    return tuple(sorted(code for code in present if code < 0 <= low or max(low - code, code - high) > high - low))


def _companions(code: float) -> list[float]:
    """What surveys use beside -999 for other reasons, such as -888 and -998. They would hide it."""
    digits = code_text(abs(code))
    if set(digits) != {"9"}:
        return []
    others = ["8" * len(digits), "7" * len(digits), digits[1:] + "8", digits[1:] + "7"]
    return [math.copysign(float(other), code) for other in others]


def without_codes(values: np.ndarray, codes: Iterable[float]) -> np.ndarray:
    """The floats, with NaN in place of each of the codes."""
    for code in codes:
        values = np.where(holds(values, code), np.nan, values)
    return values
