"""A history as a Python script on the public API. All that users typed appears in it as literals or comments."""

import textwrap
from collections.abc import Sequence
from dataclasses import MISSING
from os import PathLike
from pathlib import Path

from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import printable
from geomatch.core.records import ColumnId, fields_of, to_plain
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.steps import catalogue
from geomatch.steps.apply import apply
from geomatch.steps.colouring import ColourMaps
from geomatch.steps.delete import Delete
from geomatch.steps.figures import RemoveFigure, kept_figures
from geomatch.steps.join import Join
from geomatch.steps.opening import Open
from geomatch.steps.rename import Rename

_WIDTH = 100


def steps_to_replay(document: Document) -> Sequence[Entry]:
    """The history, and a last step for the colours that were chosen in the window, where kept figures need them."""
    history = document.state.history
    colourings = [entry.step for entry in history if isinstance(entry.step, ColourMaps)]
    recorded = colourings[-1] if colourings else ColourMaps()
    in_use = ColourMaps.as_in(document.state)
    if in_use == recorded or not kept_figures(history):
        return history
    return apply(document, in_use).state.history


def script(history: Sequence[Entry]) -> str:
    """A script that takes the source, the output, and then each file that was joined."""
    files: list[str] = []
    lost: dict[ColumnId, str] = {}
    lines = []
    replayed: list[Entry] = []
    opening = ["document = geomatch.open(source, original=True)"]
    for entry, can in zip(history, catalogue.replayable(history), strict=True):
        if isinstance(entry.step, Open):
            keywords = [f"{key}={value!r}" for key, value in entry.step.keywords(entry.name).items()]
            opening = [_call("document = geomatch.open", ["source", *keywords, "original=True"])]
        elif isinstance(entry.step, RemoveFigure) and entry.step.file not in kept_figures(replayed):
            continue  # the step that kept it is gone, or cannot be replayed
        elif can:
            replayed.append(entry)
            lines += _holding(_in_the_way(entry, lost), _call(f"document.{entry.step.kind}", _arguments(entry, files)))
        else:
            lost = _lost_after(entry, lost)
            lines.append(f"# Not replayable: {_one_line(catalogue.title(entry))}")
    source = next((entry.step.source.name for entry in history if isinstance(entry.step, Open)), "the source")
    versions = " and ".join(dict.fromkeys(entry.version for entry in history))
    has_figures = bool(kept_figures(replayed))
    head = [
        f"# The work on {_one_line(source)}, as recorded by geomatch {_one_line(versions)}.",
        "# The same version gives the same variables.",
        f"# Run it as: python SCRIPT.py SOURCE NEW.gpkg{''.join(f' [{_one_line(name)}]' for name in files)}",
        *(["# The figures are saved in the folder of NEW.gpkg."] if has_figures else []),
        "import sys",
        *(["from pathlib import Path"] if files or has_figures else []),
        "",
        "import geomatch",
        "",
    ]
    if files:
        head += ["source, output, *files = sys.argv[1:]", *_finding_the_rest(files)]
    else:
        head.append("source, output = sys.argv[1:]")
    lines.append("document.save(output)")
    if has_figures:
        lines.append("geomatch.figures(document, folder=Path(output).parent)")
    return "\n".join([*head, *opening, *lines, ""])


def script_bytes(history: Sequence[Entry], path: str | PathLike[str]) -> bytes:
    """The content of a script that is to be saved at `path`."""
    if Path(path).suffix.lower() != ".py":
        raise GeomatchError(f"A script is a Python file, so {Path(path).name} must end in .py.")
    return script(history).encode()


def _finding_the_rest(files: list[str]) -> list[str]:
    """The lines that look for the files that were left out. One that two steps read need be given only once."""
    left_out = f"for name in {files!r}[len(files) :]"
    if len(set(files)) == len(files):
        return [f"files += [Path(source).with_name(name) {left_out}]"]
    return [
        "given = {Path(file).name: file for file in files}",
        f"files += [given.get(name, Path(source).with_name(name)) {left_out}]",
    ]


def _lost_after(entry: Entry, lost: dict[ColumnId, str]) -> dict[ColumnId, str]:
    """The variables that the script lacks, with their names, after an entry that it cannot do."""
    step = entry.step
    if isinstance(step, Rename):
        return lost | {step.column: step.to}
    if isinstance(step, Delete):
        return {column: name for column, name in lost.items() if column != step.column}
    return lost | {column: entry.name(column) for column in entry.made}


def _in_the_way(entry: Entry, lost: dict[ColumnId, str]) -> list[str]:
    """The lost names for which an entry's variables got a number. A join, or a single variable, records its names."""
    if len(entry.made) < 2 or isinstance(entry.step, Join):
        return []
    made = [name.casefold() for name in catalogue.made_names(entry)]
    return [name for name in lost.values() if any(made_name.startswith(f"{name.casefold()}_") for made_name in made)]


def _holding(names: list[str], call: str) -> list[str]:
    """The call, while these names are taken as they were at the time."""
    taking = [f"document.derive({name!r}, '0')  # only holds the name" for name in names]
    return [*taking, call, *(f"document.delete({name!r})" for name in names)]


def _arguments(entry: Entry, files: list[str]) -> list[str]:
    """Its keywords, less those that have their default. A file that it takes is added to `files`."""
    step = catalogue.step_of(entry)
    keywords = {key: repr(value) for key, value in step.keywords(entry.name).items()}
    for field in fields_of(step):
        value = getattr(step, field.name)
        if isinstance(value, Attachment):
            keywords[field.name] = f"files[{len(files)}]"
            files.append(value.name or "table")
        elif value == {} and field.default_factory is dict:
            keywords.pop(field.name, None)
        elif field.default is not MISSING and keywords.get(field.name) == repr(to_plain(field.default, entry.name)):
            del keywords[field.name]
    return [f"{key}={value}" for key, value in keywords.items()]


def _call(function: str, arguments: list[str]) -> str:
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= _WIDTH:
        return line
    return f"{function}(\n" + textwrap.indent("".join(f"{argument},\n" for argument in arguments), "    ") + ")"


def _one_line(text: str) -> str:
    """Text that cannot leave its comment, nor declare the script's encoding."""
    return printable(text).replace("coding", "coding ").rstrip()
