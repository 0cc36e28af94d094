"""The kinds of step, and how an entry of the history reads."""

import re
from collections.abc import Mapping, Sequence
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
    keywords = {key: value for key, value in step.keywords(entry.name).items() if _says_something(value)}
    for field in fields_of(step):
        value = getattr(step, field.name)
        if field.name in keywords and isinstance(value, Rows):
            keywords[field.name] = f"{value.count:,} of {value.n:,}"
        if field.name in keywords and isinstance(value, Attachment):
            keywords[field.name] = value.name
        if field.name in keywords and isinstance(value, Classifier):
            keywords[field.name] = value.title
    return keywords


def _says_something(value: Plain) -> bool:
    return value is not None and value is not False and value not in ([], {})


def settings_text(entry: Entry) -> str:
    """An entry's settings on one line."""
    return _on_one_line(settings(entry))


def further_settings_text(entry: Entry) -> str:
    """The settings that neither its title nor the names of its variables give away, on one line."""
    # With stand-ins for the names, a column that is called `k` or `rows` is not mistaken for a word of the title.
    masked = replace(entry, names={column: f"column_{i}_" for i, column in enumerate(entry.names)})
    said = title(masked)
    given = settings(entry)
    further = [key for key, value in settings(masked).items() if not _gives(said, key, value)]
    if given.get("name") in made_names(entry):
        further = [key for key in further if key != "name"]
    return _on_one_line({key: given[key] for key in further})


def _gives(said: str, key: str, value: Plain) -> bool:
    """A number in a title may be any setting's, so the title must name that setting too."""
    parts = list(map(_text, value)) if isinstance(value, list) else [_text(value)]
    is_number = not any(letter.isalpha() for letter in "".join(parts))
    return all(mentions(said, part) for part in parts) and (key in said or not is_number)


def mentions(text: str, words: str) -> bool:
    """Whether the text has these words, and not only as part of a longer name or number."""
    return bool(re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", text, re.IGNORECASE))


def _on_one_line(keywords: Mapping[str, Plain]) -> str:
    return "; ".join(f"{key.replace('_', ' ')}: {_text(value)}" for key, value in keywords.items())


def _text(value: Plain) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} = {_text(item)}" for key, item in value.items() if _says_something(item))
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "yes" if value is True else str(value)


def how_made(document: Document, column: ColumnId) -> str:
    """Where a variable came from, in a line. Empty for a column that came with the layer."""
    entry = document.origin(column)
    if entry is None:
        return ""
    entry = replace(entry, names={column_id: document.name(column_id) for column_id in entry.names})
    return f"{title(entry)} ({text})" if (text := settings_text(entry)) else title(entry)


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
