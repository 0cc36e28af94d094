"""What a clustering method is: a frozen record of its own parameters, which declares what it can do.

The dialog's fields, the command line's options and the checks are built from the record. Nothing heavy is imported here
or at the top of a method's file, so that `--help` is instant.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, NamedTuple, get_args, get_origin, get_type_hints

from geomatch.clustering.bounds import Balance, Bound, Constraints
from geomatch.core.errors import GeomatchError
from geomatch.core.records import About, ColumnId, Tagged, fields_of

if TYPE_CHECKING:
    from geomatch.clustering.problem import Problem, Solution


class Parameter(NamedTuple):
    """One field of a method. `choices` maps each allowed value to its words, where there are only some."""

    name: str
    type: object
    default: object
    title: str
    help: str
    choices: dict[str, str]


DEFAULT_SEED = 123456789
Seed = Annotated[int, About("Seed", "The same seed gives the same result.")]
Floors = Annotated[
    tuple[Bound, ...], About("Floor", "The minimum size of a region: 10 rows, COLUMN=50000 or COLUMN=5% of the total.")
]
Ceilings = Annotated[
    tuple[Bound, ...],
    About("Ceiling", "The maximum size of a region: 50 rows, COLUMN=90000 or COLUMN=20% of the total."),
]
Balances = Annotated[
    tuple[Balance, ...], About("Balance", "How far a region's size may differ from the mean: 5% in rows, or COLUMN=5%.")
]
Compactness = Annotated[
    float,
    About(
        "Compactness",
        "How much compact shapes count against similar values, from 0 to 1. At 1, no variables are needed.",
    ),
]
Islands = Annotated[
    Literal["link", "separate", "drop"],
    About(
        "Islands",
        "If the map has disconnected parts, link them by their nearest shapes, keep them separate as extra regions, "
        "or drop all but the largest.",
        ("Link to the nearest shape", "Keep as regions of their own", "Leave out"),
    ),
]


class Method(Tagged):
    """`kind` is its name on the command line. One that `keeps_order` is given the rows in the layer's order.

    One that `runs_in_pairs` needs little memory and shares no state, so that two reruns can go at once.
    """

    title: ClassVar[str]
    help: ClassVar[str]
    takes_k: ClassVar[bool] = True
    makes_regions: ClassVar[bool] = False
    gives_memberships: ClassVar[bool] = False
    leaves_noise: ClassVar[bool] = False
    keeps_order: ClassVar[bool] = False
    runs_in_pairs: ClassVar[bool] = False

    def solve(self, problem: Problem) -> list[Solution]:
        """One solution for each of `problem.ks`, or a single one where the method finds its own k."""
        raise NotImplementedError

    @classmethod
    def classifies(cls) -> bool:
        """Whether its clusters can take in other rows. Regions rest on the map, and noise on the rows around."""
        return not (cls.makes_regions or cls.leaves_noise)

    @property
    def needs_k(self) -> bool:
        """Whether k must be given."""
        return self.takes_k

    @property
    def needs_variables(self) -> bool:
        """Whether variables must be given."""
        return True

    @property
    def centre_power(self) -> float:
        """The power of the memberships by which its centres are weighted."""
        return 1.0

    def __post_init__(self) -> None:
        if (seed := getattr(self, "seed", 0)) < 0:
            raise GeomatchError(f"The seed must be a whole number from 0 up, not {seed}.")

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        """The fields that a user can set."""
        hints = get_type_hints(cls, include_extras=True)
        parameters = {}
        for field in fields_of(cls):
            if get_origin(hints[field.name]) is Annotated:
                kind, wording = get_args(hints[field.name])
                values = get_args(kind) if get_origin(kind) is Literal else ()
                choices = dict(zip(values, wording.words or values, strict=True))
                parameters[field.name] = Parameter(
                    field.name, kind, field.default, wording.title, wording.help, choices
                )
        return parameters


@dataclass(frozen=True, kw_only=True)
class RegionMethod(Method):
    """A method whose clusters are connected on the map."""

    makes_regions = True

    islands: Islands = "link"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.weight_of_shape <= 1:
            raise GeomatchError(f"Compactness must be from 0 to 1, not {self.weight_of_shape:g}.")

    @property
    def weight_of_shape(self) -> float:
        """Its compactness, or 0 where it has none."""
        return float(getattr(self, "compactness", 0))

    @property
    def needs_variables(self) -> bool:
        return self.weight_of_shape < 1

    @property
    def constraints(self) -> Constraints:
        """Those of its parameters that say what each region must be."""
        floor, ceiling, balance = (getattr(self, name, ()) for name in ("floor", "ceiling", "balance"))
        return Constraints(floor, ceiling, balance, self.weight_of_shape > 0)

    @property
    def starting_from(self) -> ColumnId | None:
        """The indicator whose regions it improves."""
        return None
