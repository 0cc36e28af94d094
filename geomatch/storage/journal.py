"""A copy of unsaved work in a folder of its own, from which it can be recovered after a crash.

It holds the layer too, so it needs nothing of the user's files. The layer and each variable are written once, and
after that a change costs only the state's JSON. `state.json` is replaced last, so the folder is whole at every moment.
"""

import json
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document
from geomatch.document.values import Values
from geomatch.io import arrow_files
from geomatch.storage import stored

_STATE = "state.json"
_OWN_FILE = re.compile(r"state\.(json|new)|[0-9a-f]{16}\.arrow")
_OWN_FOLDER = re.compile(r"geomatch-[0-9a-f]{16}")
_FOLDER_OF_0_2 = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class Unsaved:
    """What a journal holds, for asking whether to recover it."""

    layer: str
    variables: list[str]
    time: datetime


class Journal:
    """One thread at a time may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: WeakKeyDictionary[object, str] = WeakKeyDictionary()
        self._needed: set[str] = set()

    def write(self, document: Document) -> None:
        """Make the folder hold this document. After a failure, it holds what it did before, and nothing more."""
        try:
            self._needed = self._write(document)
        finally:
            if self._needed:
                self._keep_only(self._needed)
            else:
                self.clear()

    def _write(self, document: Document) -> set[str]:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        layer = document.layer
        variables = [document.column(variable) for variable in document.variables]
        files = {column.name: self._file(column.values, partial(_write_values, column.values)) for column in variables}
        state = {
            "name": layer.path.name if layer.path else layer.name,
            "layer": self._file(layer, partial(arrow_files.write_layer, layer)),
            "own": [column.name for column in document.columns.values() if column.role is None],
            "variables": files,
            "workspace": stored.to_json(document.state, layer, for_other_programs=False),
        }
        with (new := self.folder / "state.new").open("w", encoding="ascii") as file:
            json.dump(state, file)
            file.flush()
            os.fsync(file.fileno())
        new.replace(self.folder / _STATE)
        return {_STATE, str(state["layer"]), *files.values()}

    def _file(self, content: object, write: Callable[[Path], None]) -> str:
        if content not in self._files:
            name = f"{secrets.token_hex(8)}.arrow"
            write(self.folder / name)
            self._files[content] = name
        return self._files[content]

    def _keep_only(self, names: set[str]) -> None:
        self._files = WeakKeyDictionary({content: name for content, name in self._files.items() if name in names})
        for path in self.folder.glob("*"):
            if path.name not in names and _OWN_FILE.fullmatch(path.name):
                path.unlink(missing_ok=True)

    def clear(self) -> None:
        """Remove the work, once it is saved or declined, and the folder unless someone has put a file in it."""
        self._needed = set()
        with suppress(FileNotFoundError, NotADirectoryError):
            (self.folder / _STATE).unlink()
        self._keep_only(set())
        with suppress(OSError):
            self.folder.rmdir()

    def unsaved(self) -> Unsaved | None:
        """What the folder holds. None where it never came to hold a whole document."""
        path = self.folder / _STATE
        try:
            state = json.loads(path.read_text("ascii"))
            if not ("workspace" in state and _OWN_FILE.fullmatch(state["layer"])):
                return None
            return Unsaved(state["name"], list(state["variables"]), datetime.fromtimestamp(path.stat().st_mtime))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def read(self) -> Document:
        """The document as it was last written."""
        try:
            state = json.loads((self.folder / _STATE).read_text("ascii"))
            layer = arrow_files.read_layer(self.folder / state["layer"])
            table = layer.table.select(state["own"])
            for name, file in state["variables"].items():
                table = table.append_column(name, arrow_files.read_table(self.folder / file).column(0))
            document = stored.restored(replace(layer, table=table), state["workspace"])[0]
        except (OSError, ValueError, KeyError, pa.ArrowException) as error:
            raise GeomatchError(f"The unsaved work in {self.folder} cannot be read: {error}") from error
        return replace(document, layer=layer)


def new_journal(parent: Path) -> Journal:
    """A journal whose folder's name shows that geomatch made it."""
    return Journal(parent / f"geomatch-{secrets.token_hex(8)}")


def journals_in(parent: Path) -> list[Journal]:
    """The journals in a folder that may hold anything else as well."""
    journals = []
    for folder in parent.glob("*"):
        journal = Journal(folder)
        with suppress(OSError):  # what cannot be read now is left for another time
            if folder.is_symlink() or not folder.is_dir():
                continue
            if _OWN_FOLDER.fullmatch(folder.name) or (_FOLDER_OF_0_2.fullmatch(folder.name) and journal.unsaved()):
                journals.append(journal)
    return journals


def _write_values(values: Values, path: Path) -> None:
    arrow_files.write_table(pa.table({"values": values.array}), path)
