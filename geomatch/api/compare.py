"""How far clusterings agree."""

from typing import Unpack

import numpy as np
import pandas as pd

from geomatch.api.source import Data, Names, Options, load, wants_area
from geomatch.workspace.comparison import Comparison, comparison


def compared(
    data: Data | None, indicators: Names | None, indices: Names, weight_by: str | None, **options: Unpack[Options]
) -> Comparison:
    """These `indices` for every pair of indicators."""
    source = load(data, geometry=wants_area(weight_by), named=[indicators], **options)
    return comparison(source.document, indicators, indices, source.weighting(weight_by), source.progress)


def compare(
    data: Data | None = None,
    indicators: Names | None = None,
    *,
    indices: Names = ("ari", "nid"),
    weight_by: str | None = None,
    by_similarity: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Every pair of indicators. `result["ari"]`, `result["nid"]` and `result["n"]` are square frames.

    With weights, `result["ari_shuffled"]` is the ARI that shuffled labels would score.
    `result.attrs` names the closest and the farthest pair, and the most typical clustering, by the first index.
    """
    found = compared(data, indicators, indices, weight_by, **options)
    found = found.by_similarity() if by_similarity else found
    tables, names = found.tables(), pd.Index(found.names)
    codes = np.divmod(np.arange(len(tables) * len(names)), len(names))
    columns = pd.MultiIndex([pd.Index(list(tables)), names], codes, verify_integrity=False)
    blocks = [pd.DataFrame(np.hstack([matrix for key, matrix in tables.items() if key != "n"])), pd.DataFrame(found.n)]
    result = pd.concat(blocks, axis=1, ignore_index=True)
    result.index, result.columns = names, columns
    result.attrs = facts(found)
    return result


def facts(found: Comparison) -> dict[str, object]:
    """The closest and farthest pair and the most typical clustering, by the first index."""
    pairs = {key: [a, b] for key, (a, b, _) in found.extremes(next(iter(found.matrices))).items()}
    return {
        "closest": None,
        "farthest": None,
        **pairs,
        "most_typical": found.most_typical(),
        "weight_by": found.weight_by,
    }
