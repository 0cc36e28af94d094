# Written by `python -m tools.generate`. Do not edit.
# ruff: noqa
# fmt: off
"""The verbs that are just one step."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack

from geomatch.api.options import Names, Option, SavingOptions
from geomatch.stats.labels import Label
from geomatch.api.declaring import verb
from geomatch.api.frames import one_step
from geomatch.api.source import Data


@verb('hotspots')
def hotspots(
    data: Data | None = None,
    variable: Annotated[Names, Option('A,B', 'The variable, or several that each get a map.', required=True)] = '',
    *,
    statistic: Annotated[Literal['moran', 'gi'], Option('moran|gi', 'Local Moran, or Gi*.', required=False)] = 'moran',
    significance: Annotated[Literal['fdr', '0.05'], Option('fdr|0.05', "A false discovery rate of 5%, or GeoDa's p of 0.05.", required=False)] = 'fdr',
    draws: Annotated[int | None, Option('N', 'The random draws of neighbours. Default: 99,999, or the rows if they are more.', required=False)] = None,
    seed: Annotated[int, Option('N', 'The same seed gives the same result.', required=False)] = 123456789,
    times: Annotated[Label | Iterable[Label] | None, Option('TIMES', "Times such as 60,90, which end the new names. {t} in a variable's name stands for each.", required=False)] = None,
    name: Annotated[str | None, Option('NAME', "The indicator's name, or how several begin. Default: LISA or GI, and the variable.", required=False)] = None,
    **options: Unpack[SavingOptions],
) -> Any:
    """Find where high values, and low ones, lie together, by Local Moran or Gi*.

    Each variable gets an indicator NAME, and GeoDa's pseudo p as NAME_p. The verb returns these, with the counts under
    both rules of significance in `attrs`.
    """
    return one_step('hotspots', data, {'variable': variable, 'statistic': statistic, 'significance': significance, 'draws': draws, 'seed': seed, 'times': times, 'name': name}, options)


@verb('renumber')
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
