# Written by `python -m tools.generate`. Do not edit.
# ruff: noqa
# fmt: off
"""The verbs that are just one step."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack

from geomatch.api.options import MAPS, WEIGHTS, Names, Option, SavingOptions
from geomatch.stats.labels import Label
from geomatch.api.declaring import verb
from geomatch.api.frames import one_step
from geomatch.api.source import Data


@verb('renumber', without=MAPS | WEIGHTS)
def renumber(
    data: Data | None = None,
    indicator: Annotated[str, Option('COLUMN', 'The clustering to renumber.', required=True)] = '',
    reference: Annotated[str, Option('COLUMN', 'The clustering whose numbers it takes.', required=True)] = '',
    *,
    name: Annotated[str | None, Option('NAME', "The new variable's name. Default: the old one with _R.", required=False)] = None,
    **options: Unpack[SavingOptions],
) -> Any:
    """Give clusters the numbers of their counterparts in a reference.

    It makes a copy of the indicator, in which a cluster with no counterpart has a new number. The copy takes the
    original's place among the indicators and on the maps. The verb returns it, with each new label in
    `attrs["labels"]`.
    """
    return one_step('renumber', data, {'indicator': indicator, 'reference': reference, 'name': name}, options)
