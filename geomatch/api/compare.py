"""How far clusterings agree."""

from dataclasses import replace
from typing import Unpack, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geomatch.api import arrays
from geomatch.api.given import Data, Names, Options, wants_area
from geomatch.api.source import load
from geomatch.errors import GeomatchError, listed
from geomatch.stats.chance import CHANCE_INDICES
from geomatch.stats.ground import DRAWS
from geomatch.workspace.chance import chances
from geomatch.workspace.comparison import Comparison, comparison


def compared(
    data: Data | None,
    indicators: Names | None,
    indices: Names,
    weight_by: str | None,
    chance: bool = False,
    draws: int | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """These `indices` for every pair of indicators, with their chance levels if `chance` or `draws` asks for them."""
    chance = chance or draws is not None
    source = load(data, geometry=chance or wants_area(weight_by), named=[indicators], **options)
    document, weighting = source.document, source.weighting(weight_by)
    found = comparison(document, indicators, indices, weighting, source.progress)
    if not chance:
        return found
    if not set(found.matrices) & set(CHANCE_INDICES):
        raise GeomatchError(f"Only {listed(CHANCE_INDICES)} have a chance level. Ask for one of them with `indices=`.")
    levels = chances(document, found.columns, weighting, DRAWS if draws is None else draws, source.progress)
    for note in levels.notes:
        if note != levels.basis or not document.has_geometry:
            source.notify(note)
    return replace(found, chances=levels)


def compare(
    data: Data | ArrayLike | None = None,
    indicators: Names | ArrayLike | None = None,
    *,
    indices: Names = ("ari", "nid"),
    weight_by: str | None = None,
    by_similarity: bool = False,
    chance: bool = False,
    draws: int | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Every pair of indicators. `result["ari"]`, `result["nid"]` and `result["n"]` are square frames.

    `compare(a, b)` takes two arrays of labels in place of the data and the indicators.
    With weights, `result["ari_shuffled"]` is the ARI that shuffled labels would score. With `chance`, what unrelated
    clusterings of the map would score is in `ari_chance`, its band in `ari_low` and `ari_high`, and the share of
    the 199 `draws` that reach the pair's value in `ari_p`; likewise for `nid` and `v`.
    `result.attrs` names the closest and the farthest pair, and the most typical clustering, by the first index.
    """
    if arrays.is_array(data):
        frame = arrays.as_frame(data, indicators)
        data, indicators = frame, list(frame.columns)
    found = compared(
        cast(Data | None, data), cast(Names | None, indicators), indices, weight_by, chance, draws, **options
    )
    found = found.by_similarity() if by_similarity else found
    tables, names = found.tables(), pd.Index(found.names)
    for index, figures in found.chance_matrices().items():
        tables |= {f"{index}_{'chance' if key == 'mean' else key}": matrix for key, matrix in figures.items()}
    tables["n"] = tables.pop("n")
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
        **({"draws": found.chances.draws, "chance_notes": found.chances.notes} if found.chances else {}),
    }
