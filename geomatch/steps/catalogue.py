"""The kinds of step, and how an entry of the history reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from geomatch import maps, steps
from geomatch.core.attachments import Attachment
from geomatch.core.records import ColumnId, Plain, columns_in, fields_of, import_all
from geomatch.document.classifier import Classifier
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.packed import Rows
from geomatch.steps.base import Step
from geomatch.steps.setting_text import gives, in_brief, in_full, mentions, says_something


def step_kinds() -> dict[str, type[Step]]:
    """Every kind of step by its verb. After this, the kinds of map are known too."""
    import_all(steps)
    import_all(maps)
    return cast(dict[str, type[Step]], Step.kinds)


def step_of(entry: Entry) -> Step:
    """An entry's step, with what it can do."""
    assert isinstance(entry.step, Step)
    return entry.step


def title(entry: Entry) -> str:
    """An entry in a few words, with the names that its columns had at the time."""
    return step_of(entry).title(entry.name)


def made_names(entry: Entry) -> list[str]:
    """The names that an entry's variables were given."""
    return [entry.name(column) for column in entry.made]


def settings(entry: Entry) -> dict[str, Plain]:
    """An entry's keywords, less those that are empty. Packed rows are given by their count."""
    step = step_of(entry)
    keywords = {key: value for key, value in step.keywords(entry.name).items() if says_something(value)}
    for field in fields_of(step):
        value = getattr(step, field.name)
        if field.name in keywords and isinstance(value, Rows):
            keywords[field.name] = f"{value.count:,} of {value.n:,}"
        if field.name in keywords and isinstance(value, Attachment):
            keywords[field.name] = value.name
        if field.name in keywords and isinstance(value, Classifier):
            keywords[field.name] = value.title
    return keywords


def settings_text(entry: Entry) -> str:
    """All of an entry's settings, on one line."""
    return "; ".join(f"{_spaced(key)}: {in_full(value)}" for key, value in settings(entry).items())


def further_settings(entry: Entry) -> dict[str, Plain]:
    """The settings that neither its title nor the names of its variables give away."""
    # With stand-ins for the names, a column that is called `k` or `rows` is not mistaken for a word of the title.
    masked = replace(entry, names={column: f"column_{i}_" for i, column in enumerate(entry.names)})
    said = title(masked)
    given = settings(entry)
    implied = {field.name for field in fields_of(entry.step) if field.default is True}
    implied |= step_of(entry).implied
    if entry.made and all(name.startswith(str(given.get("name"))) for name in made_names(entry)):
        implied.add("name")
    return {
        key: given[key] for key, value in settings(masked).items() if key not in implied and not gives(said, key, value)
    }


def further_keywords(entry: Entry) -> str:
    """The `further_settings` on one line, under the keywords by which they can be changed."""
    columns = entry.names.values()
    return "; ".join(f"{_spaced(key)}: {in_brief(value, columns)}" for key, value in further_settings(entry).items())


def further_sentences(entry: Entry, notes: Sequence[str] = ()) -> str:
    """The `further_settings` for people to read, less those that the `notes` beside them give."""
    words = step_of(entry).settings_in_words(entry.name)
    sentences = []
    further = further_settings(entry)
    for key in dict.fromkeys([*words, *further]):
        if key not in further or any(mentions(note, key) and gives(note, key, further[key]) for note in notes):
            continue
        sentences.append(words.get(key) or _sentence(entry, key, further[key]))
    return " ".join(text if text.endswith((".", "…")) else f"{text}." for text in dict.fromkeys(sentences))


def _sentence(entry: Entry, key: str, value: Plain) -> str:
    heading = _spaced(key).capitalize()
    if value is True:
        return heading
    text = in_brief(value, entry.names.values())
    return text if title(entry).endswith(f" {key}") else f"{heading}: {text}"


def _spaced(key: str) -> str:
    return key.replace("_", " ")


def further_notes(entry: Entry) -> list[str]:
    """Its notes, less what stands before or after a colon and only repeats the end of its title."""
    said = title(entry)
    notes = []
    for note in entry.notes:
        before, colon, after = note.partition(": ")
        if colon and said.endswith(f" {after.removesuffix('.')}"):
            notes.append(f"{before}.")
        elif colon and said.endswith(f" {before}"):
            notes.append(after)
        else:
            notes.append(note)
    return notes


def further_names(entry: Entry, notes: Sequence[str] = ()) -> list[str]:
    """The names of its variables, unless its title or one of the `notes` has them all."""
    names = made_names(entry)
    is_noted = any(all(mentions(note, name) for name in names) for note in notes)
    return [] if is_noted or _title_has_name(entry) else names


def _title_has_name(entry: Entry) -> bool:
    """Not just by chance, as for a variable that is called after its method."""
    name = getattr(entry.step, "name", None)
    if made_names(entry) != [name]:
        return False
    renamed = replace(entry.step, name=f"{name}_")  # type: ignore[type-var]
    return title(replace(entry, step=renamed)) != title(entry)


def how_made(document: Document, column: ColumnId) -> str:
    """Where a variable came from, in a line. Empty for a column that came with the layer."""
    entry = document.origin(column)
    if entry is None:
        return ""
    entry = replace(entry, names={column_id: document.name(column_id) for column_id in entry.names})
    return f"{title(entry)}. {further_sentences(entry)}".strip()


def replayable(history: Sequence[Entry]) -> list[bool]:
    """For each entry, whether a script can do it: it is fully recorded, and so is all that it needs."""
    lost: set[ColumnId] = set()
    can_replay = []
    in_doubt = False
    for entry in history:
        step = step_of(entry)
        can = step.replayable and lost.isdisjoint(columns_in(step)) and (step.sees_all_rows or not in_doubt)
        if not can:
            lost.update(entry.made)
        if step.kind == "subset":
            in_doubt = not can
        can_replay.append(can)
    return can_replay


def first_on_these_rows(history: Sequence[Entry]) -> int:
    """The position of the first entry that ran on the document's own rows, and not on those of an earlier layer."""
    replacing = [i for i, entry in enumerate(history) if step_of(entry).replaces_rows]
    return replacing[-1] + 1 if replacing else 0
