"""Which colour each cluster has."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, count, islice

from geomatch.analysis.legends import in_legend_order, meanings
from geomatch.analysis.renumbered import first_of_series
from geomatch.core.folders import bundled
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.legends import meaning, sharing
from geomatch.document.state import MAX_MAPS
from geomatch.maps.regions import MOST_COLOURS, Regions, regions_of
from geomatch.stats.agreement import ari
from geomatch.stats.labels import Labels, natural_key
from geomatch.stats.pairing import counterparts, inherited
from geomatch.stats.spot_words import SPOT_COLOURS

NO_LABEL, NOT_CLUSTERED, UNMATCHED = "#c9ccd1", "#8f9399", "#ffffff"
FLAGGED, OUTSIDE = "#d6453d", "#e9eaec"
PALETTES = {"standard": "Standard", "colour_blind": "For colour-blind readers"}
Tints = dict[str, str]
Places = dict[str, int]
_AGREEING = 0.5  # the ARI from which two indicators are taken to show the same thing
_HAZE = 218  # the grey that regions' colours go halfway to


@cache
def scheme(name: str) -> list[str]:
    """The colours of a palette or a ramp, by its name."""
    return list(json.loads((bundled("resources") / "palettes.json").read_text())[name])


def palette(name: str) -> Iterator[str]:
    """The listed colours, and then a walk through the colour cube that never repeats."""
    yield from scheme(name)
    used = {*scheme(name), NO_LABEL, NOT_CLUSTERED, UNMATCHED}
    for i in count(1):
        value = i * 0x9E3779 % 2**24
        parts = value.to_bytes(3)
        if max(parts) - min(parts) > 50 and max(parts) > 110 and (colour := f"#{value:06x}") not in used:
            yield colour


def reference_of(document: Document) -> ColumnId | None:
    """The indicator that the others take their colours from, while colours are matched."""
    state = document.state
    if not state.matched or state.reference is None:
        return None
    clusterings = (column for column in (state.reference, *state.indicators) if column not in state.geographies)
    return next((column for column in clusterings if not _stands_apart(document, column)), None)


def parent_of(document: Document, column: ColumnId) -> ColumnId | None:
    """The indicator whose colours this one's are shades of."""
    parent = document.column(column).within
    return parent if document.has(parent) and parent not in sharing(document.columns, column) else None


def _stands_apart(document: Document, column: ColumnId) -> bool:
    """Whether its colours follow a rule of their own, as for hot spots, shades and many regions. None takes them."""
    legend = document.column(column).legend
    if (legend and legend.words) or regions_of(document, column):
        return True
    return any(parent_of(document, member) for member in sharing(document.columns, column))


def colours(document: Document, column: ColumnId) -> list[str]:
    """For each of the column's labels. No two share a colour, except many regions and those marked as not clustered.

    A cluster keeps its colour when a subset is turned on, and a match variable has the colours of its target.
    """
    texts = document.all_labels(column).texts
    matching = document.column(column).matching
    if document.role(column) in ("selection", "disagreement"):
        return [UNMATCHED if text == "0" else FLAGGED for text in texts]
    if matching and document.has(matching.target):
        tints = _tints(document.whole, matching.target)
        if all(text in tints for text in texts):
            return [tints[text] for text in texts]
    tints = _tints(document.whole, column)
    return [tints[text] for text in texts]


def side_by_side(document: Document, indicators: Sequence[ColumnId]) -> Document:
    """With colours for showing these together: they follow the first, unless the reference is among them.

    A single one keeps the colours that it has everywhere else, and so do indicators that are shown with the reference.
    """
    state = document.state
    are_matched = set(indicators) <= set(state.indicators[:MAX_MAPS]) and reference_of(document) in indicators
    if len(indicators) < 2 or are_matched:
        return document
    clusterings = [column for column in indicators if column not in state.geographies] or indicators
    reference = state.reference if state.reference in indicators else clusterings[0]
    return document.having(reference=reference, indicators=tuple(indicators), maps=())


def cluster_colours(document: Document, column: ColumnId) -> list[str]:
    """For each label that counts in statistics, and so without those marked as not clustered."""
    tints = dict(zip(document.all_labels(column).texts, colours(document, column), strict=True))
    return [tints[text] for text in document.labels(column).texts]


def entry_colours(document: Document, column: ColumnId, labels: Labels) -> list[str]:
    """For labels `on_one_legend`, which the column may lack or ignore."""
    tints = _legend_tints(document.whole, column, document.style(column).colours)
    return [tints[entry] for entry in meanings(document, column, labels)]


