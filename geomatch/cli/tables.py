"""Results as tables of text. No column is ever cut to fit the terminal."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from rich.cells import cell_len

from geomatch.errors import listed
from geomatch.formatting import decimals, number, printable, sums_of_squares
from geomatch.stats.agreement import INDICES
from geomatch.workspace.comparison import Comparison, weighted
from geomatch.workspace.validation import MEASURES, Validation, overall_keys, overall_text

if TYPE_CHECKING:
    from geomatch.api.match import MatchResult
    from geomatch.workspace.curves import Curves
    from geomatch.workspace.history import Entry
    from geomatch.workspace.tradeoff import Tradeoff


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under a header, with the first column to the left and the others to the right."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        right = (" " * (width - cell_len(cell)) + cell for cell, width in zip(rest, widths[1:], strict=True))
        print("  ".join([first + " " * (widths[0] - cell_len(first)), *right]).rstrip())


def print_comparison(found: Comparison) -> None:
    """Print each index as a square table, with its extremes."""
    rows = range(len(found.names))
    for index in found.matrices:
        print(f"{found.title(index)}. {found.reading(index)}")
        print_table(["", *found.names], ([found.names[i], *(found.text(index, i, j) for j in rows)] for i in rows))
        print(*found.summary(index), "", sep="\n")
        _print_chance(found, index)
    if typical := found.most_typical():
        print(f"Most typical: {typical}")
    if found.n.min() == found.n.max():
        print(f"Every pair is compared on {found.n.max():,} rows.")
    else:
        print("Rows on which each pair is compared:")
        print_table(
            ["", *found.names], ([name, *map(number, row)] for name, row in zip(found.names, found.n, strict=True))
        )


def _print_chance(found: Comparison, index: str) -> None:
    pairs = []
    for i, j in combinations(range(len(found.names)), 2):
        if level := found.level(index, i, j):
            figures = map(decimals, (level.observed, level.mean, level.low, level.high, level.p))
            verdict = "within chance" if level.is_within else "beyond chance"
            pairs.append([f"{found.names[i]} and {found.names[j]}", *figures, verdict])
    if found.chances and pairs:
        print(f"{found.chances.basis} From and To are the 5% and 95% points of {found.chances.draws:,} draws.")
        print_table(["Pair", INDICES[index].title, "Chance", "From", "To", "p", ""], pairs)
        print()


def print_match(found: MatchResult) -> None:
    """Print how much of the origin's clusters each of the target's holds."""
    counts = found.counts
    print(f"{found.origin} cluster {', '.join(map(str, found.clusters))} in {found.target}{weighted(found.weight_by)}")
    rows = [*zip(found.labels, counts.by_target, strict=True)]
    if counts.no_target:
        rows.append((f"no label in {found.target}", counts.no_target))
    rows.append(("unmatched", counts.unmatched))
    print_table(
        [found.target, "Weight" if found.weight_by else "Rows"], ((label, number(size)) for label, size in rows)
    )


def print_runs(entry: Entry) -> None:
    """Print the summary of each run of a cluster step, and any components."""
    from geomatch.steps.cluster import Cluster
    from geomatch.steps.runs import Runs

    assert isinstance(entry.step, Cluster) and isinstance(entry.outcome, Runs)
    variables = [entry.name(variable) for variable in entry.step.variables]
    for run in entry.outcome.runs:
        name, method = entry.name(run.indicator), entry.step.method.kind
        print(f"{name}: {method}, {len(run.sizes):,} clusters. {sums_of_squares(run.fit)}")
        columns = run.columns(variables, entry.name)
        header, cells = ["Cluster", *(heading for heading, _ in columns)], (cells for _, cells in columns)
        print_table(header, zip(range(1, len(run.sizes) + 1), *cells, strict=True))
        print()
    if components := entry.outcome.runs[0].components:
        loadings = [[name, *(decimals(one.loadings[i]) for one in components)] for i, name in enumerate(variables)]
        explained = ["Variance explained", *(f"{one.share:.1%}" for one in components)]
        print_table(["Loadings", *(f"PC{i + 1}" for i in range(len(components)))], [*loadings, explained])
        print()


def print_history(history: Sequence[Entry]) -> None:
    """Print each step, with its settings beneath it."""
    from geomatch.steps import catalogue

    for i, (entry, can) in enumerate(zip(history, catalogue.replayable(history), strict=True), 1):
        made = f" → {listed(catalogue.made_names(entry))}" if entry.made else ""
        print(printable(f"{i:>3}. {catalogue.title(entry)}{made}{'' if can else ' (not replayable)'}"))
        if settings := catalogue.settings_text(entry):
            print(printable(f"     {settings}"))


def print_validation(found: Validation) -> None:
    """Print a clustering's overall measures, and then those of its clusters."""
    keys = overall_keys([found])
    print(printable(f"{found.name} is judged on {found.basis}. {found.note}".rstrip()))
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
    if sums := found.sum_columns():
        print()
        headings, cells = zip(*sums, strict=True)
        print_table(["Cluster", *headings], zip(found.labels, *cells, strict=True))


def print_tradeoff(found: Tradeoff) -> None:
    """A line for each compactness of a sweep."""
    print(f"{found.title} (higher is better)")
    rows = []
    for point in found.points:
        measures = point.bss_tss, point.join_count_ratio, math.nan if point.ipq is None else point.ipq
        rows.append([f"{point.compactness:g}", number(point.k), *map(decimals, measures)])
    print_table(["Compactness", "Regions", "BSS/TSS", "Join count ratio", "Mean IPQ"], rows)


def print_sweep(found: Curves) -> None:
    """Print the indices by k, and the k that each prefers."""
    for s, series in enumerate(found.series):
        print(", ".join(filter(None, [found.method.title, series.title])) + " (↑ higher is better, ↓ lower is better)")
        keys = (*found.keys, "noise") if "robustness" in found.keys else found.keys
        rows = [[point.k, *(overall_text(point.scores, key) for key in keys)] for point in series.points]
        for row, point in zip(rows, series.points, strict=True):
            if point.collapsed:
                row[1:] = ["collapsed"] * len(keys)
        print_table(["k", *(MEASURES[key].heading for key in keys)], rows)
        for key in found.keys:
            if best := found.bests(key)[s]:
                verdict = {"best": "best at", "elbow": "elbow at"}.get(
                    best.verdict, "at the end of the range, so no optimum:"
                )
                print(f"{MEASURES[key].title}: {verdict} k = {found.ks[best.position]}")
            elif key == "robustness":
                print("Robustness: no k is clearly beyond noise")
        print()
