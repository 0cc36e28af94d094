"""Everything about an open layer that is not in its file's own columns. Values here are replaced, never changed."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from geomatch.geometry.graph import Graph
from geomatch.workspace.columns import Variable

Box = tuple[float, float, float, float]
MapKind = Literal["clusters", "disagreement", "stability", "quantiles", "membership", "sil", "gsil"]
MAP_KINDS = get_args(MapKind)
MAX_MAPS = 16
AREA = "area"


@dataclass(frozen=True)
class MapSpec:
    """`others` holds a disagreement's target, the clusterings of a stability map, or a silhouette's variables."""

    column: str | None = None
    kind: MapKind = "clusters"
    others: tuple[str, ...] = ()
    borders: str | None = None
    faded: bool = False
    standardize: str = "z"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.others if self.column is None else (self.column, *self.others)


@dataclass(frozen=True)
class Style:
    """What the user set for an indicator's clusters, by their labels as text."""

    names: dict[str, str] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)
    ignored: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Memberships:
    """The i-th column belongs to label i, from 1, of the top-membership indicator."""

    columns: tuple[str, ...]
    fuzzifier: float = 2.0


@dataclass(frozen=True)
class Weights:
    """`queen`, `rook` or `knn:6`; or a file's name, with the links that it held."""

    name: str
    links: Graph | None = None


@dataclass(frozen=True)
class State:
    """`viewports` has one box, or None for the whole layer, for each map."""

    variables: dict[str, Variable] = field(default_factory=dict)
    indicators: tuple[str, ...] = ()
    styles: dict[str, Style] = field(default_factory=dict)
    memberships: dict[str, Memberships] = field(default_factory=dict)
    maps: tuple[MapSpec, ...] = ()
    viewports: tuple[Box | None, ...] = ()
    active: int = 0
    linked: bool = True
    matched: bool = True
    reference: str | None = None
    palette: str = "standard"
    weight_by: str | None = None
    weights: Weights | None = None