def colour_places(document: Document, column: ColumnId) -> Places:
    """Which of the palette's colours each label has, or which of its parent's shades, if the user chose none."""
    uncoloured = {
        other: replace(record, style=replace(record.style, colours={})) for other, record in document.columns.items()
    }
    document = document.whole.having(columns=uncoloured, matched=True)
    name = document.state.palette
    if regions_of(document, column):
        return _places_among(_calm_palette(name), _tints(document, column))
    if families := _families(document, column):
        return {entry: place for family in families.values() for entry, place in family.items()}
    if document.column(column).legend:
        return _places_among(scheme(name), _legend_tints(document, column, {}))
    return _places_among(scheme(name), _tints(document, column))


def _places_among(choices: Sequence[str], tints: Tints) -> Places:
    places = {tint: place for place, tint in enumerate(choices)}
    return {text: places[tint] for text, tint in tints.items() if tint in places}


def _kept(document: Document, column: ColumnId, choices: int) -> Places:
    """The places among so many `choices` that its labels have kept, or those of any column that shares its legend."""
    members = reversed(sharing(document.columns, column))
    places = (pair for member in members for pair in (document.column(member).colour_places or {}).items())
    return {text: place for text, place in places if 0 <= place < choices}


def _dealt(entries: Sequence[str], kept: Places) -> Places:
    """Another place for each entry: the one that it has `kept`, or else the first that is free."""
    owners = {kept[entry]: entry for entry in reversed(entries) if entry in kept}
    places = {entry: place for place, entry in owners.items()}
    free = (place for place in count() if place not in owners)
    return {entry: places[entry] if entry in places else next(free) for entry in entries}


def _from_palette(document: Document, column: ColumnId, entries: Sequence[str]) -> Tints:
    name = document.state.palette
    places = _dealt(entries, _kept(document, column, len(scheme(name))))
    choices = list(islice(palette(name), max(places.values(), default=0) + 1))
    return {entry: choices[place] for entry, place in places.items()}


def _entries(document: Document, column: ColumnId) -> list[str]:
    """All that the column or any sharer of its legend holds."""
    members = sharing(document.columns, column)
    held = {entry for member in members for entry in meanings(document, member, document.all_labels(member))}
    return in_legend_order(document, members, held)


def _legend_tints(document: Document, column: ColumnId, given: Tints) -> Tints:
    """For each of the legend's entries. No map or reference has a say in them."""
    legend = document.column(column).legend
    entries = _entries(document, column)
    if legend and legend.words:
        wanted = SPOT_COLOURS
    else:
        wanted = _shades(document, column) or _from_palette(document, column, entries)
    chosen = {meaning(legend, text): tint for text, tint in given.items()}
    taken = set(chosen.values())
    tints = {entry: wanted[entry] for entry in entries if entry in wanted and wanted[entry] not in taken} | chosen
    taken |= set(tints.values())
    spare = (colour for colour in palette(document.state.palette) if colour not in taken)
    return {entry: tints.get(entry) or next(spare) for entry in entries}


def _families(document: Document, column: ColumnId) -> dict[str, Places]:
    """The entries of nested columns, by the colour of the cluster that holds them, each with its place among those."""
    parent_tints: Tints = {}
    for member in sharing(document.columns, column):
        if parent := parent_of(document, member):
            table = document.crosstab(member, parent)
            member_entries = meanings(document, member, document.labels(member))
            tints = cluster_colours(document, parent)
            parent_tints |= {member_entries[table.row[cell]]: tints[table.column[cell]] for cell in table.best_cells}
    families: dict[str, list[str]] = {}
    for entry in _entries(document, column) if parent_tints else ():
        if entry in parent_tints:
            families.setdefault(parent_tints[entry], []).append(entry)
    return {tint: _dealt(family, _kept(document, column, len(family))) for tint, family in families.items()}


def _shades(document: Document, column: ColumnId) -> Tints:
    """For the entries of nested columns, from dark to light in the colour of the cluster that holds them."""
    owners = {
        _shade(tint, (place + 0.5) / len(family)): entry
        for tint, family in _families(document, column).items()
        for entry, place in family.items()
    }
    return {entry: shade for shade, entry in owners.items()}


def _shade(colour: str, lightness: float) -> str:
    """Towards black at a `lightness` of 0, the colour itself at a half, and towards white at 1."""
    end = 255 if lightness > 0.5 else 0
    share = abs(lightness - 0.5) * (1.5 if end else 1.1)
    return "#" + bytes(round(part + (end - part) * share) for part in bytes.fromhex(colour[1:])).hex()


