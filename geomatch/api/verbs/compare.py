"""How far clusterings agree."""

from dataclasses import replace
from typing import Annotated, Unpack, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import Comparison, comparison
from geomatch.api import arrays
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import BySimilarity, Chance, Draws, Names, Option, TableOptions, WeightBy
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError, listed
from geomatch.results.agreement import AgreementResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES
from geomatch.stats.ground import DRAWS

WHICH_INDICES = Option("A,B", f"Any of {listed(INDICES, len(INDICES))}.")


@verb("compare")
def compare(
    data: Data | ArrayLike | None = None,
    indicators: Annotated[Names | ArrayLike | None, Option("A,B", "The indicators. Default: all.")] = None,
    *,
    indices: Annotated[Names, WHICH_INDICES] = ("ari", "nid"),
    weight_by: WeightBy = None,
    by_similarity: BySimilarity = False,
    chance: Chance = False,
    draws: Draws = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """ARI and NID of every pair of indicators.

    `result["ari"]`, `result["nid"]` and `result["n"]` are square frames. `compare(a, b)` takes two arrays of labels in
    place of the data and the indicators. With weights, `result["ari_shuffled"]` is the ARI that shuffled labels would
    score, except on an overlay.

    With `chance`, what unrelated clusterings of the map would score is in `ari_chance`, its band in `ari_low`
    and `ari_high`, and the share of the draws that reach the pair's value in `ari_p`; likewise for `nid` and `v`.
    `result.attrs` names the closest and the farthest pair, and the most typical clustering, by the first index.
    """
    if arrays.is_array(data):
        both = arrays.as_frame(data, indicators)
        data = both
        indicators = list(both.columns)
    names = cast(Names | None, indicators)
    chance = chance or draws is not None
    call = Call(cast(Data | None, data), options, named=[names], geometry=chance, weight_by=weight_by)
    result = agreement_of(call, names, indices, by_similarity, chance, draws)
    call.finish(result)
    frame = _as_frame(result.comparison)
    frame.attrs = result.summary()
    return frame


def agreement_of(
    call: Call, indicators: Names | None, indices: Names, by_similarity: bool, chance: bool, draws: int | None
) -> AgreementResult:
    """These `indices` for every pair of indicators, with their chance levels if `chance` asks for them."""
    document = call.document
    pairs = comparison(document, indicators, indices, call.weighting, call.progress)
    if chance:
        if not set(pairs.matrices) & set(CHANCE_INDICES):
            have = listed(CHANCE_INDICES)
            raise GeomatchError(f"Only {have} have a chance level. Ask for one of them with `indices=`.")
        levels = chances(document, pairs.columns, call.weighting, DRAWS if draws is None else draws, call.progress)
        for note in levels.notes:
            if note != levels.basis or not document.has_geometry:
                call.source.notify(note)
        pairs = replace(pairs, chances=levels)
    return AgreementResult(pairs.by_similarity() if by_similarity else pairs)


def _as_frame(pairs: Comparison) -> pd.DataFrame:
    matrices = pairs.tables()
    del matrices["n"]
    for index, figures in pairs.chance_matrices().items():
        matrices |= {f"{index}_{'chance' if key == 'mean' else key}": matrix for key, matrix in figures.items()}
    names = pd.Index(pairs.names)
    keys = pd.Index([*matrices, "n"])
    blocks = [pd.DataFrame(np.hstack(list(matrices.values()))), pd.DataFrame(pairs.n)]
    frame = pd.concat(blocks, axis=1, ignore_index=True)
    frame.index = names
    codes = np.divmod(np.arange(len(keys) * len(names)), len(names))
    frame.columns = pd.MultiIndex([keys, names], codes, verify_integrity=False)
    return frame
