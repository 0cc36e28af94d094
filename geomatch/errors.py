"""Errors that are meant for the user to read."""

from collections.abc import Iterable
from itertools import islice
from typing import SupportsInt


class GeomatchError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class Cancelled(Exception):
    """The user cancelled a job."""


def listed(items: Iterable[object], most: int = 12) -> str:
    """The first few items, for a message."""
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def counted(n: SupportsInt, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{int(n):,} {noun}" + ("" if int(n) == 1 else "s")