def _by_legend(document: Document, column: ColumnId, given: Tints) -> Tints:
    labels = document.all_labels(column)
    ignored = document.column(column).style.ignored
    tints = _legend_tints(document, column, given)
    entries = zip(labels.texts, meanings(document, column, labels), strict=True)
    return {text: NOT_CLUSTERED if text in ignored else tints[entry] for text, entry in entries}


def _tints(document: Document, column: ColumnId) -> Tints:
    """The reference is coloured first, and then the indicators in their order, so that no map recolours another."""
    if regions := regions_of(document, column):
        return _of_regions(document, column, regions)
    if document.column(column).legend or parent_of(document, column):
        return _by_legend(document, column, document.style(column).colours)
    reference = reference_of(document)
    if reference is None:
        by_label = _by_label(document, column)
        return _completed(document, column, by_label, set(by_label.values()), set(), document.style(column).colours)
    indicators = sorted(document.state.indicators, key=lambda one: one in document.state.geographies)
    order = list(dict.fromkeys([reference, *indicators, column]))
    before = (member for member in order[: order.index(column)] if not _stands_apart(document, member))
    done: dict[ColumnId, Tints] = {}
    key: tuple[object, ...] = "colours", document.state.palette, document.weights_key(document.ground)
    for member in [*islice(before, MAX_MAPS), column]:
        key = key, document.data([member]), _places_key(document, member)
        if document.column(member).legend:
            done[member] = _by_legend(document, member, {})
            key = key, tuple(done[member].items())
        else:
            done[member] = document.memos.results.get(key, partial(_following, document, member, done))
    return _with_users(document, done)[column]


def _places_key(document: Document, column: ColumnId) -> tuple[object, ...]:
    return tuple((document.column(column).colour_places or {}).items())


def leading_regions(document: Document, column: ColumnId) -> ColumnId:
    """For a column of many regions, the one whose colours it follows: the first of its kind, from the reference on."""
    state = document.state
    candidates = filter(None, [state.reference, *state.indicators] if state.matched else [])
    return next((other for other in candidates if regions_of(document, other)), column)


def _of_regions(document: Document, column: ColumnId, regions: Regions) -> Tints:
    """The user's colours go over the automatic ones, so that choosing one changes no other than a neighbour's."""
    texts = document.labels(column).texts
    name = document.state.palette
    tints = _calm(document, column, regions)
    chosen = document.style(column).colours
    if given := {code: chosen[text] for code, text in enumerate(texts) if text in chosen}:
        tints = document.memos.results.get(
            ("given colours", tuple(tints), regions, tuple(given.items())),
            partial(regions.coloured, _calm_palette(name), dict(enumerate(tints)), given),
        )
    return dict.fromkeys(document.all_labels(column).texts, NOT_CLUSTERED) | dict(zip(texts, tints, strict=True))


def _calm(document: Document, column: ColumnId, regions: Regions) -> list[str]:
    leader = leading_regions(document, column)
    name = document.state.palette

    def compute() -> list[str]:
        choices = _calm_palette(name)
        kept = _kept(document, column, MOST_COLOURS)
        wanted = {code: choices[kept[text]] for code, text in enumerate(document.labels(column).texts) if text in kept}
        if leader != column and (leaders_regions := regions_of(document, leader)):
            theirs = _calm(document, leader, leaders_regions)
            wanted |= {code: theirs[other] for code, other in counterparts(document.crosstab(column, leader)).items()}
        return regions.coloured(choices, wanted, {})

    places = _places_key(document, column), _places_key(document, leader)
    return document.memos.results.get(("calm colours", name, document.data([column, leader]), places), compute)


