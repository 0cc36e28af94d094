"""How far clusterings agree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Unpack, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geomatch.analysis.chance import Chances, chances
from geomatch.analysis.comparison import Comparison, comparison
from geomatch.analysis.legends import share_a_legend
from geomatch.analysis.ranking import ranking
from geomatch.api import arrays
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.labelling import tell_of_common_words
from geomatch.api.options import BySimilarity, Chance, Draws, Names, Option, TableOptions, WeightBy
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError, listed
from geomatch.results.agreement import AgreementResult
from geomatch.results.ranking import RankingResult
from geomatch.stats.agreement import INDICES
from geomatch.stats.chance import CHANCE_INDICES
from geomatch.stats.ground import DRAWS

WHICH_INDICES = Option(
    "A,B", f"Any of {listed(INDICES, len(INDICES))}. Default: ari,nid, and under one legend same,kappa."
)
RankAgainst = Annotated[str | None, Option("R", "Rank the indicators against this one, and compare no other pair.")]


@verb("compare")
def compare(
    data: Data | ArrayLike | None = None,
    indicators: Annotated[Names | ArrayLike | None, Option("A,B", "The indicators. Default: all.")] = None,
    *,
    indices: Annotated[Names | None, WHICH_INDICES] = None,
    reference: RankAgainst = None,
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
    Its `verdicts` say how each pair stands to chance, and its `reruns` what a clustering scores with its own reruns.

    With `reference`, the result has a row for each indicator, the closest first, and a column for each figure.
    """
    if arrays.is_array(data):
        both = arrays.as_frame(data, indicators)
        data = both
        indicators = list(both.columns)
    names = cast(Names | None, indicators)
    chance = chance or draws is not None
    call = Call(cast(Data | None, data), options, named=[names, [reference]], geometry=chance, weight_by=weight_by)
    if reference is not None:
        ranked = ranking_of(call, reference, names, indices, by_similarity, chance, draws)
        call.finish(ranked)
        frame = pd.DataFrame(ranked.records()).set_index("indicator")
        frame.attrs = ranked.summary()
        return frame
    result = agreement_of(call, names, indices, by_similarity, chance, draws)
    call.finish(result)
    frame = _as_frame(result.comparison)
    frame.attrs = result.summary()
    return frame


def agreement_of(
    call: Call, indicators: Names | None, indices: Names | None, by_similarity: bool, chance: bool, draws: int | None
) -> AgreementResult:
    """These `indices` for every pair of indicators, with their chance levels if `chance` asks for them."""
    document = call.document
    pairs = comparison(document, indicators, indices, call.weighting, call.progress)
    _tell_of_legends(call, [pairs])
    if chance:
        _check_can_be_tested(pairs)
        levels = chances(document, pairs.columns, call.weighting, DRAWS if draws is None else draws, call.progress)
        _tell_of_chance(call, levels)
        pairs = replace(pairs, chances=levels)
    return AgreementResult(pairs.by_similarity() if by_similarity else pairs)


def ranking_of(
    call: Call,
    reference: str,
    indicators: Names | None,
    indices: Names | None,
    by_similarity: bool,
    chance: bool,
    draws: int | None,
) -> RankingResult:
    """As `agreement_of`, for each indicator with the `reference` alone."""
    if by_similarity:
        raise GeomatchError("A ranking has its own order. Give either `reference=` or `by_similarity=`, not both.")
    document = call.document
    ranked = ranking(document, document.find(reference), indicators, indices, call.weighting, call.progress)
    _tell_of_legends(call, ranked.pairs)
    if chance:
        _check_can_be_tested(ranked.first)
        ranked = ranked.with_chances(document, call.weighting, DRAWS if draws is None else draws, call.progress)
        assert ranked.chances
        _tell_of_chance(call, ranked.chances)
    return RankingResult(ranked)


def _check_can_be_tested(pairs: Comparison) -> None:
    if not pairs.can_be_tested:
        raise GeomatchError(f"Only {listed(CHANCE_INDICES)} have a chance level. Ask for one of them with `indices=`.")


def _tell_of_chance(call: Call, levels: Chances) -> None:
    for note in levels.notes:
        if note != levels.basis or not call.document.has_geometry:
            call.source.notify(note)


def _tell_of_legends(call: Call, comparisons: Sequence[Comparison]) -> None:
    columns = list(dict.fromkeys(column for pairs in comparisons for column in pairs.columns))
    tell_of_common_words(call.source, columns)
    undefined = [index for index in comparisons[0].matrices if INDICES[index].needs_legend]
    if undefined and not share_a_legend(call.document, columns):
        call.source.notify(
            f"A pair that shares no legend has no {' or '.join(undefined)}. "
            "If a label means the same in both, name them with `same_legend=`."
        )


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
