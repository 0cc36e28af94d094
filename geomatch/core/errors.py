"""Errors that are meant for the user to read.

An error or a note names an option as Python does, between backticks and in a sentence of its own: "Choose one with
`weights_key=`." The command line words that as a flag, and the window leaves the sentence out.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import SupportsInt

_OPTION = re.compile(r"`([a-z_]+)=([^`\n]*)`")
_SENTENCE_END = re.compile(r"(?<=[.?!])(?= |\n)")


class GeomatchError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class NeedsChoice(GeomatchError):
    """The input can be taken in several ways. Giving `option` one of the `candidates`, or a typed value, settles it."""

    def __init__(self, fact: str, option: str, candidates: Iterable[str] = (), remedy: str = "Choose one") -> None:
        super().__init__(f"{fact} {remedy} with `{option}=`.")
        self.fact = fact
        self.option = option
        self.candidates = tuple(candidates)
        self.remedy = remedy

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return NeedsChoice, (self.fact, self.option, self.candidates, self.remedy)


class Cancelled(Exception):
    """The user cancelled a job."""


def options_in(message: object) -> set[str]:
    """The keywords that a message names."""
    return {name for name, _ in _OPTION.findall(str(message))}


def for_shell(message: object) -> str:
    """The message with its keywords as flags: `by_row_order=True` becomes --by-row-order, and `on="ID"` --on ID."""

    def flag(option: re.Match[str]) -> str:
        value = "" if option[2] == "True" else option[2].strip("\"'")
        value = f'"{value}"' if " " in value else value
        return f"--{option[1].replace('_', '-')} {value}".rstrip()

    return _OPTION.sub(flag, str(message))


def for_window(message: object) -> str:
    """The message without its sentences that name a keyword. Where that is all of it, they become plain words."""
    kept = "".join(sentence for sentence in _SENTENCE_END.split(str(message)) if not _OPTION.search(sentence))
    return kept.strip() or _OPTION.sub(lambda option: option[1].replace("_", " "), str(message))


def listed(items: Iterable[object], most: int = 12) -> str:
    """The first few items, for a message."""
    shown = [str(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def and_more(shown: Sequence[str], total: int, separator: str = ", ") -> str:
    """The items that are `shown`, and how many more of the `total` there are."""
    rest = [f"and {total - len(shown):,} more"] if total > len(shown) else []
    return separator.join([*shown, *rest])


def counted(n: SupportsInt, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{int(n):,} {noun}" + ("" if int(n) == 1 else "s")