def _calm_palette(name: str) -> list[str]:
    """Twice as many as automatic colours need, which leaves room for those that the user takes."""
    listed = scheme(name)[: 2 * MOST_COLOURS]
    return ["#" + bytes((part + _HAZE) // 2 for part in bytes.fromhex(colour[1:])).hex() for colour in listed]


def _with_users(document: Document, matched: dict[ColumnId, Tints]) -> dict[ColumnId, Tints]:
    """With the user's colours in the place of `matched` ones, which give way where the user took them.

    A user's colour means something, such as forest or a hot spot, so only a column that agrees may take it over.
    """
    meaningful = {tint for column in matched for tint in document.style(column).colours.values()}
    if not meaningful:
        return matched
    shown: dict[ColumnId, Tints] = {}
    swaps: dict[ColumnId, Tints] = {}
    reserved: set[str] = set()
    for column, tints in matched.items():
        lent: Tints = {}
        for earlier, swapped in reversed(swaps.items()):
            agrees = bool(swapped) and _agree(document, column, earlier)
            lent |= {old: new for old, new in swapped.items() if agrees or new not in meaningful}
        taken = {new for swapped in swaps.values() for new in swapped.values()}
        owners = {tint: text for text, tint in tints.items() if tint not in lent and tint not in taken}
        owners |= {lent[tint]: text for text, tint in tints.items() if tint in lent}
        wanted = {text: tint for tint, text in owners.items()}
        reserved |= {*tints.values(), *taken}
        shown[column] = _completed(document, column, wanted, reserved, set(), document.style(column).colours)
        swaps[column] = {tints[text]: tint for text, tint in shown[column].items() if tint != tints[text]}
    return shown


def _agree(document: Document, column: ColumnId, other: ColumnId) -> bool:
    if first_of_series(document, column) == first_of_series(document, other):
        return True
    return ari(document.overlap(column, other)) >= _AGREEING


def _mapped(document: Document) -> list[ColumnId]:
    """The columns whose colours the maps show."""
    found = []
    for spec in document.state.maps:
        if spec.kind == "clusters" and spec.column and document.has(spec.column):
            matching = document.column(spec.column).matching
            if matching and document.has(matching.target):
                found.append(matching.target)
            elif document.role(spec.column) not in ("selection", "disagreement"):
                found.append(spec.column)
    return found


def _following(document: Document, column: ColumnId, earlier: dict[ColumnId, Tints]) -> Tints:
    """A cluster takes its counterpart's colour in the reference or else, nearest first, in another `earlier` column.

    Among clusterings that were renumbered after each other, the colour goes with the label. A cluster that takes no
    colour in these ways has the one that it has kept, if that is free.
    """
    if not earlier:
        own = _from_palette(document, column, document.all_labels(column).texts)
        return _completed(document, column, own, set(), set(), {})
    texts = document.labels(column).texts
    columns = list(earlier)
    theirs = [[tints[text] for text in document.labels(other).texts] for other, tints in earlier.items()]
    paired = inherited(theirs, lambda i: document.crosstab(column, columns[i]))
    first = first_of_series(document, column)
    series = [tints for other, tints in earlier.items() if first_of_series(document, other) == first]
    typed = {text: tint for tints in reversed(series) for text, tint in tints.items() if tint != NOT_CLUSTERED}
    owners = {tint: text for text, tint in typed.items()}
    wanted = {texts[code]: tint for code, tint in paired.items() if tint not in owners}
    wanted |= {text: tint for tint, text in owners.items()}
    reserved = {*earlier[columns[0]].values(), *owners}
    listed = scheme(document.state.palette)
    taken = {*reserved, *wanted.values()}
    for text, place in _kept(document, column, len(listed)).items():
        if text not in wanted and listed[place] not in taken:
            wanted[text] = listed[place]
            taken.add(listed[place])
    in_sight = set(chain(*theirs[1:]))
    return _completed(document, column, wanted, reserved, in_sight, {})


def _completed(
    document: Document, column: ColumnId, wanted: Tints, reserved: set[str], in_sight: set[str], given: Tints
) -> Tints:
    """The colours `given`, else those `wanted`, else new ones: never `reserved`, and at the last those `in_sight`."""
    texts = document.labels(column).texts
    style = document.style(column)
    name = document.state.palette
    chosen = {text: given[text] for text in texts if text in given}
    taken = set(chosen.values())
    final = {text: wanted[text] for text in texts if text in wanted and wanted[text] not in taken} | chosen
    reserved = reserved | set(final.values())
    listed = sorted(scheme(name), key=lambda colour: colour in in_sight)
    spare = (colour for colour in chain(listed, islice(palette(name), len(listed), None)) if colour not in reserved)
    return {
        text: NOT_CLUSTERED if text in style.ignored else final.get(text) or next(spare)
        for text in document.all_labels(column).texts
    }


def _by_label(document: Document, column: ColumnId) -> dict[str, str]:
    """One colour for each label on any map. 0 and -1 come after the counting numbers, so they shift none."""
    shown = _mapped(document)
    texts = {
        text for other in {column, *document.state.indicators, *shown} for text in document.all_labels(other).texts
    }
    ordered = sorted(texts, key=lambda text: (not text.isdecimal() or text == "0", natural_key(text)))
    return dict(zip(ordered, islice(palette(document.state.palette), len(ordered)), strict=True))
