"""What a cross-table of a clustering and hot spots says, in words."""

import numpy as np

from geomatch.analysis.comparison import weighted_in
from geomatch.document.legends import spot_key
from geomatch.results.crosstab import CrosstabResult
from geomatch.stats.spot_words import COLD_WORDS, HOT_WORDS, usual_word


def where_spots_lie(result: CrosstabResult) -> str:
    """Which cluster holds most of the hot spots, and which most of the cold ones. Empty for any other pair."""
    document = result.document
    pair = result.origin, result.target
    spots = [column for column in pair if spot_key(document.column(column))]
    if len(spots) != 1:
        return ""
    clustering = next(column for column in pair if column not in spots)
    table = document.crosstab(clustering, spots[0], result.weight_by)
    words = list(map(usual_word, document.labels(spots[0]).texts))
    names = document.cluster_names(clustering)
    sentences = []
    for noun, wanted in {"hot spots": HOT_WORDS, "cold spots": COLD_WORDS}.items():
        cells = np.isin(table.column, [code for code, word in enumerate(words) if word in wanted])
        sizes = np.bincount(table.row[cells], table.size[cells], len(names))
        if not sizes.any():
            continue
        most = int(sizes.argmax())
        share_of_all = table.row_sums[most] / table.size.sum()
        sentences.append(
            f"Cluster “{names[most]}” holds {sizes[most] / sizes.sum():.0%} of the {noun}, "
            f"and {share_of_all:.0%} of all rows{weighted_in(document, result.weight_by)}."
        )
    return " ".join(sentences)
