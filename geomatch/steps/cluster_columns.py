"""The columns that a clustering becomes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from geomatch.core.records import ColumnId
from geomatch.document.columns import Column, Memberships
from geomatch.document.recipe import Recipe
from geomatch.document.values import Values, cluster_numbers, measurements


def indicator_columns(
    name: str,
    numbers: np.ndarray,
    labels: Sequence[str] | None,
    u: np.ndarray | None,
    fuzzifier: float,
    recipe: Recipe | None,
) -> dict[ColumnId, Column]:
    """An indicator, and then any memberships. `numbers` count from 1, and pick among any `labels`; 0 is no label."""
    members: dict[ColumnId, Column] = {}
    for i, shares in enumerate([] if u is None else u.T):
        members[ColumnId()] = Column(f"{name}_u{i + 1}", measurements(shares), "membership", missing=())
    memberships = Memberships(tuple(members), fuzzifier) if members else None
    values = Values(pa.array([None, *labels]).take(numbers)) if labels else cluster_numbers(numbers)
    order = tuple(labels) if labels else None
    return {
        ColumnId(): Column(name, values, "clustering", recipe=recipe, memberships=memberships, order=order),
        **members,
    }
