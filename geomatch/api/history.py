"""What has been done to a document."""

from pathlib import Path
from typing import Unpack

import pandas as pd

from geomatch.api.given import Data, Options
from geomatch.api.save import Output
from geomatch.api.source import load
from geomatch.errors import GeomatchError
from geomatch.io import files
from geomatch.steps import catalogue
from geomatch.steps.script import script as script_text
from geomatch.workspace.document import Document


def history_records(document: Document) -> list[dict[str, object]]:
    """A record for each step, in plain values."""
    entries = document.state.history
    return [
        {
            "verb": entry.step.kind,
            "title": catalogue.title(entry),
            "settings": catalogue.settings(entry),
            "made": catalogue.made_names(entry),
            "notes": list(entry.notes),
            "version": entry.version,
            "replayable": can,
            "out_of_date": entry.outdated and entry.outdated.reason(document.name),
        }
        for entry, can in zip(entries, catalogue.replayable(entries), strict=True)
    ]


def history_frame(document: Document) -> pd.DataFrame:
    """A row for each step, numbered from 1."""
    records = history_records(document)
    return pd.DataFrame(records, pd.RangeIndex(1, len(records) + 1, name="step"))


def write_script(document: Document, output: Output, overwrite: bool = False) -> Path:
    """Write a document's history as a Python script."""
    path = files.check_output(output, document.input_paths, overwrite)
    if path.suffix.lower() != ".py":
        raise GeomatchError(f"A script is a Python file, so {path.name} must end in .py.")
    return files.publish(script_text(document.state.history).encode(), path, overwrite, document.input_paths)


def history(
    data: Data | None = None, *, script: Output | None = None, overwrite: bool = False, **options: Unpack[Options]
) -> pd.DataFrame:
    """Every step of a document with its settings. `script` is a Python file to write, which does them again."""
    document = load(data, geometry=False, **options).document
    if script is not None:
        write_script(document, script, overwrite)
    return history_frame(document)
