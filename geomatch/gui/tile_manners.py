"""What a tile server's answers ask of its clients: how long to keep a tile, and how long to stay away."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache

FIRST_PAUSE_SECONDS = 10.0

_LONGEST_PAUSE_SECONDS = 900.0
_KEPT_SECONDS = 7 * 24 * 3600
_REFUSALS = (401, 403, 429, 503)

Headers = Mapping[str, str]  # by their names in lower case


@dataclass
class Pause:
    """Nothing is asked of a server `until` that time, because of the `status` that it answered."""

    until: float = 0
    status: int = 0
    _seconds: float = 0

    @property
    def seconds_left(self) -> float:
        return max(self.until - time.time(), 0)

    def follow(self, status: int, headers: Headers) -> bool:
        """Take in an answer, and say whether it is a refusal. Each pause in a row is twice as long as the last."""
        asked = headers.get("retry-after", "").strip()
        if status < 400 or not (asked or status in _REFUSALS):
            if not self.seconds_left:
                self._seconds = 0
            return False
        if not self.seconds_left:
            self._seconds = min(max(2 * self._seconds, FIRST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
            self.until = time.time() + self._seconds
        self.until = max(self.until, time.time() + int(asked) if re.fullmatch("[0-9]{1,9}", asked) else _date(asked))
        self.status = status
        return True


@cache
def pause_of(address: str) -> Pause:
    """It lasts as long as the process, so turning the basemap off and on asks nothing."""
    return Pause()


def expiry(headers: Headers) -> float:
    """The time until which a tile may be used without asking again."""
    control = headers.get("cache-control", "").lower()
    if "no-store" in control or "no-cache" in control:
        return 0
    if age := re.search(r'max-age="?([0-9]{1,9})', control):
        return time.time() + int(age[1])
    return _date(headers["expires"]) if "expires" in headers else time.time() + _KEPT_SECONDS


def _date(text: str) -> float:
    """0 for what is no date."""
    parts = parsedate_tz(text)
    return mktime_tz(parts) if parts and 1970 <= parts[0] <= 9999 else 0
