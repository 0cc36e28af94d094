"""A history as a Python script on the public API. All that users typed appears in it as literals or comments."""

import textwrap
from collections.abc import Sequence
from dataclasses import MISSING

from geomatch.attachments import Attachment
from geomatch.records import fields_of, to_plain
from geomatch.steps import catalogue
from geomatch.steps.opening import Open
from geomatch.workspace.history import Entry

_WIDTH = 100


def script(history: Sequence[Entry]) -> str:
    """A script that takes the source, the output, and then each file that was joined."""
    files: list[str] = []
    lines, opening = [], ["document = geomatch.open(source, original=True)"]
    for entry, can in zip(history, catalogue.replayable(history), strict=True):
        if isinstance(entry.step, Open):
            keywords = [f"{key}={value!r}" for key, value in entry.step.keywords(entry.name).items()]
            opening = [_call("document = geomatch.open", ["source", *keywords, "original=True"])]
        elif can:
            lines.append(_call(f"document.{entry.step.kind}", _arguments(entry, files)))
        else:
            lines.append(f"# Not replayable: {_one_line(catalogue.title(entry))}")
    source = next((entry.step.source.name for entry in history if isinstance(entry.step, Open)), "the source")
    versions = " and ".join(dict.fromkeys(entry.version for entry in history))
    head = [
        f"# The work on {_one_line(source)}, as recorded by geomatch {_one_line(versions)}.",
        "# The same version gives the same variables.",
        f"# Run it as: python SCRIPT.py SOURCE NEW.gpkg{''.join(f' [{_one_line(name)}]' for name in files)}",
        "import sys",
        *(["from pathlib import Path"] if files else []),
        "",
        "import geomatch",
        "",
    ]
    if files:
        head += [
            "source, output, *files = sys.argv[1:]",
            f"files += [Path(source).with_name(name) for name in {files!r}[len(files) :]]",
        ]
    else:
        head.append("source, output = sys.argv[1:]")
    return "\n".join([*head, *opening, *lines, "document.save(output)", ""])


def _arguments(entry: Entry, files: list[str]) -> list[str]:
    """Its keywords, less those that have their default. A file that it takes is added to `files`."""
    step = catalogue.step_of(entry)
    keywords = {key: repr(value) for key, value in step.keywords(entry.name).items()}
    for field in fields_of(step):
        value = getattr(step, field.name)
        if isinstance(value, Attachment):
            keywords[field.name] = f"files[{len(files)}]"
            files.append(value.name or "table")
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
    return "".join(c if c.isprintable() else " " for c in text).replace("coding", "coding ").rstrip()
