"""Following a cluster from an earlier result of a step to the new one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from geomatch.core.errors import GeomatchError, and_more, listed
from geomatch.core.records import ColumnId, NameOf
from geomatch.document.document import Document
from geomatch.document.expressions import Expression
from geomatch.document.legends import sharing
from geomatch.stats.labels import Label, natural_key
from geomatch.steps.base import Follow

_MOST_MOVES = 5
_EQUALS = ("==", "=", "!=", "<>")
_ARITHMETIC = ("+", "-", "−", "*", "/", "%", "^")


def counterparts(old: Document, new: Document, column: ColumnId) -> dict[str, Label] | None:
    """Each old label's new one, where the two clusters each hold over half of the other.

    None where the labels mean what they did: the column is as it was, or its labels are not arbitrary.
    """
    if not old.has(column) or not new.has(column):
        return None
    was = old.column(column)
    now = new.column(column)
    if was.values is now.values or (now.legend and now.legend.words and now.legend == was.legend):
        return None
    if was.matching and now.matching and was.matching.target is now.matching.target and new.has(now.matching.target):
        return counterparts(old, new, now.matching.target)
    is_arbitrary = now.role in ("clustering", "match") or (now.role == "joined" and column in old.state.indicators)
    same_rows = old.layer is new.layer or (len(old) == len(new) and old.layer.geometry == new.layer.geometry)
    if not is_arbitrary or (same_rows and was.values.array.equals(now.values.array)):
        return None
    if not same_rows:
        return {}
    shared: Counter[tuple[str, Label]] = Counter()
    old_sizes: Counter[str] = Counter()
    new_sizes: Counter[Label] = Counter()
    for member in sharing(new.columns, column):
        if not old.has(member) or old.column(member).values is new.column(member).values:
            continue
        before = old.column(member).all_labels()
        after = new.column(member).all_labels()
        old_sizes.update(dict(zip(before.texts, np.bincount(before.codes).tolist(), strict=False)))
        new_sizes.update(dict(zip(after.values, np.bincount(after.codes).tolist(), strict=False)))
        both = before.labelled & after.labelled
        cells, counts = np.unique(before.codes[both].astype(np.int64) * after.k + after.codes[both], return_counts=True)
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            shared[before.texts[cell // after.k], after.values[cell % after.k]] += count
    return _mutual_majorities(shared, old_sizes, new_sizes)


def _mutual_majorities(
    shared: Counter[tuple[str, Label]], old_sizes: Counter[str], new_sizes: Counter[Label]
) -> dict[str, Label]:
    """A row that left or joined the subset counts against neither cluster, but a few shared rows make no pair."""
    old_in_both: Counter[str] = Counter()
    new_in_both: Counter[Label] = Counter()
    for (text, label), count in shared.items():
        old_in_both[text] += count
        new_in_both[label] += count
    return {
        text: label
        for (text, label), count in shared.items()
        if 2 * count > max(old_in_both[text], new_in_both[label], min(old_sizes[text], new_sizes[label]))
    }


def renumberings(old: Document, new: Document, columns: Sequence[ColumnId], name_of: NameOf) -> list[str]:
    """A sentence for each of these clusterings in which a cluster lives on under another label."""
    sentences = []
    covered: set[ColumnId] = set()
    for column in columns:
        if column in covered or not new.has(column) or new.role(column) != "clustering":
            continue
        members = [member for member in columns if member is column or member in sharing(new.columns, column)]
        covered.update(members)
        labels = counterparts(old, new, column) or {}
        moves = [
            f"{text} is now {labels[text]}" for text in sorted(labels, key=natural_key) if text != str(labels[text])
        ]
        if moves:
            names = listed(map(name_of, members), 2)
            sentences.append(f"The clusters of {names} have new numbers: {and_more(moves[:_MOST_MOVES], len(moves))}.")
    return sentences


def relabelled(
    expression: Expression, follow: Follow, is_renumbered: Callable[[ColumnId], bool], document: Document
) -> Expression:
    """The expression with each label followed that it compares a renumbered column with."""
    pieces = list(expression.pieces)
    places = [i for i, piece in enumerate(pieces) if isinstance(piece, ColumnId) or piece.strip()]
    words = [pieces[i] for i in places]
    for at, column in enumerate(words):
        if not isinstance(column, ColumnId) or not is_renumbered(column) or _meets_a_sharer(words, at, document):
            continue
        literals = _compared_with([word.lower() if isinstance(word, str) else "`" for word in words], at)
        if literals is None:
            raise GeomatchError(
                f"It calculates with the labels of {document.name(column)}, which now stand for other clusters."
            )
        for literal in literals:
            text = str(words[literal])
            quote = text[0] if text[0] in "'\"" else ""
            label = follow(column, text[1:-1] if quote else text)
            pieces[places[literal]] = f"{quote}{label}{quote}" if quote or isinstance(label, int) else f"'{label}'"
    return Expression(tuple(pieces))


def _meets_a_sharer(words: list[str | ColumnId], at: int, document: Document) -> bool:
    """Whether the column `at` is only tested for being equal to another of its legend, which no numbering affects."""
    padded = ["", "", "", *words, "", "", ""]
    for first in (at + 1, at + 3):
        before, left, sign, right, after = padded[first - 1 : first + 4]
        if isinstance(left, ColumnId) and isinstance(right, ColumnId) and sign in _EQUALS:
            is_plain = before not in _ARITHMETIC and after not in _ARITHMETIC
            return is_plain and right in sharing(document.columns, left)
    return False


def _compared_with(words: list[str], at: int) -> list[int] | None:
    """Where the labels stand that the column `at` is tested for. None if it is used in any other way."""

    def word(i: int) -> str:
        return words[i] if 0 <= i < len(words) else ""

    def is_literal(i: int) -> bool:
        return bool(re.match(r"""[0-9]|["'].""", word(i), re.DOTALL))

    if word(at - 1) in _ARITHMETIC or word(at + 1) in _ARITHMETIC:
        return None
    if re.fullmatch(r"is\s+(not\s+)?null", word(at + 1)):
        return []
    if [word(at - 2).strip(), word(at - 1), word(at + 1)] == ["isnull", "(", ")"]:
        return []
    if word(at + 1) in _EQUALS and is_literal(at + 2) and word(at + 3) not in _ARITHMETIC:
        return [at + 2]
    if word(at - 1) in _EQUALS and is_literal(at - 2) and word(at - 3) not in _ARITHMETIC:
        return [at - 2]
    start = at + 1 + (word(at + 1) == "not")
    if word(start) != "in" or word(start + 1) not in ("(", "["):
        return None
    end = next(i for i in range(start, len(words)) if word(i) in (")", "]"))
    listing = [i for i in range(start + 2, end) if word(i) != ","]
    return listing if all(map(is_literal, listing)) else None
