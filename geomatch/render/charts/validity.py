"""All clusterings' validity measures side by side, in small tables that fit the width, with the best marked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geomatch.analysis.validation import FOLLOWING_K, MEASURES, OF_MEMBERSHIPS, Validation, by_fuzzifier, overall_keys
from geomatch.core.errors import listed
from geomatch.render.charts.drawing import (
    LEADING,
    LINE,
    Chart,
    Drawing,
    Hit,
    Mark,
    Rect,
    Room,
    Text,
    paragraph,
    shortened,
    text_width,
)
from geomatch.render.ink import mixed
from geomatch.results.validity import FOR_FUZZY, JointValidityResult, deciding_first, says_something

_ON_MAP = ("k", "n", "parts", "join_count_ratio")
_OF_SIZES = ("entropy", "entropy_std", "simpson", "simpson_std")


class Block(NamedTuple):
    """Clusterings that can be ranked against each other on these measures."""

    heading: str
    keys: list[str]
    results: Sequence[Validation]

    @property
    def mixes_k(self) -> bool:
        """Whether they differ in their number of clusters."""
        return len({result.scores.overall["k"] for result in self.results}) > 1

    @property
    def unranked(self) -> list[str]:
        """The measures whose best value would only be that of the most clusters, or of the fewest."""
        return [key for key in self.keys if key in FOLLOWING_K and self.mixes_k]

    def best(self, key: str) -> list[Validation]:
        """Those with the best value. None is where all are alike."""
        if key in self.unranked:
            return []
        ranked = [result for result in self.results if _has(result, key)]
        values = np.array([MEASURES[key].better * result.scores.overall[key] for result in ranked])
        known = values[np.isfinite(values)]
        if len(set(known)) < 2:
            return []
        return [result for result, value in zip(ranked, values, strict=True) if value == known.max()]


def _has(result: Validation, key: str) -> bool:
    return key in result.scores.overall and says_something(result, key)


def blocks(results: Sequence[Validation], weights: str = "", brief: bool = False) -> list[Block]:
    """One for each set of variables and number of rows that clusterings are judged on, then the map and the sizes.

    Where crisp and fuzzy ones or several fuzzifiers meet, each has its own for the indices of memberships.
    If `brief`, they have only the measures that decide.
    """

    def block(heading: str, keys: Sequence[str], members: Sequence[Validation]) -> Block:
        keys = deciding_first(keys, only=brief)
        return Block(heading, [key for key in keys if any(_has(result, key) for result in members)], members)

    indices = [key for key in overall_keys(results) if key not in (*_ON_MAP, *_OF_SIZES, *FOR_FUZZY)]
    groups: dict[tuple[object, float], list[Validation]] = {}
    for result in results:
        groups.setdefault((result.space, result.scores.overall["n"]), []).append(result)
    all_blocks = []
    for (space, rows), group in groups.items():
        heading = f"On {group[0].basis.replace('its own variables: ', '', 1)}"
        if len({n for _, n in groups}) > 1:
            heading += f"; {rows:,.0f} rows"
        if len(alike := by_fuzzifier(group)) > 1:
            all_blocks.append(block(heading, [key for key in indices if space and key not in OF_MEMBERSHIPS], group))
            all_blocks += [block(_fuzziness(members[0]), OF_MEMBERSHIPS, members) for members in alike]
            continue
        if space:
            all_blocks.append(block(heading, indices, group))
        if fuzzy := [result for result in group if _has(result, "pc")]:
            all_blocks.append(block("Their memberships" if space else "Memberships", FOR_FUZZY, fuzzy))
    all_blocks.append(block(f"On the map, by {weights}" if weights else "Clusters", _ON_MAP, results))
    all_blocks.append(block("How even the sizes are", _OF_SIZES, results))
    return [table for table in all_blocks if table.keys]


def _fuzziness(result: Validation) -> str:
    return "Among the crisp ones" if result.fuzzifier is None else f"Among the fuzzy ones with {result.fuzziness}"


def _text(result: Validation, key: str) -> str:
    return result.text(key) if _has(result, key) or key in result.scores.undefined else "–"


def _widths(block: Block) -> dict[str, float]:
    return {
        key: max(text_width(MEASURES[key].heading), *(text_width(_text(result, key), True) for result in block.results))
        + 10
        for key in block.keys
    }


def _fitting(widths: dict[str, float], room: float) -> list[list[str]]:
    """The measures, dealt into tables no wider than the room."""
    tables: list[list[str]] = []
    for key, width in widths.items():
        if not tables or sum(widths[other] for other in tables[-1]) + width > room:
            tables.append([])
        tables[-1].append(key)
    return tables


class _Sheet:
    """Tables one under another."""

    def __init__(self, room: Room, names: Sequence[str]) -> None:
        self.ink = room.ink
        self.width = min(room.width - 1, 720)
        self.y = 0.0
        self.left = min(max(map(text_width, names)) + 8, self.width * 0.45)
        self.marks: list[Mark] = []
        self.hits: list[tuple[Rect, Hit]] = []

    def add(self, block: Block) -> None:
        heading = paragraph(0, self.y, self.width, block.heading, self.ink.text, bold=True)
        self.marks += heading
        self.y += LEADING * len(heading) + 2
        widths = _widths(block)
        room = self.width - self.left
        for keys in _fitting(widths, room):
            spare = min(max(room - sum(widths[key] for key in keys), 0) / len(keys), 40)
            self._table(block, {key: widths[key] + spare for key in keys})
        self.y += 6

    def _table(self, block: Block, widths: dict[str, float]) -> None:
        ink = self.ink
        x = self.left
        self.marks.append(Rect(0, self.y + LINE - 1, x + sum(widths.values()), 1, ink.rule))
        for i, result in enumerate(block.results, 1):
            y = self.y + i * LINE
            self.marks.append(Text(0, y, x, LINE, shortened(result.title, x - 6), ink.text, "left"))
            name_hit = Hit(
                f"{result.title}, judged on {result.basis}\nClick to see its clusters", value=result.indicator
            )
            self.hits.append((Rect(0, y, x, LINE, None), name_hit))
        for key, width in widths.items():
            measure = MEASURES[key]
            best = block.best(key)
            explained = f"{measure.help} {measure.direction.capitalize()}".strip()
            self.marks.append(Text(x, self.y, width - 4, LINE, measure.heading, ink.muted, "right"))
            self.hits.append((Rect(x, self.y, width, LINE, None), Hit(explained)))
            for i, result in enumerate(block.results, 1):
                cell = Rect(x + 2, self.y + i * LINE, width - 2, LINE - 1, mixed(ink.paper, ink.accent, 0.18))
                if result in best:
                    self.marks.append(cell)
                text = _text(result, key)
                self.marks.append(Text(x, cell.y, width - 4, LINE, text, ink.text, "right", result in best))
                lines = [f"{measure.title} of {result.title}: {text}", explained, result.remark(key)]
                self.hits.append((cell, Hit("\n".join(filter(None, lines)), value=result.indicator)))
            x += width
        self.y += LINE * (len(block.results) + 1) + 4

    def hit(self, x: float, y: float) -> Hit | None:
        return next((hit for box, hit in self.hits if 0 <= x - box.x < box.w and 0 <= y - box.y < box.h), None)


def validity_chart(results: Sequence[Validation], weights: str = "", brief: bool = False, remark: str = "") -> Chart:
    """A hit's value is its indicator. `weights` says in words which neighbours the spatial measures count.

    The `remark` begins its note.
    """
    all_blocks = blocks(results, weights, brief)

    def draw(room: Room) -> Drawing:
        sheet = _Sheet(room, [result.title for result in results])
        for block in all_blocks:
            sheet.add(block)
        return Drawing(sheet.width, sheet.y, sheet.marks, sheet.hit)

    notes = [remark, "↑\N{NBSP}higher is better; ↓\N{NBSP}lower is better. The best in a table is bold."]
    if unranked := dict.fromkeys(MEASURES[key].title for block in all_blocks for key in block.unranked):
        notes.append(f"Where the number of clusters differs, measures that follow it have no best: {listed(unranked)}.")
    if any(result.scores.errors for result in results):
        notes.append("≈ marks an estimate from a sample, with its standard error.")
    if results[0].note:
        notes.append(results[0].note)
    elif not all(result.recipe for result in results):
        notes.append("BSS/TSS and silhouettes need a clustering's variables. Where those are not known, choose some.")
    height = sum(LINE * (len(block.results) + 3) for block in all_blocks)
    return Chart("Validity", " ".join(notes).strip(), draw, (640, height), JointValidityResult(results).tables)
