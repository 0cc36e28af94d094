"""The tables of any verb's result."""

from collections.abc import Callable
from inspect import signature
from typing import ParamSpec

from geomatch.api.call import listening
from geomatch.api.declaring import VERBS, Keyword, Verb
from geomatch.api.frames import Tables
from geomatch.core.errors import GeomatchError

Given = ParamSpec("Given")


def tables(verb: Callable[Given, object], /, *arguments: Given.args, **keywords: Given.kwargs) -> Tables:
    """Call a verb or a plot, and return the tables that `table=` would save, as data frames by name."""
    if not callable(verb):
        raise GeomatchError("Give the verb itself, as in geomatch.tables(geomatch.compare, data).")
    with listening() as answer:
        verb(*arguments, **keywords)
    if answer.result is None:
        raise GeomatchError(f"{getattr(verb, '__name__', verb)} returns its only table, so call it directly.")
    return Tables(answer.result)


VERBS["tables"] = Verb(
    tables, [Keyword(parameter, None) for parameter in signature(tables).parameters.values()], None, frozenset(), False
)
