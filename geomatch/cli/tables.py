"""Results as tables of text. No column is ever cut to fit the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from geomatch.formatting import decimals, number, sums_of_squares
from geomatch.stats.agreement import INDICES
from geomatch.workspace.comparison import Comparison, weighted
from geomatch.workspace.validation import MEASURES, Validation, overall_keys, overall_text

if TYPE_CHECKING:
    from geomatch.api.match import Match
    from geomatch.api.sweep import Sweep


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [["".join(c if c.isprintable() else " " for c in str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        right = (" " * (width - cell_len(cell)) + cell for cell, width in zip(rest, widths[1:], strict=True))
        print("  ".join([first + " " * (widths[0] - cell_len(first)), *right]).rstrip())


def print_comparison(found: Comparison) -> None:
    for index, matrix in found.matrices.items():
        print(f"{found.title(index)}. {INDICES[index].reading}")
        print_table(
            ["", *found.names], ([name, *map(decimals, row)] for name, row in zip(found.names, matrix, strict=True))
        )
        print(*found.summary(index), "", sep="\n")
    if typical := found.most_typical():
        print(f"Most typical: {typical}")
    if found.n.min() == found.n.max():
        print(f"Every pair is compared on {found.n.max():,} rows.")
    else:
        print("Rows on which each pair is compared:")
        print_table(
            ["", *found.names], ([name, *map(number, row)] for name, row in zip(found.names, found.n, strict=True))
        )


def print_match(found: Match) -> None:
    counts = found.counts
    print(f"{found.origin} cluster {', '.join(map(str, found.clusters))} in {found.target}{weighted(found.weight_by)}")
    rows = [*zip(found.labels, counts.by_target, strict=True)]
    rows += [(f"no label in {found.target}", counts.no_target)] * bool(counts.no_target) + [
        ("unmatched", counts.unmatched)
    ]
    print_table(
        [found.target, "Weight" if found.weight_by else "Rows"], ((label, number(size)) for label, size in rows)
    )


def print_run(run: dict[str, Any]) -> None:
    print(f"{run['name']}: {run['method']}, {len(run['clusters']):,} clusters. {sums_of_squares(run)}")
    rows = ([c["label"], *map(number, [c["size"], c["wss"], *c["centre"].values()])] for c in run["clusters"])
    print_table(["Cluster", "Size", "WSS", *run["variables"]], rows)
    print()


def print_validation(found: Validation) -> None:
    keys = overall_keys([found])
    print_table(
        ["Measure", found.name, ""], ([MEASURES[key].title, found.text(key), MEASURES[key].direction] for key in keys)
    )
    for key in keys:
        if found.remark(key):
            print(f"{MEASURES[key].title}: {found.remark(key)}")
    columns = {key: cells for key, cells in found.cluster_columns().items() if not key.endswith("_std")}
    print()
    print_table(
        ["Cluster", *(MEASURES[key].title for key in columns)], zip(found.labels, *columns.values(), strict=True)
    )


def print_sweep(found: Sweep) -> None:
    for s, series in enumerate(found.series):
        print(", ".join(filter(None, [found.method.title, series])) + " (↑ higher is better, ↓ lower is better)")
        rows = [
            [k, *(overall_text(scores, key) for key in found.keys)]
            for k, scores in zip(found.ks, found.scores[s], strict=True)
        ]
        print_table(["k", *(MEASURES[key].heading for key in found.keys)], rows)
        for key in found.keys:
            if best := found.bests(key)[s]:
                verdict = {"best": "best at", "elbow": "elbow at"}.get(
                    best.verdict, "at the end of the range, so no optimum:"
                )
                print(f"{MEASURES[key].title}: {verdict} k = {found.ks[best.position]}")
        print()
